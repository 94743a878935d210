"""The cell index. A cell is a (source token, target token) pair of one sentence pair; it stores their word pair id.

Co-occurring word pairs get their ids in source word order, which needs no hash table. Every model indexes its
parameter arrays by these ids, and both directions share the index.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.grouping import compute_offsets, partition_by_size
from lexloom.numeric.kernel import get_default_thread_count, lean_kernel, map_parallel


class TokenArrays(NamedTuple):
    """Sentence pairs as word ids. Source sentence n is `source[source_offsets[n]:source_offsets[n + 1]]`."""

    source: NDArray[np.int32]
    source_offsets: NDArray[np.int64]
    target: NDArray[np.int32]
    target_offsets: NDArray[np.int64]

    def compute_cell_offsets(self) -> NDArray[np.int64]:
        return compute_offsets(np.diff(self.source_offsets) * np.diff(self.target_offsets))

    def slice_pairs(self, start_index: int, end_index: int) -> TokenArrays:
        source, target = (
            self.source_offsets[start_index : end_index + 1],
            self.target_offsets[start_index : end_index + 1],
        )
        return TokenArrays(
            self.source[source[0] : source[-1]],
            source - source[0],
            self.target[target[0] : target[-1]],
            target - target[0],
        )


class WordPairs(NamedTuple):
    """Source word s has the pair ids `offsets[s]` to `offsets[s + 1]`; pair p has the target word `target_ids[p]`."""

    offsets: NDArray[np.int64]
    target_ids: NDArray[np.uint32]

    def expand_source_ids(self) -> NDArray[np.int32]:
        """Return the source word id of every pair."""
        return np.repeat(np.arange(len(self.offsets) - 1, dtype=np.int32), np.diff(self.offsets))


class _OccurrenceIndex(NamedTuple):
    """The positions of each source word, grouped by word id."""

    offsets: NDArray[np.int64]
    sentence_indices: NDArray[np.uint32]
    positions: NDArray[np.uint16]
    cell_counts: NDArray[np.int64]
    """The number of cells per source word."""


def find_word_pairs(
    text: TokenArrays, source_vocabulary_size: int, target_vocabulary_size: int, threads: int | None
) -> WordPairs:
    """Return every source and target word that co-occur in a sentence pair."""
    occurrences = _build_occurrence_index(text, source_vocabulary_size)
    pair_counts = np.zeros(source_vocabulary_size, np.int64)

    def collect_range(word_range: tuple[int, int]) -> NDArray[np.uint32]:
        target_ids = np.empty(
            np.minimum(occurrences.cell_counts[slice(*word_range)], target_vocabulary_size).sum() + 1, np.uint32
        )
        last_source_id = np.full(target_vocabulary_size, -1, np.int32)
        return target_ids[
            : _collect_cooccurring_words(text, occurrences, word_range, last_source_id, target_ids, pair_counts)
        ]

    chunks = map_parallel(collect_range, _partition_vocabulary(occurrences, threads), threads)
    return WordPairs(compute_offsets(pair_counts), np.concatenate([np.empty(0, np.uint32), *chunks]))


def build_cell_index(
    text: TokenArrays, word_pairs: WordPairs, target_vocabulary_size: int, threads: int | None
) -> NDArray[np.uint32]:
    """Return each cell's word pair id. Cell (i, j) of sentence n is at `cell_offsets[n] + i * target length + j`."""
    occurrences = _build_occurrence_index(text, len(word_pairs.offsets) - 1)
    cell_offsets = text.compute_cell_offsets()
    cells = np.empty(cell_offsets[-1], np.uint32)

    def fill_range(word_range: tuple[int, int]) -> None:
        _fill_cells(
            text, occurrences, word_range, word_pairs, np.empty(target_vocabulary_size, np.uint32), cell_offsets, cells
        )

    map_parallel(fill_range, _partition_vocabulary(occurrences, threads), threads)
    return cells


def _partition_vocabulary(occurrences: _OccurrenceIndex, threads: int | None) -> Sequence[tuple[int, int]]:
    return partition_by_size(compute_offsets(occurrences.cell_counts), 4 * (threads or get_default_thread_count()))


def _build_occurrence_index(text: TokenArrays, vocabulary_size: int) -> _OccurrenceIndex:
    offsets = compute_offsets(np.bincount(text.source, minlength=vocabulary_size))
    token_count = len(text.source)
    occurrences = _OccurrenceIndex(
        offsets, np.empty(token_count, np.uint32), np.empty(token_count, np.uint16), np.zeros(vocabulary_size, np.int64)
    )
    _sort_occurrences(text, offsets.copy(), occurrences)
    return occurrences


@lean_kernel
def _sort_occurrences(text: TokenArrays, next_slot: NDArray[np.int64], occurrences: _OccurrenceIndex) -> None:
    for sentence_index in range(len(text.source_offsets) - 1):
        start = text.source_offsets[sentence_index]
        for token_index in range(start, text.source_offsets[sentence_index + 1]):
            word_id = text.source[token_index]
            occurrences.sentence_indices[next_slot[word_id]] = sentence_index
            occurrences.positions[next_slot[word_id]] = token_index - start
            occurrences.cell_counts[word_id] += (
                text.target_offsets[sentence_index + 1] - text.target_offsets[sentence_index]
            )
            next_slot[word_id] += 1


@lean_kernel
def _collect_cooccurring_words(
    text: TokenArrays,
    occurrences: _OccurrenceIndex,
    word_range: tuple[int, int],
    last_source_id: NDArray[np.int32],
    target_ids: NDArray[np.uint32],
    pair_counts: NDArray[np.int64],
) -> int:
    pair_count = 0
    for word_id in range(*word_range):
        previous_count = pair_count
        for slot in range(occurrences.offsets[word_id], occurrences.offsets[word_id + 1]):
            sentence_index = occurrences.sentence_indices[slot]
            for token_index in range(text.target_offsets[sentence_index], text.target_offsets[sentence_index + 1]):
                target_id = np.uint32(text.target[np.uint64(token_index)])
                # Write unconditionally and advance conditionally: a branch here would be mispredicted.
                target_ids[np.uint64(pair_count)] = target_id
                pair_count += last_source_id[target_id] != word_id
                last_source_id[target_id] = word_id
        pair_counts[word_id] = pair_count - previous_count
    return pair_count


@lean_kernel
def _fill_cells(
    text: TokenArrays,
    occurrences: _OccurrenceIndex,
    word_range: tuple[int, int],
    word_pairs: WordPairs,
    pair_id_by_target: NDArray[np.uint32],
    cell_offsets: NDArray[np.int64],
    cells: NDArray[np.uint32],
) -> None:
    for word_id in range(*word_range):
        if occurrences.cell_counts[word_id] == 0:
            continue
        for pair_id in range(word_pairs.offsets[word_id], word_pairs.offsets[word_id + 1]):
            pair_id_by_target[word_pairs.target_ids[np.uint64(pair_id)]] = pair_id
        for slot in range(occurrences.offsets[word_id], occurrences.offsets[word_id + 1]):
            sentence_index = occurrences.sentence_indices[slot]
            start = text.target_offsets[sentence_index]
            length = text.target_offsets[sentence_index + 1] - start
            row = cell_offsets[sentence_index] + occurrences.positions[slot] * length
            for j in range(length):
                cells[np.uint64(row + j)] = pair_id_by_target[np.uint32(text.target[np.uint64(start + j)])]
