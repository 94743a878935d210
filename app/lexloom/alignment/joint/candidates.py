"""Link candidates: cells with a non-negligible posterior in either direction, and the neighbors of probable links."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH
from lexloom.alignment.forward_backward import STATE_OFFSET, AlignmentLattice, allocate_lattice
from lexloom.alignment.joint.agreement import HmmParameters, compute_bidirectional_posteriors
from lexloom.alignment.links import LINK_DTYPE
from lexloom.alignment.shards import Shard, ShardLinks
from lexloom.numeric.grouping import Matrix
from lexloom.numeric.kernel import inline_kernel, lean_kernel

MIN_POSTERIOR = 0.01
LOW_POSTERIOR = 0.04
ANCHOR_POSTERIOR = 0.3
CERTAIN_POSTERIOR = 0.995
"""A word with a link at or above this posterior gets no candidates from its neighbors' links."""
WINDOW_RADIUS = 3
CONFIDENT_POSTERIOR = 0.6
"""A word with no link this probable gets candidates from all links within WINDOW_RADIUS, and from their diagonals."""

TOKEN_STATISTICS = ASSOCIATION_SUM, EMITTED_MASS, STATE_MASS, MAX_POSTERIOR = range(4)
"""Per token: its cells' association sum, its posterior mass as observation and as state, and its maximum posterior."""

CANDIDATE_DTYPE = np.dtype(
    [("cell", "u4"), ("source", "u2"), ("target", "u2"), ("forward", "f4"), ("reverse", "f4")], align=True
)


class LinkCandidates(NamedTuple):
    """Sentence n of a shard has `cells[offsets[n]:offsets[n + 1]]`, sorted by position."""

    cells: NDArray[np.void]
    offsets: NDArray[np.int64]
    source_statistics: Matrix
    """The TOKEN_STATISTICS of each token of the shard."""
    target_statistics: Matrix

    def average_posteriors(self) -> NDArray[np.float32]:
        return np.minimum((self.cells["forward"] + self.cells["reverse"]) / 2, 1)

    def select_links(self, confidences: NDArray[np.float32], threshold: float) -> ShardLinks:
        selected_indices = np.flatnonzero(confidences > threshold)
        links = np.empty(len(selected_indices), LINK_DTYPE)
        links["source"], links["target"] = (
            self.cells["source"][selected_indices],
            self.cells["target"][selected_indices],
        )
        links["confidence"] = confidences[selected_indices]
        return ShardLinks(np.diff(np.searchsorted(selected_indices, self.offsets)), links)


def find_candidates(
    shard: Shard, hmm: HmmParameters, external_probabilities: NDArray[np.float32] | None = None, *, wide: bool = False
) -> LinkCandidates:
    """`external_probabilities` holds another model's link probability per cell, and can add candidates.

    `wide` doubles the candidates. Few of the extra ones are links, except under conventions learned from corrections.
    """
    candidates = LinkCandidates(
        np.empty(len(shard.cells), CANDIDATE_DTYPE),
        np.zeros(len(shard.pair_indices) + 1, np.int64),
        np.zeros((len(shard.text.source), len(TOKEN_STATISTICS)), np.float32),
        np.zeros((len(shard.text.target), len(TOKEN_STATISTICS)), np.float32),
    )
    cell_flags = np.zeros((MAX_SENTENCE_LENGTH + 2 * WINDOW_RADIUS, MAX_SENTENCE_LENGTH + 2 * WINDOW_RADIUS), np.uint8)
    external_probabilities = np.empty(0, np.float32) if external_probabilities is None else external_probabilities
    _collect_candidates(
        shard, hmm, external_probabilities, wide, (allocate_lattice(), allocate_lattice()), cell_flags, candidates
    )
    return candidates._replace(cells=candidates.cells[: candidates.offsets[-1]])


_DIRECT, _LOW_DIRECT, _ADJACENT_SOURCE, _ADJACENT_TARGET, _WINDOW_SOURCE, _WINDOW_TARGET, _DIAGONAL = (
    1 << bit for bit in range(7)
)
"""Bit flags for why a cell is a candidate. Either of its words may mask some of them."""


@inline_kernel
def _compute_allowed_flags(max_posterior: float, adjacent_flag: int, window_flag: int, wide: bool) -> int:
    if not wide:
        return 255 & ~(
            _LOW_DIRECT | _DIAGONAL | window_flag | (adjacent_flag if max_posterior >= CONFIDENT_POSTERIOR else 0)
        )
    return 255 & ~(
        (adjacent_flag if max_posterior >= CERTAIN_POSTERIOR else 0)
        | (window_flag | _DIAGONAL if max_posterior >= CONFIDENT_POSTERIOR else 0)
    )


