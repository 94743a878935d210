"""Sentence alignment: first by length, then with a lexicon learned from that pass (after Moore 2002)."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.sentence_alignment.beads import (
    BeadPath,
    BeadScoreTables,
    SearchBand,
    compute_bead_posteriors,
    find_best_path,
    make_band,
    mask_two_sided_beads,
)
from lexloom.alignment.sentence_alignment.length_model import (
    FREE_TRANSLATION_BEAD_PRIORS,
    DocumentOutline,
    SentenceLengthModel,
    fit_length_model,
)
from lexloom.alignment.sentence_alignment.lexical_model import StemLexiconTrainer
from lexloom.alignment.sentence_alignment.lexical_scores import compute_lexical_scores
from lexloom.common.progress import ProgressCallback, ignore_progress, scale_progress
from lexloom.formats.corpus.documents import DocumentSentence
from lexloom.formats.records import DictionaryRow
from lexloom.numeric.grouping import compute_offsets

LEXICON_ITERATIONS = 3
LARGE_DOCUMENT_SENTENCES = 5_000
"""Above this size, the initial length ratio and first lexicon are accurate, so fewer ratios and iterations are run."""
MIN_TRAINING_POSTERIOR = 0.6
MIN_CONFIDENT_POSTERIOR = 0.9
MIN_PAIRED_FRACTION = 0.9
"""If the length pass pairs a smaller fraction of both documents' sentences, the translation is treated as free."""
FREE_TRANSLATION_BONUS = 1.0
"""Added per two-sided bead of a free translation. Its lengths are so uninformative that the best path would be one
long gap, with no training data for the lexicon."""
MAX_INITIAL_RATIOS, RATIO_STEP, MIN_RATIO_GAIN = 7, 0.1, 5.0
BAND_MARGIN = 8
INITIAL_BAND_WIDTH = 64
MAX_LENGTH_CELLS, MAX_LEXICAL_CELLS = 150_000_000, 5_000_000
LENGTH_WINDOW, LEXICAL_WINDOW, MIN_WINDOW_SCORE = 100, 10, 12.0
"""A corner of the path is an anchor if the windows of this many beads around it average at least this total score."""


class Bead(NamedTuple):
    source: range
    target: range
    doubtful: bool


class _LengthHypothesis(NamedTuple):
    score: float
    model: SentenceLengthModel
    path: BeadPath


class _ScoredPath(NamedTuple):
    path: BeadPath
    scores: NDArray[np.float64]
    posteriors: NDArray[np.float64]
    """Zero for one-sided beads."""


def align_sentences(
    source: Sequence[DocumentSentence],
    target: Sequence[DocumentSentence],
    dictionary: Sequence[DictionaryRow] = (),
    progress: ProgressCallback = ignore_progress,
) -> list[Bead]:
    """Every sentence of both sides is in exactly one bead, in order. Neither side may be empty."""
    progress("Comparing the lengths of sentences", 0)
    outlines = _build_outline(source), _build_outline(target)
    model, result = _align_by_length(*outlines)

    def report_training_progress(stage: str, fraction: float) -> None:
        progress("Learning words, and pairing the sentences again", 0.1 + 0.9 * fraction)

    report_training_progress("", 0)
    source_side, target_side = (
        build_corpus((sentence.text, ()) for sentence in side).source for side in (source, target)
    )
    iterations = LEXICON_ITERATIONS - (len(source) > LARGE_DOCUMENT_SENTENCES)
    if len(source_side.tokens) and len(target_side.tokens):
        trainer = StemLexiconTrainer(source_side, target_side, dictionary)
        for iteration in range(iterations):
            iteration_progress = scale_progress(
                report_training_progress, iteration / iterations, (iteration + 1) / iterations
            )
            # Exclude 2-2 beads: leave-one-out removes one sentence's links, and the rest would reinforce the bead.
            is_one_to_many = np.diff(result.path, axis=0).min(axis=1) == 1
            translation_models = trainer.train_models(
                result.path, is_one_to_many & (result.posteriors > MIN_TRAINING_POSTERIOR), iteration_progress
            )
            model = fit_length_model(*outlines, result.path, model)
            result = _align_with_lexicon(
                model, outlines, partial(compute_lexical_scores, trainer.sides, translation_models), result
            )
    doubtful = (result.posteriors < MIN_CONFIDENT_POSTERIOR) | (result.scores < 0)
    corners = result.path.tolist()
    return [
        Bead(range(start[0], end[0]), range(start[1], end[1]), is_doubtful)
        for start, end, is_doubtful in zip(corners, corners[1:], doubtful.tolist(), strict=False)
    ]


