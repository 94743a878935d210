"""Comparison of alignment methods against gold links.

Evaluation is transductive: a method sees the text of the test pairs, as any aligner sees the text that it aligns. It
never sees their gold links, nor those of another pair with the same text.
"""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from lexloom.alignment.aligner import align_words
from lexloom.alignment.corpus import Corpus
from lexloom.alignment.evaluation.gold_matching import (
    MatchedGold,
    compute_pair_key,
    map_overlapping_tokens,
    project_links,
)
from lexloom.alignment.evaluation.metrics import (
    MIN_TRAINING_PAIRS,
    AlignmentScore,
    bootstrap_error_margin,
    score_pair,
    serialize_score,
)
from lexloom.alignment.joint.dictionary_prior import IndexedDictionary
from lexloom.alignment.links import Alignment, GoldLinks, Link
from lexloom.alignment.method_descriptions import DICTIONARY_METHODS, METHOD_DESCRIPTIONS, UNSUPERVISED_ONLY_METHODS
from lexloom.alignment.method_names import AlignmentMethod
from lexloom.alignment.pharaoh import GoldRow
from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
from lexloom.common.errors import InputError
from lexloom.common.progress import ProgressCallback, scale_progress

_CURVE_FRACTIONS = (1 / 8, 1 / 4, 1 / 2, 1)


@dataclass(frozen=True)
class MethodResult:
    method: AlignmentMethod
    score: AlignmentScore
    margin: float
    """Half-width of the 95% confidence interval of the alignment error rate."""
    links: list[frozenset[Link]]
    """Predicted links per gold row, in the row's tokenization."""
    log_likelihoods: dict[str, list[float]]

    def to_json(self) -> dict[str, Any]:
        """Serialize every field except `links`."""
        metrics = serialize_score(self.score) | {"margin": self.margin}
        return {"method": self.method, **metrics, "log_likelihoods": self.log_likelihoods}


class CurvePoint(NamedTuple):
    corrected_pairs: int
    error: float


@dataclass(frozen=True)
class MethodEvaluation:
    results: list[MethodResult]
    """Sorted by ascending alignment error rate."""
    corrections_used: int
    """The number of corrected pairs used for training. None of them is a gold row."""
    curve: list[CurvePoint]
    """Learning curve of `settings.method`: its error on the gold rows by number of corrected pairs."""


class _Fold(NamedTuple):
    test_rows: list[int]
    training_pairs: list[tuple[int, GoldLinks]]


def list_available_methods(supervision: AlignmentSupervision) -> list[AlignmentMethod]:
    return [method for method in METHOD_DESCRIPTIONS if supervision.dictionary or method not in DICTIONARY_METHODS]


def convert_corrections_to_gold(
    corpus: Corpus, corrections: Mapping[int, GoldLinks]
) -> tuple[list[GoldRow], MatchedGold]:
    pair_indices = sorted(corrections)
    rows = [
        GoldRow(
            corpus.source.get_surface_tokens(pair_index),
            corpus.target.get_surface_tokens(pair_index),
            corrections[pair_index],
        )
        for pair_index in pair_indices
    ]
    return rows, MatchedGold(corpus, dict(corrections), pair_indices)


