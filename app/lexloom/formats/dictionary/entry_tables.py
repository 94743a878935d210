"""Lexicons as CSV and XLSX: one row for each form and translation."""

import math
import re
from collections.abc import Iterable, Iterator
from operator import itemgetter

from lexloom.formats.dictionary.entries import invert_entries
from lexloom.formats.dictionary.language_selection import has_reversed_tags, resolve_requested_languages, select_tag
from lexloom.formats.dictionary.records import (
    DictionaryFile,
    DictionaryMetadata,
    Entry,
    Example,
    LexiconRow,
    Sense,
    SenseStatus,
)
from lexloom.formats.dictionary.word_lists import (
    MISSING_WORD_REASON,
    find_part_of_speech_column,
    iter_filled_rows,
    iter_word_rows,
    select_sheets,
    select_word_columns,
)
from lexloom.formats.options import ReadOptions
from lexloom.formats.records import SkippedRow
from lexloom.formats.tables.layout import ColumnPair, TableLayout
from lexloom.formats.tables.writer import Cell

LEXICON_COLUMNS = (
    *("source", "target", "count", "probability", "headword", "confidence", "part_of_speech", "status"),
    *("example", "example_translation", "example_origin"),
    *("id", "homograph", "sense", "forms", "definition", "note", "source_language", "target_language"),
    *("target_headword", "category"),
)
_DETAIL_COLUMNS = LEXICON_COLUMNS[LEXICON_COLUMNS.index("status") : LEXICON_COLUMNS.index("target_headword")]
_INPUT_COLUMNS = ("source", "target", "part_of_speech", *_DETAIL_COLUMNS)
_STATUSES: frozendict[str, SenseStatus] = frozendict(
    {"": "approved"}, approved="approved", suggested="suggested", rejected="rejected"
)
_NO_EXAMPLE = Example("")
_FORM_SEPARATOR = " | "
_NUMBER = re.compile(r"[0-9]{0,6}")

_ParsedRow = tuple[tuple[str, str, int, str], tuple[int, str, str, str, tuple[Example, ...], SenseStatus], str]
"""A row: its entry's headword, id, homograph number and forms; its sense's number and fields; its translation."""


def iter_table_rows(items: Iterable[Entry | LexiconRow], metadata: DictionaryMetadata) -> Iterator[tuple[Cell, ...]]:
    languages = metadata.source.tag, metadata.target.tag
    entry_cells = ("",) * 5
    for item in items:
        if isinstance(item, LexiconRow):
            probability, confidence = round(item.probability, 4), round(item.confidence, 3)
            leading_cells = item.source, item.target, item.count, probability, item.headword, confidence
            trailing_cells = *entry_cells, item.note, *languages, item.target_headword, item.category
            yield (*leading_cells, item.part_of_speech, item.status, *(item.example or _NO_EXAMPLE), *trailing_cells)
            continue
        for sense_number, sense in enumerate(item.senses or (Sense(),), 1):
            for translation in sense.translations or ("",):
                yield (
                    *(item.headword, translation, None, None, item.headword, None, sense.part_of_speech, sense.status),
                    *next(iter(sense.examples), _NO_EXAMPLE),
                    *(item.id, item.homograph or None, sense_number if item.senses else None),
                    *(_FORM_SEPARATOR.join(item.forms), sense.definition, sense.note, *languages, translation, ""),
                )


def find_detail_columns(layout: TableLayout) -> dict[str, int]:
    """Map each name in `_DETAIL_COLUMNS` that the table has to its column index."""
    names = ["_".join(heading.lower().split()).removesuffix("s") for heading in layout.headings]
    return {name: names.index(name.removesuffix("s")) for name in _DETAIL_COLUMNS if name.removesuffix("s") in names}


