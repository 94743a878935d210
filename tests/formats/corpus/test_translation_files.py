import pytest

from lexloom.common.errors import InputError
from lexloom.formats.options import OptionRequiredError
from lexloom.formats.records import RawPair


def build_tmx(*units, attribute="xml:lang"):
    body = "".join(
        "<tu>" + "".join(f'<tuv {attribute}="{tag}"><seg>{text}</seg></tuv>' for tag, text in unit.items()) + "</tu>\n"
        for unit in units
    )
    return f'<tmx version="1.4"><header srclang="en-US"/><body>\n{body}</body></tmx>'


def build_srt(*cues):
    def format_timestamp(seconds):
        return f"00:{int(seconds) // 60:02}:{seconds % 60:06.3f}".replace(".", ",")

    return "".join(
        f"{n}\n{format_timestamp(start)} --> {format_timestamp(end)}\n{text}\n\n"
        for n, (start, end, text) in enumerate(cues, 1)
    )


def test_tmx_inline_codes_are_removed(read_pairs):
    english = 'A <bpt i="1">&lt;b></bpt>big<ept i="1">&lt;/b></ept> <hi>house</hi><ph>&lt;br/></ph>here &amp; now'
    assert read_pairs({"a": build_tmx({"mi": "He whare", "EN-us": english})}) == [
        ("A big house here & now", "He whare")
    ]


def test_tmx_1_1_and_regional_tags(read_pairs):
    text = build_tmx(
        {"EN-US": "color", "MI-NZ": "tae"}, {"en_GB": "harbour", "mri": "whanga", "fr": "port"}, attribute="lang"
    )
    assert read_pairs({"a": text}, source_lang="Māori", target_lang="en") == [("tae", "color"), ("whanga", "harbour")]
    with pytest.raises(OptionRequiredError, match="more than two languages"):
        read_pairs({"a": text})
    with pytest.raises(OptionRequiredError, match="no text in Kannada"):
        read_pairs({"a": text}, source_lang="kn", target_lang="en")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_references_to_control_characters_become_spaces(read_pairs, encoding):
    """With 3,000 units, some references cross a block boundary."""
    units = [{"en": f"{'x' * (n % 7)}a&#xB;b&#x001e;c&#31;d&#0;e", "mi": "&#x101;&#10;&#x9;&#33;"} for n in range(3000)]
    pairs = read_pairs({"a": f"\ufeff{build_tmx(*units)}".encode(encoding)})
    assert [(english.lstrip("x"), maori) for english, maori in pairs] == [("a b c d e", "ā\n\t!")] * 3000


def test_literal_control_character_becomes_space(read_pairs):
    assert read_pairs({"a": build_tmx({"en": "a\vb\0c", "mi": "ā"})}) == [("a b c", "ā")]


def test_xliff_sentences_are_matched_inside_a_unit(read_rows):
    text = """<xliff version="1.2"><file source-language="en" target-language="mi"><body>
    <trans-unit id="1"><source>One. Two.</source>
      <seg-source><mrk mtype="seg" mid="1">One.</mrk> <mrk mtype="seg" mid="2"><g id="1">Two</g>.</mrk></seg-source>
      <target><mrk mtype="seg" mid="2">Rua.</mrk> <mrk mtype="seg" mid="1">Tahi.</mrk></target>
      <alt-trans><source>x</source><target>y</target></alt-trans></trans-unit>
    <trans-unit id="2"><source>Three</source><target state="needs-translation">Three</target></trans-unit>
    </body></file></xliff>"""
    *pairs, skipped = read_rows({"a": text}, source_lang="mi")
    assert [pair[:2] for pair in pairs] == [("Tahi.", "One."), ("Rua.", "Two.")]
    assert skipped[1:] == ("line 6", "not translated", "Three")


def test_po_plurals_contexts_and_fuzzy_entries(read_rows):
    text = """msgid ""\nmsgstr "Language: mi\\n"\n
#, fuzzy\nmsgid "Open"\nmsgstr "Kati"\n
#, fuzzy\n#~ msgid "Old"\n#~ msgstr "Tawhito"\n
msgctxt "menu"\nmsgid "Say \\"hi\\"\\n"\n"now"\nmsgstr "Mihi"\n
msgid "file"\nmsgid_plural "files"\nmsgstr[0] "te kōnae"\nmsgstr[1] "ngā kōnae"\n"""
    skipped, *pairs = read_rows({"a": text}, source_lang="mi", target_lang="en")
    assert (skipped.place, skipped.text) == ("line 5", "Open")
    assert [pair[:2] for pair in pairs] == [("Mihi", 'Say "hi" now'), ("te kōnae", "file"), ("ngā kōnae", "files")]


