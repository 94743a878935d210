"""The journal that makes a restore atomic.

Until the journal is committed, a restore has changed nothing that the old database refers to. After that, every step
can be repeated, and whichever command next opens the data directory completes them.
"""

import json
import logging
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from lexloom.common.errors import InputError
from lexloom.storage.database import DATABASE_NAME
from lexloom.storage.project_files import delete_path
from lexloom.storage.snapshots import get_backup_directory
from lexloom.storage.temporary_files import make_temporary_directory, reset_temporary_directory

JOURNAL_NAME = ".lexloom-restore.json"

logger = logging.getLogger(__name__)


@dataclass
class RestoreJournal:
    backup: str
    is_committed: bool = False
    kept_name: str = ""
    """In `backups/`: the replaced database and, without its suffix, the directory for `moved_paths`."""
    moved_paths: list[str] = field(default_factory=list)
    deleted_paths: list[str] = field(default_factory=list)
    report: list[str] = field(default_factory=list)


def read_journal(data_directory: Path) -> RestoreJournal | None:
    path = data_directory / JOURNAL_NAME
    return RestoreJournal(**json.loads(path.read_bytes())) if path.exists() else None


def write_journal(data_directory: Path, journal: RestoreJournal) -> None:
    with (staged_path := make_temporary_directory(data_directory, "restore") / "journal").open("wb") as stream:
        stream.write(json.dumps(asdict(journal)).encode())
        stream.flush()
        os.fsync(stream.fileno())
    staged_path.replace(data_directory / JOURNAL_NAME)


def delete_journal(data_directory: Path) -> None:
    reset_temporary_directory(data_directory, "restore")
    (data_directory / JOURNAL_NAME).unlink()


def apply_journal(data_directory: Path, journal: RestoreJournal) -> None:
    """Carry out a committed restore. The caller holds `setup.lock`."""
    database_path = data_directory / DATABASE_NAME
    replaced_path = get_backup_directory(data_directory) / journal.kept_name
    try:
        if (staged_database := make_temporary_directory(data_directory, "restore") / DATABASE_NAME).exists():
            # The files are moved, not copied: the old database may be too damaged to read.
            for suffix in ("-wal", "-shm", ""):
                if (old_file := Path(f"{database_path}{suffix}")).exists():
                    old_file.rename(f"{replaced_path}{suffix}")
            staged_database.rename(database_path)
        for path in journal.moved_paths:
            if (source := data_directory / "projects" / path).exists():
                destination = replaced_path.with_suffix("") / path
                destination.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                source.rename(destination)
        for path in journal.deleted_paths:
            delete_path(data_directory / "projects" / path)
        delete_journal(data_directory)
    except OSError as error:
        raise InputError(
            f"The restore of {journal.backup} to {data_directory} is unfinished: {error}. Nothing is lost. "
            "Close any program that has those files open, then run `lexloom serve`, which finishes the restore."
        ) from error


def recover_restore(data_directory: Path) -> None:
    """Complete or roll back an interrupted restore, and say which. The caller holds `setup.lock`."""
    if not (journal := read_journal(data_directory)):
        return
    if journal.is_committed:
        apply_journal(data_directory, journal)
        logger.warning("An interrupted restore has now been completed.\n%s", "\n".join(journal.report))
    elif (data_directory / DATABASE_NAME).exists():
        delete_journal(data_directory)
        logger.warning("The restore of %s was interrupted and changed nothing. Run it again.", journal.backup)
    else:
        raise InputError(
            f"The restore of {journal.backup} to {data_directory} was interrupted, and there is no database yet. Run "
            f"`lexloom restore` again or, to start with no data, delete {data_directory / JOURNAL_NAME}."
        )
