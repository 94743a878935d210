import csv
import io
import itertools
import random
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.links import Alignment, pack_links
from lexloom.numeric.hashing import group_keys
from lexloom.translation.bitext import build_bitext
from lexloom.translation.inspection.exports import export_model
from lexloom.translation.inspection.phrase_occurrences import find_occurrences
from lexloom.translation.inspection.phrase_search import PhraseQuery, search_phrases
from lexloom.translation.phrase_table.builder import build_phrase_table
from lexloom.translation.phrase_table.extraction import (
    DISCONTINUOUS_LEFT,
    DISCONTINUOUS_RIGHT,
    MONOTONE,
    SWAP,
    extract_occurrences,
)
from lexloom.translation.phrase_table.lexical_weights import estimate_lexical_table
from lexloom.translation.phrase_table.table import lookup_source_spans, read_phrase_rows


@st.composite
def aligned_pairs(draw):
    source, target = (draw(st.lists(st.sampled_from(words), min_size=1, max_size=10)) for words in ("abc", "xyz"))
    cells = st.tuples(st.integers(0, len(source) - 1), st.integers(0, len(target) - 1))
    return source, target, draw(st.frozensets(cells, max_size=8))


def extract_from_rows(rows):
    corpus = build_corpus(row[:2] for row in rows)
    bitext = build_bitext(corpus, Alignment.from_packed([pack_links(row[2]) for row in rows]))
    return corpus, bitext, extract_occurrences(bitext, np.arange(len(bitext.source), dtype=np.int32))


def iter_consistent_pairs(source, target, links):
    spans = [
        [range(i, j) for i in range(len(sentence)) for j in range(i + 1, min(i + 7, len(sentence)) + 1)]
        for sentence in (source, target)
    ]
    for left, right in product(*spans):
        if any(i in left for i, _ in links) and all((i in left) == (j in right) for i, j in links):
            yield " ".join(source[i] for i in left), " ".join(target[j] for j in right)


@given(st.lists(aligned_pairs(), min_size=1, max_size=3))
def test_table_counts_exactly_the_consistent_pairs(rows):
    corpus, bitext, actual = extract_from_rows(rows)
    table = build_phrase_table(
        bitext, actual, *estimate_lexical_table(bitext, 3, 3), (bitext.source < 0, bitext.target < 0)
    )
    table_rows = read_phrase_rows(table, bitext, np.arange(len(table.target_starts)))

    def get_phrase_text(row, side_name, corpus_side):
        return " ".join(
            corpus_side.words[word]
            for word in corpus_side.tokens[row[f"{side_name}_start"] :][: row[f"{side_name}_length"]]
        )

    expected = Counter(pair for row in rows for pair in iter_consistent_pairs(*row))
    keys = [
        (get_phrase_text(row, "source", corpus.source), get_phrase_text(row, "target", corpus.target))
        for row in table_rows
    ]
    assert sorted(zip(keys, table_rows["count"].tolist(), strict=True)) == sorted(expected.items())
    for (source, target), row in zip(keys, table_rows, strict=True):
        assert row["source_count"] == sum(count for pair, count in expected.items() if pair[0] == source)
        assert row["target_count"] == sum(count for pair, count in expected.items() if pair[1] == target)
    for phrase in {source for source, _ in keys}:
        row_indices = [n for n, (source, _) in enumerate(keys) if source == phrase]
        assert np.exp(table_rows["forward"][row_indices]).sum() <= 1 + 1e-5
        tokens = np.array([corpus.source.words.index(word) for word in phrase.split()], np.int32)
        spans = zip(*lookup_source_spans(table, bitext, tokens), strict=True)
        actual = {keys[first][0]: list(range(first, first + size)) for _, first, size in spans}
        assert actual[phrase] == row_indices
        assert set(actual) == {source for source, _ in keys if source in phrase}


def test_group_keys_distinguishes_low_bits():
    order, offsets, keys = group_keys(np.array([1, 0, 1, 2**63, 0], np.uint64))
    assert (order.tolist(), offsets.tolist(), keys.tolist()) == ([1, 4, 0, 2, 3], [0, 2, 4, 5], [0, 1, 2**63])


def test_orientations_are_hierarchical():
    _, _, actual = extract_from_rows([("a b c d", "w x y z", [(0, 0), (2, 1), (1, 2), (3, 3)])])
    words = actual[(actual["source_length"] == 1) & (actual["target_length"] == 1)]
    assert words[["source_start", "previous_orientation", "next_orientation"]].tolist() == [
        (0, MONOTONE, MONOTONE),  # It is followed by the block "b c".
        (2, DISCONTINUOUS_RIGHT, SWAP),
        (1, SWAP, DISCONTINUOUS_RIGHT),
        (3, MONOTONE, MONOTONE),
    ]
    _, _, actual = extract_from_rows([("a b c d", "w x y z", [(1, 0), (3, 1), (0, 2), (2, 3)])])
    assert actual[(actual["source_start"] == 0) & (actual["source_length"] == 1)]["previous_orientation"].tolist() == [
        DISCONTINUOUS_LEFT
    ]


