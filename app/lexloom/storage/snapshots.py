"""Consistent snapshots of a database that may be in use."""

import sqlite3
from contextlib import closing
from pathlib import Path

from lexloom.common.errors import InputError
from lexloom.common.outputs import stage_files
from lexloom.storage.database import connect_database
from lexloom.storage.tables.base import get_utc_now


def connect_for_reading(database_path: Path) -> sqlite3.Connection:
    """Open a connection that leaves the database files unchanged, provided that it only reads."""
    # Mode "ro" leaves new -wal and -shm files behind; mode "rw" checkpoints a WAL that a crash left.
    return connect_database(database_path, "ro" if Path(f"{database_path.resolve()}-wal").exists() else "rw")


def get_backup_directory(data_directory: Path) -> Path:
    return data_directory / "backups"


def make_backup_path(data_directory: Path, prefix: str) -> Path:
    """Return a new timestamped path in `backups/`, creating that directory if necessary."""
    get_backup_directory(data_directory).mkdir(mode=0o700, exist_ok=True)
    return get_backup_directory(data_directory) / f"{prefix}-{get_utc_now():%Y-%m-%d-%H%M%S-%f}.sqlite"


def copy_database(database_path: Path, destination: Path) -> None:
    """Write a verified single-file snapshot to `destination` atomically, without the bytes of deleted rows."""
    with stage_files([destination], mode=0o600) as (staged_path,):
        try:
            with (
                closing(connect_for_reading(database_path)) as original,
                closing(connect_database(staged_path)) as copy,
            ):
                copy.execute("PRAGMA journal_mode=OFF")
                original.backup(copy)
                copy.execute("PRAGMA journal_mode=OFF")  # `backup` copied the original's WAL mode.
                (check_result,) = copy.execute("PRAGMA quick_check(1)").fetchone()
                if check_result != "ok":
                    raise InputError(f"{database_path} is damaged: {' '.join(check_result.split())}.")
                copy.execute("INSERT INTO pair_search (pair_search) VALUES ('optimize')")
                copy.execute("VACUUM")
        except sqlite3.DatabaseError as error:
            raise InputError(f"{database_path} could not be copied to {destination}: {error}.") from error
        finally:
            for suffix in ("-wal", "-shm", "-journal"):
                Path(f"{staged_path}{suffix}").unlink(missing_ok=True)