def _build_outline(sentences: Sequence[DocumentSentence]) -> DocumentOutline:
    paragraph_numbers = np.array([sentence.paragraph for sentence in sentences])
    breaks = np.concatenate([[True], paragraph_numbers[1:] != paragraph_numbers[:-1], [True]])
    return DocumentOutline(compute_offsets([len(sentence.text) + 1 for sentence in sentences]), breaks.astype(np.uint8))


def _align_by_length(source: DocumentOutline, target: DocumentOutline) -> tuple[SentenceLengthModel, _ScoredPath]:
    """Try the documents' length ratio, and the mean sentence length ratio in case one side has long omissions."""
    document_ratio = math.log(target.character_offsets[-1] / source.character_offsets[-1])
    sentence_ratio = document_ratio - math.log(len(target) / len(source))
    ratios = (document_ratio, sentence_ratio) if abs(document_ratio - sentence_ratio) > 0.08 else (document_ratio,)
    best = _select_best_hypothesis(source, target, map(SentenceLengthModel, ratios))
    paired_counts = np.diff(best.path, axis=0)[mask_two_sided_beads(best.path)].sum(axis=0)
    if (paired_counts / best.path[-1]).max() < MIN_PAIRED_FRACTION:
        best = _search_free_translation(source, target, ratios)
    model = replace(fit_length_model(source, target, best.path, best.model), bonus=best.model.bonus)
    return model, _realign_near_path(_precompute_length_tables(model, source, target), best.path)


def _search_free_translation(
    source: DocumentOutline, target: DocumentOutline, ratios: Sequence[float]
) -> _LengthHypothesis:
    """Try ratios across the range of `ratios`, then hill-climb from the best while the gain exceeds MIN_RATIO_GAIN."""

    def try_ratios(*log_ratios: float) -> _LengthHypothesis:
        return _select_best_hypothesis(
            source,
            target,
            (
                SentenceLengthModel(log_ratio, bead_priors=FREE_TRANSLATION_BEAD_PRIORS, bonus=FREE_TRANSLATION_BONUS)
                for log_ratio in log_ratios
            ),
        )

    if len(source) > LARGE_DOCUMENT_SENTENCES:
        return try_ratios(*ratios)
    ratio_count = min(1 + round(abs(ratios[0] - ratios[-1]) / (1.5 * RATIO_STEP)), MAX_INITIAL_RATIOS)
    best = try_ratios(*np.linspace(ratios[0], ratios[-1], ratio_count).tolist())
    for step in (RATIO_STEP, -RATIO_STEP):
        while (neighbor := try_ratios(best.model.log_ratio + step)).score > best.score + MIN_RATIO_GAIN:
            best = neighbor
    return best


def _select_best_hypothesis(
    source: DocumentOutline, target: DocumentOutline, models: Iterable[SentenceLengthModel]
) -> _LengthHypothesis:
    corners = np.array([(0, 0), (len(source), len(target))])
    hypotheses = []
    for model in models:
        build_tables = _precompute_length_tables(model, source, target)
        path, scores = _search_widening_band(build_tables, corners, LENGTH_WINDOW, MAX_LENGTH_CELLS, model.bonus)
        hypotheses.append(_LengthHypothesis(scores.sum(), model, path))
    return max(hypotheses, key=lambda hypothesis: hypothesis.score)


def _precompute_length_tables(
    model: SentenceLengthModel, source: DocumentOutline, target: DocumentOutline
) -> Callable[[SearchBand], BeadScoreTables]:
    tables = model.build_score_tables(source, target)
    return lambda band: tables