def test_moses_export_matches_manually_calculated_scores(train_from_rows):
    model = train_from_rows([("a", "x", [(0, 0)]), ("a", "x", [(0, 0)]), ("a", "|||", [(0, 0)])], pretokenized=True)
    # The discounts are 0.5 and 1. P(x|a) = (2 - 1 + 1.5 * 1/2) / 3, and P(a|x) = (2 - 1 + 1 * 2/2) / 2.
    assert b"".join(export_model(model, "moses")).decode().splitlines() == [
        "a ||| &#124;&#124;&#124; ||| 1 1 0.416667 0.333333 ||| 0-0 ||| 1 3 1",
        "a ||| x ||| 1 1 0.583333 0.666667 ||| 0-0 ||| 2 3 2",
    ]
    assert b"&#124;" not in b"".join(export_model(model, "moses", banned=[("a", "|||")]))


@pytest.mark.parametrize("extra_word_count", [0, 600])
def test_moses_table_is_in_byte_order(train_from_rows, extra_word_count):
    """The words sort on both sides of `|||`, and differently once escaped. 600 more need two digits per phrase."""
    words = ["a", "ab", "a!", "a-", "~", "{", "}", "|", "|||", "&", "'", "<", "[", "ā", "\uff41", "\U0001f600", "0"]
    generator = random.Random(1)
    sides = [" ".join(generator.choices(words[: generator.choice([2, 17])], k=8)) for _ in range(200)]
    links = [(index, index) for index in range(8)]
    rows = [(source, target, links[generator.randrange(3) :]) for source, target in itertools.pairwise(sides)]
    rows += [(f"s{index}", f"t{index}", [(0, 0)]) for index in range(extra_word_count)]
    model = train_from_rows(rows, pretokenized=True)
    lines = b"".join(export_model(model, "moses")).splitlines()
    assert lines == sorted(lines)
    assert len(set(lines)) == len(b"".join(export_model(model, "csv")).splitlines()) - 1 > 2000
    assert list(export_model(model, "moses", min_count=10**6)) == []


def test_omitted_count_includes_only_usually_linked_words(train_from_rows):
    model = train_from_rows([("te wai", "water", [(1, 0)])] * 10 + [("te wai .", ".", [(2, 0)])])
    (pair,), _ = search_phrases(model, PhraseQuery("te wai ."), 0, 5)
    assert read_phrase_rows(model.phrase_table, model.bitext, np.array([pair.row]))[
        ["unlinked", "omitted"]
    ].tolist() == [(2, 1)]


@pytest.mark.parametrize("sort", ["count", "forward", "backward", "length"])
def test_page_is_slice_of_sorted_results(toy_model, sort):
    all_pairs, total = search_phrases(toy_model, PhraseQuery(sort=sort, min_count=2), 0, 100_000)
    values = [
        {"count": pair.occurrence_count, "length": len(pair.source + pair.target), **pair.scores}[sort]
        for pair in all_pairs
    ]
    assert values == sorted(values, reverse=True)
    assert total == len(all_pairs) > 50 and min(pair.occurrence_count for pair in all_pairs) == 2
    assert search_phrases(toy_model, PhraseQuery(sort=sort, min_count=2), 40, 10) == (all_pairs[40:50], total)


def test_pairs_with_punctuation_are_excluded_by_default(train_from_rows):
    model = train_from_rows([("wai ! kai", "water , food", [(0, 0), (2, 2)])])
    all_pairs, _ = search_phrases(model, PhraseQuery(with_punctuation=True), 0, 100)
    word_pairs, total = search_phrases(model, PhraseQuery(), 0, 100)
    assert {("wai !", "water"), ("wai", "water ,")} < {pair.keys for pair in all_pairs}
    assert ({pair.keys for pair in word_pairs}, total) == ({("wai", "water"), ("kai", "food")}, 2)


def test_csv_export_escapes_formulas(train_from_rows):
    model = train_from_rows([("=x b", "+y", [(1, 0)])], pretokenized=True)
    data = b"".join(export_model(model, "csv"))
    assert data.startswith(b"\xef\xbb\xbf")
    rows = {
        (row["source"], row["target"], row["links"]) for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    }
    assert rows == {("'=x b", "'+y", "1-0"), ("b", "'+y", "0-0")}


@pytest.mark.parametrize("query", [PhraseQuery("Whare nui"), PhraseQuery("big house", "target")])
def test_search_ranks_exact_match_first(toy_model, query):
    actual, total = search_phrases(toy_model, query, 0, 500)
    assert actual[0].keys == ("whare nui", "big house")
    assert actual[0].links == [(0, 1), (1, 0)]
    assert total == len(actual) > 2
    assert all(query.text.lower() in " | ".join(pair.keys) and "." not in pair.source for pair in actual)


def test_search_paginates_and_ignores_macrons(toy_model):
    all_pairs, _ = search_phrases(toy_model, PhraseQuery("kuri"), 0, 20)
    pages = [pair for offset in (0, 10) for pair in search_phrases(toy_model, PhraseQuery("kuri"), offset, 10)[0]]
    assert pages == all_pairs
    assert all_pairs[0].keys == ("kurī", "dog")
    assert search_phrases(toy_model, PhraseQuery("dog", "source"), 0, 5) == ([], 0)


def test_occurrences_give_pair_id_and_spans(toy_model):
    (pair, *_), _ = search_phrases(toy_model, PhraseQuery("building"), 0, 1)
    (actual,) = find_occurrences(
        toy_model, list(read_phrase_rows(toy_model.phrase_table, toy_model.bitext, np.array([pair.row])))
    )
    assert [occurrence[:3] for occurrence in actual] == [(120, (1, 2), (2, 3))]
