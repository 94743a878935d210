"""Creation, migration and locking of a data directory."""

import logging
from contextlib import AbstractContextManager
from pathlib import Path

from filelock import FileLock, Timeout

from lexloom.common.errors import ConflictError, InputError
from lexloom.storage.database import DATABASE_NAME, Store
from lexloom.storage.restore_journal import JOURNAL_NAME, recover_restore
from lexloom.storage.schema_versions import list_schema_versions, migrate_database, read_schema_version
from lexloom.storage.snapshots import copy_database, make_backup_path

logger = logging.getLogger(__name__)


class DataDirectoryInUseError(ConflictError):
    """A server is running on the data directory."""


def open_store(data_directory: Path) -> Store:
    """Open the data directory, creating or migrating it. A newer format is rejected before anything is written."""
    _recover_interrupted_restore(data_directory)
    if read_schema_version(data_directory / DATABASE_NAME) != list_schema_versions()[-1]:
        make_private_directory(data_directory)
        with FileLock(data_directory / "setup.lock"):
            _create_or_migrate(data_directory)
    return Store(data_directory)


def open_existing_store(data_directory: Path) -> Store:
    """Like `open_store`, but raise `InputError` instead of creating a database."""
    find_database(data_directory)
    return open_store(data_directory)


def find_database(data_directory: Path) -> Path:
    _recover_interrupted_restore(data_directory)
    if read_schema_version(database_path := data_directory / DATABASE_NAME) is None:
        raise InputError(
            f"{data_directory} is not a Lexloom data directory: it has no database {DATABASE_NAME}. "
            "Check --data-dir, or create the data directory with `lexloom serve`."
        )
    return database_path


def make_private_directory(data_directory: Path) -> None:
    if data_directory.exists() and not data_directory.is_dir():
        raise InputError(f"{data_directory} is a file; the data directory must be a directory.")
    data_directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A non-empty directory may be shared deliberately, so its mode is kept. Lexloom's files in it are still private.
    if not any(data_directory.iterdir()):
        data_directory.chmod(0o700)


def acquire_server_lock(data_directory: Path) -> AbstractContextManager[object]:
    """Take `server.lock` for a `with` block, as a running server does. The OS releases it however the process exits."""
    try:
        return FileLock(data_directory / "server.lock").acquire(timeout=0)
    except Timeout:
        raise DataDirectoryInUseError(f"Lexloom is running on {data_directory}. Stop it first.") from None


def _recover_interrupted_restore(data_directory: Path) -> None:
    """Complete or roll back an interrupted restore. A running restore holds the lock, so this waits for it."""
    if (data_directory / JOURNAL_NAME).exists():
        with FileLock(data_directory / "setup.lock"):
            recover_restore(data_directory)


def _create_or_migrate(data_directory: Path) -> None:
    database_path = data_directory / DATABASE_NAME
    version = read_schema_version(database_path)
    if version is None:
        database_path.touch(mode=0o600)
        migrate_database(database_path)
    elif version != list_schema_versions()[-1]:
        with acquire_server_lock(data_directory):
            backup_path = make_backup_path(data_directory, "before-upgrade")
            copy_database(database_path, backup_path)
            logger.info("Upgrading the data directory from format %s. A backup is at %s", version, backup_path)
            migrate_database(database_path)
