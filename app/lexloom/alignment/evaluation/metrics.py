"""Precision, recall, F-measure and alignment error rate (Och and Ney 2003), from counts summed over pairs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass
from typing import Literal

import numpy as np

from lexloom.alignment.links import Alignment, GoldLinks, Link

MIN_RELIABLE_GOLD_PAIRS = 30
"""With fewer gold pairs, the margin of error exceeds the differences between most methods."""
MIN_TRAINING_PAIRS = 5
"""The minimum number of corrected pairs for a point of the learning curve."""
_BOOTSTRAP_SAMPLE_COUNT = 1000

LinkOutcome = Literal["right", "wrong", "missed"]


@dataclass(frozen=True)
class AlignmentScore:
    """Link counts; `found` counts predicted links. Rates are in [0, 1], and are 0 when the denominator is 0."""

    found: int = 0
    sure: int = 0
    found_sure: int = 0
    found_allowed: int = 0
    """Predicted links that are sure or possible."""

    def __add__(self, other: AlignmentScore) -> AlignmentScore:
        return AlignmentScore(
            self.found + other.found,
            self.sure + other.sure,
            self.found_sure + other.found_sure,
            self.found_allowed + other.found_allowed,
        )

    @property
    def precision(self) -> float:
        return self.found_allowed / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.found_sure / max(self.sure, 1)

    @property
    def f_measure(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall or 1)

    @property
    def error(self) -> float:
        """The alignment error rate: (false positives + false negatives) / (predicted links + sure links)."""
        return (self.found - self.found_allowed + self.sure - self.found_sure) / max(self.found + self.sure, 1)


def score_pair(links: Iterable[Link], gold: GoldLinks) -> AlignmentScore:
    predicted = set(links)
    return AlignmentScore(
        len(predicted), len(gold.sure), len(predicted & gold.sure), len(predicted & (gold.sure | gold.possible))
    )


def classify_link_outcomes(links: Iterable[Link], gold: GoldLinks) -> dict[Link, LinkOutcome]:
    """Classify every predicted or sure link, sorted. A possible link is "right" if predicted, and never "missed"."""
    outcomes: dict[Link, LinkOutcome] = dict.fromkeys(gold.sure, "missed")
    for link in links:
        outcomes[link] = "right" if link in gold.sure or link in gold.possible else "wrong"
    return dict(sorted(outcomes.items()))


def score_alignment(alignment: Alignment, gold: Mapping[int, GoldLinks]) -> AlignmentScore:
    """Score the pairs of `gold`, which is keyed by pair index."""
    return sum(
        (score_pair(alignment.get_pair_links(pair_index), links) for pair_index, links in gold.items()),
        AlignmentScore(),
    )


def serialize_score(score: AlignmentScore) -> dict[str, float]:
    """Return the four rates and their counts as a JSON object."""
    names = ("precision", "recall", "f_measure", "error")
    return {name: getattr(score, name) for name in names} | asdict(score)


def bootstrap_error_margin(scores: Sequence[AlignmentScore]) -> float:
    """Return the half-width of the 95% confidence interval of the error rate, by a seeded bootstrap over pairs."""
    predicted, sure, predicted_sure, predicted_possible = np.array([astuple(score) for score in scores]).T
    totals = predicted + sure
    error_counts = totals - predicted_sure - predicted_possible
    rng = np.random.default_rng(0)
    samples = (rng.integers(len(scores), size=len(scores)) for _ in range(_BOOTSTRAP_SAMPLE_COUNT))
    low, high = np.percentile(
        [error_counts[sample].sum() / max(totals[sample].sum(), 1) for sample in samples], [2.5, 97.5]
    )
    return float(high - low) / 2
