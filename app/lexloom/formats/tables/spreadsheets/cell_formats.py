"""The displayed text of numeric cells. python-calamine returns values only, so number formats are read here."""

import io
import re
import struct
import zipfile
from collections.abc import Callable, Generator
from contextlib import suppress
from functools import partial

lazy import xlrd

from lexloom.common.errors import InputError
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.files.office_package import (
    find_related_part,
    get_attribute,
    iter_part_elements,
    list_relationships,
)
from lexloom.formats.files.xml_stream import Element, get_local_name
from lexloom.formats.tables.spreadsheets.number_formats import BUILT_IN_FORMATS, format_number
from lexloom.formats.tables.spreadsheets.size_limits import (
    ROW_END,
    get_repeat_count,
    iter_element_blocks,
    parse_column_number,
)

type RowTexts = Generator[tuple[int, Callable[[], dict[int, str]]]]
"""Row indices in ascending order, each with a function that returns the row's texts by column index.

The function is valid until the next item. A run of identical rows is one item, with its last index.
"""

_ROW_START = re.compile(rb"<(?:\w+:)?row\b([^>]*)>")
_CELL = re.compile(rb"<(?:\w+:)?c\b([^>]*?)(?:/>|>(.*?)</(?:\w+:)?c>)", re.DOTALL)
_ATTRIBUTE = re.compile(rb"""\s([rst])\s*=\s*["'](\w+)""")
_VALUE = re.compile(rb"<(?:\w+:)?v>([^<]+)")


def iter_row_texts(file: InputFile, sheet_name: str) -> RowTexts:
    if not file.read_head(2).startswith(b"PK"):
        yield from _iter_xls_rows(file, sheet_name)
        return
    with zipfile.ZipFile(file.path) as archive:
        yield from (_iter_ods_rows if "content.xml" in archive.namelist() else _iter_xlsx_rows)(archive, sheet_name)


def _iter_xlsx_rows(archive: zipfile.ZipFile, sheet_name: str) -> RowTexts:
    workbook_part = find_related_part(archive, "officeDocument")
    if not workbook_part:
        return
    codes = _read_xlsx_format_codes(archive, find_related_part(archive, "styles", workbook_part))
    parts = {relation.id: relation.part_name for relation in list_relationships(archive, workbook_part)}
    sheet_part, uses_1904_dates = None, False
    for element in iter_part_elements(archive, workbook_part, "workbookPr", "sheet"):
        uses_1904_dates |= element.get("date1904") in ("1", "true")
        if element.get("name") == sheet_name:
            sheet_part = parts.get(get_attribute(element, "id"))
    if not codes or not sheet_part:
        return

    def format_row(row_xml: bytes) -> dict[int, str]:
        texts, column_number = {}, 0
        for attribute_text, content in _CELL.findall(row_xml):
            attributes = dict(_ATTRIBUTE.findall(attribute_text))
            column_number = parse_column_number(attributes.get(b"r", b"").rstrip(b"0123456789")) or column_number + 1
            code = codes.get(attributes.get(b"s", b"0"))
            if code and attributes.get(b"t", b"n") == b"n" and (value := _VALUE.search(content)):
                with suppress(ValueError):
                    texts[column_number - 1] = format_number(float(value[1]), code, uses_1904_dates=uses_1904_dates)
        return texts

    row_number = 0
    with archive.open(sheet_part) as stream:
        for block in iter_element_blocks(stream, ROW_END):
            _, *fragments = _ROW_START.split(block)
            for attribute_text, row_xml in zip(fragments[::2], fragments[1::2], strict=True):
                address = dict(_ATTRIBUTE.findall(attribute_text)).get(b"r", b"")
                row_number = int(address) if address.isdigit() else row_number + 1
                yield row_number - 1, partial(format_row, row_xml)


def _read_xlsx_format_codes(archive: zipfile.ZipFile, styles_part: str | None) -> dict[bytes, str]:
    """By cell style index, as a cell's `s` attribute spells it. Styles with the General format are omitted."""
    codes = {str(format_id): code for format_id, code in BUILT_IN_FORMATS.items()}
    format_ids = []
    for element in iter_part_elements(archive, styles_part, "numFmt", "xf"):
        if next(element.iterancestors("{*}numFmts"), None) is not None:
            codes[element.get("numFmtId", "")] = element.get("formatCode", "")
        elif next(element.iterancestors("{*}cellXfs"), None) is not None:
            format_ids.append(element.get("numFmtId", "0"))
    style_codes = ((b"%d" % index, codes.get(format_id, "General")) for index, format_id in enumerate(format_ids))
    return {index: code for index, code in style_codes if code.lower() != "general"}


def _iter_xls_rows(file: InputFile, sheet_name: str) -> RowTexts:
    try:
        contents = file.path.read_bytes()
        workbook = xlrd.open_workbook(
            file_contents=contents,
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,
            logfile=io.StringIO(),
        )
        sheet = workbook.sheet_by_name(sheet_name)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error, AssertionError, LookupError, ValueError) as error:
        raise InputError(f"{file.name}: the number formats cannot be read ({error}). Save it as XLSX.") from None
    codes = {format_id: entry.format_str for format_id, entry in workbook.format_map.items()} | dict(BUILT_IN_FORMATS)
    style_codes = {index: codes.get(style.format_key) for index, style in enumerate(workbook.xf_list)}

    def format_row(row_index: int) -> dict[int, str]:
        return {
            column_index: format_number(cell.value, code, uses_1904_dates=bool(workbook.datemode))
            for column_index, cell in enumerate(sheet.row(row_index))
            if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE) and (code := style_codes.get(cell.xf_index))
        }

    yield from ((row_index, partial(format_row, row_index)) for row_index in range(sheet.nrows))


def _iter_ods_rows(archive: zipfile.ZipFile, sheet_name: str) -> RowTexts:
    """ODS stores the displayed text next to each value."""
    row_count = 0
    for row in iter_part_elements(archive, "content.xml", "table-row"):
        if get_attribute(next(row.iterancestors("{*}table"), None), "name") == sheet_name:
            row_count += get_repeat_count(row, "number-rows-repeated")
            yield row_count - 1, partial(_read_ods_texts, row)


def _read_ods_texts(row: Element) -> dict[int, str]:
    texts: dict[int, str] = {}
    column_count = 0
    for cell in row:
        columns = range(column_count, column_count := column_count + get_repeat_count(cell, "number-columns-repeated"))
        text = " ".join("".join(map(str, child.itertext())) for child in cell if get_local_name(child) == "p").strip()
        if text.strip("#") and get_attribute(cell, "value-type", "string") != "string":
            texts |= dict.fromkeys(columns, text)
    return texts
