"""Translate text files in the background. The job row is the file's only record."""

import io
import uuid
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import IO, Any

from pydantic_core import from_json, to_json
from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError, NotFoundError
from lexloom.common.limits import MAX_FILE_NAME_CHARACTERS
from lexloom.common.progress import ProgressCallback
from lexloom.common.sides import Side
from lexloom.services.access_control.commands import Command
from lexloom.services.corpus.provenance import InputKind, has_removed_input, list_input_ids
from lexloom.services.jobs.job_queue import get_job, submit_job
from lexloom.services.translation.models import TRAINING_INPUTS, open_model
from lexloom.services.translation.monolingual_texts import read_plain_text
from lexloom.services.translation.passages import format_line, translate_lines
from lexloom.storage.database import Store, iter_batches
from lexloom.storage.project_files import MAX_TRANSLATED_FILES
from lexloom.storage.tables.jobs import Job

_JOB_KIND = "translate_file"
_INPUT_KINDS: tuple[InputKind, ...] = (*TRAINING_INPUTS, "dictionaries")
_LINES_PER_BATCH = 100


def request_file_translation(command: Command, *, side: Side, name: str, stream: IO[bytes]) -> Job:
    store, project_id = command.store, command.project_id
    with store.read() as session:
        open_model(store, session, project_id, side)
    name = name[-MAX_FILE_NAME_CHARACTERS:]
    text, payload = read_plain_text(stream, name), {"side": side, "name": name, "token": uuid.uuid4().hex}
    source_path = _get_file_path(store, project_id, payload, "source")
    with command.open_transaction_with_file(io.BytesIO(text.encode()), source_path) as context:
        return submit_job(
            context.session,
            project_id=project_id,
            author_id=context.user_id,
            kind=_JOB_KIND,
            title=f"Translating {name}",
            payload=payload,
        )


def translate_file(store: Store, project_id: int, payload: dict[str, Any], progress: ProgressCallback) -> int:
    """Write one output line per input line, and return the line count."""
    if not (source_path := _get_file_path(store, project_id, payload, "source")).exists():
        raise NotFoundError(f"{payload['name']} is no longer on the server. Upload it again.")
    lines = source_path.read_bytes().decode().split("\n")
    line_count = 0
    used_ids: defaultdict[InputKind, set[int]] = defaultdict(set)
    with _get_file_path(store, project_id, payload, "translation").open(
        "w", encoding="utf-8-sig", newline="\n"
    ) as output:
        for batch in iter_batches(lines, _LINES_PER_BATCH):
            progress(f"Line {line_count + 1:,} of {len(lines):,}", line_count / len(lines))
            with store.read() as session:
                model = open_model(store, session, project_id, payload["side"])
                translated = translate_lines(session, project_id, payload["side"], model, batch)
                for kind, input_ids in list_input_ids(session, project_id, *_INPUT_KINDS).items():
                    used_ids[kind].update(input_ids)
            output.writelines(f"{format_line(line)}\n" for line in translated)
            line_count += len(batch)
    _get_file_path(store, project_id, payload, "inputs").write_bytes(to_json(used_ids))
    return line_count


def list_file_jobs(session: Session, project_id: int) -> Sequence[Job]:
    query = select(Job).where(Job.project_id == project_id, Job.kind == _JOB_KIND).order_by(Job.id.desc())
    return session.scalars(query.limit(MAX_TRANSLATED_FILES)).all()


def read_translated_file(store: Store, session: Session, project_id: int, job_id: int) -> tuple[bytes, str]:
    """Return the translation's bytes and its download name."""
    job = get_job(session, project_id, job_id)
    if job.kind != _JOB_KIND:
        raise NotFoundError("That job did not translate a file.")
    if job.state != "done":
        raise ConflictError("This file's translation has not finished.")
    if not (path := _get_file_path(store, project_id, job.payload, "translation")).exists():
        raise NotFoundError(
            f"This translation is no longer on the server, which keeps the last {MAX_TRANSLATED_FILES}. "
            "Translate the file again."
        )
    inputs_path = _get_file_path(store, project_id, job.payload, "inputs")
    input_ids = from_json(inputs_path.read_bytes()) if inputs_path.exists() else None
    if has_removed_input(session, project_id, input_ids, job.finished_at or job.created_at, *_INPUT_KINDS):
        raise ConflictError(
            "This translation was made with text or a dictionary that has been removed. Translate the file again."
        )
    return path.read_bytes(), f"{PurePosixPath(job.payload['name']).stem} (translated).txt"


def _get_file_path(store: Store, project_id: int, payload: dict[str, Any], part: str) -> Path:
    return store.get_project_directory(project_id) / "translation" / "files" / f"{payload['token']}.{part}.txt"
