"""Aggregate phrase pair occurrences into the phrase table."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.hashing import InternTable, allocate_intern_table, deduplicate_records, group_spans, insert_record
from lexloom.numeric.kernel import lean_kernel
from lexloom.translation.bitext import Bitext
from lexloom.translation.language_model.ngrams import estimate_discounts
from lexloom.translation.phrase_table.extraction import ORIENTATION_COUNT
from lexloom.translation.phrase_table.lexical_weights import (
    MIN_RELIABLE_FREQUENCY,
    MIN_UNLINKED_FRACTION,
    LexicalScores,
    LexicalTable,
    compute_lexical_weight,
)
from lexloom.translation.phrase_table.table import (
    MARGINAL_DTYPE,
    MAX_TRANSLATION_OPTIONS,
    SHAPE_DTYPE,
    PhraseTable,
    compute_phrase_probabilities,
)

_SOURCES_PER_BUCKET = 4
_WHOLE_WORDS_BONUS = 1000.0
_MAX_ORIENTATION_COUNT = 255
_ACCUMULATOR_DTYPE = np.dtype(
    [("best_score", "<f8"), ("best", "<i4"), ("count", "<i4"), ("orientations", "<i4", 2 * ORIENTATION_COUNT)]
)
"""Totals over one pair's occurrences. `best` is the index of the occurrence with `best_score`."""

PunctuationMasks = tuple[NDArray[np.bool_], NDArray[np.bool_]]
"""Per source token and per target token, whether it is punctuation."""


class _PhrasePairArrays(NamedTuple):
    """Source phrase n has the pairs `offsets[n]:offsets[n + 1]`."""

    offsets: NDArray[np.int32]
    target_starts: NDArray[np.int32]
    shape_ids: NDArray[np.int32]
    targets: NDArray[np.int32]
    """The id of each pair's target phrase."""
    ranking_scores: NDArray[np.float32]
    """Initially the lexical weights' term; `_rank_rows` adds that of the phrase probabilities."""


class _MergeBuffers(NamedTuple):
    intern_table: InternTable
    shapes: NDArray[np.void]
    """A view of the intern table's entries."""
    last_pair_ids: NDArray[np.int32]
    """Per target phrase, 1 + the id of its most recent pair."""
    accumulators: NDArray[np.void]
    """Per pair of the current source phrase."""


def build_phrase_table(
    bitext: Bitext,
    occurrences: NDArray[np.void],
    lexical_table: LexicalTable,
    lexical_scores: LexicalScores,
    punctuation_masks: PunctuationMasks,
) -> PhraseTable:
    pairs, shapes, buckets = _count_pairs(bitext, occurrences, lexical_table, lexical_scores, punctuation_masks)
    discounts, sizes = estimate_discounts(shapes["count"][pairs.shape_ids]), np.diff(pairs.offsets)
    marginals = np.zeros(len(sizes) + pairs.targets.max(initial=-1) + 1, MARGINAL_DTYPE)
    _accumulate_marginals(pairs, shapes, discounts, marginals[: len(sizes)], marginals[len(sizes) :])
    marginals, marginal_ids = deduplicate_records(marginals)
    marginal_ids = marginal_ids.astype(np.uint16) if len(marginals) <= 1 << 16 else marginal_ids
    columns = (
        pairs.target_starts,
        pairs.shape_ids,
        marginal_ids[: len(sizes)].repeat(sizes),
        marginal_ids[len(sizes) :][pairs.targets],
    )
    table = PhraseTable(*columns, shapes, marginals, discounts, buckets, *lexical_scores)
    _rank_rows(table, pairs.offsets, pairs.ranking_scores)
    return table


