"""Connections to the database of a data directory."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from itertools import batched
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.orm import Session, sessionmaker

DATABASE_NAME = "lexloom.sqlite"
LOCK_TIMEOUT_SECONDS = 30
BATCH_ROWS = 1000
BATCH_PAUSE_SECONDS = 0.003
_LOCK_RETRY_SECONDS = 0.001
_CHECKPOINT_TIMEOUT_SECONDS = 0.05
# On macOS, a plain fsync leaves the data in the drive's cache. Other systems ignore `fullfsync`.
CONNECTION_PRAGMAS = ("fullfsync=ON", "secure_delete=ON")
_CREATE_SEARCH_TERMS_SQL = "CREATE VIRTUAL TABLE temp.pair_search_terms USING fts5vocab(main, pair_search, instance)"
"""A view of the full-text index's terms in order. It stores nothing."""


class Store:
    """One data directory. It allows any number of reading threads, and one writer at a time per process."""

    def __init__(self, data_directory: Path) -> None:
        self.data_directory = data_directory
        self.database_path = data_directory / DATABASE_NAME
        self._read_engine = _create_engine(
            self.database_path,
            ["query_only=ON"],
            lambda connection: connection.exec_driver_sql("BEGIN"),
            pool_size=10,
            max_overflow=-1,
        )
        self._write_engine = _create_write_engine(self.database_path, synchronous="FULL")
        # A later durable commit, the one that publishes them, also makes these batches durable.
        self._batch_engine = _create_write_engine(self.database_path, synchronous="NORMAL")
        self._last_batch_end_time = 0.0
        self._write_sessions = sessionmaker(self._write_engine, expire_on_commit=False)

    def read(self) -> Session:
        """Return a read-only session, for a `with` block. It sees the snapshot at the time of its first query."""
        return Session(self._read_engine)

    def write(self) -> AbstractContextManager[Session]:
        """Return a transaction that is durable when its block exits. Keep it short, and never nest two."""
        return self._write_sessions.begin()

    @contextmanager
    def write_batch(self) -> Iterator[Connection]:
        """Open one short transaction of a bulk write, after a pause that lets interactive writes take the lock."""
        time.sleep(max(0, self._last_batch_end_time + BATCH_PAUSE_SECONDS - time.monotonic()))
        with self._batch_engine.begin() as connection:
            yield connection
        self._last_batch_end_time = time.monotonic()

    def truncate_wal(self) -> bool:
        """Truncate the write-ahead log. Return False if a reader, a writer or a full disk prevented that."""
        with (
            suppress(sqlite3.Error),
            closing(connect_database(self.database_path, timeout=_CHECKPOINT_TIMEOUT_SECONDS)) as connection,
        ):
            # Only TRUNCATE blocks writers, so PASSIVE does the copying first.
            connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
            is_busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            return not is_busy
        return False

    def get_project_directory(self, project_id: int) -> Path:
        return self.data_directory / "projects" / str(project_id)

    def get_run_directory(self, project_id: int, run_id: int) -> Path:
        return self.get_project_directory(project_id) / "runs" / str(run_id)

    def close(self) -> None:
        for engine in (self._read_engine, self._write_engine, self._batch_engine):
            engine.dispose()


def connect_database(
    database_path: Path, mode: Literal["ro", "rw"] = "rw", timeout: float = LOCK_TIMEOUT_SECONDS
) -> sqlite3.Connection:
    """Open an autocommit connection to an existing file."""
    uri = f"{build_file_uri(str(database_path.absolute()))}?mode={mode}"
    connection = sqlite3.connect(uri, uri=True, timeout=timeout, isolation_level=None)
    try:
        for pragma in CONNECTION_PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def build_file_uri(path: str) -> str:
    """Separators are escaped too: `Path.as_uri` makes the server of a UNC path an authority, which SQLite rejects."""
    return f"file:{quote(os.fsencode(path), safe='')}"


def iter_batches[Row](rows: Iterable[Row], size: int = BATCH_ROWS) -> Iterator[list[Row]]:
    return map(list, batched(rows, size, strict=False))


def _create_write_engine(database_path: Path, synchronous: str) -> Engine:
    pragmas = [f"synchronous={synchronous}", "foreign_keys=ON", "journal_size_limit=67108864", "busy_timeout=0"]
    return _create_engine(database_path, pragmas, _acquire_write_lock, pool_size=1, max_overflow=0)


def _create_engine(
    database_path: Path, pragmas: list[str], begin: Callable[[Connection], object], *, pool_size: int, max_overflow: int
) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(database_path)),
        connect_args={"isolation_level": None, "timeout": LOCK_TIMEOUT_SECONDS},
        pool_size=pool_size,
        max_overflow=max_overflow,
        hide_parameters=True,
    )
    event.listen(engine, "begin", begin)

    @event.listens_for(engine, "connect")
    def configure_connection(connection: sqlite3.Connection, _: object) -> None:
        connection.execute(_CREATE_SEARCH_TERMS_SQL)
        for pragma in (*CONNECTION_PRAGMAS, *pragmas):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _acquire_write_lock(connection: Connection) -> None:
    """Poll for the lock: SQLite's busy handler backs off to 100 ms and would miss the pauses between batches."""
    deadline = time.monotonic() + LOCK_TIMEOUT_SECONDS
    while True:
        try:
            connection.connection.cursor().execute("BEGIN IMMEDIATE")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(_LOCK_RETRY_SECONDS)
