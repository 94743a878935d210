"""Search and sort the phrase table.

If source words are segmented, only phrases of whole words are returned.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.links import Link
from lexloom.common.sides import SIDES, Side
from lexloom.numeric.heap import replace_heap_top
from lexloom.numeric.kernel import get_default_thread_count, lean_kernel, map_parallel
from lexloom.text.keys import to_phrase_key, to_search_key, to_word_key
from lexloom.text.tokenizer import is_word
from lexloom.translation.bitext import get_phrase_links
from lexloom.translation.model import PhraseBasedModel
from lexloom.translation.phrase_table.extraction import MAX_PHRASE_WORDS
from lexloom.translation.phrase_table.lexicalized_reordering import score_orientations
from lexloom.translation.phrase_table.table import (
    SCORE_NAMES,
    PhraseTable,
    compute_phrase_probabilities,
    read_phrase_rows,
)

PhraseSort = Literal["count", "forward", "backward", "length"]

_BY_COUNT, _BY_FORWARD, _BY_LENGTH = map(get_args(PhraseSort).index, ("count", "forward", "length"))


class PhraseQuery(NamedTuple):
    text: str = ""
    side: Side | None = None
    sort: PhraseSort = "count"
    min_count: int = 1
    with_punctuation: bool = False


class PhrasePair(NamedTuple):
    row: int
    source: list[str]
    target: list[str]
    links: list[Link]
    occurrence_count: int
    scores: dict[str, float]
    """Probabilities, by the names in SCORE_NAMES."""
    orientations: list[float]

    @property
    def keys(self) -> tuple[str, str]:
        return " ".join(self.source), " ".join(self.target)


class _CompiledQuery(NamedTuple):
    length: int
    is_in_matching_pair: NDArray[np.bool_]
    """Per target token, whether its sentence pair contains the query."""
    source_hits: NDArray[np.uint8]
    target_hits: NDArray[np.uint8]
    """Prefix sums, over a side's words, of the query's start positions.

    They are uint8 for cache locality; overflow is harmless, because no phrase spans 256 words.
    """
    sort: int
    """The index of the sort order in `PhraseSort`."""


class _TopRows(NamedTuple):
    """A max-heap of the smallest sort keys so far, and every row that has entered it, with its key."""

    heap_keys: NDArray[np.float64]
    heap_rows: NDArray[np.int64]
    rows: NDArray[np.int64]
    keys: NDArray[np.float64]


def search_phrases(
    model: PhraseBasedModel, query: PhraseQuery, offset: int, limit: int
) -> tuple[list[PhrasePair], int]:
    """Return a page of the pairs that contain `query`, and their total. The count order puts exact matches first."""
    words = model.tokenize_text(query.text, query.side or _infer_query_side(model, query.text))[: MAX_PHRASE_WORDS + 1]
    table, size = model.phrase_table, len(model.phrase_table.target_starts)
    is_eligible = table.shapes["is_whole"] & (table.shapes["count"] >= query.min_count)
    if not query.with_punctuation and all(map(is_word, words)):
        is_eligible &= ~table.shapes["has_punctuation"]
    compiled_query = _compile_query(model, query, words)

    def scan_partition(partition: tuple[int, int]) -> tuple[int, NDArray[np.int64], NDArray[np.float64]]:
        heap_size, row_count = min(offset + limit, size), partition[1] - partition[0]
        top_rows = _TopRows(
            np.full(heap_size, np.inf),
            np.zeros(heap_size, np.int64),
            np.empty(row_count, np.int64),
            np.empty(row_count),
        )
        match_count, count = _collect_top_rows(
            table, partition, is_eligible, model.bitext.anchors, model.source.word_indices, compiled_query, top_rows
        )
        return match_count, top_rows.rows[:count], top_rows.keys[:count]

    partitions = pairwise(
        size * partition // get_default_thread_count() for partition in range(get_default_thread_count() + 1)
    )
    totals, rows, keys = zip(*map_parallel(scan_partition, partitions), strict=True)
    page_indices = np.argsort(np.concatenate(keys), kind="stable")[offset : offset + limit]
    return read_phrase_pairs(model, np.concatenate(rows)[page_indices]), sum(totals)


def _infer_query_side(model: PhraseBasedModel, text: str) -> Side:
    keys = to_phrase_key(text, model.target_profile).split()
    return "target" if all(key in model.target_ids for key in keys) else "source"


def _compile_query(model: PhraseBasedModel, query: PhraseQuery, words: Sequence[str]) -> _CompiledQuery:
    sort, bitext = get_args(PhraseSort).index(query.sort), model.bitext
    if not words:
        return _CompiledQuery(0, np.empty(0, np.bool_), np.empty(0, np.uint8), np.empty(0, np.uint8), sort)
    source, target = (
        np.cumulative_sum(
            _find_query_starts(model, side, words) & (query.side in (None, side)), dtype=np.int32, include_initial=True
        )
        for side in SIDES
    )
    word_offsets = np.append(model.source.word_indices[bitext.source_offsets[:-1]], len(model.source.tokens))
    has_hit = (np.diff(source[word_offsets]) > 0) | (np.diff(target[bitext.target_offsets]) > 0)
    is_in_matching_pair = np.repeat(has_hit, np.diff(bitext.target_offsets))
    return _CompiledQuery(len(words), is_in_matching_pair, source.astype(np.uint8), target.astype(np.uint8), sort)


@lean_kernel
def _collect_top_rows(
    table: PhraseTable,
    partition: tuple[int, int],
    is_eligible: NDArray[np.bool_],
    anchors: NDArray[np.int32],
    word_indices: NDArray[np.int32],
    compiled_query: _CompiledQuery,
    top_rows: _TopRows,
) -> tuple[int, int]:
    """Return the number of matches in `partition`, and the number written to `top_rows` as top-k candidates."""
    length, is_in_matching_pair, source_hits, target_hits, sort = compiled_query
    heap_keys, heap_rows, rows, keys = top_rows
    target_starts, shape_ids, shapes = table.target_starts, table.shape_ids, table.shapes
    match_count, collected_count, extra_words = 0, 0, length - 1
    for row in range(partition[0], partition[1]):
        if not is_eligible[shape_ids[row]]:
            continue
        shape, t0, is_exact = shapes[shape_ids[row]], target_starts[row], False
        if length:
            if not is_in_matching_pair[t0]:
                continue
            source_start, t1 = anchors[t0] - shape["anchor_offset"], t0 + shape["target_length"]
            s0, s1 = word_indices[source_start], word_indices[source_start + shape["source_length"] - 1] + 1
            in_source = source_hits[max(s1 - extra_words, s0)] != source_hits[s0]
            in_target = target_hits[max(t1 - extra_words, t0)] != target_hits[t0]
            if not (in_source or in_target):
                continue
            is_exact = (in_source and s1 - s0 == length) or (in_target and t1 - t0 == length)
        match_count += 1
        if sort == _BY_COUNT:
            key = -shape["count"] - 2.0**32 * is_exact
            if key - 0.5 < heap_keys[0]:  # The probability only breaks ties, so most rows skip it.
                key -= compute_phrase_probabilities(table, row)[0] / 2
        elif sort == _BY_LENGTH:
            key = 1 / (shape["count"] + 1) - shape["source_length"] - shape["target_length"]
        else:
            forward, backward = compute_phrase_probabilities(table, row)
            key = -forward if sort == _BY_FORWARD else -backward
        if key < heap_keys[0]:
            replace_heap_top(heap_keys, heap_rows, len(heap_keys), key, row)
            rows[collected_count], keys[collected_count], collected_count = row, key, collected_count + 1
    return match_count, collected_count


def read_phrase_pairs(model: PhraseBasedModel, row_indices: NDArray[np.int64]) -> list[PhrasePair]:
    rows = read_phrase_rows(model.phrase_table, model.bitext, row_indices)
    orientations = np.exp(score_orientations(model.orientation_prior, model.bitext, rows)).tolist()
    return [
        _build_phrase_pair(model, *arguments)
        for arguments in zip(row_indices.tolist(), rows, orientations, strict=True)
    ]


def _build_phrase_pair(model: PhraseBasedModel, row_index: int, row: np.void, orientations: list[float]) -> PhrasePair:
    source_start, source_length, target_start, target_length, occurrence_count = (
        int(row[name]) for name in ("source_start", "source_length", "target_start", "target_length", "count")
    )
    word_indices = model.source.word_indices[source_start : source_start + source_length].tolist()
    links = {
        (word_indices[i] - word_indices[0], j)
        for i, j in get_phrase_links(model.bitext, source_start, target_start, target_length)
    }
    return PhrasePair(
        row_index,
        model.get_source_words(source_start, source_start + source_length),
        model.get_target_words(target_start, target_start + target_length),
        sorted(links),
        occurrence_count,
        {name: float(np.exp(row[name])) for name in SCORE_NAMES},
        orientations,
    )


def _find_query_starts(model: PhraseBasedModel, side: Side, words: Sequence[str]) -> NDArray[np.bool_]:
    """Flag the tokens where `words` start. An out-of-vocabulary word is looked up by its search key."""
    tokens, ids = (
        (model.source.tokens, model.source_ids) if side == "source" else (model.bitext.target, model.target_ids)
    )
    is_match = np.ones(len(tokens), np.bool_)
    for n, word in enumerate(words):
        ids_by_search_key = model.source_ids_by_search_key if side == "source" else model.target_ids_by_search_key
        key = to_word_key(word, model.get_profile(side))
        word_id = ids[key] if key in ids else ids_by_search_key.get(to_search_key(key), -1)
        is_match &= np.roll(tokens == word_id, -n)
    return is_match
