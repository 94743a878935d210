"""Language varieties, inline codes and translation states in TMX and XLIFF."""

import pytest

from lexloom.common.errors import InputError
from lexloom.formats.options import OptionRequiredError
from lexloom.formats.records import RawPair


def build_tmx(*units, tool="x"):
    body = "".join(
        "<tu>" + "".join(f'<tuv xml:lang="{tag}"><seg>{text}</seg></tuv>' for tag, text in unit.items()) + "</tu>\n"
        for unit in units
    )
    return {"a.tmx": f'<tmx version="1.4"><header creationtool="{tool}" srclang="en"/><body>\n{body}</body></tmx>'}


def build_xliff_1(units):
    return {
        "a.xlf": '<xliff version="1.2" xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0">'
        f'<file source-language="en" target-language="fr"><body>{units}</body></file></xliff>'
    }


def build_xliff_2(units):
    return {"a.xlf": f'<xliff version="2.1" srcLang="en" trgLang="fr"><file id="f">{units}</file></xliff>'}


@pytest.mark.parametrize(
    ("name", "target_lang", "expected"),
    [
        ("sr.tmx", "sr-Latn", [("house", "kuća"), ("water", "voda")]),
        ("sr.tmx", "sr-RS", [("house", "кућа"), ("water", "вода")]),
        ("fuzzy12.xlf", "fr", [("Hello", "Bonjour")]),
        ("reorder2.xlf", "fr", [("Line one line two", "Ligne un ligne deux")]),
    ],
)
def test_case_files(read_pairs, shared_data, name, target_lang, expected):
    assert read_pairs({name: shared_data / "cases" / name}, source_lang="en", target_lang=target_lang) == expected


@pytest.mark.parametrize(
    ("requested", "other", "target_lang"),
    [
        ("sr-Latn", "sr-Cyrl", "sr-Latn"),
        ("pt-BR", "pt-PT", "pt-BR"),
        ("pt-BR", "pt-PT", "pt"),
        ("pt-BR", "pt", "pt-BR"),
    ],
)
def test_variety_does_not_fill_gaps(read_pairs, read_notes, requested, other, target_lang):
    files = build_tmx({"en": "1", other: "x", requested: "a"}, {"en": "2", other: "y"}, {"en": "3", requested: "c"})
    assert read_pairs(files, source_lang="en", target_lang=target_lang) == [("1", "a"), ("2", ""), ("3", "c")]
    assert f"Its text in {other} was left out" in read_notes(files, source_lang="en", target_lang=target_lang)[0]


def test_tag_first_seen_after_sample(read_pairs):
    files = build_tmx(*[{"en": "a", "pt-PT": "b"}] * 2_000, {"en": "c", "pt-BR": "d"})
    assert read_pairs(files, source_lang="en", target_lang="pt-BR")[-2:] == [("a", ""), ("c", "d")]
    assert read_pairs(files, source_lang="en", target_lang="pt")[-2:] == [("a", "b"), ("c", "d")]


@pytest.mark.parametrize(("source_lang", "target_lang"), [("en", "zh-Hant"), ("en-US", "en-GB")])
def test_missing_variety_is_refused(read_pairs, source_lang, target_lang):
    with pytest.raises(OptionRequiredError, match=rf"no text in \w+ \({target_lang}\)"):
        read_pairs(build_tmx({"en-US": "a", "zh-CN": "b"}), source_lang=source_lang, target_lang=target_lang)


def test_table_headings_use_tag_matching(read_pairs):
    table = {"a.tsv": "en\tsr-Cyrl-RS\tsr-Latn-RS\tbpa\nhouse\tкућа\tkuća\tem\n"}
    assert read_pairs(table, source_lang="en", target_lang="sr-Latn") == [("house", "kuća")]
    assert read_pairs(table, source_lang="Daakaka", target_lang="en") == [("em", "house")]


