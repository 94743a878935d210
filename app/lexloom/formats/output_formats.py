"""Select an output format from the suffix of a file name."""

from collections.abc import Collection
from pathlib import Path

from lexloom.common.errors import InputError

_FORMAT_SUFFIXES = frozenset(
    """7z apkg arpa ass bz2 csv db dbf doc docx eaf epub feather flextext fods gz htm html jpeg jpg json jsonl lift
    mo mqxliff ndjson npy npz numbers ods odt pages parquet pdf pickle pkl png po pot pptx rar rtf sdlxliff sfm sqlite
    srt ssa svg tar tbx tex tgz tmx toml tsv usfm usx vtt xhtml xlf xliff xls xlsb xlsm xlsx xml xz yaml yml zip
    zst""".split()  # noqa: SIM905
)
"""Suffixes by which other programs expect a particular format. Any other, such as .txt or .en, implies none."""


def get_named_format[Format: str](path: Path, formats: Collection[Format], content: str) -> Format | None:
    """The one of `formats` that the suffix of `path` names, or None if it names no format. Any other is rejected."""
    suffix = path.suffix.lower().removeprefix(".")
    if named_format := next((name for name in formats if name == suffix), None):
        return named_format
    if suffix in _FORMAT_SUFFIXES:
        choices = "".join(f".{name}, " for name in formats)
        raise InputError(
            f"{content} cannot be written as .{suffix} ({path}). Use {choices and choices + 'or '}a name that "
            "implies no format."
        )
    return None
