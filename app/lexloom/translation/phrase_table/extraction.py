"""Extract all phrase pairs consistent with the alignment (Koehn, Och and Marcu 2003), with their orientations.

A block is a source span and a target span that contain all of each other's links. It is tight when it begins and
ends with linked words; the phrase pairs are the tight blocks, extended over adjacent unlinked words.
Orientation is hierarchical (Galley and Manning 2008): an adjacent block of any size counts.
"""

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.kernel import inline_kernel, lean_kernel
from lexloom.translation.bitext import Bitext

MAX_PHRASE_WORDS = 7
MAX_PHRASE_SUBWORDS = 14
"""The maximum source phrase length in subwords."""

MONOTONE, SWAP, DISCONTINUOUS_RIGHT, DISCONTINUOUS_LEFT = range(4)
ORIENTATION_COUNT = 4

OCCURRENCE_DTYPE = np.dtype(
    [
        ("source_start", "<i4"),
        ("target_start", "<i4"),
        ("source_length", "u1"),
        ("target_length", "u1"),
        ("previous_orientation", "u1"),
        ("next_orientation", "u1"),
        ("is_whole", "?"),
    ]
)
"""`is_whole`: the source phrase begins and ends at word boundaries."""

_FIRST_LEFT, _FIRST_RIGHT, _LAST_LEFT, _LAST_RIGHT = 1, 2, 4, 8
"""A block's corners: its first or last target word, with its left or right source word."""


def extract_occurrences(bitext: Bitext, word_indices: NDArray[np.int32]) -> NDArray[np.void]:
    """Return every occurrence of a phrase pair. `word_indices` maps each source token to its word."""
    link_prefix_sums = np.cumulative_sum(
        np.bincount(bitext.linked_sources, minlength=len(bitext.source)), dtype=np.int32, include_initial=True
    )
    # Unwritten capacity uses no physical memory.
    occurrences = np.empty(20 * len(bitext.target), OCCURRENCE_DTYPE)
    max_lengths = [np.diff(offsets).max() for offsets in (bitext.target_offsets, bitext.source_offsets)]
    corners, blocks = (
        np.empty(np.add(max_lengths, 2), np.uint8),
        np.empty((max_lengths[0] * MAX_PHRASE_WORDS, 4), np.int64),
    )
    while (count := _fill_occurrences(bitext, link_prefix_sums, word_indices, corners, blocks, occurrences)) > len(
        occurrences
    ):
        occurrences = np.empty(count, OCCURRENCE_DTYPE)
    return occurrences[:count]


@lean_kernel
def _fill_occurrences(
    bitext: Bitext,
    link_prefix_sums: NDArray[np.int32],
    word_indices: NDArray[np.int32],
    corners: NDArray[np.uint8],
    blocks: NDArray[np.int64],
    occurrences: NDArray[np.void],
) -> int:
    """Fill `occurrences` up to its capacity, and return the total count, which may exceed it."""
    link_offsets, linked_sources = bitext.link_offsets, bitext.linked_sources
    count = 0
    for pair in range(len(bitext.source_offsets) - 1):
        s0, s1 = bitext.source_offsets[pair], bitext.source_offsets[pair + 1]
        t0, t1 = bitext.target_offsets[pair], bitext.target_offsets[pair + 1]
        if link_offsets[t0] == link_offsets[t1]:
            continue
        for block in range(_find_tight_blocks(bitext, link_prefix_sums, pair, corners, blocks)):
            left, right, first, last = blocks[block, 0], blocks[block, 1], blocks[block, 2], blocks[block, 3]
            previous_source, next_source = _find_nearest_linked(link_prefix_sums, left, right, s0, s1)
            previous_target, next_target = _find_nearest_linked(link_offsets, first, last, t0, t1)

            if corners[previous_target - t0 + 1, previous_source - s0 + 1] & _LAST_RIGHT:
                previous_orientation = MONOTONE
            elif corners[previous_target - t0 + 1, next_source - s0 + 1] & _LAST_LEFT:
                previous_orientation = SWAP
            else:
                previous_orientation = (
                    DISCONTINUOUS_RIGHT
                    if previous_target < t0 or linked_sources[link_offsets[previous_target]] < left
                    else DISCONTINUOUS_LEFT
                )
            if corners[next_target - t0 + 1, next_source - s0 + 1] & _FIRST_LEFT:
                next_orientation = MONOTONE
            elif corners[next_target - t0 + 1, previous_source - s0 + 1] & _FIRST_RIGHT:
                next_orientation = SWAP
            else:
                next_orientation = (
                    DISCONTINUOUS_RIGHT
                    if next_target == t1 or linked_sources[link_offsets[next_target]] > right
                    else DISCONTINUOUS_LEFT
                )

            for start in range(max(previous_source + 1, right + 1 - MAX_PHRASE_SUBWORDS), left + 1):
                for end in range(right, min(next_source, start + MAX_PHRASE_SUBWORDS)):
                    if word_indices[end] - word_indices[start] >= MAX_PHRASE_WORDS:
                        break
                    is_whole = (start == s0 or word_indices[start - 1] < word_indices[start]) and (
                        end + 1 == s1 or word_indices[end] < word_indices[end + 1]
                    )
                    for target_start in range(max(previous_target + 1, last + 1 - MAX_PHRASE_WORDS), first + 1):
                        for target_end in range(last, min(next_target, target_start + MAX_PHRASE_WORDS)):
                            if count < len(occurrences):
                                occurrence = occurrences[count]
                                occurrence["source_start"], occurrence["source_length"] = start, end + 1 - start
                                occurrence["target_start"], occurrence["target_length"] = (
                                    target_start,
                                    target_end + 1 - target_start,
                                )
                                (
                                    occurrence["previous_orientation"],
                                    occurrence["next_orientation"],
                                    occurrence["is_whole"],
                                ) = (
                                    previous_orientation,
                                    next_orientation,
                                    is_whole,
                                )
                            count += 1
    return count


