"""Changing the lexicon: verdicts, families and the alphabet, and undoing any change."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from lexloom.common.limits import MAX_ALPHABET_CHARACTERS, MAX_LIST_ITEMS
from lexloom.common.sides import Side
from lexloom.formats.dictionary.records import SenseStatus
from lexloom.services.lexicon.editing import families
from lexloom.services.lexicon.editing.bulk_verdicts import BulkVerdict, request_bulk_verdict
from lexloom.services.lexicon.editing.verdicts import record_verdict
from lexloom.services.lexicon.repository import changes
from lexloom.services.lexicon.repository.alphabets import load_alphabet, set_alphabet
from lexloom.storage.tables.entries import ChangeKind, ChangeState
from lexloom.web.api.jobs import JobOut
from lexloom.web.commands import EditLexiconCommand, UndoOwnChangesCommand
from lexloom.web.dependencies import MAX_ID, PathId, ReadSession, ViewerAccess
from lexloom.web.fields import StoredKey
from lexloom.web.route_support.lexicon_reversals import reverse_change

router = APIRouter(prefix="/projects/{project_id}/lexicon", tags=["Lexicon"])


class WordIn(BaseModel):
    side: Side = "source"
    key: StoredKey = Field(description="A word of that side, in any of its forms")


class VerdictIn(WordIn):
    translation: StoredKey
    status: SenseStatus = Field(description="`suggested` takes a verdict back")
    revision: int | None = Field(
        None, ge=0, le=MAX_ID, description="The translation's, as read. If someone else has judged it since: 409"
    )


class MergedVerdictIn(BaseModel):
    translation: StoredKey = Field(description="Its key")
    status: families.MergedVerdict


class MergeIn(WordIn):
    into: StoredKey
    verdicts: list[MergedVerdictIn] = Field(
        [],
        max_length=MAX_LIST_ITEMS,
        description="The verdict for each translation that one family approves and the other rejects. "
        "If one is missing, the answer is 409 and lists them",
    )


class SplitIn(BaseModel):
    side: Side = "source"
    forms: list[StoredKey] = Field(max_length=MAX_LIST_ITEMS)


class AlphabetBody(BaseModel):
    side: Side = "source"
    letters: str = Field(max_length=MAX_ALPHABET_CHARACTERS, examples=["a/ā e/ē h i/ī k m n ng o/ō p r t u/ū w wh"])


class ChangeOut(BaseModel, from_attributes=True):
    id: int
    kind: ChangeKind
    summary: str
    state: ChangeState
    author_id: int
    created_at: datetime


@router.post("/verdicts", name="give_verdict")
def submit_verdict(command: EditLexiconCommand, body: VerdictIn) -> ChangeOut | None:
    """The change, or null if that verdict stood already."""
    change = record_verdict(command, **body.model_dump())
    return ChangeOut.model_validate(change) if change else None


@router.post("/verdicts/bulk", status_code=202, name="give_bulk_verdict")
def start_bulk_verdict(command: EditLexiconCommand, bulk: BulkVerdict) -> JobOut:
    """The job's result has the number of `translations`, and a `change_id` if there were any."""
    return JobOut.model_validate(command.run(request_bulk_verdict, bulk))


@router.post("/families/split")
def split_family(command: EditLexiconCommand, body: SplitIn) -> ChangeOut:
    return ChangeOut.model_validate(families.split_family(command, body.side, body.forms))


@router.post("/families/merge")
def merge_families(command: EditLexiconCommand, body: MergeIn) -> ChangeOut:
    verdicts = {verdict.translation: verdict.status for verdict in body.verdicts}
    change = families.merge_families(command, body.side, word=body.key, into=body.into, verdicts=verdicts)
    return ChangeOut.model_validate(change)


@router.post("/families/headword", name="make_headword")
def set_headword(command: EditLexiconCommand, body: WordIn) -> ChangeOut:
    """Make a form the headword of its family."""
    return ChangeOut.model_validate(families.set_headword(command, body.side, body.key))


@router.get("/alphabet")
def read_alphabet(session: ReadSession, access: ViewerAccess, side: Side = "source") -> AlphabetBody:
    return AlphabetBody(side=side, letters=load_alphabet(session, access.project, side))


@router.put("/alphabet")
def change_alphabet(command: EditLexiconCommand, body: AlphabetBody) -> AlphabetBody:
    command.run(set_alphabet, body.side, body.letters)
    with command.store.read() as session:
        return read_alphabet(session, command.access, body.side)


@router.get("/changes")
def list_changes(
    session: ReadSession,
    access: ViewerAccess,
    offset: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> list[ChangeOut]:
    """Newest first."""
    change_rows = changes.list_changes(session, access.project.id, offset=offset, limit=limit)
    return [ChangeOut.model_validate(change) for change in change_rows]


@router.post("/changes/{change_id}/undo", name="undo")
def undo_change(command: UndoOwnChangesCommand, change_id: PathId) -> ChangeOut:
    """The history has the report of which fields changed."""
    return ChangeOut.model_validate(reverse_change(command, change_id, is_redo=False, allow_job=False)[0])


@router.post("/changes/{change_id}/redo", name="redo")
def redo_change(command: UndoOwnChangesCommand, change_id: PathId) -> ChangeOut:
    return ChangeOut.model_validate(reverse_change(command, change_id, is_redo=True, allow_job=False)[0])
