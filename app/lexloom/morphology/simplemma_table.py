"""Fast lookup in simplemma's lemma tables (MIT). This is the only module that depends on their private file format.

simplemma itself decodes a table in Python, which takes longer for Finnish than aligning a small corpus does.
A table is a sorted stream of records. A record holds the number of bytes that its form shares with the previous
form, the form's other bytes, and the lemma: the previous one, a literal, or the form with its end replaced.
"""

import lzma
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.kernel import inline_kernel, kernel

_TABLE_DIRECTORY = "simplemma/strategies/dictionaries/data"
_MAGIC = b"SMFC1"
_SAME_LEMMA, _LITERAL_LEMMA = 254, 255
_BLOCK_SIZE = 64
_MAX_WORD_BYTES = 4096
_SEPARATOR = ord("\n")

type ByteArray = NDArray[np.uint8]


class _BlockIndex(NamedTuple):
    """The decoder's state after the first record of each block."""

    stream: ByteArray
    states: NDArray[np.int64]
    """By block: the offset in `stream`, the form's length, the lemma's length, and their offset in `words`."""
    words: ByteArray


def find_table_path(language_code: str) -> Path | None:
    path = Path(str(distribution("simplemma").locate_file(_TABLE_DIRECTORY))) / f"{language_code}.plzma"
    return path if language_code.isalpha() and path.is_file() else None


class LemmaTable(Mapping[str, str]):
    """Lemmas by form, case-sensitive. It cannot be enumerated."""

    def __init__(self, path: Path) -> None:
        data = bytearray(lzma.decompress(path.read_bytes()))
        if not data.startswith(_MAGIC):
            raise ValueError(f"{path} starts with {bytes(data[: len(_MAGIC)])!r}; expected {_MAGIC!r}.")
        self._step = -1 if data[len(_MAGIC)] & 1 else 1  # Prefixing languages store words reversed.
        self._index = _BlockIndex(*_index_blocks(np.frombuffer(data, np.uint8), len(_MAGIC) + 1))

    def find_lemmas(self, forms: Sequence[str]) -> list[str]:
        """Return the lemma of each form, or an empty string."""
        queries = (
            bytearray("\n".join([form.replace("\n", " ") for form in forms]), "utf-8", "replace")[:: self._step] + b"\n"
        )
        lemmas = _find_lemmas(self._index, np.frombuffer(queries, np.uint8))[:-1].tobytes()
        return lemmas[:: self._step].decode().split("\n")[: len(forms)]

    def __getitem__(self, form: str) -> str:
        if lemma := self.find_lemmas([form])[0]:
            return lemma
        raise KeyError(form)

    def __iter__(self) -> Iterator[str]:
        raise NotImplementedError

    def __len__(self) -> int:
        return len(self._index.states) * _BLOCK_SIZE


@inline_kernel
def _read_varint(stream: ByteArray, offset: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        byte = int(np.int64(stream[offset]))
        value |= (byte & 0x7F) << shift
        offset, shift = offset + 1, shift + 7
        if byte < 0x80:
            return value, offset


@inline_kernel
def _copy_bytes(source: ByteArray, start: int, length: int, destination: ByteArray, destination_start: int) -> None:
    for index in range(length):
        destination[np.uint64(destination_start + index)] = source[np.uint64(start + index)]


@inline_kernel
def _decode_record(
    stream: ByteArray, offset: int, form: ByteArray, lemma: ByteArray, lemma_length: int
) -> tuple[int, int, int]:
    """Overwrite the previous record's `form` and `lemma`; return the next offset and their lengths."""
    shared_length, offset = _read_varint(stream, offset)
    length, offset = _read_varint(stream, offset)
    _copy_bytes(stream, offset, length, form, shared_length)
    form_length, trim_length = shared_length + length, int(np.int64(stream[offset + length]))
    offset += length + 1
    if trim_length != _SAME_LEMMA:
        shared_length = 0 if trim_length == _LITERAL_LEMMA else form_length - trim_length
        length, offset = _read_varint(stream, offset)
        _copy_bytes(form, 0, shared_length, lemma, 0)
        _copy_bytes(stream, offset, length, lemma, shared_length)
        offset, lemma_length = offset + length, shared_length + length
    return offset, form_length, lemma_length


@inline_kernel
def _compare_bytes(first: ByteArray, start: int, length: int, second: ByteArray, second_start: int, end: int) -> int:
    for index in range(min(length, end - second_start)):
        if first[start + index] != second[second_start + index]:
            return -1 if first[start + index] < second[second_start + index] else 1
    return length - (end - second_start)


@kernel
def _index_blocks(stream: ByteArray, header_offset: int) -> tuple[ByteArray, NDArray[np.int64], ByteArray]:
    record_count, offset = _read_varint(stream, header_offset)
    states = np.empty(((record_count + _BLOCK_SIZE - 1) // _BLOCK_SIZE, 4), np.int64)
    form, lemma = np.empty(_MAX_WORD_BYTES, np.uint8), np.empty(_MAX_WORD_BYTES, np.uint8)
    words, word_offset, lemma_length = np.empty(2 * _MAX_WORD_BYTES, np.uint8), 0, 0
    for record in range(record_count):
        offset, form_length, lemma_length = _decode_record(stream, offset, form, lemma, lemma_length)
        if record % _BLOCK_SIZE == 0:
            if word_offset + 2 * _MAX_WORD_BYTES > len(words):
                words = np.concatenate((words, words))
            block = record // _BLOCK_SIZE
            states[block, 0], states[block, 1] = offset, form_length
            states[block, 2], states[block, 3] = lemma_length, word_offset
            _copy_bytes(form, 0, form_length, words, word_offset)
            _copy_bytes(lemma, 0, lemma_length, words, word_offset + form_length)
            word_offset += form_length + lemma_length
    return stream, states, words


@kernel
def _find_lemmas(index: _BlockIndex, queries: ByteArray) -> ByteArray:
    """`queries` and the result have a separator after each word."""
    stream, states, words = index.stream, index.states, index.words
    form, lemma = np.empty(_MAX_WORD_BYTES, np.uint8), np.empty(_MAX_WORD_BYTES, np.uint8)
    output, output_length, start = np.empty(2 * _MAX_WORD_BYTES, np.uint8), 0, 0
    for end in range(len(queries)):
        if queries[end] != _SEPARATOR:
            continue
        low, high = 0, len(states)
        while high - low > 1:
            middle = (low + high) // 2
            if _compare_bytes(words, states[middle, 3], states[middle, 1], queries, start, end) <= 0:
                low = middle
            else:
                high = middle
        offset, form_length, lemma_length = states[low, 0], states[low, 1], states[low, 2]
        _copy_bytes(words, states[low, 3], form_length, form, 0)
        _copy_bytes(words, states[low, 3] + form_length, lemma_length, lemma, 0)
        while offset < len(stream) and _compare_bytes(form, 0, form_length, queries, start, end) < 0:
            offset, form_length, lemma_length = _decode_record(stream, offset, form, lemma, lemma_length)
        if output_length + _MAX_WORD_BYTES >= len(output):
            output = np.concatenate((output, output))
        if _compare_bytes(form, 0, form_length, queries, start, end) == 0:
            _copy_bytes(lemma, 0, lemma_length, output, output_length)
            output_length += lemma_length
        output[output_length] = _SEPARATOR
        output_length, start = output_length + 1, end + 1
    return output[:output_length]
