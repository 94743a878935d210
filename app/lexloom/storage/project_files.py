"""The files that Lexloom writes under `projects/`, and which of them the database refers to.

A path that matches no pattern here is the user's, and is never deleted. Paths are relative to `projects/`.
A request moves a file into place inside the transaction that refers to it, and the worker sweeps between jobs. So a
file that is still unreferenced once the write lock has been free is abandoned.
"""

import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.storage.database import Store
from lexloom.storage.tables.jobs import UNFINISHED_STATES, Job
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.runs import AlignmentRun
from lexloom.storage.tables.translation import TranslationModel
from lexloom.storage.tables.uploads import Upload
from lexloom.storage.temporary_files import open_staging_directory

MAX_TRANSLATED_FILES = 20
"""The limit per project. Older translated files are swept."""
UPLOADED_PATH = re.compile(
    r"\d+/(uploads/\d+/[0-9a-f]{64}|dictionaries/(tmp\w{8}|[0-9a-f]{32})|link-uploads/[0-9a-f]{32}|archive\.zip"
    r"|translation/files/[0-9a-f]{32}\.(source|translation|inputs)\.txt)"
)
"""The files that cannot be recomputed from the database."""
RUN_PATH = re.compile(r"\d+/runs/\d+")
_ENCODER_CACHE_PATH = re.compile(r"(\d+)/encoder/similarities-\d+\.sqlite(-journal|-wal|-shm)?")
_MODEL_PATH = re.compile(r"\d+/translation/models/\.?[0-9a-f]{32}(\.[0-9a-f]{32})?")
_LEGACY_STAGING_PATH = re.compile(r"\d+/uploads/arriving-\w{8}")
_MANAGED_PATHS = (UPLOADED_PATH, RUN_PATH, _ENCODER_CACHE_PATH, _MODEL_PATH, _LEGACY_STAGING_PATH)
_MANAGED_DIRECTORY = re.compile(
    r"\d+(/(uploads(/\d+)?|dictionaries|link-uploads|runs|encoder|translation(/files|/models)?))?"
)


@contextmanager
def stage_file(store: Store, stream: IO[bytes]) -> Iterator[Path]:
    """Copy `stream` to a durable temporary file, which a transaction can then rename."""
    with open_staging_directory(store.data_directory) as directory:
        with (staged_path := Path(directory) / "upload").open("wb") as staged:
            shutil.copyfileobj(stream, staged)
            staged.flush()
            os.fsync(staged.fileno())
        yield staged_path


def sweep_project_files(store: Store) -> None:
    """Delete unreferenced files. Only the worker calls this, between jobs."""
    paths = list_project_files(store.data_directory)
    with store.read() as session:
        paths = select_unreferenced(session, paths)
    if paths:
        with store.write() as session:
            paths = select_unreferenced(session, paths)
        for path in paths:
            delete_path(store.data_directory / "projects" / path)


def list_project_files(data_directory: Path) -> list[str]:
    return [
        path
        for path in _walk_managed_directories(data_directory / "projects")
        if any(pattern.fullmatch(path) for pattern in _MANAGED_PATHS)
    ]


def select_unreferenced(session: Session, paths: list[str]) -> list[str]:
    referenced = list_referenced_files(session)
    project_ids = set(session.scalars(select(Project.id)))
    return [
        path
        for path in paths
        if path not in referenced
        and not ((cache_match := _ENCODER_CACHE_PATH.fullmatch(path)) and int(cache_match[1]) in project_ids)
    ]


def list_referenced_files(session: Session) -> set[str]:
    paths = {
        f"{project_id}/runs/{run_id}"
        for project_id, run_id in session.execute(select(AlignmentRun.project_id, AlignmentRun.id))
    }
    for project_id, name in session.execute(select(TranslationModel.project_id, TranslationModel.folder)):
        paths.add(f"{project_id}/translation/models/{name}")
    for upload in session.scalars(select(Upload).where(~Upload.closed)):
        paths.update(list_upload_files(upload))
    translated_counts = Counter[int]()
    has_files = Job.state.in_(UNFINISHED_STATES) | ((Job.kind == "translate_file") & (Job.state == "done"))
    for job in session.scalars(select(Job).where(has_files).order_by(Job.id.desc())):
        translated_counts[job.project_id] += job.state == "done"
        if job.state != "done" or translated_counts[job.project_id] <= MAX_TRANSLATED_FILES:
            paths.update(f"{job.project_id}/{path}" for path in _list_job_files(job))
    return paths


def list_upload_files(upload: Upload) -> list[str]:
    return [f"{upload.project_id}/uploads/{upload.id}/{entry['digest']}" for entry in upload.files]


def delete_path(path: Path) -> None:
    """Delete a file or a directory tree. A file that is open or mapped on Windows stays until a later sweep."""
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()


def delete_empty_directories(data_directory: Path, prefix: str) -> None:
    """Delete the empty directories at or under the relative path `prefix`, which no writer may still use."""
    for path in [*reversed(list(_walk_managed_directories(data_directory / "projects", f"{prefix}/"))), prefix]:
        if _MANAGED_DIRECTORY.fullmatch(path):
            with suppress(OSError):
                (data_directory / "projects" / path).rmdir()


def _list_job_files(job: Job) -> list[str]:
    match job.kind:
        case "import_archive":
            return ["archive.zip"]
        case "import_dictionary":
            return [f"dictionaries/{job.payload['saved_as']}"]
        case "import_links":
            return [f"link-uploads/{job.payload['file']}"]
        case "translate_file":
            parts = ["translation", "inputs"] + ([] if job.state == "done" else ["source"])
            return [f"translation/files/{job.payload['token']}.{part}.txt" for part in parts]
    return []


def _walk_managed_directories(projects_directory: Path, prefix: str = "") -> Iterator[str]:
    """Yield the relative path of every entry of the managed directories, parents first."""
    with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
        for entry in (projects_directory / prefix).iterdir():
            yield (path := prefix + entry.name)
            if _MANAGED_DIRECTORY.fullmatch(path):
                yield from _walk_managed_directories(projects_directory, f"{path}/")
