"""Pairs from two columns of a table."""

from collections.abc import Iterator
from itertools import takewhile

from lexloom.common.errors import InputError
from lexloom.formats.corpus.pair_stream import PairRows, PairStream
from lexloom.formats.options import ReadOptions
from lexloom.formats.records import RawPair
from lexloom.formats.tables.header_detection import is_non_text
from lexloom.formats.tables.headings import infer_heading_language, infer_heading_role
from lexloom.formats.tables.layout import ColumnPair, TableLayout, find_layout, find_matching_sheets, select_columns
from lexloom.formats.tables.table import Table


def read_table_pairs(table: Table, options: ReadOptions) -> PairStream:
    layout = find_layout(table, options)
    selected_columns, is_order_known = select_columns(layout, options)
    is_numbered = layout.width == 2 and len(layout.sample) >= 5 and layout.has_references(0)
    if is_numbered and not options.columns and not _is_side_heading(layout.headings[0]):
        raise InputError(
            f"{table.name} has only one column of text: the first holds numbers or references. "
            "Add the translations as another column, or as a second file."
        )
    sheets = find_matching_sheets(layout, selected_columns, options)
    sheet_names = [str(sheet.table.sheet) for sheet, _ in sheets]
    return PairStream(
        table.name,
        table.format,
        lambda: (row for sheet, columns in sheets for row in _iter_pairs(sheet, *columns, options)),
        encoding=table.encoding,
        sheets=table.sheets,
        sheet=", ".join(sheet_names) if table.sheet else None,
        columns=layout.labels,
        selected_columns=selected_columns,
        header=layout.header is not None,
        is_order_known=is_order_known,
        notes=list(_iter_notes(layout, selected_columns, sheet_names, options)),
    )


def _is_side_heading(heading: str) -> bool:
    return bool(infer_heading_language(heading)) or infer_heading_role(heading) in ("source", "target")


def _iter_notes(
    layout: TableLayout, selected_columns: ColumnPair, sheets: list[str], options: ReadOptions
) -> Iterator[str]:
    """Yield a note for each inferred header, unread sheet and unread text column."""
    table = layout.table
    if unread_sheets := [name for name in table.unread_sheets if name not in sheets]:
        yield f"Only part of {table.name} was read. It also has: {', '.join(unread_sheets)}."
    headings = [layout.headings[column] for column in selected_columns]
    if layout.header and options.header is None and not all(map(_is_side_heading, headings)):
        yield f"{table.name}, {table.format_location(layout.header)}: “{'”, “'.join(headings)}” were read as headings."
    for column, heading in enumerate(layout.headings):
        text = next((value for value in layout.list_values(column) if not is_non_text(value)), None)
        if text and not (heading or column in selected_columns or options.columns):
            yield f"{table.name}: column {column + 1} has text too, such as “{text[:30]}”, and was not read."


def _iter_pairs(layout: TableLayout, source: int, target: int, options: ReadOptions) -> PairRows:
    table, width = layout.table, layout.width
    headings = (layout.headings[source], layout.headings[target]) if layout.header else None
    yield from layout.list_skipped_titles()
    keep_blank_lines = options.keep_blank_lines or options.keep_every_line
    if keep_blank_lines and layout.title_rows and not layout.header:
        title_rows = takewhile(lambda row: row.number <= layout.title_rows[-1].number, table.rows())
        yield from (RawPair("", "", table.name, table.format_location(row)) for row in title_rows)
    previous_texts = "", ""
    for row in layout.iter_data_rows():
        cells = row.cells if len(row.cells) >= width else row.cells + [""] * width
        texts = cells[source], cells[target]
        if row.merged_columns and any(texts):
            texts = (
                previous_texts[0] if source in row.merged_columns else texts[0],
                previous_texts[1] if target in row.merged_columns else texts[1],
            )
        previous_texts = texts if any(texts) else previous_texts
        skipped = layout.check_row_overflow(row) if len(row.cells) > width else None
        if headings and texts in (headings, headings[::-1]) and any(texts) and not skipped:
            skipped = table.build_skipped_row(row, "the header again")
            if texts != headings:
                source, target = target, source
        if skipped:
            yield skipped
            texts = "", ""
        elif any(cells) and not any(texts) and not options.keep_every_line:
            yield table.build_skipped_row(row, "no text in either language")
        if keep_blank_lines or any(texts):
            yield RawPair(*texts, table.name, table.format_location(row))
