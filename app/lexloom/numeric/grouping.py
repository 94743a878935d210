"""Linear-time grouping and aggregation by integer id."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.kernel import kernel

IdArray = NDArray[np.int32]
FloatArray = NDArray[np.float64]
BoolArray = NDArray[np.bool_]
Matrix = NDArray[np.float32]


class UniquePairs(NamedTuple):
    """The distinct pairs of two parallel arrays, sorted by `first`. `inverse` maps each item to its pair."""

    inverse: IdArray
    first: IdArray
    second: IdArray

    def sum_values(self, values: NDArray | None = None) -> NDArray:
        """Sum the items' `values` per pair, or count the items if `values` is None."""
        return np.bincount(self.inverse, values, len(self.first))


def compute_offsets(lengths: NDArray | Sequence[int]) -> NDArray[np.int64]:
    """Return the start offset of each of the consecutive ranges with these `lengths`, then their total length."""
    return np.cumulative_sum(lengths, dtype=np.int64, include_initial=True)


def partition_by_size(offsets: NDArray[np.int64], range_count: int) -> Sequence[tuple[int, int]]:
    """Split items into at most `range_count` ranges of similar total size; `offsets` are the cumulative sizes."""
    boundaries = np.searchsorted(offsets, np.linspace(0, offsets[-1], range_count + 1)[1:-1])
    return list(pairwise(sorted({0, *boundaries.tolist(), len(offsets) - 1})))


def find_unique_pairs(first: NDArray, second: NDArray) -> UniquePairs:
    first, second = np.ascontiguousarray(first, np.int32), np.ascontiguousarray(second, np.int32)
    starts = np.zeros(first.max(initial=0) + 2, np.int64)
    last_pair_ids = np.full(second.max(initial=0) + 1, -1, np.int32)
    order, inverse, first_items = (np.empty(len(first), np.int32) for _ in range(3))
    first_items = first_items[: _assign_pair_ids(first, second, starts, last_pair_ids, order, inverse, first_items)]
    return UniquePairs(inverse, first[first_items], second[first_items])


def sum_within_groups(groups: NDArray, values: NDArray) -> FloatArray:
    """For each item, the sum of the values in its group."""
    return np.bincount(groups, values)[groups].astype(np.float64, copy=False)


def find_group_argmax(groups: NDArray, values: NDArray, group_count: int) -> IdArray:
    """Return the index of the first maximum of `values` in each of `group_count` groups, or -1 if it is empty."""
    best_items = np.full(group_count, -1, np.int32)
    _fill_group_argmax(np.ascontiguousarray(groups, np.int32), np.ascontiguousarray(values, np.float32), best_items)
    return best_items


def select_rows[Table: NamedTuple](table: Table, selection: NDArray) -> Table:
    """Index each of the parallel arrays in `table` by `selection`."""
    return table._make(column[selection] for column in table)


def concatenate_rows[Table: NamedTuple](*tables: Table) -> Table:
    return tables[0]._make(map(np.concatenate, zip(*tables, strict=True)))


def assign_ids(keys: list) -> IdArray:
    """Map equal keys to equal ids, in order of first appearance."""
    ids: dict[object, int] = {}
    return np.array([ids.setdefault(key, len(ids)) for key in keys], np.int32)


@kernel
def _assign_pair_ids(
    first: IdArray,
    second: IdArray,
    starts: NDArray,
    last_pair_ids: IdArray,
    order: IdArray,
    inverse: IdArray,
    first_items: IdArray,
) -> int:
    """Counting sort by `first`; a pair is new unless its `second` already has an id within the same `first`."""
    for item in range(len(first)):
        starts[first[item] + 1] += 1
    for value in range(1, len(starts)):
        starts[value] += starts[value - 1]
    for item in range(len(first)):
        order[starts[first[item]]] = item
        starts[first[item]] += 1
    pair_count = begin = 0
    for value in range(len(starts) - 1):
        first_pair_id = pair_count
        for index in range(begin, starts[value]):
            item = order[index]
            if last_pair_ids[second[item]] < first_pair_id:
                last_pair_ids[second[item]] = pair_count
                first_items[pair_count] = item
                pair_count += 1
            inverse[item] = last_pair_ids[second[item]]
        begin = starts[value]
    return pair_count


@kernel
def _fill_group_argmax(groups: IdArray, values: NDArray[np.float32], best_items: IdArray) -> None:
    for item in range(len(groups)):
        group = groups[item]
        if best_items[group] < 0 or values[item] > values[best_items[group]]:
            best_items[group] = item
