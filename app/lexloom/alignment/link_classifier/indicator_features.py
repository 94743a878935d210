"""Sparse lexicalized features, which learn conventions for specific words, such as attaching `the` to its noun."""

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.joint.agreement import HmmParameters
from lexloom.alignment.joint.candidates import LinkCandidates
from lexloom.alignment.joint.vocabulary import BOUNDARY_CLASS, CLASS_COUNT, FREQUENT_WORD_COUNT
from lexloom.alignment.link_classifier.feature_names import AXIS, DIAGONAL
from lexloom.alignment.shards import Shard
from lexloom.numeric.grouping import Matrix

LINK_CONTEXT_COUNT = 8
_SIDE_INDICATOR_COUNT = 3 * CLASS_COUNT + (CLASS_COUNT + 2) * LINK_CONTEXT_COUNT
_PAIR_HASH_BUCKETS = 1009
INDICATOR_COUNT = 2 * _SIDE_INDICATOR_COUNT + _PAIR_HASH_BUCKETS


def extract_indicator_features(
    shard: Shard, candidates: LinkCandidates, hmm: HmmParameters, context: Matrix
) -> NDArray[np.int32]:
    """Return the indicator ids per candidate. `context` holds the context features of the pass that will read them."""
    text, sentence_indices = shard.text, np.repeat(np.arange(len(shard.pair_indices)), np.diff(candidates.offsets))
    axes = np.hsplit(context[:, len(DIAGONAL) :], 2)
    sides = (
        (hmm.source_classes[text.source], text.source_offsets, candidates.cells["source"]),
        (hmm.target_classes[text.target], text.target_offsets, candidates.cells["target"]),
    )
    indicators, word_classes = [], []
    for side, (classes, offsets, positions) in enumerate(sides):
        padded_classes, token_indices = (
            np.insert(classes, offsets, BOUNDARY_CLASS),
            offsets[sentence_indices] + sentence_indices + positions,
        )
        previous_class, word_class, next_class = (padded_classes[token_indices + step] for step in range(3))
        link_context = _classify_link_contexts(axes[side], axes[1 - side])
        is_frequent = (word_class >= 2) & (word_class < 2 + FREQUENT_WORD_COUNT)
        context_indicators = [
            3 * CLASS_COUNT + class_id * LINK_CONTEXT_COUNT + link_context
            for class_id in (word_class, CLASS_COUNT + is_frequent)
        ]
        indicators += [
            side * _SIDE_INDICATOR_COUNT + indicator
            for indicator in (
                previous_class,
                CLASS_COUNT + word_class,
                2 * CLASS_COUNT + next_class,
                *context_indicators,
            )
        ]
        word_classes.append(word_class)
    indicators.append(
        2 * _SIDE_INDICATOR_COUNT + (word_classes[0] * CLASS_COUNT + word_classes[1]) % _PAIR_HASH_BUCKETS
    )
    return np.stack(indicators, axis=1, dtype=np.int32)


def _classify_link_contexts(axis: Matrix, other_axis: Matrix) -> NDArray[np.int64]:
    """Classify by whether each of the two words has another link and, if only the other word has, to which neighbor."""
    word_unaligned, other_unaligned = axis[:, AXIS.other_link_mass] < 0.5, other_axis[:, AXIS.other_link_mass] < 0.5
    cases = [
        ~word_unaligned,
        other_unaligned,
        axis[:, AXIS.next_word_link] > 0.5,
        axis[:, AXIS.next_anchor_distance] == 0,
        axis[:, AXIS.later_word_link] > 0.5,
        axis[:, AXIS.previous_word_link] > 0.5,
    ]
    return np.select(cases, range(len(cases)), len(cases))
