"""The job status bar at the top of a project's pages, and the job history."""

from fastapi import APIRouter, Request, Response

from lexloom.services.alignment_runs.staleness import find_stale_results
from lexloom.services.jobs.job_queue import (
    cancel_job,
    count_ended_jobs,
    get_cancel_action,
    is_cancellable,
    list_recent_failures,
    list_recent_jobs,
    list_unfinished_jobs,
)
from lexloom.web.commands import CancelOwnJobsCommand
from lexloom.web.dependencies import PathId, ReadSession, StatusBarAccess, ViewerAccess
from lexloom.web.rendering import render_template

router = APIRouter(prefix="/projects/{project_id}/jobs")


@router.get("")
def show_job_history(request: Request, session: ReadSession, access: ViewerAccess) -> Response:
    return render_template(request, "jobs/history.html", jobs=list_recent_jobs(session, access.project.id))


@router.get("/strip")
def show_job_status_bar(request: Request, session: ReadSession, access: StatusBarAccess, ended: int) -> Response:
    """`ended` is the page's count of ended jobs. If the current count differs, trigger `job-finished`."""
    ended_job_count = count_ended_jobs(session, access.project.id)
    return render_template(
        request,
        "jobs/status_bar.html",
        headers={"HX-Trigger": "job-finished"} if ended_job_count != ended else None,
        jobs=list_unfinished_jobs(session, access.project.id),
        failed_jobs=list_recent_failures(session, access.project.id),
        stale_results=find_stale_results(session, access.project.id),
        ended_job_count=ended_job_count,
        get_cancel_action=get_cancel_action,
        is_cancellable=is_cancellable,
    )


@router.post("/{job_id}/cancel", status_code=204)
def request_cancellation(command: CancelOwnJobsCommand, job_id: PathId) -> None:
    command.run(cancel_job, job_id)