@inline_kernel
def _find_tight_blocks(
    bitext: Bitext,
    link_prefix_sums: NDArray[np.int32],
    pair: int,
    corners: NDArray[np.uint8],
    blocks: NDArray[np.int64],
) -> int:
    """Mark the corners of all tight blocks of `pair` in `corners`, which has a border of one cell.

    Write those within `MAX_PHRASE_WORDS` to `blocks` as (left, right, first, last), and return their count.
    """
    link_offsets, linked_sources = bitext.link_offsets, bitext.linked_sources
    s0, s1 = bitext.source_offsets[pair], bitext.source_offsets[pair + 1]
    t0, t1 = bitext.target_offsets[pair], bitext.target_offsets[pair + 1]
    for j in range(t1 - t0 + 2):
        for i in range(s1 - s0 + 2):
            corners[j, i] = 0
    corners[0, 0], corners[t1 - t0 + 1, s1 - s0 + 1] = _LAST_RIGHT, _FIRST_LEFT
    count = 0
    for first in range(t0, t1):
        if link_offsets[first] == link_offsets[first + 1]:
            continue
        left, right = s1, -1
        for last in range(first, t1):
            if link_offsets[last] == link_offsets[last + 1]:
                continue
            left = min(left, linked_sources[link_offsets[last]])
            right = max(right, linked_sources[link_offsets[last + 1] - 1])
            if link_prefix_sums[right + 1] - link_prefix_sums[left] == link_offsets[last + 1] - link_offsets[first]:
                corners[first - t0 + 1, left - s0 + 1] |= _FIRST_LEFT
                corners[first - t0 + 1, right - s0 + 1] |= _FIRST_RIGHT
                corners[last - t0 + 1, left - s0 + 1] |= _LAST_LEFT
                corners[last - t0 + 1, right - s0 + 1] |= _LAST_RIGHT
                if last - first < MAX_PHRASE_WORDS:
                    blocks[count, 0], blocks[count, 1], blocks[count, 2], blocks[count, 3] = left, right, first, last
                    count += 1
    return count


@inline_kernel
def _find_nearest_linked(
    link_prefix_sums: NDArray[np.int32], first: int, last: int, start: int, end: int
) -> tuple[int, int]:
    """Return the nearest linked offset on each side of a span, or the offset just outside the sentence."""
    first -= 1
    while first >= start and link_prefix_sums[first] == link_prefix_sums[first + 1]:
        first -= 1
    last += 1
    while last < end and link_prefix_sums[last] == link_prefix_sums[last + 1]:
        last += 1
    return first, last
