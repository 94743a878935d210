"""Write sentence pairs with their text unchanged, as far as the format allows."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Literal, get_args

from lexloom.common.limits import MEGABYTE
from lexloom.formats.files.chunks import read_chunks
from lexloom.formats.records import RawPair
from lexloom.formats.tables.delimited import has_csv_quoting
from lexloom.formats.tables.writer import serialize_csv, serialize_xlsx
from lexloom.text.languages import Language
lazy from lexloom.formats.corpus.memories.tmx import serialize_tmx

ExportFormat = Literal["tsv", "csv", "xlsx", "tmx", "zip"]
"""`zip` holds two line files."""
EXPORT_FORMATS: tuple[ExportFormat, ...] = get_args(ExportFormat)
_LINE_BREAK = re.compile(r"\r\n?|\n")
_TO_SURROGATES = {ord(character): 0xD800 + ord(character) for character in "\t\n\r"}
_FROM_SURROGATES = {surrogate: character for character, surrogate in _TO_SURROGATES.items()}


def serialize_corpus(
    pairs: Iterable[RawPair], format: ExportFormat, source: Language, target: Language
) -> Iterator[bytes]:
    if format == "tsv":
        return serialize_tsv(pairs)
    if format == "zip":
        return _serialize_zip(pairs, source, target)
    if format == "tmx":
        return serialize_tmx(pairs, source.tag, target.tag)
    use_language_names = source.is_common and target.is_common and source.name != target.name
    header = (source.name, target.name) if use_language_names else ("source", "target")
    rows = (pair[:2] for pair in pairs)
    return serialize_csv(header, rows) if format == "csv" else serialize_xlsx(header, rows, column_width=70)


@contextmanager
def open_line_files(pairs: Iterable[RawPair]) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Write each side to a temporary file with one text per line. A line break inside a text becomes a space."""
    with tempfile.TemporaryFile() as source_file, tempfile.TemporaryFile() as target_file:
        for pair in pairs:
            for side, text in ((source_file, pair.source), (target_file, pair.target)):
                side.write(f"{_LINE_BREAK.sub(' ', text)}\n".encode())
        source_file.seek(0)
        target_file.seek(0)
        yield source_file, target_file


def serialize_tsv(pairs: Iterable[RawPair]) -> Iterator[bytes]:
    """Write unquoted TSV, unless some text would be read back changed; then the whole file is quoted."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="surrogatepass", newline="\n") as spool:
        # Until `needs_quotes` is known, tabs and line ends are spooled as surrogates, which no decoded text contains.
        needs_quotes = has_quotes = False
        for source, target, *_ in pairs:
            line = f"{source}\t{target}\n"
            has_quotes = has_quotes or '"' in line
            if line.count("\t") + line.count("\n") > 2 or "\r" in line:
                needs_quotes = True
                line = f"{source.translate(_TO_SURROGATES)}\t{target.translate(_TO_SURROGATES)}\n"
            spool.write(line)
        spool.seek(0)
        needs_quotes = needs_quotes or (has_quotes and has_csv_quoting(spool))
        spool.seek(0)
        for lines in iter(partial(spool.readlines, MEGABYTE), []):
            yield "".join(map(_quote_line, lines) if needs_quotes else lines).encode()


def _quote_line(line: str) -> str:
    if '"' not in line and line.translate(_FROM_SURROGATES) == line:
        return line
    return (
        "\t".join('"' + cell.translate(_FROM_SURROGATES).replace('"', '""') + '"' for cell in line[:-1].split("\t"))
        + "\n"
    )


def _serialize_zip(pairs: Iterable[RawPair], source: Language, target: Language) -> Iterator[bytes]:
    use_language_names = source.is_listed and target.is_listed and source.code != target.code
    names = (f"1.{source.code}.txt", f"2.{target.code}.txt") if use_language_names else ("source.txt", "target.txt")
    with open_line_files(pairs) as sides, tempfile.TemporaryFile() as output:
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, side in zip(names, sides, strict=True):
                with archive.open(name, "w", force_zip64=True) as member:
                    shutil.copyfileobj(side, member)
        yield from read_chunks(output)
