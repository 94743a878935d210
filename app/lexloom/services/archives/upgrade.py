"""Convert an archive of an older version by running the database migrations on its rows."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import JSON, MetaData, Table, insert
from sqlalchemy.exc import IntegrityError

from lexloom.common.errors import InputError
from lexloom.common.progress import ProgressCallback
from lexloom.services.archives import layout
from lexloom.services.archives.reader import ArchiveReader, open_archive
from lexloom.services.archives.writer import stream_archive
from lexloom.storage.database import DATABASE_NAME, Store, iter_batches
from lexloom.storage.schema_versions import migrate_database
from lexloom.storage.tables.base import get_utc_now

_PROJECT_ID = 1
_STAGE = "Converting the archive"


@contextmanager
def open_upgraded_archive(path: Path, progress: ProgressCallback) -> Iterator[ArchiveReader]:
    """Open the archive at `path`, or a temporary copy of it in the current version."""
    with ExitStack() as stack:
        archive = stack.enter_context(open_archive(path))
        if archive.manifest.version != layout.VERSION:
            directory = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
            archive = stack.enter_context(open_archive(_convert_archive(archive, directory, progress)))
        yield archive


def _convert_archive(archive: ArchiveReader, directory: Path, progress: ProgressCallback) -> Path:
    schema_version, table_names = layout.OLDER_VERSIONS[archive.manifest.version]
    migrate_database(directory / DATABASE_NAME, schema_version)
    with closing(Store(directory)) as store, store.write_batch() as connection:
        (metadata := MetaData()).reflect(connection, only=sorted(table_names))
        for table in (table for table in metadata.sorted_tables if table.name in table_names):
            for column in table.columns:
                if isinstance(column.type, JSON):
                    column.type = JSON(none_as_null=True)
            for rows in iter_batches(_iter_database_rows(archive, table)):
                progress(_STAGE, 0)
                try:
                    connection.execute(insert(table), rows)
                except IntegrityError:
                    raise layout.build_duplicate_error(table) from None
    try:
        migrate_database(directory / DATABASE_NAME)
        with closing(Store(directory)) as store, (converted_path := directory / "archive.zip").open("wb") as file:
            for chunk in stream_archive(store, _PROJECT_ID, include_removed=True):
                progress(_STAGE, 0)
                file.write(chunk)
    except (LookupError, TypeError, ValueError, IntegrityError) as error:
        raise InputError(f"The archive is damaged: its rows cannot be converted ({error}).") from error
    return converted_path


def _iter_database_rows(archive: ArchiveReader, table: Table) -> Iterator[dict[str, Any]]:
    """Add the columns that archives omit. Line numbers serve as ids."""
    defaults: dict[str, Any] = {"project_id": _PROJECT_ID} if "project_id" in table.c else {}
    if table.name == "users":
        defaults = {"is_owner": False, "is_suspended": False, "created_at": get_utc_now()}
    for line_number, row in enumerate(archive.iter_rows(table), 1):
        yield row | defaults | ({"id": line_number} if "id" in table.c else {})
