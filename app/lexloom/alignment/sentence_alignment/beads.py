"""Dynamic programming over beads: the best segmentation of two sentence lists, and each bead's posterior.

A bead is a group of sentences on each side that translate each other (Gale and Church 1993). Cell (i, j) represents the
first i source and j target sentences. Every score is a log-likelihood ratio against the sentences being unrelated.
The search is restricted to a band, which keeps time and memory linear.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.grouping import compute_offsets
from lexloom.numeric.kernel import inline_kernel, kernel

BEAD_TYPES = np.array([(1, 1), (1, 0), (0, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1)], np.int64)
"""The source and target sentence counts of each bead type."""
MAX_BEAD_SIZE = 3
GAP_OPEN_PENALTY, GAP_EXTEND_PENALTY = 7.0, 0.15
"""The affine gap penalty for a passage without a counterpart: once per gap, and per sentence."""
_BEAD_TYPE_COUNT = 8
_LOG_ZERO = -1e30
_FROM_GAP, _GAP_DOWN, _GAP_RIGHT = 8, 16, 32

BeadPath = NDArray[np.int64]
"""The cells at the corners of the beads, from (0, 0) to the end: shape (beads + 1, 2)."""


class SearchBand(NamedTuple):
    """Row i has the cells `low[i] <= j < high[i]`, stored from `offsets[i]`. Both bounds are non-decreasing."""

    low: NDArray[np.int64]
    high: NDArray[np.int64]
    offsets: NDArray[np.int64]


class BeadScoreTables(NamedTuple):
    length_scores: NDArray[np.float32]
    """By bead type and the length classes of its two sides. Includes the bead type's log prior."""
    source_classes: NDArray[np.uint8]
    """[i, a] is the length class of the a sentences before cell i."""
    target_classes: NDArray[np.uint8]
    paragraph_scores: NDArray[np.float32]
    """By whether a paragraph ends on each side where the bead does."""
    source_breaks: NDArray[np.uint8]
    target_breaks: NDArray[np.uint8]
    lexical_scores: NDArray[np.float32]
    """By band cell and bead type; empty until a lexicon has been learned."""


def make_band(low: NDArray[np.int64], high: NDArray[np.int64], target_count: int) -> SearchBand:
    """Return the narrowest band that contains `low` to `high` and in which the final cell is reachable."""
    low, high = np.clip(low, 0, target_count), np.clip(high, 1, target_count + 1)
    low[0], high[-1] = 0, target_count + 1
    low = np.minimum.accumulate(low[::-1])[::-1].copy()
    high = np.maximum.accumulate(np.maximum(high, np.append(low[1:], 0) + 1))
    return SearchBand(low, high, compute_offsets(high - low))


def mask_two_sided_beads(path: BeadPath) -> NDArray[np.bool_]:
    return np.diff(path, axis=0).min(axis=1) > 0


def find_best_path(band: SearchBand, tables: BeadScoreTables) -> tuple[BeadPath, NDArray[np.float64]]:
    """Return the best path and each bead's score. A sentence inside a gap is a separate bead with score 0."""
    capacity = len(band.low) + int(band.high[-1])
    corners, scores = np.zeros((capacity, 2), np.int64), np.zeros(capacity)
    backpointers = np.empty(band.offsets[-1], np.uint8)
    _fill_backpointers(band, tables, BEAD_TYPES, backpointers, np.empty((2, MAX_BEAD_SIZE + 1, band.high[-1])))
    start_index = _backtrack_path(band, tables, BEAD_TYPES, backpointers, corners, scores)
    return corners[start_index:], scores[start_index + 1 :]


