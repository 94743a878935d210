"""Read an archive, validating each row against its table's schema."""

import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from pydantic import ValidationError
from sqlalchemy import Table

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_COMPRESSION_RATIO, MAX_IN_MEMORY_BYTES, MEGABYTE
from lexloom.services.archives import layout

_NOT_AN_ARCHIVE = (
    "This is not a Lexloom project archive, or it is damaged or incomplete. "
    "To bring in text, make a project and add the file there."
)


class ArchiveReader:
    def __init__(self, zip_file: zipfile.ZipFile) -> None:
        self._zip_file = zip_file
        files = zip_file.infolist()
        max_size = MAX_COMPRESSION_RATIO * sum(file.compress_size for file in files) + MAX_IN_MEMORY_BYTES
        if sum(file.file_size for file in files) > max_size:
            raise InputError("This file unpacks to far more than any real project would, so it was not read.")
        if layout.MANIFEST not in zip_file.namelist() or any(file.flag_bits & 1 for file in files):
            raise InputError(_NOT_AN_ARCHIVE)
        with zip_file.open(layout.MANIFEST) as file:
            self.manifest = _parse_manifest(file.read(MEGABYTE))

    def iter_rows(self, table: Table, column_names: Collection[str] = ()) -> Iterator[dict[str, Any]]:
        """Read only `column_names`, if any are given."""
        name, validator, line_number = layout.get_file_name(table), layout.build_row_validator(table, column_names), 0
        if name not in self._zip_file.namelist():
            raise InputError(f"The archive is incomplete: it has no {name}.")
        parent_row_counts = {
            key: self.manifest.rows.get(parent.name, 0) for key, parent in layout.get_foreign_keys(table).items()
        }
        with self._zip_file.open(name) as file:
            for line_number, line in enumerate(iter(lambda: file.readline(MAX_IN_MEMORY_BYTES), b""), 1):
                if len(line) == MAX_IN_MEMORY_BYTES and not line.endswith(b"\n"):
                    raise InputError(
                        f"Line {line_number:,} of {name} exceeds the maximum of {MAX_IN_MEMORY_BYTES:,} bytes."
                    )
                try:
                    row = validator.validate_json(line)
                except ValidationError as error:
                    problem = error.errors()[0]
                    raise _build_damage_error(
                        name, line_number, ": ".join([*map(str, problem["loc"][:1]), problem["msg"]])
                    ) from None
                for key, row_count in parent_row_counts.items():
                    if row[key] is not None and not 1 <= row[key] <= row_count:
                        raise _build_damage_error(
                            name, line_number, f"{key} points to line {row[key]}, which does not exist"
                        )
                yield row
        if line_number != (expected_count := self.manifest.rows.get(table.name, 0)):
            raise InputError(
                f"The archive is damaged: {name} has {line_number:,} lines, and should have {expected_count:,}."
            )


@contextmanager
def open_archive(file: Path | IO[bytes]) -> Iterator[ArchiveReader]:
    try:
        with zipfile.ZipFile(file) as zip_file:
            yield ArchiveReader(zip_file)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(_NOT_AN_ARCHIVE) from error


def _parse_manifest(text: bytes) -> layout.ArchiveManifest:
    try:
        manifest = layout.ArchiveManifest.model_validate_json(text)
    except ValidationError:
        raise InputError(_NOT_AN_ARCHIVE) from None
    if manifest.format == layout.FORMAT and manifest.version > layout.VERSION:
        raise InputError(
            f"This archive was made by a newer release of Lexloom: its version is {manifest.version}, and this "
            f"release reads versions up to {layout.VERSION}. Upgrade Lexloom to import it."
        )
    is_known_version = manifest.version == layout.VERSION or manifest.version in layout.OLDER_VERSIONS
    if not is_known_version or (manifest.format, manifest.rows.get("projects")) != (layout.FORMAT, 1):
        raise InputError(_NOT_AN_ARCHIVE)
    return manifest


def _build_damage_error(name: str, line_number: int, problem: str) -> InputError:
    return InputError(f"The archive is damaged at line {line_number:,} of {name}. {problem}.")
