"""Extract the n best paths with distinct target words from a search lattice.

Paths are traced backward from the end of the sentence. Each is a better path plus one detour, which substitutes a
recombined hypothesis, so paths are produced in descending score. A path is pruned at a hypothesis that a better path
reached with the same target suffix, because it could only yield duplicates.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.hashing import find_slot, update_hash
from lexloom.numeric.heap import pop_heap, push_heap
from lexloom.numeric.kernel import lean_kernel
from lexloom.translation.decoder.beam_search import SearchLattice
from lexloom.translation.decoder.search_input import SearchInput
from lexloom.translation.language_model.ngrams import SKIP_SYMBOL

_STEPS_PER_TOKEN = 4
"""Buffer capacity per requested path. The list is truncated if the buffer fills."""
_EXTRA_STEPS = 2000
_DETOURS_PER_STEP = 3


class _PathBuffers(NamedTuple):
    """A step or a detour is a hypothesis and the step after it. Step 0 is the end of the sentence."""

    steps: NDArray[np.int64]
    suffix_hashes: NDArray[np.uint64]
    """A hash for each step."""
    visited: NDArray[np.uint64]
    detours: NDArray[np.int64]
    priorities: NDArray[np.float64]
    items: NDArray[np.int64]


def extract_nbest_paths(
    search_input: SearchInput, lattice: SearchLattice, count: int
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Rows of hypotheses from the first phrase to the last, padded with zeros; and each row's score."""
    paths, scores = np.zeros((count, len(search_input.jumps)), np.int64), np.zeros(count)
    max_steps = paths.size * _STEPS_PER_TOKEN + _EXTRA_STEPS
    max_detours = max_steps * _DETOURS_PER_STEP + len(lattice.hypotheses)
    buffers = _PathBuffers(
        np.empty((max_steps, 2), np.int64),
        np.zeros(max_steps, np.uint64),
        np.zeros(2 * max_steps, np.uint64),
        np.empty((max_detours, 2), np.int64),
        np.empty(max_detours),
        np.empty(max_detours, np.int64),
    )
    path_count = _fill_nbest_paths(
        lattice.hypotheses, lattice.final_hypotheses, search_input.offsets, search_input.symbols, buffers, paths, scores
    )
    return paths[:path_count], scores[:path_count]


@lean_kernel
def _fill_nbest_paths(
    hypotheses: NDArray[np.void],
    final_hypotheses: NDArray[np.int64],
    offsets: NDArray[np.int64],
    symbols: NDArray[np.int32],
    buffers: _PathBuffers,
    paths: NDArray[np.int64],
    scores: NDArray[np.float64],
) -> int:
    steps, suffix_hashes, visited, detours, priorities, items = buffers
    heap_size = 0
    for recombined in final_hypotheses:
        while recombined >= 0:
            detours[heap_size, 0], detours[heap_size, 1] = recombined, 0
            heap_size = push_heap(priorities, items, heap_size, hypotheses[recombined]["score"], heap_size)
            recombined = hypotheses[recombined]["recombined"]
    detour_count, step_count, path_count = heap_size, 1, 0

    while heap_size and path_count < len(paths) and step_count + paths.shape[1] < len(steps):
        score, hypothesis, step = priorities[0], detours[items[0], 0], detours[items[0], 1]
        heap_size = pop_heap(priorities, items, heap_size)
        while hypothesis > 0:
            suffix_hash, option = suffix_hashes[step], hypotheses[hypothesis]["option"]
            for offset in range(offsets[option + 1] - 1, offsets[option] - 1, -1):
                suffix_hash = update_hash(suffix_hash, symbols[offset, 0])
            previous = hypotheses[hypothesis]["previous"]
            key = update_hash(update_hash(suffix_hash, SKIP_SYMBOL), previous)
            slot = find_slot(visited, key)
            if visited[slot]:
                break
            visited[slot] = key
            steps[step_count, 0], steps[step_count, 1], suffix_hashes[step_count] = hypothesis, step, suffix_hash
            hypothesis, step, step_count = previous, step_count, step_count + 1
            recombined = hypotheses[hypothesis]["recombined"]
            while recombined >= 0 and detour_count < len(detours):
                detours[detour_count, 0], detours[detour_count, 1] = recombined, step
                score_difference = hypotheses[hypothesis]["score"] - hypotheses[recombined]["score"]
                heap_size = push_heap(priorities, items, heap_size, score - score_difference, detour_count)
                recombined, detour_count = hypotheses[recombined]["recombined"], detour_count + 1
        if hypothesis == 0:
            length = 0
            while step:
                paths[path_count, length], step, length = steps[step, 0], steps[step, 1], length + 1
            scores[path_count], path_count = score, path_count + 1
    return path_count
