"""Periodic maintenance that the worker runs between jobs."""

import logging

from sqlalchemy import select

from lexloom.common.errors import UserError
from lexloom.services.access_control.idempotency import delete_expired_keys
from lexloom.services.projects.deletion import purge_expired_projects
from lexloom.storage.daily_backups import create_daily_backup
from lexloom.storage.database import Store
from lexloom.storage.erasure import run_pending_erasure
from lexloom.storage.snapshots import get_backup_directory
from lexloom.storage.tables.projects import Project

logger = logging.getLogger(__name__)


def run_maintenance(store: Store) -> None:
    """Purge expired projects, then create the daily backup, which must not contain them."""
    purge_expired_projects(store)
    run_pending_erasure(store)
    delete_expired_keys(store)
    with store.read() as session:
        # After the last project is purged, new backups must still rotate out those that contain it.
        if not session.scalar(select(Project.id).limit(1)) and not any(
            get_backup_directory(store.data_directory).glob("daily-*")
        ):
            return
    try:
        create_daily_backup(store)
    except (UserError, OSError) as error:
        logger.error("No daily copy was made. %s", error)
