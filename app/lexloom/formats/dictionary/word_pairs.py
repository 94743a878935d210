"""Read any dictionary as flat word pairs, for supervising alignment and translation."""

from collections.abc import Iterable, Iterator

from lexloom.common.errors import InputError
from lexloom.formats.dictionary.entry_tables import find_detail_columns
from lexloom.formats.dictionary.files import read_dictionary_file
from lexloom.formats.dictionary.records import Entry
from lexloom.formats.dictionary.space_separated import open_word_list
from lexloom.formats.dictionary.word_lists import SkipCallback, iter_word_rows, select_word_columns
from lexloom.formats.files.archives import open_extracted_files
from lexloom.formats.files.detection import detect_file_kind
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.options import ReadOptions
from lexloom.formats.records import DictionaryRow
from lexloom.formats.tables.layout import find_layout


def read_dictionary_rows(
    file: InputFile, options: ReadOptions, on_skip: SkipCallback = lambda row: None
) -> list[DictionaryRow]:
    """Return one row for each word and each of its translations."""
    with open_extracted_files([file]) as members:
        rows = [row for member in members for row in _iter_rows(member, options, on_skip)]
    if not rows:
        raise InputError(f"{file.name} has no row with both a word and a translation.")
    return rows


def iter_word_pairs(entries: Iterable[Entry]) -> Iterator[DictionaryRow]:
    """An entry's forms have the translations of its headword. Rejected senses are omitted."""
    return (
        DictionaryRow(word, translation, sense.part_of_speech)
        for entry in entries
        for sense in entry.senses
        if sense.status != "rejected"
        for word in (entry.headword, *entry.forms)
        for translation in sense.translations
    )


def _iter_rows(file: InputFile, options: ReadOptions, on_skip: SkipCallback) -> Iterator[DictionaryRow]:
    if detect_file_kind(file) not in ("lift", "tbx"):
        layout = find_layout(open_word_list(file, options), options)
        if not find_detail_columns(layout):
            yield from iter_word_rows(layout, select_word_columns(layout, options)[0], options, on_skip)
            return
    dictionary = read_dictionary_file(file, options)
    yield from iter_word_pairs(dictionary.entries)
    for row in dictionary.skipped_rows:
        on_skip(row)
