"""Write CSV and XLSX in which no text is parsed as a formula or number. Every cell survives a round trip."""

import datetime
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

lazy import xlsxwriter

from lexloom.common.errors import InputError
from lexloom.formats.files.chunks import read_chunks

Cell = str | int | float | None
XLSX_MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
MAX_XLSX_ROWS = 1_048_576
MAX_XLSX_CELL_CHARACTERS = 32_767
_CHUNK_ROWS = 2_000
_MAX_CACHED_CELLS = 200_000
_FORMULA = re.compile(r"'*[-=+@\t\r]")


def serialize_csv(header: Sequence[str], rows: Iterable[Sequence[Cell]], separator: str = ",") -> Iterator[bytes]:
    """Write UTF-8 with the byte-order mark that Excel needs. Text that starts like a formula gets an apostrophe."""
    yield "\ufeff".encode()
    remaining = chain([header], rows)
    cells, join = _CsvCellCache(separator), separator.encode().join
    while batch := [join(map(cells.__getitem__, row)) for row in islice(remaining, _CHUNK_ROWS)]:
        yield b"\r\n".join([*batch, b""])
        if len(cells) > _MAX_CACHED_CELLS:
            cells.clear()


class _CsvCellCache(dict[Cell, bytes]):
    """Maps a cell to its encoded bytes. A lexicon repeats most of its cells, including the examples."""

    def __init__(self, separator: str) -> None:
        self.separator = separator

    def __missing__(self, cell: Cell) -> bytes:
        if not isinstance(cell, str):
            text = "" if cell is None else str(cell).removesuffix(".0")
        else:
            text = "'" + cell if _FORMULA.match(cell) else cell
            if self.separator in text or '"' in text or "\n" in text or "\r" in text:
                text = '"' + text.replace('"', '""') + '"'
        encoded = self[cell] = text.encode()
        return encoded


def serialize_xlsx(
    header: Sequence[str], rows: Iterable[Sequence[Cell]], *, sheet_name: str = "Sheet1", column_width: int = 24
) -> Iterator[bytes]:
    """Spool `rows` to disk, and yield the bytes once the workbook is complete."""
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory,
        tempfile.TemporaryFile() as output,
    ):
        with xlsxwriter.Workbook(
            output, {"constant_memory": True, "tmpdir": temporary_directory, "use_zip64": True}
        ) as workbook:
            # A fixed date, so that the same rows give the same bytes.
            workbook.set_properties({"created": datetime.datetime(2000, 1, 1)})
            sheet = workbook.add_worksheet(sheet_name)
            text_format, header_format = workbook.add_format({"num_format": "@"}), workbook.add_format({"bold": True})
            sheet.set_column(0, len(header) - 1, column_width)
            sheet.freeze_panes(1, 0)
            for row_index, row in enumerate(chain([header], rows)):
                if row_index == MAX_XLSX_ROWS:
                    raise InputError(f"A spreadsheet holds at most {MAX_XLSX_ROWS:,} rows. Choose another format.")
                for column, cell in enumerate(row):
                    if isinstance(cell, str) and len(cell) > MAX_XLSX_CELL_CHARACTERS:
                        raise InputError(
                            f"Row {row_index + 1} has more than the {MAX_XLSX_CELL_CHARACTERS:,} characters that a "
                            "spreadsheet's cell holds. Choose another format."
                        )
                    if isinstance(cell, str) and cell.startswith("<r>") and cell.endswith("</r>"):
                        # XlsxWriter would pass this through as its own markup for rich text.
                        sheet.write_rich_string(row_index, column, cell[0], cell[1], cell[2:], text_format)
                    elif isinstance(cell, str) and cell:
                        sheet.write_string(row_index, column, cell, text_format if row_index else header_format)
                    elif isinstance(cell, int | float):
                        sheet.write_number(row_index, column, cell)
        yield from read_chunks(output)
