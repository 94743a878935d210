"""Removing the bytes of deleted rows from the database file, the search index and the write-ahead log.

`secure_delete` zeroes a row as it is deleted, but not the stale copies that page splits left. Only `VACUUM` does, and
it holds the write lock throughout, so a large database is vacuumed only while nobody is saving.
"""

import logging
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from lexloom.storage.database import Store, connect_database

MAX_IMMEDIATE_VACUUM_BYTES = 16 * 1024 * 1024
MIN_IDLE_SECONDS = 600
_MERGE_PAGE_COUNT = 100
_PENDING_FILE = ".lexloom-erasure"

logger = logging.getLogger(__name__)


def request_erasure(store: Store) -> None:
    """Call before deleting the rows, so that a crash cannot lose the request."""
    (store.data_directory / _PENDING_FILE).touch()


def run_pending_erasure(store: Store) -> None:
    """Only the worker calls this, between jobs. What cannot be done now stays pending."""
    if not (pending_file := store.data_directory / _PENDING_FILE).exists():
        return
    database_bytes = store.database_path.stat().st_size
    can_lock = database_bytes <= MAX_IMMEDIATE_VACUUM_BYTES or _measure_idle_seconds(store) >= MIN_IDLE_SECONDS
    # `VACUUM` writes a temporary copy, and then that copy to the log.
    if not can_lock or shutil.disk_usage(store.data_directory).free < 3 * database_bytes:
        return
    merge_search_index(store)
    try:
        with closing(connect_database(store.database_path)) as connection:
            connection.execute("VACUUM")
    except sqlite3.OperationalError as error:
        logger.warning("The text of purged projects is not yet erased from the database: %s", error)
        return
    if store.truncate_wal():
        pending_file.unlink()
        logger.info("The text of purged projects is erased from the database")


def merge_search_index(store: Store) -> None:
    """Merge the FTS5 segments into one, in batches. A deleted row's terms stay in a segment until it is merged."""
    page_count = -_MERGE_PAGE_COUNT  # A negative count starts a merge of all segments; a positive one continues it.
    while True:
        with store.write_batch() as connection:
            changes_before = connection.exec_driver_sql("SELECT total_changes()").scalar_one()
            connection.exec_driver_sql("INSERT INTO pair_search (pair_search, rank) VALUES ('merge', ?)", (page_count,))
            if connection.exec_driver_sql("SELECT total_changes()").scalar_one() - changes_before < 2:
                return
        page_count = _MERGE_PAGE_COUNT


def _measure_idle_seconds(store: Store) -> float:
    files = (store.database_path, Path(f"{store.database_path}-wal"))
    return time.time() - max(file.stat().st_mtime for file in files if file.exists())
