"""A table of text cells, independent of its file format."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lexloom.formats.options import OptionRequiredError
from lexloom.formats.records import SkippedRow

TRIMMED_CHARACTERS = " \t\r\n\0"
"""Trimmed from the ends of a cell. Other spaces stay: in tokenized text they can be tokens."""


class TableRow(NamedTuple):
    number: int
    """The line on which it starts, or its row in the sheet, from 1."""
    cells: list[str]
    merged_columns: Sequence[int] = ()
    """The columns whose cell is merged with the one above, and so is empty here."""


@dataclass(frozen=True)
class Table:
    name: str
    format: str
    rows: Callable[[], Iterator[TableRow]]
    """Streams every row, blank ones too, from the start on each call."""
    separator: str | None = None
    """None for a spreadsheet or Word table, whose cells a stray separator cannot shift."""
    encoding: str | None = None
    sheets: Sequence[str] = ()
    sheet: str | None = None
    unread_sheets: Sequence[str] = ()
    """The other non-empty sheets, if no sheet was requested."""
    open_sheet: Callable[[str], Table] | None = None
    is_multi_sheet: bool = False

    def format_location(self, row: TableRow) -> str:
        location = f"line {row.number}" if self.separator else f"row {row.number}"
        return f"{self.sheet}, {location}" if self.is_multi_sheet else location

    def build_skipped_row(self, row: TableRow, reason: str) -> SkippedRow:
        return SkippedRow(self.name, self.format_location(row), reason, " ".join(filter(None, row.cells)))


def resolve_sheet_name(file_name: str, names: Sequence[str], requested_name: str) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    if name := (by_number | {name.casefold(): name for name in names}).get(requested_name.casefold()):
        return name
    raise OptionRequiredError(f"{file_name} has no sheet “{requested_name}”. It has: {', '.join(names)}.", "sheet")