def test_subtitles_are_matched_by_time_not_by_number(read_pairs):
    source_text = build_srt(
        (1, 3, "<i>Kia ora</i>\ne hoa"), (3, 5, "tahi"), (5, 7, "rua"), (20, 22, "anake"), (30, 32, "mutu")
    )
    target_text = build_srt((0.9, 3.2, "Hello friend"), (3.2, 7, "one two"), (30.1, 32, "end"))
    expected = [("Kia ora e hoa", "Hello friend"), ("tahi rua", "one two"), ("anake", ""), ("mutu", "end")]
    assert read_pairs({"a.srt": source_text, "b.srt": target_text}) == expected


def test_vtt_and_ass_yield_only_dialogue(read_pairs):
    vtt = """WEBVTT - Kōrero

greeting
00:01.000 --> 00:03.000 align:start
<v Mere>Kia ora</v>
e hoa

NOTE Check this

second cue
00:00:04.000 --> 00:00:06.000
tahi<00:00:04.500><c> &amp;</c><00:00:05.000><c> rua</c>
"""
    ass = r"""[Script Info]
ScriptType: v4.00+

[V4+ Styles]

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:01.00,0:00:03.00,Default,Mere,0,0,0,,{\i1}Hello,{\i0}\Nfriend
Comment: 0,0:00:01.00,0:00:03.00,Default,,0,0,0,,Check this
Dialogue: 0,0:00:04.00,0:00:06.00,Default,,0,0,0,,{\p1}m 0 0 l 9 9{\p0}
Dialogue: 0,0:00:04.00,0:00:06.00,Default,,0,0,0,,one\h& two
"""
    expected = [("Kia ora e hoa", "Hello, friend"), ("tahi & rua", "one & two")]
    assert read_pairs({"a.vtt": vtt, "b.ass": ass}) == expected
    assert read_pairs({"a": vtt.replace("\n", "\r\n").encode("utf-16"), "b": ass.encode("utf-8-sig")}) == expected


@pytest.mark.parametrize(("speed", "delay"), [(1, 7.3), (25 / 23.976, 2)])
def test_subtitle_delay_and_frame_rate_are_corrected(read_pairs, speed, delay):
    starts = [4 * n + (n * n * 7 % 19) / 10 for n in range(60)]
    source_text = build_srt(*((start, start + 2, f"a{n}") for n, start in enumerate(starts)))
    target_text = build_srt(
        *((start * speed + delay, (start + 2) * speed + delay, f"b{n}") for n, start in enumerate(starts))
    )
    assert read_pairs({"a.srt": source_text, "b.srt": target_text}) == [(f"a{n}", f"b{n}") for n in range(60)]


def test_usfm_keeps_verse_text_only_and_joins_ranges(read_rows):
    source_text = r"""\id RUT
\ip Introduction
\c 1
\s Heading \nd Lord\nd*
\p \v 1 \w Tahi|strong="H1"\w*\f + \fr 1:1 \ft note\f*, \add rua\add*
\s2 Inside
\q1 toru
\v 2-3 whā rima \x - \xo 1:2 \xt Gen 1\x*
\c 2 \v 1 ono"""
    target_text = "\\id RUT\n\\c 1\n\\v 1 One\n\\v 2 four\n\\v 3 \\wj five\\wj*\n\\v 4 extra\n\\c 2\n\\v 1 six"
    assert [(row.place, *row[:2]) for row in read_rows({"a": source_text, "b": target_text})] == [
        ("RUT 1:1", "Tahi, rua toru", "One"),
        ("RUT 1:2-3", "whā rima", "four five"),
        ("RUT 1:4", "", "extra"),
        ("RUT 2:1", "ono", "six"),
    ]
    with pytest.raises(InputError, match="No USFM book has verses in both languages"):
        read_rows({"a": source_text, "b": target_text.replace("RUT", "GEN")})


