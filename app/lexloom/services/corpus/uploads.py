"""Uploads: files stored with their read options until a user confirms or discards them."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import IO, Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError, InputError, NotFoundError
from lexloom.common.limits import MAX_FILE_NAME_CHARACTERS, MAX_FILES, check_count
from lexloom.formats.corpus.pair_stream import PairStream
from lexloom.formats.corpus.reader import NamedReader, find_readers
from lexloom.formats.files.archives import extract_archives
from lexloom.formats.files.detection import detect_file_kind
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.options import ReadOptions
from lexloom.services.access_control.commands import Command, CommandContext
from lexloom.services.jobs.job_queue import submit_job
from lexloom.storage.batch_deletion import delete_with_children
from lexloom.storage.database import Store
from lexloom.storage.project_files import delete_empty_directories, delete_path
from lexloom.storage.rows import insert_row
from lexloom.storage.tables.base import Base, get_utc_now
from lexloom.storage.tables.jobs import UNFINISHED_STATES, Job
from lexloom.storage.tables.pairs import Import
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.uploads import Upload
from lexloom.storage.temporary_files import open_staging_directory

ALL_PARTS = ""
UNCONFIRMED_LIFETIME = timedelta(days=30)


class UploadedFile(NamedTuple):
    name: str
    stream: IO[bytes]


def receive_files(command: Command, files: Sequence[UploadedFile], upload_id: int | None = None) -> Upload:
    """Create an upload, or add `files` to `upload_id`. Archives are unpacked and unsupported files rejected."""
    store, project_id = command.store, command.project_id
    if not files:
        raise InputError("Choose a file or paste some text first.")
    with open_staging_directory(store.data_directory) as staging_directory:
        unpacked_files = extract_archives(
            [save_uploaded_file(file, Path(staging_directory)) for file in files], Path(staging_directory)
        )
        digests = [_validate_and_hash(file) for file in unpacked_files]
        with command.open_transaction() as context:
            if upload_id:
                upload = get_editable_upload(context.session, project_id, upload_id)
            else:
                upload = insert_row(context.session, Upload(project_id=project_id, author_id=context.user_id))
            entries = {entry["digest"]: entry for entry in upload.files}
            directory = get_upload_directory(store, upload)
            directory.mkdir(parents=True, exist_ok=True)
            for file, digest in zip(unpacked_files, digests, strict=True):
                # Files are deduplicated by digest.
                name = _make_unique_name(file.name, {entry["name"] for entry in entries.values()})
                entries.setdefault(digest, {"name": name, "digest": digest})
                if not (directory / digest).exists():  # Windows cannot replace a file that a preview has open.
                    file.path.replace(directory / digest)
            if len(entries) > MAX_FILES:
                raise InputError(f"There are more than {MAX_FILES:,} files, the limit for one import.")
            upload.files = list(entries.values())
    return upload


def get_upload(session: Session, project_id: int, upload_id: int) -> Upload:
    upload = session.get(Upload, upload_id)
    if not upload or upload.project_id != project_id or upload.closed:
        raise NotFoundError("This upload has already been imported or discarded.")
    return upload


def get_editable_upload(session: Session, project_id: int, upload_id: int, *, allow_draft: bool = False) -> Upload:
    upload = get_upload(session, project_id, upload_id)
    if is_busy(session, project_id, upload_id):
        raise ConflictError("This upload is being worked on. Wait for the job, or cancel it.")
    if upload.draft_ready and not allow_draft:
        raise ConflictError("The sentences of this upload are already paired. To start again, discard it.")
    return upload


def get_latest_job(session: Session, upload: Upload) -> Job | None:
    return session.get(Job, upload.job_id) if upload.job_id else None


def is_busy(session: Session, project_id: int, upload_id: int) -> bool:
    state = select(Job.state).join(Upload, Upload.job_id == Job.id)
    return session.scalar(state.where(Upload.id == upload_id, Upload.project_id == project_id)) in UNFINISHED_STATES


def find_import_id(session: Session, project_id: int, upload_id: int) -> int | None:
    return session.scalar(select(Import.id).where(Import.upload_id == upload_id, Import.project_id == project_id))


def list_pending_uploads(session: Session, project_id: int) -> Sequence[Upload]:
    query = select(Upload).where(Upload.project_id == project_id, ~Upload.closed)
    return session.scalars(query.order_by(Upload.id.desc())).all()


def set_read_options(context: CommandContext, upload_id: int, part: str, changes: dict[str, Any]) -> Upload:
    update_read_options(upload := get_editable_upload(context.session, context.project_id, upload_id), part, changes)
    return upload


def update_read_options(upload: Upload, part: str, changes: dict[str, Any]) -> None:
    """Update the read options of `part`, or of all parts for ALL_PARTS. The keys are `ReadOptions` fields."""
    if "columns" in changes:
        changes = {"swap": False} | changes
    elif changes.keys() & {"sheet", "separator"}:
        changes = {"columns": None} | changes
    shared_options = upload.choices.get(ALL_PARTS, {})
    choices = upload.choices | {part: upload.choices.get(part, shared_options)}
    upload.choices = {
        name: options | changes if part in (name, ALL_PARTS) else options for name, options in choices.items()
    }


def remove_file(context: CommandContext, upload_id: int, name: str) -> Upload:
    upload = get_editable_upload(context.session, context.project_id, upload_id)
    remaining_files = [entry for entry in upload.files if entry["name"] != name]
    upload.files, upload.closed = remaining_files or upload.files, not remaining_files
    return upload


def confirm_upload(context: CommandContext, upload_id: int, *, documents: bool, review: bool) -> Job:
    """Queue the import or, for documents with `review` set and no draft yet, sentence alignment."""
    upload = get_editable_upload(context.session, context.project_id, upload_id, allow_draft=True)
    upload.documents = documents or upload.draft_ready
    needs_draft = upload.documents and review and not upload.draft_ready
    job = submit_job(
        context.session,
        project_id=upload.project_id,
        author_id=context.user_id,
        kind="pair_sentences" if needs_draft else "import_text",
        title=f"{'Pairing the sentences of' if needs_draft else 'Importing'} {format_upload_name(upload)}",
        payload={"upload_id": upload.id},
    )
    upload.job_id = job.id
    return job


def discard_upload(command: Command, upload_id: int) -> None:
    with command.open_transaction() as context:
        upload = get_editable_upload(context.session, context.project_id, upload_id, allow_draft=True)
        upload.closed = True
    _delete_upload_files(command.store, upload)


def delete_obsolete_uploads(store: Store) -> None:
    """Delete closed, cancelled and expired uploads. One with a draft holds user data, so it is never closed here."""
    job_state = select(Job.state).where(Job.id == Upload.job_id).scalar_subquery()
    is_expired = (Upload.created_at < get_utc_now() - UNCONFIRMED_LIFETIME) & (
        Upload.job_id.is_(None) | job_state.not_in(UNFINISHED_STATES)
    )
    obsolete_query = select(Upload).where(
        Upload.closed | (~Upload.draft_ready & (is_expired | (job_state == "cancelled")))
    )
    with store.read() as session:
        if not session.scalar(obsolete_query.limit(1)):
            return
    with store.write() as session:
        for upload in (closed_uploads := session.scalars(obsolete_query).all()):
            upload.closed = True
    for upload in closed_uploads:
        _delete_upload_files(store, upload)
        delete_with_children(store, Base.metadata.tables["uploads"], upload.id)


def is_discarded(session: Session, project_id: int, upload_id: int) -> bool:
    upload = session.get(Upload, upload_id)
    if upload and upload.project_id != project_id:
        return False
    if not upload or upload.closed:
        return not find_import_id(session, project_id, upload_id)
    job = get_latest_job(session, upload)
    return job is not None and job.state == "cancelled" and not upload.draft_ready


def _delete_upload_files(store: Store, upload: Upload) -> None:
    for entry in upload.files:
        delete_path(get_upload_directory(store, upload) / entry["digest"])
    delete_empty_directories(store.data_directory, f"{upload.project_id}/uploads/{upload.id}")


def format_upload_name(upload: Upload) -> str:
    names = [entry["name"] for entry in upload.files]
    return " + ".join(names) if len(names) <= 2 else f"{names[0]} and {len(names) - 1:,} more files"


def compute_fingerprint(upload: Upload) -> str:
    return hashlib.sha256("".join(sorted(entry["digest"] for entry in upload.files)).encode()).hexdigest()


def get_upload_directory(store: Store, upload: Upload) -> Path:
    return store.get_project_directory(upload.project_id) / "uploads" / str(upload.id)


def list_upload_files(store: Store, upload: Upload) -> list[InputFile]:
    files = [InputFile(get_upload_directory(store, upload) / entry["digest"], entry["name"]) for entry in upload.files]
    if missing_file := next((file for file in files if not file.path.is_file()), None):
        raise NotFoundError(f"{missing_file.name} is no longer on the server. Upload it again.")
    return files


def get_upload_size(store: Store, upload: Upload) -> int:
    return sum(file.path.stat().st_size for file in list_upload_files(store, upload))


def build_read_options(project: Project, upload: Upload, part: str = ALL_PARTS) -> ReadOptions:
    source, target = (
        language.tag if language.is_listed else language.name for language in (project.source, project.target)
    )
    return ReadOptions(source, target, **upload.choices.get(part, upload.choices.get(ALL_PARTS, {})))


def list_upload_readers(store: Store, project: Project, upload: Upload) -> list[NamedReader]:
    return find_readers(list_upload_files(store, upload), build_read_options(project, upload))


def read_upload_parts(store: Store, project: Project, upload: Upload) -> list[PairStream]:
    return [
        read(build_read_options(project, upload, name)) for name, read in list_upload_readers(store, project, upload)
    ]


def save_uploaded_file(file: UploadedFile, directory: Path) -> InputFile:
    with tempfile.NamedTemporaryFile(dir=directory, delete=False) as output:
        shutil.copyfileobj(file.stream, output)
    return InputFile(Path(output.name), file.name or "Unnamed file")


@contextmanager
def open_temporary_copy(file: UploadedFile, max_bytes: int, hint: str = "") -> Iterator[InputFile]:
    """Copy an upload of at most `max_bytes` to disk, for a reader that takes a path."""
    check_count(file.name, file.stream.seek(0, 2), "bytes", max_bytes, hint)
    file.stream.seek(0)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        yield save_uploaded_file(file, Path(directory))


def _validate_and_hash(file: InputFile) -> str:
    if not file.path.stat().st_size:
        raise InputError(f"{file.name} is empty.")
    detect_file_kind(file)
    with file.path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _make_unique_name(name: str, existing_names: Iterable[str]) -> str:
    name = candidate = re.sub(r"[\0-\x1f\ud800-\udfff]", " ", name)[-MAX_FILE_NAME_CHARACTERS:]
    copy_number = 1
    while candidate in existing_names:
        candidate = f"({(copy_number := copy_number + 1)}) {name}"
    return candidate
