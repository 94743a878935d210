"""Automatic daily backups of the database, and their rotation."""

import logging
import shutil
import time

from lexloom.storage.database import Store
from lexloom.storage.project_files import delete_path
from lexloom.storage.snapshots import copy_database, get_backup_directory, make_backup_path

MAX_DAILY_BACKUPS = 7
_DAY_SECONDS = 24 * 3600
_PARTIAL_BACKUP_PATTERNS = (".lexloom-*.part*", ".daily-*.part*", ".before-upgrade-*.part*")

logger = logging.getLogger(__name__)


def create_daily_backup(store: Store) -> None:
    """Create a backup unless the latest is under a day old. Expired ones are deleted only after it succeeds."""
    backup_paths = sorted(get_backup_directory(store.data_directory).glob("daily-*.sqlite"))
    if backup_paths and abs(time.time() - backup_paths[-1].stat().st_mtime) < _DAY_SECONDS:
        return
    if shutil.disk_usage(store.data_directory).free < 3 * store.database_path.stat().st_size:
        logger.warning("No daily copy was made, as it would nearly fill the disk")
        return
    copy_database(store.database_path, new_path := make_backup_path(store.data_directory, "daily"))
    logger.info("Made the daily copy %s", new_path)
    for expired_path in [*backup_paths, new_path][:-MAX_DAILY_BACKUPS]:
        delete_path(expired_path)


def delete_partial_backups(store: Store) -> None:
    """Delete the incomplete files that a killed process left in `backups/`."""
    for pattern in _PARTIAL_BACKUP_PATTERNS:
        for path in get_backup_directory(store.data_directory).glob(pattern):
            delete_path(path)
