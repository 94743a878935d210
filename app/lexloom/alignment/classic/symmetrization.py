"""Symmetrization of two directional alignments (Och and Ney 2003; Koehn, Och and Marcu 2003).

Grow-diag-final-and starts from the intersection. It adds a link of the union if that is adjacent to a selected link,
diagonals included, and one of its words is unaligned. Finally it adds the links whose words are both unaligned, forward
links first.
"""

from collections.abc import Mapping, Sized
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH, Corpus
from lexloom.alignment.links import LINK_DTYPE, Alignment
from lexloom.alignment.method_names import Symmetrization
from lexloom.numeric.kernel import inline_kernel, lean_kernel

UNALIGNED = -1
_FORWARD, _REVERSE, _BOTH = 1, 2, 3


class SymmetrizationRule(NamedTuple):
    required_directions: int
    """The bit mask of the directions that must contain a link for it to be selected initially."""
    forward_weight: float
    """The forward direction's weight in a link's confidence."""
    uses_growing: bool = False


SYMMETRIZATION_RULES: Mapping[Symmetrization, SymmetrizationRule] = frozendict(
    {
        "forward": SymmetrizationRule(_FORWARD, 1.0),
        "reverse": SymmetrizationRule(_REVERSE, 0.0),
        "union": SymmetrizationRule(0, 0.5),
        "intersection": SymmetrizationRule(_BOTH, 0.5),
        "grow-diag-final-and": SymmetrizationRule(_BOTH, 0.5, uses_growing=True),
    }
)


class DirectionalAlignment(NamedTuple):
    """A directional alignment: at most one link per token, in arrays parallel to one side's tokens."""

    positions: NDArray[np.int16]
    """A position in the other sentence, or `UNALIGNED`."""
    confidences: NDArray[np.float32]


def create_null_alignment(tokens: Sized) -> DirectionalAlignment:
    return DirectionalAlignment(np.full(len(tokens), UNALIGNED, np.int16), np.zeros(len(tokens), np.float32))


def symmetrize_alignments(
    corpus: Corpus, forward: DirectionalAlignment, reverse: DirectionalAlignment, heuristic: Symmetrization
) -> Alignment:
    """`forward` aligns each target token to a source position; `reverse` each source token to a target position.

    A link's confidence is the mean over the directions in use, where a direction without the link contributes 0.
    """
    links = np.empty(np.count_nonzero(forward.positions >= 0) + np.count_nonzero(reverse.positions >= 0), LINK_DTYPE)
    offsets = np.zeros(len(corpus) + 1, np.int64)
    bounds = (corpus.source.offsets, corpus.target.offsets, corpus.trainable)
    grid_size = MAX_SENTENCE_LENGTH + 2
    scratch = (
        np.zeros((grid_size, grid_size), np.bool_),
        np.zeros((2, grid_size), np.bool_),
        np.empty((2 * MAX_SENTENCE_LENGTH, 3), np.int64),
    )
    _combine_directions(bounds, forward, reverse, SYMMETRIZATION_RULES[heuristic], scratch, links, offsets)
    return Alignment(links[: offsets[-1]].copy(), offsets)


@lean_kernel
def _combine_directions(
    bounds: tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.bool_]],
    forward: DirectionalAlignment,
    reverse: DirectionalAlignment,
    rule: SymmetrizationRule,
    scratch: tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray[np.int64]],
    links: NDArray[np.void],
    offsets: NDArray[np.int64],
) -> None:
    """Positions in the scratch arrays are 1-based, which leaves a zero border for neighbor lookups."""
    (source_offsets, target_offsets, trainable), (selected, is_aligned, candidates) = bounds, scratch
    link_count, forward_weight = 0, rule.forward_weight
    for pair_index in range(len(trainable)):
        source_start, target_start = source_offsets[pair_index] - 1, target_offsets[pair_index] - 1
        candidate_count = 0
        for i in range(1, source_offsets[pair_index + 1] - source_start if trainable[pair_index] else 0):
            reverse_position = reverse.positions[source_start + i] + 1
            for j in range(1, target_offsets[pair_index + 1] - target_start):
                directions = _FORWARD * (forward.positions[target_start + j] + 1 == i) + _REVERSE * (
                    reverse_position == j
                )
                if directions:
                    candidates[candidate_count, 0], candidates[candidate_count, 1], candidates[candidate_count, 2] = (
                        i,
                        j,
                        directions,
                    )
                    candidate_count += 1
                    if directions & rule.required_directions == rule.required_directions:
                        selected[i, j] = is_aligned[0, i] = is_aligned[1, j] = True
        if rule.uses_growing:
            _grow_diag_final_and(candidates, candidate_count, selected, is_aligned)
        for candidate in range(candidate_count):
            i, j, directions = candidates[candidate, 0], candidates[candidate, 1], candidates[candidate, 2]
            if selected[i, j]:
                confidence = forward_weight * forward.confidences[target_start + j] if directions & _FORWARD else 0.0
                confidence += (
                    (1 - forward_weight) * reverse.confidences[source_start + i] if directions & _REVERSE else 0.0
                )
                link = links[link_count]
                link["source"], link["target"], link["confidence"] = i - 1, j - 1, confidence
                link_count += 1
            selected[i, j] = is_aligned[0, i] = is_aligned[1, j] = False
        offsets[pair_index + 1] = link_count


@inline_kernel
def _grow_diag_final_and(
    candidates: NDArray[np.int64], candidate_count: int, selected: NDArray[np.bool_], is_aligned: NDArray[np.bool_]
) -> None:
    changed = True
    while changed:
        changed = False
        for candidate in range(candidate_count):
            i, j = candidates[candidate, 0], candidates[candidate, 1]
            if is_aligned[0, i] and is_aligned[1, j]:
                continue
            has_neighbor = False
            for row in range(i - 1, i + 2):
                has_neighbor |= selected[row, j - 1] | selected[row, j] | selected[row, j + 1]
            if has_neighbor:
                selected[i, j] = is_aligned[0, i] = is_aligned[1, j] = changed = True
    for direction in range(_FORWARD, _REVERSE + 1):
        for candidate in range(candidate_count):
            i, j = candidates[candidate, 0], candidates[candidate, 1]
            if candidates[candidate, 2] == direction and not is_aligned[0, i] and not is_aligned[1, j]:
                selected[i, j] = is_aligned[0, i] = is_aligned[1, j] = True
