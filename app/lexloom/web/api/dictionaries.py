"""Importing dictionaries and lexicon files. An import is undone like any other change to the lexicon."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Form, UploadFile
from pydantic import BaseModel, Field

from lexloom.services.lexicon.exchange import dictionaries
from lexloom.web.api.jobs import JobOut
from lexloom.web.commands import ImportDictionariesCommand
from lexloom.web.dependencies import PathId, ReadSession, ViewerAccess
from lexloom.web.route_support.uploads import UploadRoute

router = APIRouter(prefix="/projects/{project_id}/dictionaries", tags=["Dictionaries"], route_class=UploadRoute)


class ImportForm(dictionaries.ImportRequest):
    file: UploadFile = Field(description="CSV, TSV, XLSX, LIFT or TBX")


class DictionaryOut(BaseModel):
    id: int = Field(description="Also the id of its change")
    name: str
    licence: str
    is_reference: bool
    is_undone: bool
    author: str
    created_at: datetime
    report: dict[str, Any] = Field(description="How many entries were added or changed, and the rows left unread")


@router.get("")
def list_dictionaries(session: ReadSession, access: ViewerAccess) -> list[DictionaryOut]:
    return [
        _serialize_dictionary(dictionary_import)
        for dictionary_import in dictionaries.list_dictionaries(session, access.project.id)
    ]


@router.post("", status_code=202)
def start_import(
    command: ImportDictionariesCommand, form: Annotated[ImportForm, Form(media_type="multipart/form-data")]
) -> JobOut:
    """Import a file as the project's own entries or as a reference. The job's result has the `dictionary_id`."""
    job = dictionaries.request_dictionary_import(
        command,
        file_name=form.file.filename or "",
        stream=form.file.file,
        request=dictionaries.ImportRequest(**form.model_dump(exclude={"file"})),
    )
    return JobOut.model_validate(job)


@router.get("/{dictionary_id}")
def read_dictionary(session: ReadSession, access: ViewerAccess, dictionary_id: PathId) -> DictionaryOut:
    return _serialize_dictionary(dictionaries.get_dictionary(session, access.project.id, dictionary_id))


def _serialize_dictionary(dictionary_import: dictionaries.ImportedDictionary) -> DictionaryOut:
    dictionary, change, author = dictionary_import
    return DictionaryOut(
        id=change.id,
        name=dictionary.name,
        licence=dictionary.licence,
        is_reference=dictionary.is_reference,
        is_undone=change.state == "undone",
        author=author,
        created_at=change.created_at,
        report=dictionary_import.report,
    )