@lean_kernel
def _collect_candidates(
    shard: Shard,
    hmm: HmmParameters,
    external_probabilities: NDArray[np.float32],
    wide: bool,
    lattices: tuple[AlignmentLattice, AlignmentLattice],
    cell_flags: NDArray[np.uint8],
    candidates: LinkCandidates,
) -> None:
    (forward, reverse), candidate_count = lattices, 0
    for sentence_index in range(len(shard.pair_indices)):
        source_length, target_length, _ = compute_bidirectional_posteriors(shard, sentence_index, hmm, forward, reverse)
        cell_offset = shard.cell_offsets[sentence_index]
        source_statistics = candidates.source_statistics[shard.text.source_offsets[sentence_index] :]
        target_statistics = candidates.target_statistics[shard.text.target_offsets[sentence_index] :]
        for i in range(source_length + 2 * WINDOW_RADIUS):
            for j in range(target_length + 2 * WINDOW_RADIUS):
                cell_flags[i, j] = 0
        for i in range(source_length):
            row_sum = np.float32(0)
            for j in range(target_length):
                row_sum += reverse.emission[i, STATE_OFFSET + j]
                target_statistics[j, ASSOCIATION_SUM] += reverse.emission[i, STATE_OFFSET + j]
                forward_posterior, reverse_posterior = (
                    forward.posterior[j, STATE_OFFSET + i],
                    reverse.posterior[i, STATE_OFFSET + j],
                )
                mean = np.float32(0.5) * (forward_posterior + reverse_posterior)
                external_probability = (
                    external_probabilities[cell_offset + i * target_length + j]
                    if len(external_probabilities)
                    else np.float32(0)
                )
                if max(mean, external_probability) > np.float32(MIN_POSTERIOR):
                    cell_flags[WINDOW_RADIUS + i, WINDOW_RADIUS + j] |= (
                        _DIRECT if max(mean, external_probability) > np.float32(LOW_POSTERIOR) else _LOW_DIRECT
                    )
                    source_statistics[i, EMITTED_MASS] += reverse_posterior
                    source_statistics[i, STATE_MASS] += forward_posterior
                    source_statistics[i, MAX_POSTERIOR] = max(source_statistics[i, MAX_POSTERIOR], mean)
                    target_statistics[j, EMITTED_MASS] += forward_posterior
                    target_statistics[j, STATE_MASS] += reverse_posterior
                    target_statistics[j, MAX_POSTERIOR] = max(target_statistics[j, MAX_POSTERIOR], mean)
                    if max(mean, external_probability) > np.float32(ANCHOR_POSTERIOR):
                        for step in range(-WINDOW_RADIUS, WINDOW_RADIUS + 1):
                            cell_flags[WINDOW_RADIUS + i + step, WINDOW_RADIUS + j] |= (
                                _ADJACENT_SOURCE if abs(step) == 1 else _WINDOW_SOURCE
                            )
                            cell_flags[WINDOW_RADIUS + i, WINDOW_RADIUS + j + step] |= (
                                _ADJACENT_TARGET if abs(step) == 1 else _WINDOW_TARGET
                            )
                        for step in range(4):
                            cell_flags[WINDOW_RADIUS + i - 1 + (step & 2), WINDOW_RADIUS + j - 1 + 2 * (step & 1)] |= (
                                _DIAGONAL
                            )
            source_statistics[i, ASSOCIATION_SUM] = row_sum
        for i in range(source_length):
            allowed_flags = _compute_allowed_flags(
                source_statistics[i, MAX_POSTERIOR], _ADJACENT_SOURCE, _WINDOW_SOURCE, wide
            )
            for j in range(target_length):
                flags = cell_flags[WINDOW_RADIUS + i, WINDOW_RADIUS + j] & allowed_flags
                if flags and flags & _compute_allowed_flags(
                    target_statistics[j, MAX_POSTERIOR], _ADJACENT_TARGET, _WINDOW_TARGET, wide
                ):
                    cell = candidates.cells[candidate_count]
                    cell["cell"], cell["source"], cell["target"] = cell_offset + i * target_length + j, i, j
                    cell["forward"], cell["reverse"] = (
                        forward.posterior[j, STATE_OFFSET + i],
                        reverse.posterior[i, STATE_OFFSET + j],
                    )
                    candidate_count += 1
        candidates.offsets[sentence_index + 1] = candidate_count
