"""Create a project from an archive.

Until it is published the project is marked deleted and has no members, so it is invisible, and is
purged if the import is abandoned.
"""

from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from sqlalchemy import Table, insert, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from lexloom.common.errors import InputError, NotFoundError
from lexloom.common.limits import MAX_USER_NAME_CHARACTERS
from lexloom.common.progress import ProgressCallback
from lexloom.common.sides import SIDES
from lexloom.services.access_control import accounts
from lexloom.services.access_control.commands import AccountCommand
from lexloom.services.archives import layout
from lexloom.services.archives.reader import ArchiveReader, open_archive
from lexloom.services.archives.sanitization import (
    sanitize_alignment_settings,
    sanitize_field_change,
    validate_key_histories,
    validate_project_profiles,
)
from lexloom.services.archives.upgrade import open_upgraded_archive
from lexloom.services.corpus.current_run import request_alignment
from lexloom.services.corpus.pair_search import TermTokenizer, index_pairs
from lexloom.services.corpus.pairs import count_pairs
from lexloom.services.jobs.job_queue import submit_job
from lexloom.services.profiles.requested_profiles import has_pending_profiles, request_profile_update
from lexloom.storage.batch_deletion import delete_project_rows
from lexloom.storage.database import Store, iter_batches
from lexloom.storage.project_files import stage_file
from lexloom.storage.rows import get_inserted_ids, insert_row
from lexloom.storage.tables.accounts import Member, User
from lexloom.storage.tables.base import get_utc_now
from lexloom.storage.tables.jobs import Job
from lexloom.storage.tables.projects import Project

JOB_KIND = "import_archive"
_ROWS_PER_BATCH = 500
_REQUIRED_PROJECT_COLUMNS = ("name", "source_tag", "source_name", "target_tag", "target_name")
"""Every archive version has these. The job sets the others, after any conversion."""


def request_archive_import(command: AccountCommand, user_id: int, file: IO[bytes]) -> Job:
    with open_archive(file) as archive:
        # Exhausting the iterator verifies the row count of 1.
        *_, row = archive.iter_rows(layout.PROJECTS, _REQUIRED_PROJECT_COLUMNS)
    project = Project(**row, deleted_at=get_utc_now())
    file.seek(0)

    def queue_import(session: Session, staged_path: Path) -> Job:
        destination = _get_archive_path(command.store, insert_row(session, project).id)
        destination.parent.mkdir(parents=True, exist_ok=True)
        staged_path.replace(destination)
        title = f"Import of {project.name}"
        return submit_job(session, project_id=project.id, author_id=user_id, kind=JOB_KIND, title=title)

    with stage_file(command.store, file) as staged_path:
        return command.run(queue_import, staged_path)


def list_archive_imports(session: Session, user_id: int, limit: int = 5) -> Sequence[Job]:
    query = select(Job).where(Job.kind == JOB_KIND, Job.author_id == user_id)
    return session.scalars(query.order_by(Job.id.desc()).limit(limit)).all()


def get_archive_import(session: Session, user_id: int, job_id: int) -> Job:
    job = session.get(Job, job_id)
    if not job or (job.kind, job.author_id) != (JOB_KIND, user_id):
        raise NotFoundError("You have started no such import.")
    return job