@pytest.mark.parametrize(
    ("segment", "expected"),
    [
        ("H<ph>&lt;sub></ph>2<ph>&lt;/sub></ph>O is wa<ph>&lt;x/></ph>ter", "H2O is water"),
        ("one<ph>&lt;br/></ph>«two» <ph>&lt;br></ph>three", "one «two» three"),
        ('one<ph type="lb">&lt;x1/></ph>two', "one two"),
        ("one<ept>&lt;/li></ept><bpt>&lt;li></bpt>two", "one two"),
        (r"o<ut>{\b </ut>n<ut>}</ut>e<ph>\tab </ph>two", "one two"),
        ("don<ph>&amp;apos;</ph>t<ph>&amp;nbsp;</ph>go", "don't go"),
        ("one<ph/>two<ph>%s</ph>three<ph/>.", "one two three."),
        ("&lt;h1>one", "<h1>one"),
    ],
)
def test_tmx_inline_codes(read_pairs, segment, expected):
    assert read_pairs(build_tmx({"en": segment, "fr": "x"})) == [(expected, "x")]


def test_omegat_text_tags_are_removed(read_pairs):
    files = build_tmx({"en": "&lt;f0>Sa&lt;/f0>ve&lt;br1/>now", "fr": "x"}, tool="OmegaT")
    assert read_pairs(files) == [("Save now", "x")]


def test_xliff_2_inline_codes(read_pairs):
    unit = """<unit id="1"><originalData><data id="b">&lt;b></data><data id="n">&lt;br/></data></originalData>
    <segment><source>wa<ph dataRef="b"/>ter<ph dataRef="n"/>a<cp hex="9"/>b<ph type="fmt" subType="xlf:lb"/>c</source>
    <target>x<cp hex="zz"/>y</target></segment></unit>"""
    assert read_pairs(build_xliff_2(unit)) == [("water a b c", "x y")]


def get_skip_reason(rows):
    return "" if isinstance(rows[0], RawPair) else rows[0].reason


@pytest.mark.parametrize(
    ("attributes", "target", "reason"),
    [
        ('state="needs-translation"', "b", "not translated"),
        ('state="needs-review-translation"', "a", "not translated"),
        ('state="needs-review-translation"', "b", ""),
        ('state="new"', "b", ""),
        ('state="translated"', "a", ""),
        ('state-qualifier="leveraged-mt"', "b", "unconfirmed machine translation"),
        ('state="new" state-qualifier="tm-suggestion"', "b", "unconfirmed translation memory match"),
        ('state="translated" state-qualifier="rejected-inaccurate"', "b", "rejected in review"),
        ('state="final" state-qualifier="mt-suggestion"', "b", ""),
        ('state-qualifier="exact-match"', "b", ""),
        ('equiv-trans="no"', "b", "marked as not a direct translation"),
    ],
)
def test_xliff_1_states(read_rows, attributes, target, reason):
    units = f"""<trans-unit><source>a</source><target {attributes}>{target}</target></trans-unit>
    <trans-unit><source>c</source><target>d</target></trans-unit>"""
    assert get_skip_reason(read_rows(build_xliff_1(units))) == reason


@pytest.mark.parametrize(
    ("attributes", "reason"),
    [
        ('conf="Draft" origin="nmt"', "unconfirmed machine translation"),
        ('conf="Draft" origin="tm" percent="80"', "unconfirmed translation memory match"),
        ('conf="Translated" origin="mt"', ""),
    ],
)
def test_trados_states(read_rows, attributes, reason):
    units = f"""<trans-unit><source>a</source><seg-source><mrk mtype="seg" mid="1">a</mrk></seg-source>
    <target><mrk mtype="seg" mid="1">b</mrk></target><sdl:seg-defs><sdl:seg id="1" {attributes}/></sdl:seg-defs>
    </trans-unit><trans-unit><source>c</source><target>d</target></trans-unit>"""
    assert get_skip_reason(read_rows(build_xliff_1(units))) == reason


@pytest.mark.parametrize(
    ("segment", "message"),
    [
        ("<hi>" * 300 + "</hi>" * 300, "XML nesting has 257 levels; the maximum is 256"),
        ("x" * 10_100_000, "XML text or attribute has more than 10,000,000 bytes"),
        (f"<![CDATA[{'x' * 10_100_000}]]>", "XML text or attribute has more than 10,000,000 bytes"),
        (f"<{'x' * 60_000}/>", "XML name has more than 50,000 bytes"),
    ],
    ids=["depth", "text", "cdata", "name"],
)
def test_libxml2_limits_are_named(read_pairs, segment, message):
    with pytest.raises(InputError, match=message) as error:
        read_pairs(build_tmx({"en": segment, "fr": "x"}))
    assert "XML_PARSE_HUGE" not in str(error.value)
