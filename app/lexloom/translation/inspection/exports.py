"""Export the phrase table (Moses or CSV) and the language model (ARPA). Phrases are whole words, as word keys."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import batched, chain
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from lexloom.formats.tables.writer import serialize_csv
from lexloom.numeric.grouping import compute_offsets
from lexloom.numeric.kernel import kernel
from lexloom.translation.bitext import Bitext
from lexloom.translation.language_model.arpa import escape_word, iter_arpa_chunks
from lexloom.translation.model import PhraseBasedModel
from lexloom.translation.phrase_table.extraction import MAX_PHRASE_WORDS
from lexloom.translation.phrase_table.table import SCORE_NAMES, read_phrase_rows

ModelExportFormat = Literal["moses", "csv", "arpa"]

CSV_HEADER = ("source", "target", *SCORE_NAMES, "links", "target_count", "source_count", "count")
_MOSES_LINE = "%s ||| %s ||| %s %s %s %s ||| %s ||| %d %d %d\n"
_ROWS_PER_CHUNK = 20_000
_ZERO, _DASH, _SPACE, _NEWLINE = b"0- \n"


def export_model(
    model: PhraseBasedModel,
    export_format: ModelExportFormat,
    min_count: int = 1,
    banned: Collection[tuple[str, str]] = (),
) -> Iterator[bytes]:
    """`banned` holds the keys of phrase pairs to leave out."""
    if export_format == "arpa":
        return map(str.encode, iter_arpa_chunks(model.ngrams, model.target_words))
    escape = str if export_format == "csv" else escape_word
    table = model.phrase_table
    row_ids = np.flatnonzero((table.shapes["is_whole"] & (table.shapes["count"] >= min_count))[table.shape_ids])
    chunks = _iter_row_chunks(model, _sort_moses_rows(model, row_ids) if export_format == "moses" else row_ids, escape)
    if excluded_pairs := {tuple(" ".join(map(escape, key.split(" "))) for key in pair) for pair in banned}:
        chunks = ((row for row in rows if row[:2] not in excluded_pairs) for rows in chunks)
    if export_format == "csv":
        return serialize_csv(CSV_HEADER, chain.from_iterable(chunks))
    return ("".join([_MOSES_LINE % row for row in rows]).encode() for rows in chunks)


def _sort_moses_rows(model: PhraseBasedModel, row_ids: NDArray[np.int64]) -> NDArray[np.int64]:
    """Order rows as `LC_ALL=C sort` orders their lines, which Moses's binarizers require, without building the lines.

    An LSD radix sort: a digit packs as many words' ranks as fit into 63 bits, so memory is a few integers per row.
    """
    table, word_indices = model.phrase_table, model.source.word_indices
    shape_ids, target_starts = table.shape_ids[row_ids], table.target_starts[row_ids]
    subword_starts = model.bitext.anchors[target_starts] - table.shapes["anchor_offset"][shape_ids]
    source_starts = word_indices[subword_starts]
    source_lengths = word_indices[subword_starts + table.shapes["source_length"][shape_ids] - 1] + 1 - source_starts
    order = np.arange(len(row_ids))
    for words, tokens, starts, lengths in (
        (model.target_words, model.bitext.target, target_starts, table.shapes["target_length"][shape_ids]),
        (model.source_words, model.source.tokens, source_starts, source_lengths),
    ):
        # An escaped word has no character below the space that follows it, so lines compare word by word, with
        # `|||` as the word after the last. Code points sort as their UTF-8 bytes do.
        ranks = np.unique(np.array([*map(escape_word, words), "|||"], object), return_inverse=True)[1].astype(np.int32)
        token_ranks, rank_bits = ranks[tokens], len(ranks).bit_length()
        for offsets in reversed(list(batched(range(lengths.max(initial=0)), 63 // rank_bits, strict=False))):
            digits = np.zeros(len(row_ids), np.int64)
            for offset in offsets:
                digits <<= rank_bits
                digits |= np.where(offset < lengths, token_ranks.take(starts + offset, mode="clip"), ranks[-1])
            order = order[np.argsort(digits[order], kind="stable")]
    return row_ids[order]


def _iter_row_chunks(
    model: PhraseBasedModel, row_ids: NDArray[np.int64], escape: Callable[[str], str]
) -> Iterator[Iterator[tuple[Any, ...]]]:
    table, word_indices = model.phrase_table, model.source.word_indices
    sources = _ConcatenatedText(model.source.tokens, [escape(word) for word in model.source_words])
    targets = _ConcatenatedText(model.bitext.target, [escape(word) for word in model.target_words])
    for start in range(0, len(row_ids), _ROWS_PER_CHUNK):
        rows = read_phrase_rows(table, model.bitext, row_ids[start : start + _ROWS_PER_CHUNK])
        yield zip(
            sources.slice_phrases(
                word_indices[rows["source_start"]], word_indices[rows["source_start"] + rows["source_length"] - 1] + 1
            ),
            targets.slice_phrases(rows["target_start"], rows["target_start"] + rows["target_length"]),
            *(_format_probabilities(rows[name]) for name in SCORE_NAMES),
            _format_link_lines(model.bitext, word_indices, rows).tobytes().decode().splitlines(),
            *(rows[name].tolist() for name in ("target_count", "source_count", "count")),
            strict=True,
        )


def _format_probabilities(scores: NDArray[np.float32]) -> list[str]:
    unique_scores, inverse = np.unique(scores, return_inverse=True)
    texts = np.array([f"{probability:.6g}" for probability in np.exp(unique_scores, dtype=np.float64).tolist()], object)
    return texts[inverse].tolist()


class _ConcatenatedText:
    """A whole side as one string, from which a phrase is a slice."""

    def __init__(self, tokens: NDArray[np.int32], words: Sequence[str]) -> None:
        self.text = " ".join(np.array(words, object)[tokens].tolist())
        self.offsets = compute_offsets(np.array([len(word) + 1 for word in words])[tokens])

    def slice_phrases(self, starts: NDArray[np.int32], ends: NDArray[np.int32]) -> list[str]:
        slices = map(slice, self.offsets[starts].tolist(), (self.offsets[ends] - 1).tolist(), strict=True)
        return list(map(self.text.__getitem__, slices))


@kernel
def _format_link_lines(bitext: Bitext, word_indices: NDArray[np.int32], rows: NDArray[np.void]) -> NDArray[np.uint8]:
    """A line of `i-j` for each row, counting whole words. A phrase is short, so each number is one digit."""
    link_offsets, linked_sources = bitext.link_offsets, bitext.linked_sources
    text, size = np.empty(len(rows) * 4 * MAX_PHRASE_WORDS**2, np.uint8), 0
    for row in rows:
        for j in range(row["target_length"]):
            last = -1
            for link in range(link_offsets[row["target_start"] + j], link_offsets[row["target_start"] + j + 1]):
                i = word_indices[linked_sources[link]] - word_indices[row["source_start"]]
                if i != last:
                    text[size], text[size + 1], text[size + 2], text[size + 3] = _ZERO + i, _DASH, _ZERO + j, _SPACE
                    size, last = size + 4, i
        text[size - 1] = _NEWLINE
    return text[:size]
