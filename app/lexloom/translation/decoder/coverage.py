"""Coverage vectors, stored as the first uncovered source token (`gap`) and a bit mask from there on (`window`)."""

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.kernel import inline_kernel
from lexloom.translation.phrase_table.extraction import DISCONTINUOUS_LEFT, DISCONTINUOUS_RIGHT, MONOTONE, SWAP


@inline_kernel
def classify_orientation(gap: int, window: int, last_start: int, last_end: int, start: int, end: int) -> int:
    """Two phrases are adjacent if all tokens between them are covered (Cherry, Moore and Quirk 2012)."""
    low, high = (last_end, start) if start >= last_end else (end, last_start)
    between_mask = ((1 << (high - gap)) - 1) >> max(low - gap, 0) << max(low - gap, 0)
    if window & between_mask == between_mask:
        return MONOTONE if start >= last_end else SWAP
    return DISCONTINUOUS_RIGHT if start >= last_end else DISCONTINUOUS_LEFT


@inline_kernel
def update_coverage(
    gap: int,
    window: int,
    start: int,
    end: int,
    future_scores: NDArray[np.float64],
    inversion_costs: NDArray[np.float64],
) -> tuple[int, int, float, float]:
    """Return the new gap and window, the future score, and the inversion cost of covering `start:end` now."""
    while window & 1:
        gap, window = gap + 1, window >> 1
    future_score, inversion_cost, position, remaining_bits = 0.0, 0.0, gap, window
    while position < len(future_scores) - 1:
        span_start = position
        while remaining_bits and not remaining_bits & 1:
            position, remaining_bits = position + 1, remaining_bits >> 1
        if not remaining_bits:
            position = len(future_scores) - 1
        future_score += future_scores[span_start, position]
        inversion_cost += (
            inversion_costs[end, position]
            - inversion_costs[start, position]
            - inversion_costs[end, span_start]
            + inversion_costs[start, span_start]
        )
        while remaining_bits & 1:
            position, remaining_bits = position + 1, remaining_bits >> 1
    return gap, window, future_score, inversion_cost


@inline_kernel
def estimate_min_distortion(gap: int, window: int, end: int) -> int:
    """Return a lower bound on future distortion: the jump back to `gap`, plus one per covered token after it."""
    distance = abs(end - gap)
    while window:
        distance, window = distance + 1, window & (window - 1)
    return distance