def _count_pairs(
    bitext: Bitext,
    occurrences: NDArray[np.void],
    lexical_table: LexicalTable,
    lexical_scores: LexicalScores,
    punctuation_masks: PunctuationMasks,
) -> tuple[_PhrasePairArrays, NDArray[np.void], NDArray[np.int32]]:
    """Return the pairs, shapes and hash buckets. These are training's largest arrays, so each is freed early."""
    order, group_offsets = group_spans(bitext.target, occurrences["target_start"], occurrences["target_length"])[:2]
    targets, last_pair_ids = np.empty(len(order), np.int32), np.zeros(len(group_offsets) - 1, np.int32)
    targets[order] = np.repeat(np.arange(len(last_pair_ids), dtype=np.int32), np.diff(group_offsets))
    del order, group_offsets
    order, group_offsets, hashes = group_spans(bitext.source, occurrences["source_start"], occurrences["source_length"])
    bits = (len(hashes) // _SOURCES_PER_BUCKET | 1).bit_length()
    first_sources = hashes.searchsorted(np.arange(1 << bits, dtype=np.uint64) << np.uint64(64 - bits))
    del hashes
    targets = targets[order]

    # To save memory, the pairs' target starts and target ids overwrite `order` and `targets` in place.
    pairs = _PhrasePairArrays(
        np.zeros_like(group_offsets), order, np.empty_like(order), targets, np.empty(len(order), np.float32)
    )
    is_unlinked = np.bincount(bitext.linked_sources, minlength=len(bitext.source)) == 0
    is_omitted = (
        is_unlinked
        & ((lexical_table.unlinked < MIN_UNLINKED_FRACTION) & (lexical_table.frequencies >= MIN_RELIABLE_FREQUENCY))[
            bitext.source
        ]
    )
    prefix_sums = tuple(
        np.cumulative_sum(mask, dtype=np.int32, include_initial=True)
        for mask in (is_unlinked, is_omitted, *punctuation_masks)
    )
    intern_table, shapes = allocate_intern_table(len(order), SHAPE_DTYPE)
    buffers = _MergeBuffers(
        intern_table, shapes, last_pair_ids, np.zeros(np.diff(group_offsets).max(initial=0), _ACCUMULATOR_DTYPE)
    )
    _merge_occurrences(occurrences, group_offsets, bitext.anchors, lexical_scores, prefix_sums, pairs, buffers)
    size = pairs.offsets[-1]
    pairs = _PhrasePairArrays(
        pairs.offsets, order[:size], pairs.shape_ids[:size], targets[:size], pairs.ranking_scores[:size]
    )
    return pairs, shapes[: intern_table.size[0]], np.append(pairs.offsets[first_sources], size)


@lean_kernel
def _merge_occurrences(
    occurrences: NDArray[np.void],
    group_offsets: NDArray[np.int32],
    anchors: NDArray[np.int32],
    lexical_scores: LexicalScores,
    prefix_sums: tuple[NDArray[np.int32], ...],
    pairs: _PhrasePairArrays,
    buffers: _MergeBuffers,
) -> None:
    """Emit one pair per distinct target in each source phrase's group."""
    (
        (offsets, target_starts, shape_ids, targets, ranking_scores),
        (intern_table, shapes, last_pair_ids, accumulators),
    ) = pairs, buffers
    (unlinked_sums, omitted_sums, source_punctuation_sums, target_punctuation_sums), pair_count = prefix_sums, 0
    for group in range(len(group_offsets) - 1):
        first = pair_count
        for n in range(group_offsets[group], group_offsets[group + 1]):
            occurrence, target = occurrences[target_starts[n]], targets[n]
            if last_pair_ids[target] <= first:
                targets[pair_count], accumulators[pair_count - first]["best_score"] = target, -np.inf
                pair_count += 1
                last_pair_ids[target] = pair_count
            accumulator = accumulators[last_pair_ids[target] - 1 - first]
            accumulator["count"] += 1
            accumulator["orientations"][occurrence["previous_orientation"]] += 1
            accumulator["orientations"][ORIENTATION_COUNT + occurrence["next_orientation"]] += 1
            backward = compute_lexical_weight(
                lexical_scores.source, occurrence["source_start"], occurrence["source_length"]
            )
            forward = compute_lexical_weight(
                lexical_scores.target, occurrence["target_start"], occurrence["target_length"]
            )
            score = backward + forward + _WHOLE_WORDS_BONUS * occurrence["is_whole"]
            if score > accumulator["best_score"] + 1e-6:
                accumulator["best_score"], accumulator["best"] = score, target_starts[n]
                ranking_scores[last_pair_ids[target] - 1] = 0.3 * backward + 0.1 * forward

        for pair in range(first, pair_count):
            accumulator, shape = accumulators[pair - first], shapes[intern_table.size[0]]
            occurrence, scale = (
                occurrences[accumulator["best"]],
                min(1.0, _MAX_ORIENTATION_COUNT / accumulator["count"]),
            )
            shape["count"], accumulator["count"] = accumulator["count"], 0
            for orientation in range(2 * ORIENTATION_COUNT):
                shape["orientations"][orientation], accumulator["orientations"][orientation] = (
                    accumulator["orientations"][orientation] * scale,
                    0,
                )
            start, length = occurrence["source_start"], occurrence["source_length"]
            shape["anchor_offset"], shape["is_whole"] = (
                anchors[occurrence["target_start"]] - start,
                occurrence["is_whole"],
            )
            shape["source_length"], shape["target_length"] = length, occurrence["target_length"]
            shape["unlinked"] = unlinked_sums[start + length] - unlinked_sums[start]
            shape["omitted"] = omitted_sums[start + length] - omitted_sums[start]
            target_start = occurrence["target_start"]
            target_punctuation_count = (
                target_punctuation_sums[target_start + occurrence["target_length"]]
                - target_punctuation_sums[target_start]
            )
            shape["has_punctuation"] = (
                source_punctuation_sums[start + length] - source_punctuation_sums[start] + target_punctuation_count > 0
            )
            target_starts[pair], shape_ids[pair] = target_start, insert_record(intern_table)
        offsets[group + 1] = pair_count


@lean_kernel
def _accumulate_marginals(
    pairs: _PhrasePairArrays,
    shapes: NDArray[np.void],
    discounts: NDArray[np.float64],
    sources: NDArray[np.void],
    targets: NDArray[np.void],
) -> None:
    for source in range(len(sources)):
        for pair in range(pairs.offsets[source], pairs.offsets[source + 1]):
            count = shapes[pairs.shape_ids[pair]]["count"]
            for marginal in (sources[source], targets[pairs.targets[pair]]):
                marginal["count"] += count
                marginal["translation_count"] += 1
                # Sums of float32 values are exact in float64 here, so equal marginals do not depend on pair order.
                marginal["discounted_mass"] += np.float32(discounts[min(count, 3)])


@lean_kernel
def _rank_rows(table: PhraseTable, offsets: NDArray[np.int32], ranking_scores: NDArray[np.float32]) -> None:
    """Selection-sort the best `MAX_TRANSLATION_OPTIONS` rows of each source phrase to the start of its range."""
    target_starts, shape_ids, target_marginal_ids = table.target_starts, table.shape_ids, table.target_marginal_ids
    for source in range(len(offsets) - 1):
        first, end = offsets[source], offsets[source + 1]
        for row in range(first, end):
            forward, backward = compute_phrase_probabilities(table, row)
            ranking_scores[row] += np.log(forward * np.sqrt(backward))
        for sorted_end in range(first, min(first + MAX_TRANSLATION_OPTIONS, end - 1)):
            best = sorted_end
            for row in range(sorted_end + 1, end):
                if ranking_scores[row] > ranking_scores[best]:
                    best = row
            target_starts[sorted_end], target_starts[best] = target_starts[best], target_starts[sorted_end]
            shape_ids[sorted_end], shape_ids[best] = shape_ids[best], shape_ids[sorted_end]
            target_marginal_ids[sorted_end], target_marginal_ids[best] = (
                target_marginal_ids[best],
                target_marginal_ids[sorted_end],
            )
            ranking_scores[best] = ranking_scores[sorted_end]
