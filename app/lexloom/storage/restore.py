"""Restoring a backup: preparing its database beside the current one, then committing the exchange."""

import shutil
from contextlib import closing
from pathlib import Path

from filelock import FileLock
from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.common.errors import InputError
from lexloom.storage import project_files
from lexloom.storage.data_directory import acquire_server_lock, make_private_directory
from lexloom.storage.database import DATABASE_NAME, Store
from lexloom.storage.restore_journal import RestoreJournal, apply_journal, delete_journal, read_journal, write_journal
from lexloom.storage.restored_access import read_access_state, restrict_access
from lexloom.storage.schema_versions import migrate_database, read_schema_version
from lexloom.storage.snapshots import copy_database, make_backup_path
from lexloom.storage.tables.uploads import Upload
from lexloom.storage.temporary_files import make_temporary_directory, reset_temporary_directory


def restore_backup(backup_path: Path, data_directory: Path) -> list[str]:
    """Make `backup_path` the database of `data_directory`. Return the lines of a report."""
    if read_schema_version(backup_path) is None:
        raise InputError(f"{backup_path} is not a Lexloom backup. Give a file that `lexloom backup` made.")
    make_private_directory(data_directory)
    with (
        FileLock(data_directory / "setup.lock"),
        acquire_server_lock(data_directory),
        FileLock(data_directory / "worker.lock"),
    ):
        if (interrupted_journal := read_journal(data_directory)) and interrupted_journal.is_committed:
            apply_journal(data_directory, interrupted_journal)
            interrupted_journal = None
        write_journal(data_directory, RestoreJournal(str(backup_path)))
        try:
            journal = _prepare_restore(backup_path, data_directory)
            write_journal(data_directory, journal)
        except Exception:
            reset_temporary_directory(data_directory, "restore")
            if not interrupted_journal:
                delete_journal(data_directory)
            raise
        apply_journal(data_directory, journal)
    return journal.report


def _prepare_restore(backup_path: Path, data_directory: Path) -> RestoreJournal:
    database_path = data_directory / DATABASE_NAME
    staging_directory = reset_temporary_directory(data_directory, "restore")
    copy_database(backup_path, staging_directory / DATABASE_NAME)
    migrate_database(staging_directory / DATABASE_NAME)
    replaced_path = make_backup_path(data_directory, "before-restore")
    journal = RestoreJournal(str(backup_path), is_committed=True, kept_name=replaced_path.name)
    with closing(Store(staging_directory)) as staged_store, staged_store.write() as session:
        access_report = restrict_access(session, read_access_state(database_path))
        _copy_back_uploads(session, backup_path.with_suffix(""), data_directory)
        discarded_count = _close_incomplete_uploads(session, data_directory)
        paths = project_files.list_project_files(data_directory)
        unreferenced = set(project_files.select_unreferenced(session, paths))
    for path in paths:
        if path in unreferenced and project_files.UPLOADED_PATH.fullmatch(path):
            journal.moved_paths.append(path)
        # A run's files are named by its id, which may stand for another run in the backup.
        elif path in unreferenced or project_files.RUN_PATH.fullmatch(path):
            journal.deleted_paths.append(path)

    journal.report.append(f"Restored {backup_path} to {data_directory}.")
    if database_path.exists():
        journal.report.append(f"The replaced database is {replaced_path}.")
    if journal.moved_paths:
        journal.report.append(f"Uploaded files that the backup does not list are in {replaced_path.with_suffix('')}.")
    if journal.deleted_paths:
        journal.report.append("Model files that may not match the backup were deleted. They can be computed again.")
    if discarded_count:
        journal.report.append(f"Unconfirmed uploads discarded, since their files are missing: {discarded_count:,}.")
    journal.report += access_report
    return journal


def _copy_back_uploads(session: Session, moved_files_directory: Path, data_directory: Path) -> None:
    """Copy back the uploads that an earlier restore moved aside with the database now being restored."""
    for path in filter(project_files.UPLOADED_PATH.fullmatch, project_files.list_referenced_files(session)):
        destination = data_directory / "projects" / path
        if (moved_files_directory / path).is_file() and not destination.exists():
            destination.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            staged_path = make_temporary_directory(data_directory, "restore") / "upload"
            shutil.copy(moved_files_directory / path, staged_path)
            staged_path.replace(destination)


def _close_incomplete_uploads(session: Session, data_directory: Path) -> int:
    """Close and count the uploads whose files are missing. One with a finished draft needs no files."""
    closed_count = 0
    for upload in session.scalars(select(Upload).where(~Upload.closed, ~Upload.draft_ready)).all():
        upload.closed = not all(
            (data_directory / "projects" / path).is_file() for path in project_files.list_upload_files(upload)
        )
        closed_count += upload.closed
    return closed_count
