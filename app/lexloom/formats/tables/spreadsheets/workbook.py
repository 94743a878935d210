"""Read one sheet of a workbook as a table."""

import datetime
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from lexloom.common.errors import InputError
from lexloom.formats.files.archives import ZIP_ERRORS
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.tables.spreadsheets.cell_formats import iter_row_texts
from lexloom.formats.tables.spreadsheets.number_formats import format_general
from lexloom.formats.tables.spreadsheets.size_limits import check_workbook_size
from lexloom.formats.tables.table import TRIMMED_CHARACTERS, Table, TableRow, resolve_sheet_name

_CellRange = tuple[tuple[int, int], tuple[int, int]]


class _LoadedSheet(NamedTuple):
    cells: CalamineSheet
    merges: list[_CellRange]


def open_spreadsheet_table(file: InputFile, requested_sheet: str | None) -> Table:
    """Open `requested_sheet`, or else the longest visible sheet with at least two columns."""
    with _convert_read_errors(file):
        check_workbook_size(file)
        with file.path.open("rb") as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or names

    @lru_cache(maxsize=1)
    def load_sheet(name: str) -> _LoadedSheet:
        with _convert_read_errors(file):
            try:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
                return _LoadedSheet(sheet, sheet.merged_cell_ranges)
            except MergedCellsNotSupported:
                return _LoadedSheet(workbook.get_sheet_by_name(name, load_merged_cells=False), [])

    def build_table(name: str) -> Table:
        return Table(file.name, "spreadsheet", lambda: _iter_rows(file, *load_sheet(name)), sheets=names, sheet=name)

    candidates = (
        load_sheet(name).cells
        for name in ([resolve_sheet_name(file.name, names, requested_sheet)] if requested_sheet else visible)
    )
    sizes = {
        sheet.name: (sheet.width > 1, sheet.height)
        for sheet in candidates
        if requested_sheet or sheet.start is not None
    }
    if not sizes:
        raise InputError(f"{file.name} is empty.")
    largest_sheet = max(sizes, key=sizes.__getitem__)
    return replace(
        build_table(largest_sheet),
        unread_sheets=[name for name in sizes if name != largest_sheet],
        open_sheet=build_table,
    )


@contextmanager
def _convert_read_errors(file: InputFile) -> Iterator[None]:
    try:
        yield
    except (CalamineError, *ZIP_ERRORS) as error:
        raise InputError(f"{file.name} cannot be read as a spreadsheet: {error}") from None


def _iter_rows(file: InputFile, sheet: CalamineSheet, merges: list[_CellRange]) -> Iterator[TableRow]:
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    merges_by_row: dict[int, dict[int, int]] = defaultdict(dict)
    for (top, left), (bottom, _) in merges:
        merges_by_row[top + 1][left] = bottom
    active_merges: dict[int, int] = {}
    text_row_index, read_texts = -1, None
    with _convert_read_errors(file), closing(iter_row_texts(file, sheet.name)) as row_texts:
        for index, cells in enumerate(sheet.iter_rows()):
            if merges:
                active_merges = active_merges | merges_by_row.get(index, {})
                active_merges = {left: bottom for left, bottom in active_merges.items() if bottom >= index}
            texts = margin + [_format_cell(cell) for cell in cells]
            # Formats are read only as far as the last row with a number, so a sheet of text is parsed once.
            # python-calamine returns an ODS duration of a day or more as ISO 8601 text.
            if not all(type(cell) is str and not cell.startswith(("PT", "-PT")) for cell in cells):
                while text_row_index < index:
                    text_row_index, read_texts = next(row_texts, (sys.maxsize, None))
                if read_texts and (displayed := read_texts()):
                    texts = [displayed.get(column, text) for column, text in enumerate(texts)]
            yield TableRow(index + 1, texts, tuple(active_merges))


def _format_cell(cell: object) -> str:
    """A cell's text where it has no number format."""
    match cell:
        case str():
            return cell.strip(TRIMMED_CHARACTERS)
        case bool():
            return str(cell).upper()
        case float():
            return format_general(cell)
        case datetime.datetime():
            return cell.isoformat(" ")
    return str(cell)
