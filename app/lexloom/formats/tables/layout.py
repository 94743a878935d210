"""Find a table's first data row, and its source and target columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from lexloom.common.errors import InputError
from lexloom.formats.options import OptionRequiredError, ReadOptions
from lexloom.formats.records import SkippedRow
from lexloom.formats.tables.header_detection import REFERENCE, count_title_rows, find_header_index, is_non_text
from lexloom.formats.tables.headings import find_language_column, infer_heading_language, infer_heading_role
from lexloom.formats.tables.table import Table, TableRow
from lexloom.text.keys import compute_search_key

SAMPLE_ROWS = 200
_PHARAOH_LINKS = re.compile(r"(?:\d+[-p?]\d+ *)*")

ColumnPair = tuple[int, int]
"""The 0-based indices of the source and target columns."""


@dataclass(frozen=True)
class TableLayout:
    table: Table
    title_rows: list[TableRow]
    """The non-empty rows before the header or the data."""
    header: TableRow | None
    sample: list[TableRow]
    """The first rows of data."""
    width: int

    @property
    def headings(self) -> list[str]:
        """One for each column; empty where there is none."""
        cells = self.header.cells if self.header else []
        return [*cells, *[""] * self.width][: self.width]

    @property
    def labels(self) -> list[str]:
        return [heading or f"Column {number}" for number, heading in enumerate(self.headings, 1)]

    def iter_data_rows(self) -> Iterator[TableRow]:
        leading_rows = [*self.title_rows, *filter(None, [self.header])]
        start = leading_rows[-1].number if leading_rows else 0
        return (row for row in self.table.rows() if row.number > start) if start else self.table.rows()

    def list_skipped_titles(self) -> list[SkippedRow]:
        return [self.table.build_skipped_row(row, "a title above the table") for row in self.title_rows]

    def check_row_overflow(self, row: TableRow) -> SkippedRow | None:
        """Skip a row with text beyond the last column: one of its cells contains the separator."""
        table = self.table
        if not table.separator or all(map(_PHARAOH_LINKS.fullmatch, row.cells[self.width :])):
            return None
        reason = f"{len(row.cells)} columns, where the other lines have {self.width}"
        return SkippedRow(table.name, table.format_location(row), reason, table.separator.join(row.cells))

    def list_values(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.sample if column < len(row.cells) and row.cells[column]]

    def has_references(self, column: int) -> bool:
        """Whether every value is a number, an id or a verse reference."""
        values = self.list_values(column)
        return bool(values) and all(REFERENCE.fullmatch(value) for value in values)

    def find_text_columns(self) -> list[int]:
        """Return the columns that mostly contain words, except those headed as ids, notes or parts of speech."""
        return [
            column
            for column, heading in enumerate(self.headings)
            if infer_heading_role(heading) not in ("other", "part of speech")
            and 2 * sum(not is_non_text(value) for value in self.list_values(column)) >= max(1, len(self.sample))
        ]


class ColumnsRequiredError(OptionRequiredError):
    """The `columns` option is required. `columns` has the column labels, or a translation memory's language tags."""

    def __init__(self, message: str, columns: Sequence[str], table: Table | None = None) -> None:
        super().__init__(message, "columns")
        self.columns = columns
        self.table = table


def find_layout(table: Table, options: ReadOptions) -> TableLayout:
    rows = list(islice((row for row in table.rows() if any(row.cells)), SAMPLE_ROWS))
    if not rows:
        raise InputError(f"{table.name} is empty.")
    should_detect = options.header is None and not options.keep_every_line
    start = count_title_rows(rows) if should_detect or options.header else 0
    header_row_index = find_header_index(rows, options) if should_detect or options.header else None
    if options.header and header_row_index is None:
        header_row_index = start
    if header_row_index is None:
        return TableLayout(table, rows[:start], None, rows[start:], _infer_width(rows[start:], table))
    width = max(len(rows[header_row_index].cells), _infer_width(rows[header_row_index:], table))
    return TableLayout(table, rows[:header_row_index], rows[header_row_index], rows[header_row_index + 1 :], width)


