"""Extract `.gz` and `.zip` files, within the limits on size, file count and nesting."""

import gzip
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Literal

from lexloom.common.errors import InputError
from lexloom.common.limits import (
    MAX_ARCHIVE_DEPTH,
    MAX_COMPRESSION_RATIO,
    MAX_FILE_BYTES,
    MAX_FILES,
    MEGABYTE,
    check_count,
)
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.files.office_package import find_word_document_part

MIN_EXTRACTION_LIMIT_BYTES = 16 * MEGABYTE
"""The compression ratio is not limited below this extracted size."""
ZIP_ERRORS = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, UnicodeError)
_MAX_MEDIA_TYPE_BYTES = 256
_AUXILIARY_SUFFIXES = (".lift-ranges", ".ldml", ".dtd", ".xcs", ".xsd", ".rng", ".sch")
_DICTIONARY_SUFFIXES = (".tbx", ".csv", ".tsv", ".xlsx", ".xls", ".ods")
_WORKBOOK_PARTS = frozenset({"xl/workbook.xml", "xl/workbook.bin", "content.xml"})


@contextmanager
def open_extracted_files(files: Iterable[InputFile]) -> Iterator[list[InputFile]]:
    """As `extract_archives`, into a temporary directory."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary_directory:
        extracted_files = extract_archives(files, Path(temporary_directory))
        if len(extracted_files) > MAX_FILES:
            raise InputError(f"There are more than {MAX_FILES:,} files, the limit for one import.")
        yield extracted_files


def extract_archives(files: Iterable[InputFile], output_directory: Path) -> list[InputFile]:
    """Replace each archive by its members, which are written to `output_directory` under generated names."""
    extracted_files: list[InputFile] = []
    for file in files:
        if file.path.is_dir():
            raise InputError(f"{file.name} is a directory. Give the files in it, or a .zip of them.")
        if not file.path.exists():
            raise InputError(f"There is no file {file.path}.")
        if not file.path.is_file():
            # A pipe can be read only once, and the readers look ahead.
            with file.path.open("rb") as stream:
                file = _ArchiveExtractor(file.name, output_directory, MAX_FILE_BYTES).copy_stream(stream, file.name)
        size = file.path.stat().st_size
        check_count(file.name, size, "bytes", MAX_FILE_BYTES, "Split it.")
        try:
            extracted_files += _ArchiveExtractor(
                file.name, output_directory, compute_extraction_limit(size)
            ).extract_file(file, 0)
        except ZIP_ERRORS as error:
            raise InputError(f"{file.name} is damaged or incomplete: {error}.") from None
    return extracted_files


def compute_extraction_limit(compressed_bytes: int) -> int:
    return min(MAX_FILE_BYTES, max(MIN_EXTRACTION_LIMIT_BYTES, MAX_COMPRESSION_RATIO * compressed_bytes))


def detect_office_kind(archive: zipfile.ZipFile) -> Literal["docx", "odt", "spreadsheet"] | None:
    """Return None for a zip archive that is no office document."""
    names = set(archive.namelist())
    if {"mimetype", "content.xml"} <= names:
        with archive.open("mimetype") as stream:
            if stream.read(_MAX_MEDIA_TYPE_BYTES).endswith(b".text"):
                return "odt"
    if find_word_document_part(archive):
        return "docx"
    return "spreadsheet" if names & _WORKBOOK_PARTS else None


class _ArchiveExtractor:
    """Applies one limit on bytes and files to an archive and all archives nested in it."""

    def __init__(self, name: str, output_directory: Path, max_bytes: int) -> None:
        self.name = name
        self.output_directory = output_directory
        self.max_bytes = max_bytes
        self.written_bytes = 0
        self.file_count = 0

    def extract_file(self, file: InputFile, depth: int) -> Iterator[InputFile]:
        if depth > MAX_ARCHIVE_DEPTH:
            raise InputError(f"{self.name} holds archives within archives more than {MAX_ARCHIVE_DEPTH} deep.")
        signature = file.read_head(4)
        if signature.startswith(b"\x1f\x8b"):
            with gzip.open(file.path) as stream:
                extracted_file = self.copy_stream(stream, file.name[:-3] if file.suffix == ".gz" else file.name)
            yield from self.extract_file(extracted_file, depth + 1)
        elif signature in (b"PK\x03\x04", b"PK\x05\x06"):
            yield from self._extract_zip(file, depth)
        else:
            yield file

    def copy_stream(self, stream: IO[bytes] | gzip.GzipFile, name: str) -> InputFile:
        self.file_count += 1
        if self.file_count > MAX_FILES:
            raise InputError(f"{self.name} holds more than the limit of {MAX_FILES:,} files.")
        with tempfile.NamedTemporaryFile(dir=self.output_directory, delete=False) as output:
            while block := stream.read(MEGABYTE):
                self.written_bytes += len(block)
                self._check_size(self.written_bytes)
                output.write(block)
        return InputFile(Path(output.name), name)

    def _extract_zip(self, file: InputFile, depth: int) -> Iterator[InputFile]:
        with zipfile.ZipFile(file.path) as archive:
            is_office_file = detect_office_kind(archive) is not None
            members = archive.infolist() if is_office_file else _select_members(archive.infolist())
            self._check_size(self.written_bytes + sum(member.file_size for member in members))
            if is_office_file:
                yield file
                return
            if not members:
                raise InputError(f"{file.name} is an empty archive.")
            for member in sorted(members, key=lambda member: member.filename):
                if member.flag_bits & 1:
                    raise InputError(f"{file.name} is locked with a password. Unpack it first.")
                with archive.open(member) as stream:
                    extracted_file = self.copy_stream(stream, member.filename)
                yield from self.extract_file(extracted_file, depth + 1)

    def _check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise InputError(
                f"{self.name} unpacks to more than {self.max_bytes // MEGABYTE:,} MB. The limit is "
                f"{MAX_FILE_BYTES // MEGABYTE:,} MB, and {MAX_COMPRESSION_RATIO} times the size of the packed file."
            )


def _select_members(members: list[zipfile.ZipInfo]) -> list[zipfile.ZipInfo]:
    """Return the members to read, without a LIFT export's writing systems, media, settings and backups."""
    paths = {
        member: path
        for member in members
        if not member.filename.endswith(("/", "\\"))
        and not _is_auxiliary(path := PurePosixPath(member.filename.replace("\\", "/").lower()))
    }
    lift_directories = {path.parent for path in paths.values() if path.suffix == ".lift"}
    return [member for member, path in paths.items() if not _is_lift_companion(path, lift_directories)]


def _is_lift_companion(path: PurePosixPath, lift_directories: set[PurePosixPath]) -> bool:
    if path.suffix == ".lift":
        return False
    if path.parent in lift_directories:
        return path.suffix not in _DICTIONARY_SUFFIXES
    return not lift_directories.isdisjoint(path.parents)


def _is_auxiliary(path: PurePosixPath) -> bool:
    is_hidden = any(part.startswith((".", "~$", "__macosx")) and part != ".." for part in path.parts)
    is_boilerplate = path.stem in ("thumbs", "desktop", "readme", "license", "licence", "copying")
    return is_hidden or is_boilerplate or path.suffix in _AUXILIARY_SUFFIXES
