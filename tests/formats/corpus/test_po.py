import pytest

from lexloom.formats.options import OptionRequiredError


def build_po(entries, charset="UTF-8", plural="n != 1"):
    header = f'"Content-Type: text/plain; charset={charset}\\n"\n"Plural-Forms: nplurals=6; plural={plural};\\n"'
    return f'msgid ""\nmsgstr ""\n{header}\n\n{entries}\n'


@pytest.mark.parametrize(
    ("charset", "encoding"),
    [("KOI8-R", "koi8-r"), ("windows-1251", "cp1251"), ("CP1251", "utf-8"), ("CHARSET", "utf-8")],
)
def test_header_charset_is_used_unless_the_file_is_utf8(read_pairs, read_notes, charset, encoding):
    files = {"a.po": build_po('msgid "yes"\nmsgstr "да"', charset).encode(encoding)}
    assert read_pairs(files) == [("yes", "да")]
    assert read_notes(files) == []


def test_bytes_that_contradict_the_header_are_refused(read_pairs):
    with pytest.raises(
        OptionRequiredError, match="line 7: this is not utf-8 text, although that encoding was specified"
    ):
        read_pairs({"a.po": build_po('msgid "yes"\nmsgstr "да"').encode("cp1251")})


@pytest.mark.parametrize(
    ("plural", "expected"),
    [
        ("n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5", ["form 1", "form 3"]),
        ("(n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 ? 1 : 2)", ["form 0", "form 1"]),
        ("(n%100==1 ? 1 : n%100==2 ? 2 : n%100==3 || n%100==4 ? 3 : 0)", ["form 1", "form 3"]),
        ("0", ["form 0"]),
    ],
)
def test_plural_forms_select_the_translations(read_pairs, plural, expected):
    entry = 'msgid "file"\nmsgid_plural "files"\n' + "\n".join(f'msgstr[{n}] "form {n}"' for n in range(6))
    assert read_pairs({"a.po": build_po(entry, plural=plural)}) == list(zip(["file", "files"], expected, strict=False))


@pytest.mark.parametrize("plural", ["EXPRESSION", "n/0"])
def test_invalid_plural_forms_skip_ambiguous_entries(read_rows, plural):
    entries = 'msgid "a"\nmsgid_plural "b"\nmsgstr[0] "x"\nmsgstr[1] "y"\nmsgstr[2] "z"\n\nmsgid "c"\nmsgstr "d"'
    assert "no valid Plural-Forms" in read_rows({"a.po": build_po(entries, plural=plural)})[0].reason


@pytest.mark.parametrize(
    ("charset", "original", "translation", "expected"),
    [
        ("UTF-8", r"caf\303\251", r"Caf\xc3\xa9", ("café", "Café")),
        ("ISO-8859-1", r"caf\351", r"C:\\351\012x", ("café", r"C:\351 x")),
        ("UTF-8", 'one " "two', r"\"a\" \"b\"", ("one two", '"a" "b"')),
        ("UTF-8", "E&xit", "B&eenden", ("Exit", "Beenden")),
        ("UTF-8", "Save _As", "保存(_A)", ("Save As", "保存")),
        ("UTF-8", "R&D costs", "F&E-Kosten", ("R&D costs", "F&E-Kosten")),
        ("UTF-8", "Set file_name", "Setze datei_name", ("Set file_name", "Setze datei_name")),
        ("UTF-8", "Call _exit now", "Rufe _exit auf", ("Call _exit now", "Rufe _exit auf")),
    ],
)
def test_escapes_and_accelerators(read_pairs, charset, original, translation, expected):
    assert read_pairs({"a.po": build_po(f'msgid "{original}"\nmsgstr "{translation}"', charset)}) == [expected]
