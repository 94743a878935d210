"""Two files in which line n of one translates line n of the other."""

from collections.abc import Iterator
from itertools import zip_longest

from lexloom.formats.corpus.pair_stream import PairRows, PairStream
from lexloom.formats.files.input_file import TextFile
from lexloom.formats.options import OptionRequiredError, ReadOptions
from lexloom.formats.records import RawPair
from lexloom.formats.tables.table import TRIMMED_CHARACTERS

RANGE_MARKER = "<range>"
"""In verse-per-line files: this verse's text is in the line above."""


def read_line_files(source: TextFile, target: TextFile, options: ReadOptions) -> PairStream:
    name = f"{source.file.name} + {target.file.name}"

    def iter_rows() -> PairRows:
        lines = _zip_lines(source, target)
        if options.keep_every_line:
            return (
                RawPair(_strip_range_marker(source_text), _strip_range_marker(target_text), name, f"line {line_number}")
                for line_number, source_text, target_text in lines
            )
        return _merge_ranges(lines, name, options.keep_blank_lines)

    return PairStream(name, "two files, line by line", iter_rows, encoding=source.encoding, could_be_documents=True)


def _zip_lines(source: TextFile, target: TextFile) -> Iterator[tuple[int, str, str]]:
    """Yield (line number, source, target). Trailing blank lines in the longer file are ignored."""
    for line_number, (source_text, target_text) in enumerate(
        zip_longest(source.iter_raw_lines(), target.iter_raw_lines()), 1
    ):
        if source_text is not None and target_text is not None:
            yield line_number, source_text.strip(TRIMMED_CHARACTERS), target_text.strip(TRIMMED_CHARACTERS)
        elif (source_text or target_text or "").strip():
            line_counts = [sum(1 for _ in text.iter_raw_lines()) for text in (source, target)]
            raise OptionRequiredError(
                f"{source.file.name} has {line_counts[0]:,} lines but {target.file.name} has {line_counts[1]:,}, "
                "so they cannot be paired line by line.",
                "documents",
            )


def _merge_ranges(lines: Iterator[tuple[int, str, str]], name: str, keep_blank_lines: bool) -> PairRows:
    """Blank lines between pairs give empty pairs, so that output for each pair still matches the files' lines.

    With `keep_blank_lines`, so do the lines that a range absorbs, and blank lines at the end.
    """
    pending_pair: RawPair | None = None
    first_line = last_line = line_number = 0
    for line_number, source_text, target_text in lines:
        if pending_pair and RANGE_MARKER in (source_text, target_text):
            pending_pair = RawPair(
                f"{pending_pair.source} {_strip_range_marker(source_text)}".strip(),
                f"{pending_pair.target} {_strip_range_marker(target_text)}".strip(),
                name,
                f"lines {first_line}–{line_number}",
            )
            last_line = first_line if keep_blank_lines else line_number
        elif source_text or target_text:
            if pending_pair:
                yield pending_pair
            yield from (RawPair("", "", name, f"line {blank_line}") for blank_line in range(last_line + 1, line_number))
            pending_pair = RawPair(
                _strip_range_marker(source_text), _strip_range_marker(target_text), name, f"line {line_number}"
            )
            first_line = last_line = line_number
    if pending_pair:
        yield pending_pair
    if keep_blank_lines:
        yield from (RawPair("", "", name, f"line {blank_line}") for blank_line in range(last_line + 1, line_number + 1))


def _strip_range_marker(text: str) -> str:
    return "" if text == RANGE_MARKER else text
