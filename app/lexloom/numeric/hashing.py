"""Deduplication and grouping of records and token spans by 64-bit hashes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.kernel import inline_kernel, lean_kernel

HASH_SEED = np.uint64(0x9E3779B97F4A7C15)


class InternTable(NamedTuple):
    """Distinct records in insertion order. Write a record to `entries[size[0]]`, then call `insert_record`."""

    entries: NDArray[np.int32]
    slots: NDArray[np.int32]
    """An open-addressing hash table of record id + 1; 0 is an empty slot."""
    size: NDArray[np.int64]


def allocate_intern_table(capacity: int, dtype: np.dtype) -> tuple[InternTable, NDArray[np.void]]:
    """Return the table and a view of its entries as `dtype`. Unwritten capacity uses no physical memory."""
    entries = np.zeros((capacity + 1, dtype.itemsize // 4), np.int32)
    return InternTable(entries, np.zeros(capacity + 1, np.int32), np.zeros(1, np.int64)), entries.view(dtype).ravel()


def deduplicate_records(records: NDArray[np.void]) -> tuple[NDArray[np.void], NDArray[np.int32]]:
    """Return the distinct records and each input record's index among them. Overwrites `records`."""
    intern_table, record_ids = allocate_intern_table(len(records), records.dtype)[0], np.empty(len(records), np.int32)
    entries = records.view(np.int32).reshape(-1, intern_table.entries.shape[1])
    _insert_records(intern_table._replace(entries=entries), record_ids)
    return records[: intern_table.size[0]].copy(), record_ids


@lean_kernel
def _insert_records(intern_table: InternTable, record_ids: NDArray[np.int32]) -> None:
    for n in range(len(record_ids)):
        for k in range(intern_table.entries.shape[1]):
            intern_table.entries[intern_table.size[0], k] = intern_table.entries[n, k]
        record_ids[n] = insert_record(intern_table)


@inline_kernel
def insert_record(intern_table: InternTable) -> int:
    """Return the id of the record at `entries[size[0]]`, which is retained only if it is new."""
    entries, slots, size = intern_table
    digest = HASH_SEED
    for k in range(entries.shape[1]):
        digest = update_hash(digest, entries[size[0], k])
    slot = compute_slot(digest, len(slots))
    while slots[slot]:
        differences = 0
        for k in range(entries.shape[1]):
            differences |= entries[slots[slot] - 1, k] ^ entries[size[0], k]
        if not differences:
            return slots[slot] - 1
        slot = slot + 1 if slot + 1 < len(slots) else 0
    size[0] += 1
    slots[slot] = size[0]
    return size[0] - 1


@inline_kernel
def update_hash(digest: np.uint64, value: int) -> np.uint64:
    """Add one value to a hash."""
    digest = (digest ^ np.uint64(value + 8)) * HASH_SEED
    return digest ^ (digest >> np.uint64(29))


@inline_kernel
def compute_slot(digest: np.uint64, slot_count: int) -> int:
    return int(np.int64(digest >> np.uint64(33)) * slot_count >> 31)


@inline_kernel
def find_slot(keys: NDArray[np.uint64], key: np.uint64) -> int:
    """Return the slot of the open-addressing table `keys` that holds `key`, or else the empty slot (0) for it."""
    slot = compute_slot(key, len(keys))
    while keys[slot] and keys[slot] != key:
        slot = slot + 1 if slot + 1 < len(keys) else 0
    return slot


def group_spans(
    tokens: NDArray[np.int32], starts: NDArray[np.int32], lengths: NDArray[np.uint8]
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.uint64]]:
    """As `group_keys`, for the hashes of spans of a text."""
    hashes = np.empty(len(starts), np.uint64)
    _hash_spans(tokens, np.ascontiguousarray(starts), np.ascontiguousarray(lengths), hashes)
    return group_keys(hashes)


def group_keys(keys: NDArray[np.uint64]) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.uint64]]:
    """Return (order, offsets, distinct keys). Key n has the items `order[offsets[n]:offsets[n + 1]]`, ascending."""
    # `sort` is several times faster than `argsort`, so each index is packed into its key's low bits.
    index_bits = np.uint64(len(keys).bit_length())
    packed = keys >> index_bits
    packed <<= index_bits
    packed |= np.arange(len(keys), dtype=np.uint32)
    packed.sort()
    packed &= (1 << index_bits) - 1
    order = packed.astype(np.int32)
    keys = keys.take(order, out=packed, mode="clip")
    _sort_by_insertion(keys, order)
    is_boundary = np.ones(len(keys) + 1, np.bool_)
    is_boundary[1:-1] = keys[1:] != keys[:-1]
    return order, np.flatnonzero(is_boundary).astype(np.int32), keys[is_boundary[:-1]]


@lean_kernel
def _hash_spans(
    tokens: NDArray[np.int32], starts: NDArray[np.int32], lengths: NDArray[np.uint8], hashes: NDArray[np.uint64]
) -> None:
    for n in range(len(starts)):
        digest = HASH_SEED
        for index in range(starts[n], starts[n] + lengths[n]):
            digest = update_hash(digest, tokens[index])
        hashes[n] = digest


@lean_kernel
def _sort_by_insertion(keys: NDArray[np.uint64], order: NDArray[np.int32]) -> None:
    """An insertion sort, for the few keys that differ only in their low bits."""
    for n in range(1, len(keys)):
        index = n
        while index and keys[index - 1] > keys[index]:
            keys[index - 1], keys[index] = keys[index], keys[index - 1]
            order[index - 1], order[index] = order[index], order[index - 1]
            index -= 1