@pytest.mark.parametrize(
    ("names", "count", "expected_pair"),
    [
        ("tmx/alignfactory.tmx", 2, ("This sentence should be split. In two pieces.", "Dieser Satz sollte")),
        ("tmx/heartsome-314-units.tmx", 314, ("test modify date", "测")),
        ("tmx/heartsome.utf16le.tmx", 2, ('&lt;syntaxhighlight lang="java"&gt;', "&lt;syntax")),
        ("tmx/lisa-kit-inline-tags.utf16.tmx", 7, ("The big black cat sleeps.", "Le gros chat noir dors.")),
        ("tmx/olifant.tmx", 9, ("One entry in the TM.", "Une entrée")),
        ("tmx/omegat.tmx", 25, ("Elephants cannot fly.", "Les éléphants")),
        ("tmx/trados-studio.tmx", 14, ("To run the spelling checker:", "So führen Sie")),
        ("tmx/trados-workbench.utf16.tmx", 4, ("Another sentence.", "Une phrase différente.")),
        ("tmx/translate-toolkit.tmx", 259, ("<b>%{target_username}</b> is now an administrator.", "<b>")),
        ("xliff/1.2-matecat-alt-trans.xliff", 1, ("PPC000460", "Test1")),
        ("xliff/1.2-omegat-en-ca.xlf", 3, ("This is a house", "Això és una casa")),
        ("xliff/1.2-trados.sdlxliff", 1, ("Getting Started", "Erste Schritte")),
        ("xliff/2.0-matecat-sample.xlf", 2, ("Hello World!", "Bonjour le Monde !")),
        ("xliff/2.0-oasis-everything-core.xlf", 2, ("Sample segment.", "Exemple de segment.")),
        ("xliff/2.0-oasis-withGlossary.xlf", 2, ("He is my doppelgänger.", "Il est mon alter ego.")),
        ("xliff/2.0-oasis-withReorderedCodes.xlf", 2, ("text", "text")),
        ("po/be-legacy-charset.po", 885, ("Error", "Памылка")),
        ("po/be-utf8.po", 885, ("Error", "Памылка")),
        ("po/fuzzy-context-plural.po", 2, ("source", "source")),
        ("srt/TOS-en.srt srt/TOS-de.srt", 76, ("You're a jerk, Thom.", "Du bist ein Vollidiot")),
        ("srt/TOS-es.srt srt/TOS-fr-Goofy.srt", 76, ("Eres un imbécil, Thom.", "T'es un salaud")),
        ("srt/TOS-en.srt srt/TOS-no.srt", 76, ("Could'a gone worse.", "Kunne gått verre.")),
        ("usfm/ruth.kn.usfm usfm/ruth.ml.usfm", 85, ("ಓಬೇದನು ಇಷಯನನ್ನು ಪಡೆದನು; ಇಷಯನು ದಾವೀದನನ್ನು ಪಡೆದನು.", "ഓബേദ്")),
    ],
)
def test_files_from_real_tools(read_rows, shared_data, names, count, expected_pair):
    rows = read_rows({name: shared_data / "formats" / name for name in names.split()})
    pairs = [row for row in rows if isinstance(row, RawPair)]
    assert len(pairs) == count
    assert all(pair.source and pair.target for pair in pairs)
    assert any(pair.source == expected_pair[0] and pair.target.startswith(expected_pair[1]) for pair in pairs)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("po/en-ca.po", "not translated: 107"),
        ("xliff/2.0-oasis-sourceOnly.xlf", "not translated: 1"),
        ("tmx/four-languages.tmx", "“en-US”, 2 “en-GB”, 3 “fr”, 4 “sr”"),
        ("srt/TOS-en.srt", "one language only"),
        ("lift/flex-Sena.lift", "is a dictionary"),
        ("tbx/v3-min.tbx", "is a dictionary"),
    ],
)
def test_real_files_without_pairs_report_reason(read_rows, shared_data, name, reason):
    with pytest.raises(InputError, match=reason):
        read_rows({name: shared_data / "formats" / name})


def test_region_subtag_selects_variety(read_pairs, shared_data):
    files = {"a": shared_data / "formats" / "tmx" / "four-languages.tmx"}
    assert read_pairs(files, source_lang="fr", target_lang="en-GB") == [("YYY", "XXX")]
    assert read_pairs(files, source_lang="en-US", target_lang="en-GB") == [("XXx", "XXX")]
