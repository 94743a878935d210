"""Dictionaries in plain text with a space between each word and its translation."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from lexloom.formats.files.detection import detect_file_kind
from lexloom.formats.files.input_file import InputFile, TextFile
from lexloom.formats.options import ReadOptions
from lexloom.formats.tables.delimited import SAMPLE_LINES, find_separator
from lexloom.formats.tables.reader import open_table
from lexloom.formats.tables.table import Table, TableRow

_NUMERIC_COMMA = re.compile(r"(?<=\d),(?=\d)")
# Most specific first: punctuation with a space, aligned columns, and a single space.
_DELIMITERS = tuple(map(re.compile, (r"[:;,=]\s+", r"\s{2,}", r"\s+")))


def open_word_list(file: InputFile, options: ReadOptions) -> Table:
    """As `open_table`, but a space also divides the columns if most lines have exactly two words."""
    if options.separator or detect_file_kind(file) != "text":
        return open_table(file, options)
    text = TextFile(file, options.encoding)
    lines = list(islice(filter(None, map(str.strip, text.iter_lines())), SAMPLE_LINES))
    separator = find_separator(text)
    # The comma of `mano 1,000` is no separator.
    if separator is None or (separator == "," and not any("," in _NUMERIC_COMMA.sub("", line) for line in lines)):
        for delimiter in _DELIMITERS:
            if 2 * sum(len(delimiter.split(line)) == 2 for line in lines) > len(lines):
                return Table(
                    file.name, "space-separated text", partial(_iter_rows, text, delimiter), " ", text.encoding
                )
    return open_table(file, options)


def _iter_rows(text: TextFile, delimiter: re.Pattern[str]) -> Iterator[TableRow]:
    for line_number, line in enumerate(text.iter_lines(), 1):
        yield TableRow(line_number, [cell.strip() for cell in delimiter.split(line.strip())])