def evaluate_methods(
    rows: Sequence[GoldRow],
    matched_gold: MatchedGold,
    settings: AlignSettings,
    supervision: AlignmentSupervision,
    progress: ProgressCallback,
    *,
    methods: Sequence[AlignmentMethod],
    with_curve: bool,
) -> MethodEvaluation:
    """Align the corpus once per method, and once per fold for each point of the learning curve."""
    if not any(row.links.sure for row in rows):
        raise InputError("There is nothing to score against: no pair has a sure link.")
    corpus, supervision = (
        matched_gold.corpus,
        replace(supervision, dictionary=IndexedDictionary(supervision.dictionary)),
    )
    gold_texts = {compute_pair_key(corpus, pair_index) for pair_index in matched_gold.pair_index_by_row}
    training_corrections = {
        pair_index: links
        for pair_index, links in supervision.corrections.items()
        if compute_pair_key(corpus, pair_index) not in gold_texts
    }
    folds = (
        _build_folds(matched_gold, training_corrections)
        if with_curve and settings.method not in UNSUPERVISED_ONLY_METHODS
        else []
    )
    training_sizes = _compute_training_sizes(folds)
    run_count, completed_runs = len(methods) + len(training_sizes) * len(folds), 0
    unsupervised_results: dict[AlignmentMethod, tuple[list[frozenset[Link]], dict[str, list[float]]]] = {}

    def run_method(
        method: AlignmentMethod, corrections: Mapping[int, GoldLinks], stage: str
    ) -> tuple[list[frozenset[Link]], dict]:
        nonlocal completed_runs
        run_progress = scale_progress(
            lambda _, fraction: progress(stage, fraction), completed_runs / run_count, (completed_runs + 1) / run_count
        )
        completed_runs += 1
        if not corrections and method in unsupervised_results:
            return unsupervised_results[method]
        result = align_words(
            corpus, replace(settings, method=method), replace(supervision, corrections=corrections), run_progress
        )
        outcome = _project_to_gold_tokens(result.alignment, rows, matched_gold), result.log_likelihoods
        if not corrections:
            unsupervised_results[method] = outcome
        return outcome

    results = []
    for method in methods:
        links, log_likelihoods = run_method(method, training_corrections, f"Trying {METHOD_DESCRIPTIONS[method].title}")
        scores = [score_pair(predicted, row.links) for predicted, row in zip(links, rows, strict=True)]
        results.append(
            MethodResult(method, sum(scores, AlignmentScore()), bootstrap_error_margin(scores), links, log_likelihoods)
        )
    curve = []
    for size in training_sizes:
        score = AlignmentScore()
        for fold in folds:
            links, _ = run_method(
                settings.method, dict(fold.training_pairs[:size]), f"Learning from {size:,} corrected pairs"
            )
            score = sum((score_pair(links[row], rows[row].links) for row in fold.test_rows), score)
        curve.append(CurvePoint(size, score.error))
    return MethodEvaluation(sorted(results, key=lambda result: result.score.error), len(training_corrections), curve)


def _build_folds(matched_gold: MatchedGold, training_corrections: Mapping[int, GoldLinks]) -> list[_Fold]:
    """Train on the corrections outside the gold rows, or by 2-fold cross-validation if that gives more pairs."""
    rng = random.Random(0)
    rows_by_text: dict[tuple[str, str], list[int]] = {}
    for row, pair_index in enumerate(matched_gold.pair_index_by_row):
        rows_by_text.setdefault(compute_pair_key(matched_gold.corpus, pair_index), []).append(row)
    groups = rng.sample(list(rows_by_text.values()), len(rows_by_text))
    if len(training_corrections) >= len(groups) // 2:
        return [
            _Fold(
                list(range(len(matched_gold.pair_index_by_row))),
                rng.sample(sorted(training_corrections.items()), len(training_corrections)),
            )
        ]
    folds = []
    for test_groups, training_groups in ((groups[::2], groups[1::2]), (groups[1::2], groups[::2])):
        pair_indices = [matched_gold.pair_index_by_row[group[0]] for group in training_groups]
        test_rows = [row for group in test_groups for row in group]
        folds.append(
            _Fold(test_rows, [(pair_index, matched_gold.corrections[pair_index]) for pair_index in pair_indices])
        )
    return folds


def _compute_training_sizes(folds: Sequence[_Fold]) -> list[int]:
    max_size = min((len(fold.training_pairs) for fold in folds), default=0)
    training_sizes = sorted(
        {size for fraction in _CURVE_FRACTIONS if (size := round(max_size * fraction)) >= MIN_TRAINING_PAIRS}
    )
    return [0, *training_sizes] if training_sizes else []


def _project_to_gold_tokens(
    alignment: Alignment, rows: Sequence[GoldRow], matched_gold: MatchedGold
) -> list[frozenset[Link]]:
    source, target = matched_gold.corpus.source, matched_gold.corpus.target
    return [
        project_links(
            alignment.get_pair_links(pair_index),
            map_overlapping_tokens(source.get_surface_tokens(pair_index), row.source),
            map_overlapping_tokens(target.get_surface_tokens(pair_index), row.target),
        )
        for row, pair_index in zip(rows, matched_gold.pair_index_by_row, strict=True)
    ]