def compute_bead_posteriors(
    band: SearchBand, tables: BeadScoreTables, path: BeadPath, scores: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Return the posterior probability of each two-sided bead of `path`, over all paths."""
    forward, backward = np.full((2, band.offsets[-1]), _LOG_ZERO)
    _run_forward_backward(band, tables, BEAD_TYPES, forward, backward)
    cells = band.offsets[path[:, 0]] + path[:, 1] - band.low[path[:, 0]]
    return np.exp(np.minimum(forward[cells[:-1]] + scores + backward[cells[1:]] - forward[-1], 0))


@inline_kernel
def _score_bead(tables: BeadScoreTables, cell: int, i: int, j: int, bead_type: int, a: int, b: int) -> float:
    """Score the bead of `a` source and `b` target sentences that ends at (i, j)."""
    score = tables.length_scores[bead_type, tables.source_classes[i, a], tables.target_classes[j, b]]
    if a and b:
        score += tables.paragraph_scores[tables.source_breaks[i], tables.target_breaks[j]]
        if len(tables.lexical_scores):
            score += tables.lexical_scores[cell, bead_type]
    return score


@kernel
def _fill_backpointers(
    band: SearchBand,
    tables: BeadScoreTables,
    bead_types: NDArray[np.int64],
    backpointers: NDArray[np.uint8],
    rows: NDArray[np.float64],
) -> None:
    """Fill `backpointers` by the recurrences below. Only the last four rows of each table are kept.

    best[i, j] = max(gap[i, j], best[i - a, j - b] + bead score)
    gap[i, j] = max(best[i, j] - GAP_OPEN_PENALTY, max(gap[i - 1, j], gap[i, j - 1]) - GAP_EXTEND_PENALTY)
    """
    low, high, best, gap = band.low, band.high, rows[0], rows[1]
    for i in range(len(low)):
        for j in range(low[i], high[i]):
            cell = band.offsets[i] + j - low[i]
            best_score, backpointer = (0.0 if i + j == 0 else _LOG_ZERO), 0
            for bead_type in range(_BEAD_TYPE_COUNT):
                a, b = bead_types[bead_type, 0], bead_types[bead_type, 1]
                if a <= i and low[i - a] <= j - b < high[i - a]:
                    score = best[(i - a) & MAX_BEAD_SIZE, j - b] + _score_bead(tables, cell, i, j, bead_type, a, b)
                    if score > best_score:
                        best_score, backpointer = score, bead_type
            gap_score, gap_backpointer = best_score - GAP_OPEN_PENALTY, 0
            if i and j < high[i - 1] and gap[(i - 1) & MAX_BEAD_SIZE, j] - GAP_EXTEND_PENALTY > gap_score:
                gap_score, gap_backpointer = gap[(i - 1) & MAX_BEAD_SIZE, j] - GAP_EXTEND_PENALTY, _GAP_DOWN
            if j > low[i] and gap[i & MAX_BEAD_SIZE, j - 1] - GAP_EXTEND_PENALTY > gap_score:
                gap_score, gap_backpointer = gap[i & MAX_BEAD_SIZE, j - 1] - GAP_EXTEND_PENALTY, _GAP_RIGHT
            best[i & MAX_BEAD_SIZE, j], gap[i & MAX_BEAD_SIZE, j] = max(best_score, gap_score), gap_score
            backpointers[cell] = backpointer + gap_backpointer + (_FROM_GAP if gap_score > best_score else 0)


@kernel
def _backtrack_path(
    band: SearchBand,
    tables: BeadScoreTables,
    bead_types: NDArray[np.int64],
    backpointers: NDArray[np.uint8],
    corners: BeadPath,
    scores: NDArray[np.float64],
) -> int:
    """Fill `corners` from the end, and return the index at which the path starts."""
    i, j, corner_index, in_gap = len(band.low) - 1, band.high[-1] - 1, len(corners) - 1, False
    while i + j:
        cell = band.offsets[i] + j - band.low[i]
        backpointer = backpointers[cell]
        corners[corner_index, 0], corners[corner_index, 1] = i, j
        in_gap = (in_gap or backpointer & _FROM_GAP > 0) and backpointer >= _GAP_DOWN
        if in_gap:
            a, b = (1, 0) if backpointer & _GAP_DOWN else (0, 1)
        else:
            bead_type = backpointer % _BEAD_TYPE_COUNT
            a, b = bead_types[bead_type, 0], bead_types[bead_type, 1]
            scores[corner_index] = _score_bead(tables, cell, i, j, bead_type, a, b)
        i, j, corner_index = i - a, j - b, corner_index - 1
    return corner_index


@inline_kernel
def _add_log_probabilities(x: float, y: float) -> float:
    distance = abs(x - y)
    return max(x, y) + (np.log1p(np.exp(-distance)) if distance < 20 else 0.0)


@kernel
def _run_forward_backward(
    band: SearchBand,
    tables: BeadScoreTables,
    bead_types: NDArray[np.int64],
    forward: NDArray[np.float64],
    backward: NDArray[np.float64],
) -> None:
    """Compute the log of the total weight of all paths into (`forward`) and out of (`backward`) each cell."""
    low, high, row_count = band.low, band.high, len(band.low)
    forward[0] = backward[-1] = 0.0
    for step in range(2 * row_count):
        i = step if step < row_count else 2 * row_count - 1 - step
        for column in range(high[i] - low[i]):
            j = low[i] + column if step < row_count else high[i] - 1 - column
            cell = band.offsets[i] + j - low[i]
            for bead_type in range(_BEAD_TYPE_COUNT):
                a, b = bead_types[bead_type, 0], bead_types[bead_type, 1]
                if a <= i and low[i - a] <= j - b < high[i - a]:
                    previous_cell = band.offsets[i - a] + j - b - low[i - a]
                    score = _score_bead(tables, cell, i, j, bead_type, a, b)
                    if step < row_count:
                        forward[cell] = _add_log_probabilities(forward[cell], forward[previous_cell] + score)
                    else:
                        backward[previous_cell] = _add_log_probabilities(
                            backward[previous_cell], backward[cell] + score
                        )