def select_columns(layout: TableLayout, options: ReadOptions) -> tuple[ColumnPair, bool]:
    """Return the source and target columns, and whether their order is known."""
    if layout.width < 2:
        raise InputError(f"{layout.table.name} has only one column. The translations must be in a second one.")
    if options.columns:
        return resolve_columns(layout.labels, options.columns, layout.table.name, layout.table), True
    headings = layout.headings if layout.header else []
    roles = [infer_heading_role(heading) for heading in headings]
    language_columns = [column for column, heading in enumerate(headings) if infer_heading_language(heading)]
    source, target = (
        find_language_column(headings, language) if headings else None
        for language in (options.source_lang, options.target_lang)
    )
    # `Source` and `Target` give an order, but need not mean what the user means by them.
    is_order_known = source is not None or target is not None
    if source is None and "source" in roles:
        source = roles.index("source")
    if target is None and "target" in roles:
        target = roles.index("target")
    if source is not None and target is not None and source != target:
        return (source, target), is_order_known
    candidates = _find_candidate_columns(
        layout, language_columns, is_order_known=source is not None or target is not None
    )
    if len(candidates) != 2:
        raise _build_columns_error(layout, "it is not clear which two hold the text and its translation")
    for requested_language, matched_column in ((options.source_lang, source), (options.target_lang, target)):
        if requested_language and matched_column is None and set(candidates) <= set(language_columns):
            raise _build_columns_error(layout, f"none is headed “{requested_language}”")
    first, second = candidates[::-1] if source == candidates[1] or target == candidates[0] else candidates
    return (first, second), is_order_known and (source in candidates or target in candidates)


def find_matching_sheets(
    layout: TableLayout, selected_columns: ColumnPair, options: ReadOptions
) -> list[tuple[TableLayout, ColumnPair]]:
    """This sheet and every other with the same two headings, in the workbook's order, each with its own columns."""
    table, expected_keys = layout.table, [compute_search_key(layout.headings[column]) for column in selected_columns]
    if not (table.open_sheet and all(expected_keys)):
        return [(layout, selected_columns)]
    matches_by_sheet = {table.sheet: (layout, selected_columns)}
    for name in table.unread_sheets:
        with suppress(InputError):
            other_layout = find_layout(table.open_sheet(name), options)
            keys = [compute_search_key(heading) for heading in other_layout.headings]
            if other_layout.headings == layout.headings:
                matches_by_sheet[name] = other_layout, selected_columns
            elif all(keys.count(key) == 1 for key in expected_keys):
                matches_by_sheet[name] = other_layout, (keys.index(expected_keys[0]), keys.index(expected_keys[1]))
    return [
        (replace(sheet_layout, table=replace(sheet_layout.table, is_multi_sheet=len(matches_by_sheet) > 1)), columns)
        for sheet_layout, columns in (matches_by_sheet[name] for name in table.sheets if name in matches_by_sheet)
    ]


def resolve_columns(
    labels: Sequence[str], names: tuple[str, str], file_name: str, table: Table | None = None
) -> ColumnPair:
    """The columns that the user named by heading, number, letter or language."""
    keys = [compute_search_key(label) for label in labels]
    columns = []
    for name in map(str.strip, names):
        column: int | None
        if name.isdecimal():
            column = int(name) - 1
        elif compute_search_key(name) in keys:
            column = keys.index(compute_search_key(name))
        elif len(name) == 1 and name.isascii():
            column = ord(name.upper()) - ord("A")
        else:
            column = find_language_column(labels, name)
        if column is None or not 0 <= column < len(labels):
            raise ColumnsRequiredError(
                f"{file_name} has no column “{name}”. It has: {format_labels(labels)}.", labels, table
            )
        columns.append(column)
    if columns[0] == columns[1]:
        raise ColumnsRequiredError(f"The two languages of {file_name} need two different columns.", labels, table)
    return columns[0], columns[1]


def format_labels(labels: Sequence[str]) -> str:
    return ", ".join(f"{number} “{label}”" for number, label in enumerate(labels[:30], 1))


def _find_candidate_columns(layout: TableLayout, language_columns: list[int], is_order_known: bool) -> list[int]:
    if layout.width == 2:
        return [0, 1]
    if len(language_columns) >= 2:
        is_adjacent = language_columns[-1] - language_columns[0] == 1
        return language_columns if is_adjacent or is_order_known else []
    filled_columns = [column for column in range(layout.width) if layout.list_values(column)]
    if len(filled_columns) == 2:
        return filled_columns
    lengths = {
        column: len("".join(values := layout.list_values(column))) / len(values)
        for column in layout.find_text_columns()
    }
    second_longest = sorted(lengths.values())[-2] if len(lengths) > 2 else 0
    # A column with much shorter values than two columns of sentences contains labels.
    return [column for column, length in lengths.items() if second_longest < 30 or length > min(25, second_longest / 3)]


def _build_columns_error(layout: TableLayout, reason: str) -> ColumnsRequiredError:
    labels = [
        heading or next((f"{value[:30]}…" if len(value) > 30 else value for value in layout.list_values(column)), "")
        for column, heading in enumerate(layout.headings)
    ]
    message = f"{layout.table.name} has {layout.width} columns, and {reason}: {format_labels(labels)}."
    return ColumnsRequiredError(message, layout.labels, layout.table)


def _infer_width(rows: list[TableRow], table: Table) -> int:
    """Return the modal cell count; the smaller on a tie, because a stray separator adds a cell."""
    if not table.separator:
        return max(len(row.cells) for row in rows)
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return min(widths, key=lambda width: (-widths[width], width), default=1)
