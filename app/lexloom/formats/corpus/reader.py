"""Read sentence pairs from any supported files. A format's libraries are imported on first use."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_PAIRS
from lexloom.formats.corpus.file_pairing import has_reversed_names, pair_files
from lexloom.formats.corpus.keyed_tables import is_keyed_table, read_keyed_tables
from lexloom.formats.corpus.line_files import read_line_files
from lexloom.formats.corpus.pair_stream import PairRows, PairStream
from lexloom.formats.corpus.table_pairs import read_table_pairs
from lexloom.formats.corpus.usfm import pair_books, read_usfm
from lexloom.formats.files.archives import open_extracted_files
from lexloom.formats.files.detection import FileKind, detect_file_kind
from lexloom.formats.files.encodings import ENCODINGS
from lexloom.formats.files.input_file import InputFile, TextFile, mark_utf8_files
from lexloom.formats.options import OptionRequiredError, ReadOptions
from lexloom.formats.records import RawPair, SkippedRow
from lexloom.formats.swap_detection import SAMPLE_PAIRS, is_swapped_text
from lexloom.formats.tables.delimited import find_separator
from lexloom.formats.tables.layout import find_layout
from lexloom.formats.tables.reader import open_table
lazy from lexloom.formats.corpus.memories.po import read_po
lazy from lexloom.formats.corpus.memories.tmx import read_tmx
lazy from lexloom.formats.corpus.memories.xliff import read_xliff
lazy from lexloom.formats.corpus.subtitles import read_subtitles
lazy from lexloom.formats.tables.docx import read_docx


@contextmanager
def open_corpus(files: Sequence[InputFile], options: ReadOptions) -> Iterator[list[PairStream]]:
    with open_extracted_files(files) as extracted_files:
        yield [read(options) for _, read in find_readers(extracted_files, options)]


NamedReader = tuple[str, Callable[[ReadOptions], PairStream]]
"""The name of a file or file pair, and a function that opens it with the given options."""


def find_readers(files: Sequence[InputFile], options: ReadOptions) -> list[NamedReader]:
    """Return a reader for each bilingual file, and for each matching pair of monolingual files."""
    readers: list[NamedReader] = []
    monolingual_files: dict[FileKind, list[InputFile]] = defaultdict(list)

    def add_reader(kind: FileKind, file_group: Sequence[InputFile], skipped: Sequence[SkippedRow] = ()) -> None:
        readers.append((" + ".join(file.name for file in file_group), partial(_open_stream, kind, file_group, skipped)))

    for file in mark_utf8_files(files):
        kind = detect_file_kind(file)
        if kind in ("subtitles", "usfm") or (len(files) > 1 and _is_monolingual(file, kind, options)):
            monolingual_files["text" if kind == "docx" else kind].append(file)
        else:
            add_reader(kind, [file])
    for kind, group in monolingual_files.items():
        if kind == "text" and len(group) == 1:
            add_reader(detect_file_kind(group[0]), group)
            continue
        pairs, skipped = pair_books(group, options) if kind == "usfm" else (pair_files(group, options), [])
        for index, file_group in enumerate(pairs):
            add_reader(kind, file_group, () if index else skipped)
    return readers


def iter_corpus_rows(streams: Sequence[PairStream]) -> PairRows:
    """Yield the rows of all `streams`. Raise InputError for no complete pair, or more than `MAX_PAIRS`."""
    pair_count, has_complete_pair = 0, False
    reason_counts: Counter[str] = Counter()
    for stream in streams:
        for row in stream.rows():
            if isinstance(row, SkippedRow):
                reason_counts[row.reason] += 1
            elif (pair_count := pair_count + 1) > MAX_PAIRS:
                raise InputError(f"There are more than {MAX_PAIRS:,} pairs, the limit for one import.")
            elif not has_complete_pair:
                has_complete_pair = bool(row.source and row.target)
                reason_counts["text on one side only"] += bool(row.source or row.target)
            yield row
    if not has_complete_pair:
        summary = "; ".join(
            f"{reason}: {row_count:,}" for reason, row_count in reason_counts.most_common(3) if row_count
        )
        names = ", ".join(stream.name for stream in streams[:3])
        raise InputError(f"{names} has no text with a translation ({summary or 'there are no rows of data'}).")


def list_encoding_notes(files: Iterable[InputFile], options: ReadOptions) -> list[str]:
    """State each legacy encoding that was detected rather than declared."""
    text_kinds = ("text", "po", "subtitles", "usfm")
    texts = (TextFile(file, options.encoding) for file in files if detect_file_kind(file) in text_kinds)
    return [
        f"{text.file.name} is not in Unicode, and was read as {ENCODINGS.get(text.encoding, text.encoding)}."
        for text in texts
        if not text.is_encoding_declared and not text.encoding.startswith("utf")
    ]


def _is_monolingual(file: InputFile, kind: FileKind, options: ReadOptions) -> bool:
    if kind == "docx":
        return not read_docx(file).is_mostly_table
    if kind != "text" or options.separator or options.columns:
        return False
    separator = find_separator(TextFile(file, options.encoding))
    if separator not in ("\t", "|||") and not (separator and file.suffix == ".csv"):
        return True
    return is_keyed_table(find_layout(open_table(file, options), options))


def _read_bilingual_file(kind: FileKind, file: InputFile, options: ReadOptions) -> PairStream:
    if kind == "tmx":
        return read_tmx(file, options)
    if kind == "xliff":
        return read_xliff(file, options)
    if kind == "po":
        return read_po(TextFile(file, options.encoding), options)
    if kind in ("lift", "tbx"):
        raise InputError(f"{file.name} is a dictionary ({kind.upper()}), not translated text. Add it as a dictionary.")
    return read_table_pairs(open_table(file, options), options)


def _read_file_pair(kind: FileKind, source: InputFile, target: InputFile, options: ReadOptions) -> PairStream:
    if "docx" in (detect_file_kind(source), detect_file_kind(target)):
        raise OptionRequiredError(f"{source.name} and {target.name} are documents, not lists of pairs.", "documents")
    texts = TextFile(source, options.encoding), TextFile(target, options.encoding)
    if kind == "subtitles":
        return read_subtitles(*texts)
    if kind == "usfm":
        return read_usfm(*texts)
    for text in texts:
        if not any(map(str.strip, text.iter_lines())):
            raise InputError(f"{text.file.name} is empty.")
    if not any(find_separator(text) is None for text in texts):
        source_layout, target_layout = (find_layout(open_table(file, options), options) for file in (source, target))
        if is_keyed_table(source_layout) and is_keyed_table(target_layout):
            return read_keyed_tables(source_layout, target_layout)
    return read_line_files(*texts, options)


def _open_stream(
    kind: FileKind, files: Sequence[InputFile], skipped: Sequence[SkippedRow], options: ReadOptions
) -> PairStream:
    """The stream also reports `skipped`: files without a counterpart, which have no stream of their own."""
    stream = (
        _read_bilingual_file(kind, files[0], options)
        if len(files) == 1
        else _read_file_pair(kind, files[0], files[1], options)
    )
    stream.notes += list_encoding_notes(files, options)
    return _apply_language_order(replace(stream, rows=lambda: chain(skipped, stream.rows())), files, options)


def _apply_language_order(stream: PairStream, files: Sequence[InputFile], options: ReadOptions) -> PairStream:
    """Put the source language first, if the languages are given and the text or the file names show the order."""
    is_reversed = False
    if (options.source_lang or options.target_lang) and not stream.is_order_known and not options.keep_every_line:
        sample = [(row.source, row.target) for row in islice(stream.rows(), SAMPLE_PAIRS) if isinstance(row, RawPair)]
        is_reversed = is_order_reversed(sample, files, options)
    if is_reversed and not options.swap:
        stream.notes.append(f"The languages in {stream.name} come in the other order, so the sides were swapped.")
    if is_reversed == options.swap:
        return stream

    def iter_swapped_rows() -> PairRows:
        return (RawPair(row[1], row[0], *row[2:]) if isinstance(row, RawPair) else row for row in stream.rows())

    return replace(
        stream, rows=iter_swapped_rows, selected_columns=stream.selected_columns and stream.selected_columns[::-1]
    )


def is_order_reversed(sample: Sequence[tuple[str, str]], files: Sequence[InputFile], options: ReadOptions) -> bool:
    if is_swapped_text(sample, options.source_lang, options.target_lang):
        return True
    is_order_confirmed = is_swapped_text(
        [(right, left) for left, right in sample], options.source_lang, options.target_lang
    )
    return len(files) == 2 and not is_order_confirmed and has_reversed_names(files[0], files[1], options)
