"""Validate the arguments of the public functions, which no option parser has checked."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeIs

from lexloom.common.errors import InputError
from lexloom.formats.records import DictionaryRow

MAX_THREADS = 1024

type FilePath = str | PathLike[str]
type TextPairs = Iterable[Sequence[str]] | Mapping[str, str]


def is_path(value: object) -> TypeIs[FilePath]:
    return isinstance(value, str | PathLike)


def list_paths(*values: object) -> list[Path]:
    """Return those of `values` that are paths, made absolute so that they outlast a change of directory."""
    return [Path(value).absolute() for value in values if is_path(value)]


def iter_text_rows(rows: TextPairs, parameter: str, max_width: int = 2) -> Iterator[tuple[str, ...]]:
    """Yield each row as 2 to `max_width` strings. Of a record, such as a pair of a corpus, take source and target."""
    row: Any
    for index, row in enumerate(rows.items() if isinstance(rows, Mapping) else rows):
        if isinstance(row, DictionaryRow):
            row = row[:max_width]
        elif hasattr(row, "source") and hasattr(row, "target"):
            row = row.source, row.target
        texts = tuple(row) if isinstance(row, Iterable) and not isinstance(row, str | Mapping) else ()
        if not (2 <= len(texts) <= max_width and all(isinstance(text, str) for text in texts)):
            raise InputError(f"{parameter}[{index}] is {row!r:.80}; expected a (source, target) pair of strings.")
        yield tuple(map(str, texts))


def check_keywords(keywords: Iterable[str], valid_keywords: Collection[str]) -> None:
    for keyword in keywords:
        if keyword not in valid_keywords:
            raise TypeError(f"Unknown option {keyword!r}. The options are {', '.join(valid_keywords)}.")


def check_choice(parameter: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f"Unknown {parameter} “{value}”. Choose from {', '.join(choices)}.")


def check_range(parameter: str, value: float | None, minimum: float, maximum: float) -> None:
    if value is not None and not minimum <= value <= maximum:
        raise InputError(f"{parameter} is {value}; it must be from {minimum:,} to {maximum:,}.")
