"""A stem translation model per direction, trained on the beads of the previous pass."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.aligner import align_words
from lexloom.alignment.corpus import Corpus, CorpusSide
from lexloom.alignment.sentence_alignment.beads import BeadPath
from lexloom.alignment.sentence_alignment.stems import IntArray, StemmedSide, find_seed_pairs, stem_side
from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
from lexloom.common.progress import ProgressCallback
from lexloom.formats.records import DictionaryRow
from lexloom.numeric.grouping import FloatArray, compute_offsets

SMOOTHING = 2.0
"""Pseudo-count of unaligned occurrences, added to each stem."""
SEED_PAIR_WEIGHT = 1.0
"""Pseudo-count of links for a stem with a dictionary translation or a cognate."""
CONTEXT_RADIUS, CONTEXT_WEIGHT = 1, 0.3
_MIN_PROBABILITY = 0.002


class GroupedStemLinks(NamedTuple):
    """Weighted stem pairs in groups. Group g is `offsets[g]` to `offsets[g + 1]`."""

    offsets: IntArray
    given: IntArray
    predicted: IntArray
    weights: FloatArray


class StemTranslationModel(NamedTuple):
    """The model of one side's stems (predicted) conditioned on the other side's (given)."""

    lexicon: GroupedStemLinks
    """Grouped by the given stem."""
    sentence_links: GroupedStemLinks
    """Grouped by the given sentence."""
    stem_counts: FloatArray
    """The training frequency of each given stem, including seed pairs and smoothing."""
    is_training_sentence: NDArray[np.bool_]
    """By given sentence."""
    inverse_background: FloatArray
    """The reciprocal of each predicted token's background probability."""
    length_ratio: float


class StemLexiconTrainer:
    def __init__(self, source: CorpusSide, target: CorpusSide, dictionary: Sequence[DictionaryRow]) -> None:
        self.sides = stem_side(source), stem_side(target)
        self.seed_pairs = find_seed_pairs(*self.sides, dictionary)
        self.supervision = AlignmentSupervision(dictionary)

    def train_models(
        self, path: BeadPath, bead_mask: NDArray[np.bool_], progress: ProgressCallback
    ) -> list[StemTranslationModel]:
        """Word-align the beads of `path` that `bead_mask` selects. The first model is conditioned on the source."""
        bead_sides = [
            _merge_bead_sentences(stems.side, path[:, side_index], bead_mask)
            for side_index, stems in enumerate(self.sides)
        ]
        corpus = Corpus(bead_sides[0][0], bead_sides[1][0])
        alignment = align_words(corpus, AlignSettings(method="joint"), self.supervision, progress).alignment
        pair_indices, links = alignment.expand_pair_indices(), alignment.links
        link_tokens = [
            token_indices[bead_side.offsets[pair_indices] + links[side_name]]
            for (bead_side, token_indices), side_name in zip(bead_sides, ("source", "target"), strict=True)
        ]
        confidence = links["confidence"].astype(np.float64)
        return [
            self._estimate_model(side_index, link_tokens, confidence, bead_sides[side_index][1])
            for side_index in (0, 1)
        ]

    def _estimate_model(
        self, side: int, link_tokens: list[IntArray], confidence: FloatArray, token_indices: IntArray
    ) -> StemTranslationModel:
        given, predicted = self.sides[side], self.sides[1 - side]
        stem_count, sentence_count = len(given.stem_ids), len(given.side.lengths)
        weights = confidence / np.maximum(np.bincount(link_tokens[1 - side], confidence)[link_tokens[1 - side]], 1)
        link_stems = given.tokens[link_tokens[side]], predicted.tokens[link_tokens[1 - side]]
        sentence_by_token = np.repeat(np.arange(sentence_count), given.side.lengths)
        sentence_links = _group_links(sentence_by_token[link_tokens[side]], sentence_count, *link_stems, weights)

        seed_given, seed_predicted = self.seed_pairs[:, side], self.seed_pairs[:, 1 - side]
        seed_counts = np.bincount(seed_given, minlength=stem_count)
        stem_counts = (
            np.bincount(given.tokens[token_indices], minlength=stem_count)
            + SEED_PAIR_WEIGHT * (seed_counts > 0)
            + SMOOTHING
        )
        keys = np.append(link_stems[0], seed_given) * len(predicted.stem_ids) + np.append(link_stems[1], seed_predicted)
        keys, inverse = np.unique(keys, return_inverse=True)
        totals = np.bincount(inverse, np.append(weights, SEED_PAIR_WEIGHT / seed_counts[seed_given]), len(keys)).astype(
            float
        )
        rows, columns = np.divmod(keys, len(predicted.stem_ids))
        keep_mask = totals > _MIN_PROBABILITY * stem_counts[rows]
        return StemTranslationModel(
            _group_links(rows[keep_mask], stem_count, rows[keep_mask], columns[keep_mask], totals[keep_mask]),
            sentence_links,
            stem_counts,
            np.bincount(sentence_by_token[token_indices], minlength=sentence_count) > 0,
            _compute_inverse_background(predicted),
            predicted.side.lengths.mean() / given.side.lengths.mean(),
        )


def _compute_inverse_background(stems: StemmedSide) -> FloatArray:
    """Interpolate unigram and local frequencies: a word that adjacent sentences also contain is weak evidence."""
    tokens, offsets = stems.tokens, stems.side.offsets
    sentence_by_token = np.repeat(np.arange(len(offsets) - 1), stems.side.lengths)
    sorted_keys = np.sort(tokens * len(tokens) + np.arange(len(tokens)))
    stem, token_index = np.divmod(sorted_keys, len(tokens))
    bounds = [
        offsets[np.clip(sentence_by_token[token_index] + step, 0, len(offsets) - 1)]
        for step in (-CONTEXT_RADIUS, 0, 1, CONTEXT_RADIUS + 1)
    ]
    ranks = [sorted_keys.searchsorted(stem * len(tokens) + bound) for bound in bounds]
    context_probability = np.empty(len(tokens))
    context_probability[token_index] = (ranks[1] - ranks[0] + ranks[3] - ranks[2]) / np.maximum(
        bounds[1] - bounds[0] + bounds[3] - bounds[2], 1
    )
    return 1 / (CONTEXT_WEIGHT * context_probability + (1 - CONTEXT_WEIGHT) * np.bincount(tokens)[tokens] / len(tokens))


def _merge_bead_sentences(
    side: CorpusSide, boundaries: IntArray, bead_mask: NDArray[np.bool_]
) -> tuple[CorpusSide, IntArray]:
    """Return the selected beads as sentences, and the index in `side` of each of their tokens."""
    token_counts = np.diff(side.offsets[boundaries])
    token_indices = np.flatnonzero(np.repeat(bead_mask, token_counts))
    offsets = compute_offsets(token_counts[bead_mask])
    return CorpusSide(
        side.tokens[token_indices], offsets, side.words, side.form_tokens[token_indices], side.forms, side.profile
    ), token_indices


def _group_links(
    groups: IntArray, group_count: int, given: IntArray, predicted: IntArray, weights: FloatArray
) -> GroupedStemLinks:
    order = np.argsort(groups, kind="stable")
    return GroupedStemLinks(
        groups[order].searchsorted(np.arange(group_count + 1)), given[order], predicted[order], weights[order]
    )
