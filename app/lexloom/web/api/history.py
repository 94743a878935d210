"""The history of a project: every change, with undo and redo."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from lexloom.services.access_control.commands import Command
from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.change_log.changesets import get_changeset
from lexloom.services.history import activity
from lexloom.services.history.activity import Contribution, HistoryEntry, Subject
from lexloom.services.history.periods import Period
from lexloom.services.history.reports import load_report
from lexloom.services.history.reversal import request_period_undo, reverse_changeset
from lexloom.storage.tables.changesets import ChangesetState
from lexloom.storage.tables.jobs import Job
from lexloom.web.api.jobs import JobOut
from lexloom.web.commands import UndoOthersChangesCommand, UndoOwnChangesCommand
from lexloom.web.dependencies import MAX_ID, PathId, ReadSession, ViewerAccess, require_action

router = APIRouter(prefix="/projects/{project_id}", tags=["History"])


class UndoIn(BaseModel):
    user_id: int = Field(ge=1, le=MAX_ID)
    since: datetime = Field(description="A time with no zone is UTC")
    until: datetime | None = None


class ChangesetOut(BaseModel):
    id: int
    kind: str
    summary: str
    state: ChangesetState
    author_id: int | None = Field(description="Null if unknown")
    author: str | None
    created_at: datetime | None = Field(description="UTC; null if unknown")
    change_count: int = Field(description="The number of objects changed")
    pair_id: int | None = Field(description="For an edit of one pair")
    latest_reversal_id: int | None = Field(description="Its latest undo or redo")


class FieldOutcomeOut(BaseModel, from_attributes=True):
    subject: str
    field: str
    count: int = Field(description="The number of fields that it stands for")
    pair_id: int | None
    later_changeset_id: int | None = Field(description="The later change that set this field")
    reason: str = Field(description="The cause, if there is no `later_changeset_id`")


class ReversalReportOut(BaseModel, from_attributes=True):
    changed_count: int
    changed: list[FieldOutcomeOut] = Field(description="The first 1,000")
    unchanged: list[FieldOutcomeOut]
    orphaned: list[FieldOutcomeOut] = Field(description="Later additions that were hidden with an undone object")


class ChangesetDetailOut(ChangesetOut):
    report: ReversalReportOut | None = Field(description="For an undo or redo")


class ReversalOut(BaseModel):
    changeset: ChangesetDetailOut | None = Field(None, description="The log entry of this undo or redo")
    job: JobOut | None = Field(None, description="For a large change, with status 202. Its result has `changeset_id`")


@router.get("/history")
def list_changesets(
    session: ReadSession,
    access: ViewerAccess,
    user_id: Annotated[int | None, Query(ge=1, le=MAX_ID)] = None,
    subject: Subject = "all",
    since: datetime | None = None,
    until: datetime | None = None,
    offset: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> list[ChangesetOut]:
    """Changes of every kind, newest first."""
    period = Period.from_bounds(since, until)
    entries = activity.list_history(
        session, access.project.id, period, author_id=user_id, subject=subject, offset=offset, limit=limit
    )
    return [_serialize_entry(entry) for entry in entries]


@router.get("/history/{changeset_id}")
def read_changeset(session: ReadSession, access: ViewerAccess, changeset_id: PathId) -> ChangesetDetailOut:
    return _load_detail(session, access.project.id, changeset_id)


@router.post("/history/{changeset_id}/undo")
def undo_changeset(command: UndoOwnChangesCommand, response: Response, changeset_id: PathId) -> ReversalOut:
    """Revert the change's own fields, except those that were changed since. An undo can be undone too."""
    return _reverse_changeset(command, response, changeset_id, is_redo=False)


@router.post("/history/{changeset_id}/redo")
def redo_changeset(command: UndoOwnChangesCommand, response: Response, changeset_id: PathId) -> ReversalOut:
    return _reverse_changeset(command, response, changeset_id, is_redo=True)


@router.get("/activity")
def read_activity(
    session: ReadSession,
    access: Annotated[ProjectAccess, require_action("read_activity")],
    since: datetime | None = None,
    until: datetime | None = None,
) -> list[Contribution]:
    """How much each person did."""
    return activity.list_contributions(session, access.project.id, Period.from_bounds(since, until))


@router.post("/activity/undo", status_code=202, name="undo_person")
def undo_period(command: UndoOthersChangesCommand, body: UndoIn) -> JobOut:
    """Undo one person's changes in a period, except added text and settings. Other people's later work stays."""
    period = Period.from_bounds(body.since, body.until)
    return JobOut.model_validate(command.run(request_period_undo, body.user_id, period))


def _reverse_changeset(command: Command, response: Response, changeset_id: int, *, is_redo: bool) -> ReversalOut:
    result = reverse_changeset(command, changeset_id, is_redo=is_redo)
    if isinstance(result, Job):
        response.status_code = 202
        return ReversalOut(job=JobOut.model_validate(result))
    with command.store.read() as session:
        return ReversalOut(changeset=_load_detail(session, command.project_id, result.id))


def _load_detail(session: Session, project_id: int, changeset_id: int) -> ChangesetDetailOut:
    report = load_report(session, get_changeset(session, project_id, changeset_id))
    entry = activity.load_history_entries(session, project_id, [changeset_id])[changeset_id]
    return ChangesetDetailOut(
        **dict(_serialize_entry(entry)), report=ReversalReportOut.model_validate(report) if report else None
    )


def _serialize_entry(entry: HistoryEntry) -> ChangesetOut:
    changeset = entry.changeset
    return ChangesetOut(
        id=changeset.id,
        kind=changeset.kind,
        summary=entry.summary,
        state=changeset.state,
        author_id=changeset.author_id,
        author=entry.author_name,
        created_at=changeset.created_at,
        change_count=changeset.change_count,
        pair_id=entry.pair.id if entry.pair else None,
        latest_reversal_id=entry.latest_reversal_id,
    )
