"""An input file, and its decoding into lines of text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path, PurePosixPath

import chardet

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_IN_MEMORY_BYTES, MAX_LINE_CHARACTERS, MEGABYTE
from lexloom.formats.files import encodings
from lexloom.formats.options import OptionRequiredError

_MAX_REPORTED_LINES = 10


@dataclass(frozen=True)
class InputFile:
    path: Path
    name: str
    """The name shown to the user. An upload is stored under another name."""
    encoding: str | None = None
    """Overrides the `encoding` option, which applies to all files of an import."""

    @classmethod
    def from_path(cls, path: Path) -> InputFile:
        return cls(path, path.name)

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def read_head(self, size: int = encodings.SAMPLE_BYTES) -> bytes:
        with self.path.open("rb") as stream:
            return stream.read(size)

    @cached_property
    def encoding_candidates(self) -> encodings.EncodingCandidates:
        return encodings.detect_candidates(self.read_head())

    @property
    def best_detection(self) -> chardet.DetectionDict:
        """The most probable encoding, None for binary data, and the media type."""
        return self.encoding_candidates[0]

    def check_fits_in_memory(self, size: int | None = None) -> None:
        if (size or self.path.stat().st_size) > MAX_IN_MEMORY_BYTES:
            raise InputError(
                f"{self.name} holds more than {MAX_IN_MEMORY_BYTES // MEGABYTE} MB, the limit for this kind of file. "
                "Split it, or save it as TSV, CSV or TMX."
            )


class TextFile:
    """Lines end in LF, CRLF or, where the file has nothing else, CR. No other character ends a line.

    The encoding is the first of: a byte-order mark, `encoding`, the file's declaration, a reliable detection, UTF-8.
    Invalid bytes raise when lines are read, so a file's kind can be determined before its encoding is known.
    """

    def __init__(self, file: InputFile, encoding: str | None = None) -> None:
        self.file = file
        head = file.read_head()
        declared = encodings.find_bom_encoding(head) or file.encoding or encoding
        declared = declared or encodings.find_declared_encoding(head)
        self.is_encoding_declared = bool(declared)
        self.encoding = encodings.resolve_encoding(
            declared or encodings.select_encoding(head, file.encoding_candidates)
        )
        self.sample = head.decode(self.encoding, "ignore").lstrip("\ufeff")
        uses_carriage_returns = self.sample.count("\r") > 2 * self.sample.count("\n") and not self.sample.endswith("\n")
        self.line_end = "\r" if uses_carriage_returns else "\n"

    def iter_raw_lines(self) -> Iterator[str]:
        """Each line with its line end."""
        with self.file.path.open(encoding=self.encoding, newline=self.line_end) as stream:
            try:
                for line_number, line in enumerate(iter(partial(stream.readline, MAX_LINE_CHARACTERS), ""), 1):
                    if len(line) == MAX_LINE_CHARACTERS:
                        raise InputError(
                            f"{self.file.name}, line {line_number}: longer than the limit of "
                            f"{MAX_LINE_CHARACTERS:,} characters."
                        )
                    if self.encoding == "cp1258":
                        # Windows-1258 has no code for most Vietnamese letters, and stores their tone marks separately.
                        line = unicodedata.normalize("NFC", line)
                    # Concatenated files have byte-order marks in the middle too.
                    yield line.lstrip("\ufeff")
            except UnicodeError:
                raise self._build_decoding_error() from None

    def iter_lines(self) -> Iterator[str]:
        return (line.rstrip("\r\n") for line in self.iter_raw_lines())

    def read_text(self) -> str:
        self.file.check_fits_in_memory()
        return "\n".join(self.iter_lines())

    def _build_decoding_error(self) -> InputError:
        line_numbers: list[int] = []
        errors = "surrogateescape" if self.encoding.startswith("utf-8") else "replace"
        invalid = re.compile("[\udc80-\udcff]" if errors == "surrogateescape" else "\ufffd")
        with (
            self.file.path.open(encoding=self.encoding, newline=self.line_end, errors=errors) as stream,
            suppress(UnicodeError),
        ):
            invalid_lines = (number for number, line in enumerate(stream, 1) if invalid.search(line))
            line_numbers += islice(invalid_lines, _MAX_REPORTED_LINES + 1)
        problem = f"{self.file.name}, {_format_line_numbers(line_numbers or [1])}: this is not {self.encoding} text"
        head = self.file.read_head()
        if encodings.find_bom_encoding(head) or (self.encoding == "utf-8" and encodings.contains_utf8(head)):
            return InputError(
                f"{problem}, although other parts of the file are. It has damaged bytes or mixes encodings. "
                "Correct the text in an editor, and save the file as UTF-8."
            )
        candidates = (candidate["encoding"] or "utf" for candidate in self.file.encoding_candidates)
        names = [name for name in candidates if name in encodings.ENCODINGS and not name.startswith("utf")][:3]
        suggestion = f" (candidates: {', '.join(names)})" if names else ""
        reason = (
            "although that encoding was specified"
            if self.is_encoding_declared
            else f"and its encoding cannot be determined reliably{suggestion}"
        )
        # Dictionaries, gold files and texts to translate have no encoding option, so the advice needs none.
        advice = "Save the file as UTF-8" + (" (in Excel, “CSV UTF-8”)" if self.file.suffix == ".csv" else "")
        return OptionRequiredError(f"{problem}, {reason}. {advice}.", "encoding")


def mark_utf8_files(files: Sequence[InputFile]) -> list[InputFile]:
    """Among several files, exempt those in UTF-8 from the `encoding` option that another one needs."""
    return [
        replace(file, encoding="utf-8")
        if len(files) > 1 and not (head := file.read_head()).isascii() and encodings.is_utf8(head)
        else file
        for file in files
    ]


def _format_line_numbers(line_numbers: Sequence[int]) -> str:
    *leading, last = map(str, line_numbers)
    if not leading:
        return f"line {last}"
    return f"lines {', '.join(leading)} and {'others' if len(line_numbers) > _MAX_REPORTED_LINES else last}"
