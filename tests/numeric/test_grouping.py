from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lexloom.numeric.grouping import compute_offsets, find_group_argmax, find_unique_pairs, partition_by_size

PAIRS = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=30)


def to_columns(pairs):
    return np.array(pairs, np.int32).reshape(-1, 2).T


@given(PAIRS)
def test_unique_pairs_match_counter(pairs):
    unique_pairs = find_unique_pairs(*to_columns(pairs))
    distinct = list(zip(unique_pairs.first.tolist(), unique_pairs.second.tolist(), strict=True))
    assert [distinct[pair_id] for pair_id in unique_pairs.inverse] == pairs
    assert sorted(zip(distinct, unique_pairs.sum_values().tolist(), strict=True)) == sorted(Counter(pairs).items())
    assert unique_pairs.first.tolist() == sorted(unique_pairs.first.tolist())


@given(PAIRS)
def test_group_argmax_returns_first_maximum(pairs):
    members = [[item for item, pair in enumerate(pairs) if pair[0] == group] for group in range(10)]
    expected = [max(items, key=lambda item: pairs[item][1], default=-1) for items in members]
    assert find_group_argmax(*to_columns(pairs), 10).tolist() == expected


def test_offsets_are_int64_prefix_sums():
    assert compute_offsets(np.array([200, 0, 100], np.uint8)).tolist() == [0, 200, 200, 300]
    assert compute_offsets([]).tolist() == [0]
    assert compute_offsets([]).dtype == np.int64


def test_partition_balances_total_size():
    assert partition_by_size(compute_offsets([6, 2, 2, 2]), 2) == [(0, 1), (1, 4)]
    assert partition_by_size(compute_offsets([5]), 4) == [(0, 1)]
