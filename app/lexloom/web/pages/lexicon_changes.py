"""Undo and redo from the lexicon's pages, and the progress of its jobs."""

from fastapi import APIRouter, Request, Response

from lexloom.services.access_control.commands import Command
from lexloom.services.jobs.job_queue import get_job
from lexloom.services.lexicon.repository.changes import get_change
from lexloom.storage.tables.jobs import Job
from lexloom.web.commands import UndoOwnChangesCommand
from lexloom.web.dependencies import PathId, ReadSession, ViewerAccess
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.route_support.lexicon_notifications import render_change_notification
from lexloom.web.route_support.lexicon_reversals import reverse_change

router = APIRouter(prefix="/projects/{project_id}/lexicon")


@router.post("/changes/{change_id}/undo")
def undo_change(request: Request, command: UndoOwnChangesCommand, change_id: PathId) -> Response:
    return _reverse_and_notify(request, command, change_id, is_redo=False)


@router.post("/changes/{change_id}/redo")
def redo_change(request: Request, command: UndoOwnChangesCommand, change_id: PathId) -> Response:
    return _reverse_and_notify(request, command, change_id, is_redo=True)


@router.get("/waiting/{job_id}")
def poll_job(request: Request, session: ReadSession, access: ViewerAccess, job_id: PathId) -> Response:
    """Show the job's progress. When done, redirect to the import report or show the bulk verdict's notification."""
    job = get_job(session, access.project.id, job_id)
    if job.state != "done":
        return render_template(request, "lexicon/job_progress.html", job=job)
    if "dictionary_id" in job.result:
        return build_redirect(request, job.result["url"])
    change_id = job.result.get("change_id")
    return render_change_notification(request, get_change(session, access.project.id, change_id) if change_id else None)


def _reverse_and_notify(request: Request, command: Command, change_id: int, *, is_redo: bool) -> Response:
    change, result = reverse_change(command, change_id, is_redo=is_redo, allow_job=True)
    if isinstance(result, Job):
        return build_redirect(request, f"/projects/{command.project_id}/history/jobs/{result.id}")
    return render_change_notification(request, change if result else None, result)
