import pytest

from lexloom.common.errors import InputError
from lexloom.formats.records import RawPair, SkippedRow


def build_book(book, text):
    return f"\\id {book}\n\\c 1\n\\p\n\\v 1 {text}\n"


def test_front_matter_and_unpaired_books_are_reported(read_rows):
    rows = read_rows(
        {
            "frt.en.usfm": "\\id FRT\n\\ip Preface",
            "gen.en.usfm": build_book("GEN", "beginning"),
            "rut.en.usfm": build_book("RUT", "one"),
            "rut.mi.usfm": build_book("RUT", "tahi"),
            "jon.mi.usfm": build_book("JON", "rua"),
            "jon.en.usfm": build_book("JON", "two"),
        }
    )
    assert [row[:2] for row in rows if isinstance(row, RawPair)] == [("one", "tahi"), ("two", "rua")]
    assert [row[:3] for row in rows if isinstance(row, SkippedRow)] == [
        ("frt.en.usfm", "book FRT", "front or back matter, or a book without verses"),
        ("gen.en.usfm", "book GEN", "this book is in one language only"),
    ]


def test_files_with_several_books(read_rows):
    skipped, pair = read_rows({"a": build_book("GEN", "x") + build_book("RUT", "one"), "b": build_book("RUT", "tahi")})
    assert (skipped.place, pair[:2]) == ("book GEN", ("one", "tahi"))


def test_no_common_book_is_refused(read_rows):
    with pytest.raises(InputError, match=r"No USFM book has verses in both languages \(a, book GEN"):
        read_rows({"a": build_book("GEN", "x"), "b": build_book("RUT", "y")})


def test_ide_marker_declares_the_encoding(read_pairs):
    source = "\\id RUT\n\\ide CP-1257\n\\c 1\n\\v 1 whā".encode("cp1257")
    assert read_pairs({"a": source, "b": build_book("RUT", "four")}) == [("whā", "four")]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (r"a \fm x\fm* b", "a b"),
        (r"\tr \tc1-2 Total\tcr3 100", "Total 100"),
        (r"a \esb \ms Box \p aside \esbe \p b", "a b"),
        (r'\w \+nd Lord\+nd*|strong="H1"\w*’s', "Lord’s"),
        (r'\qt-s |who="David"\*a\qt-e\* \rb 哈|ha\rb*', "a 哈"),
        (r"\wj राम आयो | सीता आइन् |\wj*", "राम आयो | सीता आइन् |"),
    ],
)
def test_verse_markup(read_pairs, markup, expected):
    assert read_pairs({"a": build_book("RUT", markup), "b": build_book("RUT", "x")}) == [(expected, "x")]
