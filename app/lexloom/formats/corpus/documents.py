"""Read two plain-text or Word documents as lists of sentences, before sentence alignment."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_DOCUMENT_BYTES, MAX_DOCUMENT_SENTENCES, MEGABYTE
from lexloom.formats.corpus.file_pairing import pair_files
from lexloom.formats.corpus.reader import is_order_reversed
from lexloom.formats.files.detection import detect_file_kind
from lexloom.formats.files.input_file import InputFile, TextFile, mark_utf8_files
from lexloom.formats.options import ReadOptions
from lexloom.formats.swap_detection import SAMPLE_PAIRS
from lexloom.formats.tables.table import TRIMMED_CHARACTERS
from lexloom.text.sentences import SENTENCE_TERMINATORS, split_sentences
lazy from lexloom.formats.tables.docx import read_docx

MIN_PRESEGMENTED_LINES = 20
MAX_PRESEGMENTED_LENGTH = 800
MAX_WRAP_WIDTH = 135
_FINAL_PUNCTUATION = (*SENTENCE_TERMINATORS, *'…:;"”’»)')

Paragraphs = list[tuple[int, str]]


class DocumentSentence(NamedTuple):
    text: str
    paragraph: int
    """The number of its paragraph in a Word document, or of the line on which its paragraph starts."""


class DocumentPair(NamedTuple):
    name: str
    unit: str
    """The unit of `DocumentSentence.paragraph`: `line` or `paragraph`."""
    source: list[DocumentSentence]
    target: list[DocumentSentence]


def read_documents(files: Sequence[InputFile], options: ReadOptions) -> list[DocumentPair]:
    return [_read_document_pair(file_pair, options) for file_pair in pair_files(mark_utf8_files(files), options)]


def _read_document_pair(files: Sequence[InputFile], options: ReadOptions) -> DocumentPair:
    sides = [_read_paragraphs(file, options.encoding) for file in files]
    sample = [(source, target) for (_, source), (_, target) in zip(sides[0][:SAMPLE_PAIRS], sides[1], strict=False)]
    if is_order_reversed(sample, files, options) != options.swap:
        files, sides = files[::-1], sides[::-1]
    sentence_lists = [[split_sentences(text) for _, text in paragraphs] for paragraphs in sides]
    is_plain_text = all(detect_file_kind(file) == "text" for file in files)
    is_presegmented = is_plain_text and all(map(_is_presegmented, sides, sentence_lists, strict=True))
    return DocumentPair(
        " + ".join(file.name for file in files),
        "line" if is_plain_text else "paragraph",
        *(_list_sentences(files[side], sides[side], sentence_lists[side], is_presegmented) for side in (0, 1)),
    )


def _list_sentences(
    file: InputFile, paragraphs: Paragraphs, sentence_lists: list[list[str]], is_presegmented: bool
) -> list[DocumentSentence]:
    sentences = [
        DocumentSentence(sentence, number)
        for (number, text), parts in zip(paragraphs, sentence_lists, strict=True)
        for sentence in ([text] if is_presegmented and len(text) <= MAX_PRESEGMENTED_LENGTH else parts)
    ]
    if not sentences:
        raise InputError(f"{file.name} is empty.")
    if len(sentences) > MAX_DOCUMENT_SENTENCES:
        raise InputError(f"{file.name} has more than {MAX_DOCUMENT_SENTENCES:,} sentences, the limit for a document.")
    return sentences


def _is_presegmented(paragraphs: Paragraphs, sentence_lists: list[list[str]]) -> bool:
    """Whether the file has one sentence or verse per line, so that its lines must not be split."""
    if len(paragraphs) < MIN_PRESEGMENTED_LINES or paragraphs[-1][0] - paragraphs[0][0] > 1.3 * len(paragraphs):
        return False
    return sum(map(len, sentence_lists)) <= 2 * len(sentence_lists)


def _read_paragraphs(file: InputFile, encoding: str | None) -> Paragraphs:
    kind = detect_file_kind(file)
    if kind not in ("text", "docx"):
        raise InputError(f"{file.name} is not a plain-text or Word document, so its sentences cannot be paired.")
    if file.path.stat().st_size > MAX_DOCUMENT_BYTES and kind == "text":
        raise InputError(f"{file.name} is larger than {MAX_DOCUMENT_BYTES // MEGABYTE} MB, the limit for a document.")
    if kind == "docx":
        return list(enumerate(filter(str.strip, read_docx(file).paragraphs), 1))
    lines = enumerate(TextFile(file, encoding).iter_lines(), 1)
    return _unwrap_lines([(number, line.strip(TRIMMED_CHARACTERS)) for number, line in lines if line.strip()])


def _unwrap_lines(lines: Paragraphs) -> Paragraphs:
    """Join the lines of a hard-wrapped file. A line is wrapped if the next word would exceed the width."""
    width = sorted(len(line) for _, line in lines)[len(lines) * 49 // 50] if lines else 0
    wrap_flags = [
        next_number == number + 1 and len(line) + 1 + len(next_line.split()[0]) > 0.85 * width
        for (number, line), (next_number, next_line) in pairwise(lines)
    ]
    mid_sentence_count = sum(
        is_wrapped and not line.endswith(_FINAL_PUNCTUATION)
        for (_, line), is_wrapped in zip(lines, wrap_flags, strict=False)
    )
    if (
        not 35 <= width <= MAX_WRAP_WIDTH
        or 3 * mid_sentence_count < len(lines)
        or 2 * mid_sentence_count < sum(wrap_flags)
    ):
        return lines
    paragraphs: list[tuple[int, list[str]]] = []
    for (number, line), is_continuation in zip(lines, [False, *wrap_flags], strict=True):
        if not is_continuation:
            paragraphs.append((number, []))
        paragraphs[-1][1].append(line)
    return [(number, " ".join(parts)) for number, parts in paragraphs]
