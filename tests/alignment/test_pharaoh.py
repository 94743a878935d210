import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.evaluation.gold_matching import match_gold_rows
from lexloom.alignment.links import Alignment, GoldLinks, pack_links
from lexloom.alignment.pharaoh import (
    format_gold_row,
    format_links,
    iter_pharaoh_lines,
    parse_gold_lines,
    read_gold_file,
)
from lexloom.common.errors import InputError

link_set_strategy = st.frozensets(st.tuples(st.integers(0, 11), st.integers(0, 11)))


def test_sure_and_possible_links_are_parsed():
    [row] = parse_gold_lines(["te whare\tthe big house\t0-0 1-2 1p1 0?1 1p2"], "gold.tsv")
    assert row == (
        ["te", "whare"],
        ["the", "big", "house"],
        GoldLinks({(0, 0), (1, 2)}, {(1, 1), (0, 1)}),
        "gold.tsv, line 1",
    )


@pytest.mark.parametrize(("encoding", "line_end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_common_encodings_and_line_endings_are_read(tmp_path, encoding, line_end):
    path = tmp_path / "gold.tsv"
    path.write_bytes(line_end.join(["āe\tyes\t0-0 ", "", "kāo\tno\t", ""]).encode(encoding))
    assert [(row.source, row.links.sure, row.location) for row in read_gold_file(path)] == [
        (["āe"], {(0, 0)}, "gold.tsv, line 1"),
        (["kāo"], set(), "gold.tsv, line 3"),
    ]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["a b\tx y\t1-1", "a b\tx y z\t1-1 2-3"], "line 2: the link 2-3 is out of range.*2 and 3 words.*1-based"),
        (["a b c\tx y z\t1-1 2-2"] * 5, "line 1: .*1-based"),
        (["a\tx\t0-0", "a\tx y z\t0-0 2-0"], "line 2: .*reversed"),
        (["a\tx y z\t1-1 3-1"], "line 1: .*reversed.*1-based"),
        (["a b\tx y\t0-0 7-1"], "line 1: the link 7-1 is out of range.*text changed"),
        (["a\tx\t0-0", "a\tx"], "line 2: expected three columns.*found 2"),
        (["a\tx\t0:0"], "line 1: “0:0” is not a link"),
        (["", " "], "is empty"),
    ],
)
def test_parse_error_names_line_and_cause(lines, message):
    with pytest.raises(InputError, match=message):
        parse_gold_lines(lines, "gold.tsv")


@given(link_set_strategy, link_set_strategy)
def test_gold_row_round_trips(sure, possible):
    words = [f"w {index}" for index in range(12)]
    [row] = parse_gold_lines([format_gold_row(words, words, format_links(sure, possible))], "gold.tsv")
    assert (len(row.source), row.links) == (12, GoldLinks(sure, possible - sure))


@given(st.lists(link_set_strategy, max_size=4))
def test_alignment_lines_match_per_pair_formatting(pairs):
    alignment = Alignment.from_packed([pack_links(pair) for pair in pairs])
    assert list(iter_pharaoh_lines(alignment)) == [format_links(pair) for pair in pairs]


def test_gold_row_is_projected_to_every_duplicate_pair():
    corpus = build_corpus([("Kia ora!", "Well-being!"), ("tahi", "one"), ("kia ora !", "well-being !")])
    matched_gold = match_gold_rows(corpus, parse_gold_lines(["kia ora !\twell-being !\t1-0 2-1"], "gold.tsv"))
    expected = GoldLinks({(1, 0), (1, 1), (1, 2), (2, 3)})
    assert (len(matched_gold.corpus), matched_gold.pair_index_by_row, matched_gold.corrections) == (
        3,
        [0],
        {0: expected, 2: expected},
    )


def test_duplicate_rows_match_duplicate_pairs_in_order():
    corpus = build_corpus([("a b", "x y")] * 2)
    matched_gold = match_gold_rows(corpus, parse_gold_lines(["a b\tx y\t0-0", "a b\tx y\t0-1"], "gold.tsv"))
    assert matched_gold.corrections == {0: GoldLinks({(0, 0)}), 1: GoldLinks({(0, 1)})}


def test_unmatched_row_is_appended_to_corpus():
    matched_gold = match_gold_rows(
        build_corpus([("tahi rua", "one two")]), parse_gold_lines(["Rua tahi\ttwo one\t0-0"], "gold.tsv")
    )
    assert (matched_gold.pair_index_by_row, matched_gold.corpus.source.get_surface_tokens(1)) == ([1], ["Rua", "tahi"])
    assert matched_gold.corpus.source.tokens.tolist() == [0, 1, 1, 0]


def test_swapped_columns_raise_input_error():
    with pytest.raises(InputError, match=r"line 1: the columns look reversed"):
        match_gold_rows(
            build_corpus([("tahi rua", "one two")]), parse_gold_lines(["one two\ttahi rua\t0-0"], "gold.tsv")
        )
