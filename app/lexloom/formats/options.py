"""Options for reading a file, and the error that requests one of them."""

from dataclasses import dataclass
from typing import Literal

from lexloom.common.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    """An omitted option is inferred from the file."""

    source_lang: str | None = None
    target_lang: str | None = None
    """BCP 47 tags or names."""
    columns: tuple[str, str] | None = None
    """Source and target: headings, numbers from 1, spreadsheet letters, or a translation memory's language tags."""
    header: bool | None = None
    sheet: str | None = None
    separator: str | None = None
    encoding: str | None = None
    swap: bool = False
    """Reverse the inferred order of source and target."""
    keep_every_line: bool = False
    """Line n gives pair n, even if it is blank, malformed or looks like a header."""
    documents: bool = False
    """The files are texts whose sentences are not paired yet."""
    keep_blank_lines: bool = False
    """Every line below the header gives a pair, empty if it is blank or skipped, so that output stays line for line."""


def parse_column_names(text: str) -> tuple[str, str]:
    source, _, target = text.partition(",")
    if not (source.strip() and target.strip()):
        raise InputError(f"columns is “{text}”. Name two columns, with a comma between them, such as 2,4.")
    return source, target


OptionName = Literal["columns", "sheet", "separator", "encoding", "documents"]


class OptionRequiredError(InputError):
    """The file is readable only with the option `option_name`. Each interface appends how to set it."""

    def __init__(self, message: str, option_name: OptionName) -> None:
        super().__init__(message)
        self.option_name = option_name