def import_archive_rows(store: Store, project_id: int, user_id: int, progress: ProgressCallback) -> None:
    tables = layout.list_archived_tables()
    delete_project_rows(store, project_id, tables)  # An interrupted attempt may have left rows.
    if not _get_archive_path(store, project_id).is_file():
        raise InputError("The uploaded archive is no longer on the server. Upload it again.")
    with open_upgraded_archive(_get_archive_path(store, project_id), progress) as archive:
        *_, project_row = archive.iter_rows(layout.PROJECTS)
        project_row["alignment_settings"] = sanitize_alignment_settings(project_row["alignment_settings"])
        validate_project_profiles(project_row)
        with store.write_batch() as connection:
            connection.execute(update(Project).filter_by(id=project_id).values(project_row))
        ids_by_table: dict[Table, Sequence[int]] = {layout.USERS: _import_authors(store, archive, user_id)}
        term_tokenizers = [*map(TermTokenizer, Project(stored_profiles=project_row["stored_profiles"]).profiles)]
        imported_count, total_count = 0, sum(archive.manifest.rows.values())
        for table in tables:
            ids_by_table[table] = new_ids = array("q")
            references = [(name, ids_by_table[parent]) for name, parent in layout.get_foreign_keys(table).items()]
            for rows in iter_batches(archive.iter_rows(table), _ROWS_PER_BATCH):
                progress("Reading the archive", min(imported_count / max(total_count, 1), 1))
                for row in rows:
                    if table.name == "field_changes":
                        sanitize_field_change(row)
                    validate_key_histories(table, row)
                    row |= {name: parent_ids[row[name] - 1] for name, parent_ids in references if row[name]}
                    row |= {"project_id": project_id} if "project_id" in table.c else {}
                new_ids.extend(_store_rows(store, table, rows, term_tokenizers))
                imported_count += len(rows)


def publish_project(session: Session, project_id: int, user_id: int) -> None:
    session.get_one(Project, project_id).deleted_at = None
    session.add(Member(project_id=project_id, user_id=user_id, role="manager"))
    if count_pairs(session, project_id):
        request_alignment(session, project_id=project_id, author_id=user_id)
    elif has_pending_profiles(session.get_one(Project, project_id)):
        request_profile_update(session, project_id=project_id, author_id=user_id)


def _get_archive_path(store: Store, project_id: int) -> Path:
    return store.get_project_directory(project_id) / "archive.zip"


def _import_authors(store: Store, archive: ArchiveReader, user_id: int) -> list[int]:
    """Map the author with the importing user's `uid` to `user_id`, and every other author to a user without an account.

    An archive is not authenticated, so it cannot attribute work to another account.
    """
    with store.read() as session:
        own_uid = session.get_one(User, user_id).uid
        account_keys = {accounts.to_sign_in_key(account.name) for account in accounts.list_accounts(session)}
    author_ids = []
    for row in list(archive.iter_rows(layout.USERS)):
        if row["uid"] == own_uid:
            author_ids.append(user_id)
            continue
        if accounts.to_sign_in_key(name := accounts.normalize_name(row["name"])) in account_keys:
            name = name[: MAX_USER_NAME_CHARACTERS - len(layout.IMPORTED_NAME_SUFFIX)] + layout.IMPORTED_NAME_SUFFIX
        with store.write() as session:
            query = select(User).filter_by(uid=row["uid"], password_hash=None, is_owner=False)
            author_ids.append((session.scalar(query) or insert_row(session, User(uid=row["uid"], name=name))).id)
    return author_ids


def _store_rows(store: Store, table: Table, rows: list[dict[str, Any]], term_tokenizers: list[TermTokenizer]) -> range:
    terms = (
        [_build_index_terms(rows, side, tokenizer) for side, tokenizer in zip(SIDES, term_tokenizers, strict=True)]
        if table.name == "pairs"
        else []
    )
    try:
        with store.write_batch() as connection:
            connection.execute(insert(table), rows)
            new_ids = get_inserted_ids(connection, len(rows))
            if terms:
                index_pairs(connection, list(zip(new_ids, *terms, strict=True)))
    except IntegrityError:
        raise layout.build_duplicate_error(table) from None
    return new_ids


def _build_index_terms(rows: list[dict[str, Any]], side: str, tokenizer: TermTokenizer) -> list[str]:
    try:
        return tokenizer.build_terms([(row[side], row[f"{side}_spans"]) for row in rows])
    except TypeError, ValueError:
        raise InputError("The archive is damaged: the word boundaries of a pair cannot be read.") from None