def read_entry_table(layout: TableLayout, options: ReadOptions) -> DictionaryFile:
    """Rows may come in any order, as after sorting a spreadsheet, so the whole table is read before the first entry."""
    skipped_rows: list[SkippedRow] = []
    details = find_detail_columns(layout)
    if not details:
        word_column_pair, is_swapped = select_word_columns(layout, options)
        rows = iter_word_rows(layout, word_column_pair, options, skipped_rows.append)
        parsed_rows: Iterator[_ParsedRow] = (
            ((word, "", 0, ""), (0, part_of_speech, "", "", (), "approved"), text)
            for word, text, part_of_speech in rows
        )
        return DictionaryFile(_assemble_entries(parsed_rows), skipped_rows, is_swapped)
    tags = [layout.list_values(details[name])[:1] if name in details else [] for name in _DETAIL_COLUMNS[-2:]]
    is_inverted = has_reversed_tags(tags[0], tags[1], options)
    for side, language in zip(tags, resolve_requested_languages(options)[:: -1 if is_inverted else 1], strict=True):
        select_tag(layout.table.name, side, language)
    word_column_pair, is_swapped = select_word_columns(layout, options, may_swap=not any(tags))
    sheets = select_sheets(layout, word_column_pair, options, skipped_rows.append)
    entries = _assemble_entries(
        parsed_row for sheet, columns in sheets for parsed_row in _iter_detailed_rows(sheet, columns, skipped_rows)
    )
    return DictionaryFile(invert_entries(entries) if is_inverted else entries, skipped_rows, is_inverted or is_swapped)


def _iter_detailed_rows(
    layout: TableLayout, word_column_pair: ColumnPair, skipped_rows: list[SkippedRow]
) -> Iterator[_ParsedRow]:
    optional_columns = find_detail_columns(layout) | {"part_of_speech": find_part_of_speech_column(layout)}
    columns = {
        name: index for name, index in optional_columns.items() if index is not None and index not in word_column_pair
    }
    columns["source"], columns["target"] = word_column_pair
    # Another tool's `id` column numbers its rows, which must not be taken for the ids of stored entries.
    if "sense" not in columns:
        columns.pop("id", None)
    get_cells = itemgetter(*(columns.get(name, -1) for name in _INPUT_COLUMNS))
    for row in iter_filled_rows(layout, word_column_pair, skipped_rows.append):
        cells = dict(zip(_INPUT_COLUMNS, get_cells([*row.cells, ""]), strict=True))
        if reason := _find_skip_reason(cells):
            skipped_rows.append(layout.table.build_skipped_row(row, reason))
        else:
            yield _parse_row(cells)


def _find_skip_reason(cells: dict[str, str]) -> str:
    if not cells["source"] or not (cells["target"] or cells["definition"] or cells["id"] or cells["sense"]):
        return MISSING_WORD_REASON
    if cells["status"].lower() not in _STATUSES:
        return f"the status “{cells['status']}” is not approved, suggested or rejected"
    invalid_name = next((name for name in ("homograph", "sense") if not _NUMBER.fullmatch(cells[name])), "")
    return invalid_name and f"the {invalid_name} number “{cells[invalid_name]}” is not a whole number"


def _parse_row(cells: dict[str, str]) -> _ParsedRow:
    example = Example(cells["example"], cells["example_translation"], cells["example_origin"])
    examples, status = (example,) if example.source else (), _STATUSES[cells["status"].lower()]
    return (
        (cells["source"], cells["id"], int(cells["homograph"] or 0), cells["forms"]),
        (int(cells["sense"] or 0), cells["part_of_speech"], cells["definition"], cells["note"], examples, status),
        cells["target"],
    )


def _assemble_entries(parsed_rows: Iterable[_ParsedRow]) -> Iterator[Entry]:
    """Rows of one entry share a sense if they differ in nothing but the translation."""
    entries: dict[object, tuple[tuple, dict[tuple, list[str]]]] = {}
    for (headword, entry_id, homograph, forms), sense, translation in parsed_rows:
        if entry_id in entries and entries[entry_id][0][0] != headword:
            # A row was copied to start a new word.
            entry_id = ""
        _, senses = entries.setdefault(entry_id or (headword, homograph), ((headword, entry_id, homograph, forms), {}))
        if translation or sense[0] or sense[2]:
            senses.setdefault(sense, []).append(translation)
    for (headword, entry_id, homograph, forms), senses in entries.values():
        sorted_senses = sorted(senses.items(), key=lambda item: item[0][0] or math.inf)
        entry_senses = [Sense(tuple(dict.fromkeys(filter(None, words))), *sense[1:]) for sense, words in sorted_senses]
        yield Entry(
            headword, tuple(entry_senses), entry_id, homograph, tuple(filter(None, forms.split(_FORM_SEPARATOR)))
        )
