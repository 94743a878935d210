"""The stored phrase table: one 12-byte row per distinct phrase pair.

A row holds a target offset and the ids of one shape and two marginal records, which are shared between rows. Scores
are computed on read. Relative frequencies use Kneser-Ney smoothing (Foster, Kuhn and Johnson 2006): each count is
discounted, and a phrase's discounted mass is distributed in proportion to the other phrase's distinct translations.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.hashing import HASH_SEED, compute_slot, update_hash
from lexloom.numeric.kernel import inline_kernel, lean_kernel
from lexloom.translation.bitext import Bitext
from lexloom.translation.phrase_table.extraction import MAX_PHRASE_SUBWORDS, ORIENTATION_COUNT
from lexloom.translation.phrase_table.lexical_weights import compute_lexical_weight

SCORE_NAMES = ("backward", "backward_lexical", "forward", "forward_lexical")
"""In Moses's order. Forward is P(target | source). All are logarithms."""

MAX_TRANSLATION_OPTIONS = 20
"""The translation table limit: only this many rows per source phrase are sorted by score and used in decoding."""

SHAPE_DTYPE = np.dtype(
    [
        ("count", "<i4"),
        ("orientations", "u1", 2 * ORIENTATION_COUNT),
        ("anchor_offset", "<i2"),
        ("omitted", "u1"),
        ("source_length", "u1"),
        ("target_length", "u1"),
        ("unlinked", "u1"),
        ("is_whole", "?"),
        ("has_punctuation", "?"),
    ]
)
"""The source starts `anchor_offset` tokens before the first target word's anchor, and `unlinked` of its tokens have
no link. `omitted` counts those that are usually linked, which the translation probably omits. `orientations` holds the
counts for the previous phrase and then for the next, scaled down to fit in a byte."""

MARGINAL_DTYPE = np.dtype([("count", "<i4"), ("translation_count", "<i4"), ("discounted_mass", "<f8")])
"""A phrase's marginal count, its number of distinct translations and its discounted mass."""

PHRASE_ROW_DTYPE = np.dtype(
    [
        *SHAPE_DTYPE.descr,
        *((name, "<i4") for name in ("source_start", "target_start", "source_count", "target_count")),
        *((name, "<f4") for name in SCORE_NAMES),
    ]
)
"""A row as `read_phrase_rows` gives it."""


class PhraseTable(NamedTuple):
    """The first four fields are per row. A source phrase's rows are contiguous, in descending ranking score."""

    target_starts: NDArray[np.int32]
    """The target offset of the occurrence with the best lexical weights, preferring one of whole words."""
    shape_ids: NDArray[np.int32]
    source_marginal_ids: NDArray[np.integer]
    target_marginal_ids: NDArray[np.integer]
    shapes: NDArray[np.void]
    marginals: NDArray[np.void]
    discounts: NDArray[np.float64]
    buckets: NDArray[np.int32]
    """The source phrases that hash to slot n have the rows `buckets[n]:buckets[n + 1]`."""
    source_scores: NDArray[np.float32]
    target_scores: NDArray[np.float32]
    """As in `LexicalScores`."""


def read_phrase_rows(table: PhraseTable, bitext: Bitext, row_indices: NDArray[np.int64]) -> NDArray[np.void]:
    rows, shapes = np.empty(len(row_indices), PHRASE_ROW_DTYPE), table.shapes.take(table.shape_ids[row_indices])
    for name in SHAPE_DTYPE.names or ():
        rows[name] = shapes[name]
    _fill_rows(table, bitext.anchors, row_indices, rows)
    return rows


@inline_kernel
def compute_phrase_probabilities(table: PhraseTable, row: int) -> tuple[float, float]:
    """Return the smoothed P(target | source) and P(source | target) of `row`."""
    count, size = table.shapes[table.shape_ids[row]]["count"], len(table.target_starts)
    source, target = table.marginals[table.source_marginal_ids[row]], table.marginals[table.target_marginal_ids[row]]
    discounted_count = count - table.discounts[min(count, 3)]
    return (
        (discounted_count + source["discounted_mass"] * target["translation_count"] / size) / source["count"],
        (discounted_count + target["discounted_mass"] * source["translation_count"] / size) / target["count"],
    )


@lean_kernel
def _fill_rows(
    table: PhraseTable, anchors: NDArray[np.int32], row_indices: NDArray[np.int64], rows: NDArray[np.void]
) -> None:
    for n in range(len(row_indices)):
        row, target_start = rows[n], table.target_starts[row_indices[n]]
        row["source_start"], row["target_start"] = anchors[target_start] - row["anchor_offset"], target_start
        row["source_count"] = table.marginals[table.source_marginal_ids[row_indices[n]]]["count"]
        row["target_count"] = table.marginals[table.target_marginal_ids[row_indices[n]]]["count"]
        forward, backward = compute_phrase_probabilities(table, row_indices[n])
        row["forward"], row["backward"] = np.log(forward), np.log(backward)
        row["backward_lexical"] = compute_lexical_weight(table.source_scores, row["source_start"], row["source_length"])
        row["forward_lexical"] = compute_lexical_weight(table.target_scores, target_start, row["target_length"])


def lookup_source_spans(
    table: PhraseTable, bitext: Bitext, sentence: NDArray[np.int32]
) -> tuple[NDArray[np.integer], ...]:
    """Return the start, first row and row count of each span of `sentence` that is in the table."""
    first_rows = np.full((len(sentence), MAX_PHRASE_SUBWORDS), -1)
    _find_first_rows(table, bitext.source, bitext.anchors, sentence, first_rows)
    starts, first_rows = np.nonzero(first_rows >= 0)[0], first_rows[first_rows >= 0]
    return starts, first_rows, table.marginals["translation_count"][table.source_marginal_ids[first_rows]]


@lean_kernel
def _find_first_rows(
    table: PhraseTable,
    source: NDArray[np.int32],
    anchors: NDArray[np.int32],
    sentence: NDArray[np.int32],
    first_rows: NDArray[np.int64],
) -> None:
    buckets = table.buckets
    for start in range(len(sentence)):
        digest = HASH_SEED
        for length in range(1, min(MAX_PHRASE_SUBWORDS, len(sentence) - start) + 1):
            digest = update_hash(digest, sentence[start + length - 1])
            bucket = compute_slot(digest, len(buckets) - 1)
            row = np.int64(buckets[bucket])
            while row < buckets[bucket + 1]:
                shape = table.shapes[table.shape_ids[row]]
                if shape["source_length"] == length:
                    source_start, match_length = anchors[table.target_starts[row]] - shape["anchor_offset"], 0
                    while (
                        match_length < length and source[source_start + match_length] == sentence[start + match_length]
                    ):
                        match_length += 1
                    if match_length == length:
                        first_rows[start, length - 1] = row
                        break
                row += table.marginals[table.source_marginal_ids[row]]["translation_count"]
