"""TSV, CSV and `a ||| b` text."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_LINE_CHARACTERS
from lexloom.formats.files.chunks import read_chunks
from lexloom.formats.files.input_file import TextFile
from lexloom.formats.tables.table import TRIMMED_CHARACTERS, Table, TableRow

SEPARATORS = frozendict(
    {
        "\t": "tab-separated text",
        "|||": "text separated by |||",
        ";": "semicolon-separated text",
        ",": "comma-separated text",
        "|": "text separated by |",
    }
)
SAMPLE_LINES, SAMPLE_LINE_CHARACTERS = 200, 100_000
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*[\r\n]')
_CODE_FENCE = re.compile(r"```\w*")
_QUOTED_TEXT = re.compile(r'"(?:[^"]++|"")*+"')
_MARKDOWN_RULE = re.compile(r"(:?-+:?)?")
_QUOTED_CELL = r'(?:"(?:[^"]++|"")*+"|[^"\t]*+)'
_QUOTED_TSV_RECORD = re.compile(rf"{_QUOTED_CELL}(?:\t{_QUOTED_CELL})*+[\r\n]*")
_FORMULA_GUARD = re.compile(r"^'(?='*[-=+@\t\r])")

csv.field_size_limit(MAX_LINE_CHARACTERS)


def open_delimited_table(text: TextFile, separator: str, *, keep_every_line: bool = False) -> Table:
    if separator == "\t":
        is_quoted = not keep_every_line and _has_quote(text) and has_csv_quoting(text.iter_raw_lines())
    else:
        is_quoted = separator in (",", ";")
    has_formula_guards = separator in (",", ";") or text.encoding == "utf-8-sig"

    def iter_rows() -> Iterator[TableRow]:
        rows = _iter_quoted_rows(text, separator) if is_quoted else _iter_unquoted_rows(text, separator)
        if not keep_every_line and (_SEPARATOR_LINE.match(text.sample) or text.sample.startswith("```")):
            rows = (row for row in islice(rows, 1, None) if row.cells != ["```"])
        if separator == "|":
            rows = (row for row in rows if not (any(row.cells) and all(map(_MARKDOWN_RULE.fullmatch, row.cells))))
        return map(_remove_formula_guards, rows) if has_formula_guards else rows

    return Table(text.file.name, SEPARATORS.get(separator, "delimited text"), iter_rows, separator, text.encoding)


def find_separator(text: TextFile) -> str | None:
    """Return None for a single column. Prose has commas too, so they need a consistent column count."""
    if declared := _SEPARATOR_LINE.match(text.sample):
        return declared[1]
    filled_lines = (
        line[:SAMPLE_LINE_CHARACTERS] for line in text.iter_lines() if line.strip() and not _CODE_FENCE.fullmatch(line)
    )
    lines = list(islice(filled_lines, SAMPLE_LINES))
    if not lines:
        return None
    has_csv_suffix = text.file.suffix == ".csv"
    is_named_tsv = text.file.suffix in (".tsv", ".tab") and any("\t" in line for line in lines)
    line_fractions = {separator: sum(separator in line for line in lines) / len(lines) for separator in ("\t", "|||")}
    best_separator = max(line_fractions, key=line_fractions.__getitem__)
    if is_named_tsv and best_separator != "\t" and has_csv_quoting(text.iter_raw_lines()):
        # A quoted cell with line breaks gives lines without a tab.
        return "\t"
    if line_fractions[best_separator] >= 0.5 and not has_csv_suffix:
        return best_separator
    consistency, _, separator = max(
        (*_score_separator(lines, separator, has_csv_suffix), separator) for separator in ";,|"
    )
    if line_fractions[best_separator] >= max(0.5, consistency):
        return best_separator
    if is_named_tsv:
        return "\t"
    return separator if consistency >= (0.5 if has_csv_suffix else 0.8) else None


def has_csv_quoting(raw_lines: Iterable[str]) -> bool:
    """Whether a whole TSV is quoted as a spreadsheet would do it, with at least one quoted cell."""
    record: list[str] = []
    quote_count = size = 0
    has_quoted_record = False
    for line in raw_lines:
        if not record and '"' not in line:
            continue
        if not record and not (line.startswith('"') or '\t"' in line):
            return False
        record.append(line)
        quote_count += line.count('"')
        size += len(line)
        if size > MAX_LINE_CHARACTERS:
            return False
        if quote_count % 2 == 0:
            record_text = "".join(record)
            if not _QUOTED_TSV_RECORD.fullmatch(record_text) or _is_multiline_quotation(record):
                return False
            record, size, has_quoted_record = [], 0, True
    return has_quoted_record and not record


def _is_multiline_quotation(record: list[str]) -> bool:
    """Whether the quoted text spans lines with equal tab counts, which are separate pairs and not one cell."""
    if len(record) == 1 or len({line.count("\t") for line in record}) > 1:
        return False
    record_text = "".join(record)
    encloses_separators = any("\t" in cell and "\n" in cell for cell in _QUOTED_TEXT.findall(record_text))
    return encloses_separators and bool(_QUOTED_TEXT.sub("", record_text).strip())


def _has_quote(text: TextFile) -> bool:
    with text.file.path.open("rb") as stream:
        return any(b'"' in chunk for chunk in read_chunks(stream))


def _score_separator(lines: list[str], separator: str, has_csv_suffix: bool) -> tuple[float, float]:
    """Return the fraction of rows with the modal column count, and of separators with no space after them."""
    try:
        rows = list(csv.reader((line.replace("\r", " ") for line in lines), delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return 0, 0
    first_index = next((index for index, row in enumerate(rows[:5]) if len(row) > 1), 0)
    widths = Counter(len(row) for row in rows[first_index:] if len(row) > 1)
    if not widths:
        return 0, 0
    unquoted_text = re.sub(r'"[^"]*"', "x", "\n".join(lines))
    unspaced_fraction = 1 - unquoted_text.count(f"{separator} ") / max(1, unquoted_text.count(separator))
    if not has_csv_suffix and separator != "|" and unspaced_fraction < 0.5:
        return 0, 0
    return max(widths.values()) / (len(rows) - first_index / 2), unspaced_fraction


def _iter_unquoted_rows(text: TextFile, separator: str) -> Iterator[TableRow]:
    for line_number, line in enumerate(text.iter_raw_lines(), 1):
        yield TableRow(line_number, [cell.strip(TRIMMED_CHARACTERS) for cell in line.split(separator)])


def _iter_quoted_rows(text: TextFile, separator: str) -> Iterator[TableRow]:
    """In a line that was typed by hand, such as `"Āe" tāna,Yes`, the quotation marks are text."""
    padding = re.compile(rf'"(?<!"") +(?={separator}|[\r\n]*$)')
    lines = (padding.sub('"', line) if '" ' in line else line for line in text.iter_raw_lines())
    line_number = 1
    for line in lines:
        cells, line_count = line.split(separator), 1
        if '"' in line:
            # The empty line shows a cell that is still open at the end of the file.
            reader = csv.reader(chain([line], lines, [""]), delimiter=separator, skipinitialspace=True, strict=True)
            with suppress(csv.Error):
                cells = [cell.replace("\r\n", "\n").replace(text.line_end, "\n") for cell in next(reader)]
                line_count = reader.line_num
            if line_count < reader.line_num:
                raise InputError(
                    f"{text.file.name}, line {line_number}: a quotation mark opens a cell but never closes it."
                )
        yield TableRow(line_number, [cell.strip(TRIMMED_CHARACTERS) for cell in cells])
        line_number += line_count


def _remove_formula_guards(row: TableRow) -> TableRow:
    """Remove the apostrophe that `serialize_csv` puts before text that a spreadsheet would parse as a formula."""
    return TableRow(row.number, [_FORMULA_GUARD.sub("", cell) if cell[:1] == "'" else cell for cell in row.cells])
