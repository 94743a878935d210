"""The records that readers yield and writers accept."""

from typing import NamedTuple


class RawPair(NamedTuple):
    """A sentence and its translation, exactly as written. A missing side is an empty string."""

    source: str
    target: str
    file: str = ""
    place: str = ""
    """The location in the file, for display: `line 12` or `RUT 1:4`."""


class DictionaryRow(NamedTuple):
    """One word or phrase with one translation, as written."""

    source: str
    target: str
    part_of_speech: str = ""


class SkippedRow(NamedTuple):
    """A part of a file that yields no pair or entry, with the reason. The field names are stored JSON keys."""

    file: str
    place: str
    reason: str
    text: str = ""
