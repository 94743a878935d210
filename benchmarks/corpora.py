"""Names, readers and writers of the public data sets."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

BIBLES = ("mi-en.bible", "ml-en.bible", "kn-en.bible")
HANSARDS = "gold/hansards-fr-en/train.tsv"
DICTIONARIES = {
    "mi-en.seed": "mi-en.williams",
    "mi-en.ntrex": "mi-en.williams",
    "mi-en.bible": "mi-en.williams-nomacron",
    "ml-en.ntrex": "ml-en.olam",
    "ml-en.bible": "ml-en.olam",
    "kn-en.ntrex": "kn-en.alar",
    "kn-en.bible": "kn-en.alar",
}
"""The reference dictionary of each corpus."""


def read_pairs(path: Path, max_lines: int | None = None) -> Iterator[list[str]]:
    """Yield the first two columns of up to `max_lines` lines."""
    with path.open(encoding="utf-8", newline="\n") as lines:
        yield from (line.rstrip("\n").split("\t")[:2] for line in islice(lines, max_lines))


def write_rows(path: Path, rows: Iterable[Sequence[str]]) -> Path:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines("\t".join(row) + "\n" for row in rows)
    return path


def copy_first_lines(source: Path, line_count: int | None, output_directory: Path) -> Path:
    """Copy `line_count` lines (all if None) of `source` into `output_directory`, and return the new path."""
    with source.open("rb") as lines:
        (copy := output_directory / source.name).write_bytes(b"".join(islice(lines, line_count)))
    return copy
