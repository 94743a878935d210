from pytest import approx

from lexloom.alignment.evaluation.metrics import (
    AlignmentScore,
    bootstrap_error_margin,
    classify_link_outcomes,
    score_pair,
)
from lexloom.alignment.links import GoldLinks

GOLD = GoldLinks(frozenset({(0, 0), (1, 1), (2, 2)}), frozenset({(1, 2), (2, 1)}))
PREDICTED = [(0, 0), (1, 1), (1, 2), (0, 2)]


def test_rates_match_hand_computed_values():
    score = score_pair(PREDICTED, GOLD)
    assert (score.precision, score.recall, score.f_measure, score.error) == approx((3 / 4, 2 / 3, 12 / 17, 2 / 7))


def test_rates_are_micro_averaged():
    assert (score_pair(PREDICTED, GOLD) + score_pair([], GOLD)).error == approx(5 / 10)


def test_empty_score_has_zero_rates():
    assert (
        AlignmentScore().precision,
        AlignmentScore().recall,
        AlignmentScore().f_measure,
        AlignmentScore().error,
    ) == (0, 0, 0, 0)


def test_possible_link_is_never_wrong_or_missed():
    assert classify_link_outcomes(PREDICTED, GOLD) == {
        (0, 0): "right",
        (0, 2): "wrong",
        (1, 1): "right",
        (1, 2): "right",
        (2, 2): "missed",
    }


def test_bootstrap_margin_matches_binomial_interval():
    correct_score, incorrect_score = AlignmentScore(1, 1, 1, 1), AlignmentScore(1, 1, 0, 0)
    assert bootstrap_error_margin([correct_score, incorrect_score] * 200) == approx(1.96 * (0.25 / 400) ** 0.5, rel=0.1)
