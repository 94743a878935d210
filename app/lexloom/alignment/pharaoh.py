"""The Pharaoh format: `i-j` is a sure link, `ipj` or `i?j` a possible one. A row is tokens TAB tokens TAB links."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lexloom.alignment.links import Alignment, GoldLinks, Link
from lexloom.common.errors import InputError
from lexloom.formats.files.input_file import InputFile, TextFile
from lexloom.text.tokenizer import tokenize_text

_LINK_PATTERN = re.compile(r"([0-9]{1,9})([-pP?])([0-9]{1,9})")
_ONE_BASED_DETECTION_ROWS = 5
"""A file with at least this many linked rows and no position 0 on either side is treated as 1-based."""


class GoldRow(NamedTuple):
    """One sentence pair with its gold links."""

    source: list[str]
    target: list[str]
    links: GoldLinks
    location: str = ""
    """For error messages: `gold.tsv, line 12`."""


def read_gold_file(path: Path, file_name: str | None = None) -> list[GoldRow]:
    """Read and validate a gold or corrections file. Error messages refer to it as `file_name`."""
    file = InputFile(path, file_name or path.name)
    return parse_gold_lines(open_gold_file(file).iter_lines(), file.name)


def open_gold_file(file: InputFile) -> TextFile:
    if file.best_detection["encoding"] is None:
        raise InputError(f"{file.name} is not text. Save it as plain text, with tabs between its three columns.")
    return TextFile(file)


def parse_gold_lines(lines: Iterable[str], file_name: str) -> list[GoldRow]:
    rows = [
        _parse_row(line, f"{file_name}, line {line_number}")
        for line_number, line in enumerate(lines, 1)
        if line.strip()
    ]
    if not rows:
        raise InputError(f"{file_name} is empty. It should hold one pair a line: tokens, tab, tokens, tab, links.")
    _check_positions(rows)
    return rows


def format_links(sure: Iterable[Link], possible: Iterable[Link] = ()) -> str:
    separators = dict.fromkeys(possible, "p") | dict.fromkeys(sure, "-")
    return " ".join(f"{i}{separator}{j}" for (i, j), separator in sorted(separators.items()))


def format_gold_row(source: Sequence[str], target: Sequence[str], links: str) -> str:
    """Format a row without a line terminator."""
    return "\t".join((format_gold_tokens(source), format_gold_tokens(target), links))


def format_gold_tokens(tokens: Iterable[str]) -> str:
    """Whitespace inside a token becomes U+00A0, which preserves positions."""
    return " ".join([token if token.isalnum() else re.sub(r"[ \t\r\n]", "\u00a0", token) for token in tokens])


def iter_pharaoh_lines(alignment: Alignment) -> Iterator[str]:
    """Yield each pair's links as `0-0 1-2`, without a line terminator. Each distinct link is formatted only once."""
    width = int(alignment.links["target"].max(initial=0)) + 1
    codes = alignment.links["source"].astype(np.int64) * width + alignment.links["target"]
    distinct_codes = np.flatnonzero(np.bincount(codes))
    formatted_by_code = np.empty(codes.max(initial=0) + 1, object)
    formatted_by_code[distinct_codes] = [f"{code // width}-{code % width}" for code in distinct_codes.tolist()]
    links = formatted_by_code[codes].tolist()
    return (" ".join(links[start:end]) for start, end in pairwise(alignment.offsets.tolist()))


def _parse_row(line: str, location: str) -> GoldRow:
    columns = line.rstrip("\r\n").split("\t")
    if len(columns) < 3 or any(column.strip() for column in columns[3:]):
        raise InputError(
            f"{location}: expected three columns with tabs between them (tokens, tokens, links), but "
            f"found {len(columns)}."
        )
    sure: set[Link] = set()
    possible: set[Link] = set()
    for text in columns[2].split():
        if not (match := _LINK_PATTERN.fullmatch(text)):
            raise InputError(
                f"{location}: “{text[:40]}” is not a link. Write 3-4 for a sure link, 3p4 for a possible one."
            )
        (sure if match[2] == "-" else possible).add((int(match[1]), int(match[3])))
    source, target = (tokenize_text(column, pretokenized=True) for column in columns[:2])
    return GoldRow(source, target, GoldLinks(frozenset(sure), frozenset(possible - sure)), location)


def _check_positions(rows: list[GoldRow]) -> None:
    """Raise `InputError` for out-of-range or 1-based links. The cause is inferred from the whole file."""
    links = [(row, i, j) for row in rows for i, j in sorted(row.links.sure | row.links.possible)]
    out_of_range = [(row, i, j) for row, i, j in links if i >= len(row.source) or j >= len(row.target)]
    uses_zero = any(0 in (i, j) for _, i, j in links)
    one_based_hint = "The file looks 1-based: Lexloom counts words from 0, so take 1 off every position."
    if not out_of_range:
        if not uses_zero and len({row.location for row, _, _ in links}) >= _ONE_BASED_DETECTION_ROWS:
            raise InputError(f"{links[0][0].location}: no link here or below uses position 0. {one_based_hint}")
        return
    if not uses_zero and all(i <= len(row.source) and j <= len(row.target) for row, i, j in links):
        cause = one_based_hint
    elif all(j < len(row.source) and i < len(row.target) for row, i, j in links):
        cause = "The links look reversed: the first number must count words in the first column."
    elif not uses_zero and all(j <= len(row.source) and i <= len(row.target) for row, i, j in links):
        cause = f"The links look reversed: the first number must count words in the first column. {one_based_hint}"
    else:
        cause = "Positions count from 0, and words are split at spaces only. Was the text changed after it was linked?"
    row, i, j = out_of_range[0]
    lengths = f"{len(row.source)} and {len(row.target)}"
    raise InputError(
        f"{row.location}: the link {i}-{j} is out of range, as the two sides have {lengths} words. {cause}"
    )
