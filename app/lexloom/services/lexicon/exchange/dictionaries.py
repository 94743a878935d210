"""Queue the import of a dictionary or lexicon file, and list the imported ones."""

import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from lexloom.common.errors import InputError, NotFoundError
from lexloom.common.limits import MAX_FILE_NAME_CHARACTERS, MAX_PHRASE_CHARACTERS
from lexloom.services.access_control.commands import Command
from lexloom.services.jobs.job_queue import submit_job
from lexloom.storage.database import Store
from lexloom.storage.tables.accounts import User
from lexloom.storage.tables.entries import DictionaryRecord, LexiconChange
from lexloom.storage.tables.jobs import Job


class ImportRequest(BaseModel):
    name: str = Field("", max_length=MAX_FILE_NAME_CHARACTERS, description="The file's name, if left empty")
    is_reference: bool = Field(
        False, description="Someone else's work: it helps alignment and translation, and is never exported"
    )
    licence: str = Field("", max_length=MAX_PHRASE_CHARACTERS, description="Needed for a reference")
    source_column: str = Field(
        "", max_length=MAX_PHRASE_CHARACTERS, description="For a table: a heading, number or letter"
    )
    target_column: str = Field("", max_length=MAX_PHRASE_CHARACTERS)
    sheet: str = Field("", max_length=MAX_PHRASE_CHARACTERS)


class ImportedDictionary(NamedTuple):
    dictionary: DictionaryRecord
    change: LexiconChange
    author: str

    @property
    def report(self) -> dict[str, Any]:
        """The import's report, without the file's unread rows while it is undone."""
        return self.dictionary.report | ({"unread": []} if self.change.state == "undone" else {})


def request_dictionary_import(command: Command, *, file_name: str, stream: IO[bytes], request: ImportRequest) -> Job:
    if request.is_reference and not request.licence.strip():
        raise InputError("Say what licence the reference dictionary has, or write “unknown”.")
    if bool(request.source_column) != bool(request.target_column):
        raise InputError("Name the columns of both languages, or of neither.")
    file_name = file_name[-MAX_FILE_NAME_CHARACTERS:] or "The file"
    request = request.model_copy(update={"name": request.name.strip() or file_name})
    path = get_pending_directory(command.store, command.project_id) / uuid.uuid4().hex
    payload = {"saved_as": path.name, "file_name": file_name, "request": request.model_dump()}
    with command.open_transaction_with_file(stream, path) as context:
        title = f"Importing {request.name}"
        return submit_job(
            context.session,
            project_id=context.project_id,
            author_id=context.user_id,
            kind="import_dictionary",
            title=title,
            payload=payload,
        )


def get_pending_directory(store: Store, project_id: int) -> Path:
    return store.get_project_directory(project_id) / "dictionaries"


def list_dictionaries(session: Session, project_id: int) -> Sequence[ImportedDictionary]:
    return [
        ImportedDictionary(*row)
        for row in session.execute(_select_dictionaries(project_id).order_by(LexiconChange.id.desc()))
    ]


def get_dictionary(session: Session, project_id: int, change_id: int) -> ImportedDictionary:
    if not (row := session.execute(_select_dictionaries(project_id).where(LexiconChange.id == change_id)).first()):
        raise NotFoundError("This project has no such dictionary.")
    return ImportedDictionary(*row)


def _select_dictionaries(project_id: int) -> Select:
    query = (
        select(DictionaryRecord, LexiconChange, User.name)
        .join_from(DictionaryRecord, LexiconChange)
        .join(User, User.id == LexiconChange.author_id)
    )
    return query.where(LexiconChange.project_id == project_id, LexiconChange.state != "hidden")
