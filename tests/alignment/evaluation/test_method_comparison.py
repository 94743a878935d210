import pytest

from lexloom.alignment.aligner import align_words
from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.evaluation import method_comparison
from lexloom.alignment.evaluation.gold_matching import match_gold_rows
from lexloom.alignment.evaluation.method_comparison import convert_corrections_to_gold, evaluate_methods
from lexloom.alignment.links import GoldLinks
from lexloom.alignment.pharaoh import parse_gold_lines
from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
from lexloom.common.errors import InputError
from lexloom.common.progress import ignore_progress
from lexloom.formats.records import DictionaryRow

CROSSED_LINKS = GoldLinks(frozenset({(0, 1), (1, 0)}))


def generate_singleton_pairs(pair_count):
    """Every word is a singleton and the gold links cross, so a correct link implies leakage of the gold links."""
    return [(f"a{index} b{index}", f"x{index} y{index}") for index in range(pair_count)]


def test_gold_pairs_and_duplicates_are_held_out():
    corpus = build_corpus(generate_singleton_pairs(20) * 2)
    supervision = AlignmentSupervision(corrections=dict.fromkeys(range(40), CROSSED_LINKS))
    rows, matched_gold = convert_corrections_to_gold(corpus, supervision.corrections)
    comparison = evaluate_methods(
        rows,
        matched_gold,
        AlignSettings("ibm1"),
        supervision,
        ignore_progress,
        methods=["ibm1", "dice"],
        with_curve=True,
    )
    assert [result.score.error for result in comparison.results] == [1, 1]
    assert (comparison.corrections_used, comparison.curve) == (0, [(0, 1), (5, 1), (10, 1)])


def test_corrections_outside_gold_file_are_used_for_training(monkeypatch):
    supervised_indices = []

    def record_supervision(corpus, settings, supervision, progress):
        supervised_indices.append(set(supervision.corrections))
        return align_words(corpus, settings, supervision, progress)

    monkeypatch.setattr(method_comparison, "align_words", record_supervision)
    corpus = build_corpus([("a b", "x y")] + [(f"a b c{index}", f"x y z{index}") for index in range(10)])
    supervision = AlignmentSupervision(corrections=dict.fromkeys(range(11), CROSSED_LINKS))
    rows = parse_gold_lines(["A B\tX Y\t0-1 1-0"], "gold.tsv")
    comparison = evaluate_methods(
        rows,
        match_gold_rows(corpus, rows),
        AlignSettings("ibm1"),
        supervision,
        ignore_progress,
        methods=["ibm1"],
        with_curve=True,
    )
    assert all(0 not in pairs for pairs in supervised_indices)
    assert (comparison.corrections_used, comparison.curve) == (10, [(0, 1), (5, 0), (10, 0)])


def test_links_are_scored_in_gold_tokenization():
    corpus, rows = build_corpus([("ora", "well-being")]), parse_gold_lines(["ora\twell-being\t0-0"], "gold.tsv")
    supervision = AlignmentSupervision([DictionaryRow("ora", "well")])
    [result] = evaluate_methods(
        rows,
        match_gold_rows(corpus, rows),
        AlignSettings(),
        supervision,
        ignore_progress,
        methods=["dictionary"],
        with_curve=False,
    ).results
    assert (result.links, result.score.error) == ([{(0, 0)}], 0)


def test_gold_without_sure_links_raises_input_error():
    rows, matched_gold = convert_corrections_to_gold(
        build_corpus(generate_singleton_pairs(1)), {0: GoldLinks(frozenset())}
    )
    with pytest.raises(InputError, match="no pair has a sure link"):
        evaluate_methods(
            rows,
            matched_gold,
            AlignSettings(),
            AlignmentSupervision(),
            ignore_progress,
            methods=["dice"],
            with_curve=False,
        )
