"""The history page, the report of an undo or redo, and the undo of one person's period."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import RedirectResponse
from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError
from lexloom.services.change_log.changesets import get_changeset
from lexloom.services.history import activity
from lexloom.services.history.activity import HistoryEntry, Subject
from lexloom.services.history.periods import Period
from lexloom.services.history.reports import load_report
from lexloom.services.history.reversal import request_period_undo, reverse_changeset
from lexloom.services.history.selection import can_reverse, select_period
from lexloom.services.jobs.job_queue import get_job
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.jobs import Job
from lexloom.web.commands import UndoOthersChangesCommand, UndoOwnChangesCommand
from lexloom.web.dependencies import MAX_ID, PageNumber, PathId, ReadSession, ViewerAccess
from lexloom.web.rendering import build_redirect, render_template

router = APIRouter(prefix="/projects/{project_id}")

_ENTRIES_PER_PAGE = 50
_OUTCOMES_PER_PAGE = 200


@router.get("/history")
@router.get("/team/activity")
@router.get("/lexicon/changes")
def show_history(
    request: Request,
    session: ReadSession,
    access: ViewerAccess,
    since: datetime | None = None,
    until: datetime | None = None,
    person: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
    subject: Subject = "all",
    page: PageNumber = 1,
) -> Response:
    """The other two paths are those of release 0.1.0."""
    project_id, period, offset = access.project.id, Period.from_bounds(since, until), (page - 1) * _ENTRIES_PER_PAGE
    entries = activity.list_history(
        session, project_id, period, author_id=person, subject=subject, offset=offset, limit=_ENTRIES_PER_PAGE + 1
    )
    shows_totals = access.can("read_activity") and subject == "all" and page == 1
    can_undo_period = bool(shows_totals and person) and access.can("undo_others_changes")
    return render_template(
        request,
        "history/list.html",
        period=period,
        has_start=since is not None,
        has_end=until is not None,
        person=person,
        subject=subject,
        authors=activity.list_authors(session, project_id),
        can_undo_period=can_undo_period,
        undoable_count=_count_undoable_changes(session, project_id, person, period) if can_undo_period else 0,
        contributions=activity.list_contributions(session, project_id, period) if shows_totals else [],
        entries=entries[:_ENTRIES_PER_PAGE],
        related=_load_related_entries(session, project_id, entries),
        reversible_ids={entry.changeset.id for entry in entries if can_reverse(session, access, entry.changeset)},
        page=page,
        has_more=len(entries) > _ENTRIES_PER_PAGE,
    )


@router.get("/history/jobs/{job_id}")
def show_reversal_job(request: Request, session: ReadSession, access: ViewerAccess, job_id: PathId) -> Response:
    """Redirect to the report once the job is done."""
    job = get_job(session, access.project.id, job_id)
    if job.state == "done":
        # htmx follows this redirect and replaces the URL, so Back does not return to this route.
        return RedirectResponse(job.result.get("url", f"/projects/{access.project.id}/history"), 303)
    return render_template(request, "history/job.html", job=job)


@router.get("/history/{changeset_id}")
def show_changeset(
    request: Request, session: ReadSession, access: ViewerAccess, changeset_id: PathId, page: PageNumber = 1
) -> Response:
    project_id = access.project.id
    changeset = get_changeset(session, project_id, changeset_id)
    entry = activity.load_history_entries(session, project_id, [changeset_id])[changeset_id]
    report, end = load_report(session, changeset), page * _OUTCOMES_PER_PAGE
    groups = {name: getattr(report, name, []) for name in ("changed", "unchanged", "orphaned")}
    outcomes = {name: group[end - _OUTCOMES_PER_PAGE : end] for name, group in groups.items()}
    later_ids = (outcome.later_changeset_id for group in outcomes.values() for outcome in group)
    return render_template(
        request,
        "history/changeset.html",
        entry=entry,
        report=report,
        outcomes=outcomes,
        related=_load_related_entries(session, project_id, [entry], later_ids),
        can_reverse=can_reverse(session, access, changeset),
        page=page,
        has_more=any(len(group) > end for group in groups.values()),
    )


@router.post("/history/{changeset_id}/undo")
def undo_changeset(request: Request, command: UndoOwnChangesCommand, changeset_id: PathId) -> Response:
    return _redirect_to_result(request, reverse_changeset(command, changeset_id))


@router.post("/history/{changeset_id}/redo")
def redo_changeset(request: Request, command: UndoOwnChangesCommand, changeset_id: PathId) -> Response:
    return _redirect_to_result(request, reverse_changeset(command, changeset_id, is_redo=True))


@router.post("/team/activity/undo")
def undo_period(
    request: Request,
    command: UndoOthersChangesCommand,
    person: Annotated[int, Form(ge=1, le=MAX_ID)],
    since: Annotated[datetime, Form()],
    until: Annotated[datetime, Form()],
) -> Response:
    return _redirect_to_result(request, command.run(request_period_undo, person, Period.from_bounds(since, until)))


def _count_undoable_changes(session: Session, project_id: int, person_id: int, period: Period) -> int:
    try:
        return len(select_period(session, project_id, person_id, period).changeset_ids)
    except ConflictError:
        return 0


def _redirect_to_result(request: Request, result: Changeset | Job) -> Response:
    path = f"jobs/{result.id}" if isinstance(result, Job) else result.id
    return build_redirect(request, f"/projects/{result.project_id}/history/{path}")


def _load_related_entries(
    session: Session, project_id: int, entries: list[HistoryEntry], other_ids: Iterable[int | None] = ()
) -> dict[int, HistoryEntry]:
    """Load the targets and latest reversals of `entries`, and the changesets `other_ids`."""
    changeset_ids = {*other_ids, *(key for entry in entries for key in (entry.target_id, entry.latest_reversal_id))}
    return activity.load_history_entries(session, project_id, list(filter(None, changeset_ids)))
