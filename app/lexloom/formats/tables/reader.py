"""Open delimited text, a spreadsheet or a Word document as a table."""

from lexloom.common.errors import InputError
from lexloom.formats.files.detection import detect_file_kind
from lexloom.formats.files.input_file import InputFile, TextFile
from lexloom.formats.options import OptionRequiredError, ReadOptions
from lexloom.formats.tables.delimited import find_separator, open_delimited_table
from lexloom.formats.tables.table import Table
lazy from lexloom.formats.tables.docx import read_docx
lazy from lexloom.formats.tables.spreadsheets.workbook import open_spreadsheet_table


def open_table(file: InputFile, options: ReadOptions) -> Table:
    kind = detect_file_kind(file)
    if kind == "spreadsheet":
        return open_spreadsheet_table(file, options.sheet)
    if kind == "docx":
        return read_docx(file).select_table(options.sheet)
    if kind != "text":
        raise InputError(f"{file.name} is not a table.")
    text = TextFile(file, options.encoding)
    requested_separator = "\t" if options.separator in ("tab", "\\t") else options.separator
    if separator := requested_separator or find_separator(text):
        return open_delimited_table(text, separator, keep_every_line=options.keep_every_line)
    first_line_number = next(
        (line_number for line_number, line in enumerate(text.iter_lines(), 1) if line.strip()), None
    )
    if first_line_number is None:
        raise InputError(f"{file.name} is empty.")
    raise OptionRequiredError(
        f"{file.name} has only one column: from line {first_line_number} on, no tab, comma, semicolon or ||| "
        "divides the lines evenly. Add the translations as a second column, or as a second file.",
        "separator",
    )
