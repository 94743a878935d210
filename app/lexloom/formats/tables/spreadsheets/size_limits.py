"""Reject a workbook that would exhaust memory: python-calamine builds a dense grid with a copy of each cell's text."""

import re
import zipfile
from collections.abc import Iterator
from typing import IO

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_IN_MEMORY_BYTES, MAX_SHEET_CELLS, MEGABYTE
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.files.office_package import get_attribute
lazy from lexloom.formats.files.xml_stream import Element, stream_elements

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^>]*?\br=["']([A-Za-z]+)(\d{1,12})["'][^>]*(?<!/)>""")
_CELL_WITHOUT_ADDRESS = re.compile(rb"""<(?:\w+:)?c(?![^>]*?\br=["'])[\s>]""")
_SHARED_CELL = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>(\d{1,9})<""")
_VALUE = re.compile(rb"<(?:\w+:)?(?:v|is)>")
_ROW_NUMBER = re.compile(rb"""<(?:\w+:)?row\s[^>]*?\br=["'](\d{1,12})""")
ROW_END = re.compile(rb"</(?:\w+:)?row>")
_STRING_END = re.compile(rb"</(?:\w+:)?si>|<(?:\w+:)?si/>")


def check_workbook_size(file: InputFile) -> None:
    file.check_fits_in_memory()
    if not zipfile.is_zipfile(file.path):
        return
    with zipfile.ZipFile(file.path) as archive:
        file.check_fits_in_memory(sum(member.file_size for member in archive.infolist()))
        if "xl/workbook.bin" in archive.namelist():
            raise InputError(f"{file.name} is a binary workbook. Save it as XLSX.")
        sizes = (
            _measure_ods_sheets(archive, file.name)
            if "content.xml" in archive.namelist()
            else _measure_xlsx_sheets(archive)
        )
        for row_count, column_count, text_bytes in sizes:
            if row_count * column_count > MAX_SHEET_CELLS:
                raise InputError(
                    f"{file.name} has a sheet of {row_count:,} rows by {column_count:,} columns, past the limit of "
                    f"{MAX_SHEET_CELLS:,} cells. Look for a stray value far from the data."
                )
            if text_bytes > MAX_IN_MEMORY_BYTES:
                file.check_fits_in_memory(text_bytes)


def _measure_xlsx_sheets(archive: zipfile.ZipFile) -> Iterator[tuple[int, int, int]]:
    lengths: list[int] = []
    for name in archive.namelist():
        if name.lower().endswith("sharedstrings.xml"):
            with archive.open(name) as stream:
                for block in iter_element_blocks(stream, _STRING_END):
                    lengths += map(len, _STRING_END.split(block)[:-1])
    for name in archive.namelist():
        if not name.lower().endswith(".xml") or name.lower().endswith("sharedstrings.xml"):
            continue
        row_count = column_count = text_bytes = 0
        with archive.open(name) as stream:
            for block in iter_element_blocks(stream, ROW_END):
                cells = _FILLED_CELL.findall(block)
                row_count = max([row_count, *(int(number) for _, number in cells)])
                column_count = max([column_count, *map(parse_column_number, {letters for letters, _ in cells})])
                # A cell may leave out its address, and then follows the one before it.
                for row in ROW_END.split(block) if _CELL_WITHOUT_ADDRESS.search(block) else ():
                    if filled_count := len(_VALUE.findall(row)):
                        row_count = max([row_count, *map(int, _ROW_NUMBER.findall(row)[-1:])])
                        column_count = max(column_count, filled_count)
                indices = map(int, _SHARED_CELL.findall(block) if lengths else ())
                text_bytes += sum(lengths[index] for index in indices if index < len(lengths))
                yield row_count, column_count, text_bytes


def iter_element_blocks(stream: IO[bytes], end: re.Pattern[bytes]) -> Iterator[bytes]:
    """Yield blocks of `stream` that each end with a match of `end`, except the last."""
    remainder = b""
    while data := stream.read(max(MEGABYTE, len(remainder))):
        block = remainder + data
        split_offset = max((match.end() for match in end.finditer(block)), default=0)
        yield block[:split_offset]
        remainder = block[split_offset:]
    yield remainder


def parse_column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper()[:8]:
        number = 26 * number + letter - ord("A") + 1
    return number


def get_repeat_count(element: Element, attribute: str) -> int:
    """Return the value of an ODS count attribute, which defaults to 1."""
    value = get_attribute(element, attribute)
    return int(value[:18]) if value.isdecimal() else 1


def _measure_ods_sheets(archive: zipfile.ZipFile, name: str) -> Iterator[tuple[int, int, int]]:
    row_count = column_count = text_bytes = 0
    sheet = None
    with archive.open("content.xml") as stream:
        for row in stream_elements(stream, name, "table-row"):
            if (table := next(row.iterancestors("{*}table"), None)) is not sheet:
                sheet, row_count, column_count = table, 0, 0
            repeat_count = get_repeat_count(row, "number-rows-repeated")
            row_count += repeat_count
            column = 0
            for cell in row:
                column += (span := get_repeat_count(cell, "number-columns-repeated"))
                if len(cell) or any(str(key).endswith("value-type") for key in cell.attrib):
                    column_count = max(column_count, column)
                    spaces = sum(get_repeat_count(run, "c") for run in cell.iter("{*}s"))
                    text_bytes += repeat_count * span * (spaces + sum(map(len, cell.itertext())))
                    yield row_count, column_count, text_bytes