def _align_with_lexicon(
    model: SentenceLengthModel,
    outlines: tuple[DocumentOutline, DocumentOutline],
    compute_lexical_table: Callable[[SearchBand], NDArray[np.float32]],
    previous_result: _ScoredPath,
) -> _ScoredPath:
    def build_tables(band: SearchBand) -> BeadScoreTables:
        return model.build_score_tables(*outlines, compute_lexical_table(band))

    result = _realign_near_path(build_tables, previous_result.path)
    anchor_mask = _find_anchors(result.path, result.scores, LEXICAL_WINDOW)
    if anchor_mask.all():
        return result
    return _realign_near_path(
        build_tables,
        _search_widening_band(build_tables, result.path[anchor_mask], LEXICAL_WINDOW, MAX_LEXICAL_CELLS)[0],
    )


def _realign_near_path(build_tables: Callable[[SearchBand], BeadScoreTables], initial_path: BeadPath) -> _ScoredPath:
    band = _build_band(initial_path, BAND_MARGIN)
    path, scores = find_best_path(band, tables := build_tables(band))
    return _ScoredPath(path, scores, compute_bead_posteriors(band, tables, path, scores) * mask_two_sided_beads(path))


def _search_widening_band(
    build_tables: Callable[[SearchBand], BeadScoreTables],
    anchors: BeadPath,
    window: int,
    max_cells: int,
    bonus: float = 0,
) -> tuple[BeadPath, NDArray[np.float64]]:
    """Search in a band of increasing width, constrained to pass through the anchors found so far."""
    width = INITIAL_BAND_WIDTH
    band = _build_band(anchors, width)
    while True:
        path, scores = find_best_path(band, build_tables(band))
        anchors = path[_find_anchors(path, scores - bonus * mask_two_sided_beads(path), window)]
        if np.diff(anchors, axis=0).min(axis=1).max() <= width:
            return path, scores
        width *= 4
        band = _build_band(anchors, width)
        if band.offsets[-1] > max_cells + 4 * BAND_MARGIN * len(band.low):
            return path, scores


def _find_anchors(path: BeadPath, scores: NDArray[np.float64], window: int) -> NDArray[np.bool_]:
    """Return a mask of the corners with high-scoring beads on both sides, and of the two endpoints."""
    cumulative_scores = np.cumulative_sum(scores, include_initial=True)
    corner_indices = np.arange(len(path))
    preceding_score = cumulative_scores - cumulative_scores[np.maximum(corner_indices - window, 0)]
    following_score = cumulative_scores[np.minimum(corner_indices + window, len(scores))] - cumulative_scores
    anchor_mask = (preceding_score + following_score > 2 * MIN_WINDOW_SCORE) & (
        np.minimum(preceding_score, following_score) > MIN_WINDOW_SCORE / 2
    )
    anchor_mask[[0, -1]] = True
    return anchor_mask


def _build_band(corners: BeadPath, width: int) -> SearchBand:
    """Between consecutive `corners`, cover their rectangle within `width` of its diagonal, plus BAND_MARGIN."""
    source_count, target_count = corners[-1].tolist()
    rows = np.arange(source_count + 1)
    previous_corner = corners[np.maximum(corners[:, 0].searchsorted(rows, "left") - 1, 0)]
    next_corner = corners[np.minimum(corners[:, 0].searchsorted(rows, "right"), len(corners) - 1)]
    slope = (next_corner[:, 1] - previous_corner[:, 1]) / np.maximum(next_corner[:, 0] - previous_corner[:, 0], 1)
    center = previous_corner[:, 1] + slope * (rows - previous_corner[:, 0])
    radius = width * np.maximum(slope, 1)
    low = np.maximum(previous_corner[:, 1], center - radius).astype(np.int64) - BAND_MARGIN
    high = np.minimum(next_corner[:, 1], center + radius).astype(np.int64) + BAND_MARGIN + 1
    return make_band(low, high, target_count)
