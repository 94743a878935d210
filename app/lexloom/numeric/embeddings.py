"""Word embeddings of the small neural networks: the row of each word, and quantized storage."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.grouping import Matrix
from lexloom.numeric.kernel import inline_kernel

PADDING_ROW, RARE_WORD_ROW = 0, 1
"""The rows for a position outside the sentence, and for any word that has no embedding."""
MAX_EMBEDDED_WORDS = 6000
MIN_OCCURRENCES = 3

QuantizedEmbeddings = NDArray[np.void]
"""Embeddings quantized to int8: one record per word, with its values and one float32 scale."""
to_int64: Callable[[Any], int] = cast(Any, np.int64)
"""A kernel variable must have one integer type, so narrower integers are cast on assignment."""


def assign_embedding_rows(tokens: NDArray[np.int32], vocabulary_size: int) -> NDArray[np.int32]:
    """Map each word id to its row. The last four entries are indexed by the negative special symbols."""
    frequencies = np.bincount(tokens, minlength=vocabulary_size)
    frequent_words = np.argsort(-frequencies, kind="stable")[
        : min(MAX_EMBEDDED_WORDS, np.sum(frequencies >= MIN_OCCURRENCES))
    ]
    rows = np.full(vocabulary_size + 4, RARE_WORD_ROW, np.int32)
    rows[frequent_words] = np.arange(len(frequent_words)) + RARE_WORD_ROW + 1
    rows[-2:] = PADDING_ROW
    return rows


def compress_embeddings(matrix: Matrix, rows_per_word: int) -> QuantizedEmbeddings:
    """Quantize `matrix`, which has `rows_per_word` consecutive rows for each word."""
    words = matrix.reshape(-1, rows_per_word, matrix.shape[1])
    quantized = np.empty(len(words), [("scale", "<f4", (1, 1)), ("values", "i1", words.shape[1:])])
    quantized["scale"] = np.abs(words).max(axis=(1, 2), keepdims=True) / 127
    quantized["values"] = np.rint(words / quantized["scale"])
    return quantized


def decompress_embeddings(quantized: QuantizedEmbeddings, rows: NDArray[np.int32]) -> tuple[Matrix, NDArray[np.int32]]:
    """Dequantize `PADDING_ROW` and one sentence's `rows`. Return that matrix and the words' rows in it."""
    records = quantized.take(np.concatenate([[PADDING_ROW], rows]))
    matrix = records["values"] * records["scale"]
    return matrix.reshape(-1, matrix.shape[2]), np.arange(1, len(records), dtype=np.int32)


@inline_kernel
def get_padded_row(rows: NDArray[np.int32], offset: int, start: int, end: int) -> int:
    return rows[offset] if start <= offset < end else PADDING_ROW
