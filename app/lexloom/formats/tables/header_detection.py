"""Detect the title rows and the header row of a table."""

import re
from itertools import pairwise

from lexloom.formats.options import ReadOptions
from lexloom.formats.tables.headings import (
    find_language_column,
    infer_heading_language,
    infer_heading_role,
    is_bare_tag,
    is_heading_candidate,
)
from lexloom.formats.tables.table import TableRow
from lexloom.text.keys import compute_search_key

MAX_ROWS_ABOVE_HEADER = 10
REFERENCE = re.compile(r"\d+[.)]?|[A-Za-z_#-]{1,10}\d+|[\w .]{0,24}\d+[:.]\d+(-\d+)?")
_NOT_TEXT = re.compile(r"[\W\d_]*|(?:\d+[-p?]\d+ *)+|https?://\S+|[\w .-]{0,24}\d[\d:.,_ -]*", re.ASCII)


def is_non_text(value: str) -> bool:
    return value.isascii() and bool(_NOT_TEXT.fullmatch(value))


def _list_filled_cells(row: TableRow) -> list[str]:
    return [cell for cell in row.cells if cell]


def count_title_rows(rows: list[TableRow]) -> int:
    """How many rows at the top have one cell each and are comments, or have an empty row below them."""
    count = 0
    for index, (row, next_row) in enumerate(pairwise(rows[:MAX_ROWS_ABOVE_HEADER]), 1):
        if len(_list_filled_cells(row)) > 1:
            break
        if next_row.number > row.number + 1 or (len(row.cells) == 1 and row.cells[0].startswith("#")):
            count = index
    return count


def find_header_index(rows: list[TableRow], options: ReadOptions) -> int | None:
    first_multi_cell_index = next((index for index, row in enumerate(rows) if len(_list_filled_cells(row)) > 1), 0)
    fallback_index = None
    for index, row in enumerate(rows[: first_multi_cell_index + MAX_ROWS_ABOVE_HEADER]):
        # Lower down, a header follows an empty row, labels such as `Class:`, or a row of group names at the very top.
        is_adjacent = index > first_multi_cell_index + 1 and row.number == rows[index - 1].number + 1
        if is_adjacent and not all(map(_is_label, rows[first_multi_cell_index:index])):
            continue
        score = _score_header(_list_filled_cells(row), options)
        if score == 2:
            return index
        if index == first_multi_cell_index and (score == 1 or _is_above_references(row, rows[index + 1 :])):
            fallback_index = index
    return fallback_index


def _is_label(row: TableRow) -> bool:
    return _list_filled_cells(row)[0].endswith(":")


def _is_above_references(row: TableRow, later_rows: list[TableRow]) -> bool:
    """Whether `row` has only short cells, one of which is a word above a column of numbers or references."""
    if len(row.cells) < 3 or len(later_rows) < 2 or not all(map(is_heading_candidate, row.cells)):
        return False
    return any(
        cell
        and not is_non_text(cell)
        and all(REFERENCE.fullmatch("".join(later_row.cells[column : column + 1])) for later_row in later_rows)
        for column, cell in enumerate(row.cells)
    )


def _score_header(cells: list[str], options: ReadOptions) -> int:
    """Return 2 for a certain header, 1 for a header only if it is the first row, and otherwise 0."""
    if len(cells) < 2 or 2 * sum(map(is_heading_candidate, cells)) <= len(cells):
        return 0
    if options.columns and {compute_search_key(name) for name in options.columns if not name.isdecimal()} & {
        compute_search_key(cell) for cell in cells if len(cell) > 1
    }:
        return 1
    languages = {cell: language for cell in cells if (language := infer_heading_language(cell))}
    named_tags = {language.tag for cell, language in languages.items() if not is_bare_tag(cell)}
    roles = {role for cell in cells if (role := infer_heading_role(cell))}
    if len(named_tags) >= 2 or roles >= {"source", "target"}:
        return 2
    requested_count = sum(
        find_language_column(cells, requested_language) is not None
        for requested_language in (options.source_lang, options.target_lang)
    )
    tags = {language.tag for language in languages.values()}
    has_english = any(language.code == "en" for language in languages.values())
    if requested_count == 2 or (
        len(tags) + len(roles) >= 2 and (named_tags or has_english or requested_count or len(roles) >= 2)
    ):
        return 1
    is_same_word = len({compute_search_key(cell) for cell in cells}) == 1
    return int(bool(named_tags) and (has_english or requested_count > 0) and not is_same_word)
