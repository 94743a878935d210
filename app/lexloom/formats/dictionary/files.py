"""Read and write dictionaries in any supported format."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from lexloom.common.errors import InputError
from lexloom.formats.dictionary.entries import group_into_entries, invert_entries
from lexloom.formats.dictionary.entry_tables import LEXICON_COLUMNS, iter_table_rows, read_entry_table
from lexloom.formats.dictionary.lift import read_lift, serialize_lift
from lexloom.formats.dictionary.printable import serialize_printable
from lexloom.formats.dictionary.records import DictionaryFile, DictionaryMetadata, Entry, LexiconRow
from lexloom.formats.dictionary.space_separated import open_word_list
from lexloom.formats.dictionary.tbx import read_tbx, serialize_tbx
from lexloom.formats.dictionary.validation import skip_oversized_entries
from lexloom.formats.files.chunks import encode_chunks
from lexloom.formats.files.detection import detect_file_kind
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.options import ReadOptions
from lexloom.formats.tables.layout import find_layout
from lexloom.formats.tables.writer import XLSX_MEDIA_TYPE, serialize_csv, serialize_xlsx

MEDIA_TYPES = frozendict(
    {
        "csv": "text/csv; charset=utf-8",
        "tsv": "text/tab-separated-values; charset=utf-8",
        "xlsx": XLSX_MEDIA_TYPE,
        "lift": "application/xml",
        "tbx": "application/x-tbx",
        "html": "text/html; charset=utf-8",
    }
)
"""By format, whose name is also its file extension."""


def check_format(name: str) -> str:
    if name not in MEDIA_TYPES:
        raise InputError(f"A lexicon cannot be written as “{name}”. The formats are {', '.join(MEDIA_TYPES)}.")
    return name


def serialize_dictionary(
    items: Iterable[Entry | LexiconRow], format_name: str, metadata: DictionaryMetadata
) -> Iterator[bytes]:
    """Stream the file's bytes. For LIFT, TBX and HTML, the rows of one headword must be consecutive."""
    if check_format(format_name) in ("csv", "tsv"):
        return serialize_csv(LEXICON_COLUMNS, iter_table_rows(items, metadata), "," if format_name == "csv" else "\t")
    if format_name == "xlsx":
        return serialize_xlsx(LEXICON_COLUMNS, iter_table_rows(items, metadata), sheet_name="Lexicon", column_width=16)
    serialize = {"lift": serialize_lift, "tbx": serialize_tbx, "html": serialize_printable}[format_name]
    return encode_chunks(serialize(group_into_entries(items), metadata))


def read_dictionary_file(file: InputFile, options: ReadOptions) -> DictionaryFile:
    """Read LIFT, TBX or any table, with headwords in the source language. An entry above a limit is skipped."""
    if (kind := detect_file_kind(file)) in ("lift", "tbx"):
        dictionary = (read_lift if kind == "lift" else read_tbx)(file, options)
        entries = invert_entries(dictionary.entries) if dictionary.is_reversed else dictionary.entries
    else:
        dictionary = read_entry_table(find_layout(open_word_list(file, options), options), options)
        entries = dictionary.entries
    return replace(dictionary, entries=skip_oversized_entries(entries, file.name, dictionary.skipped_rows))
