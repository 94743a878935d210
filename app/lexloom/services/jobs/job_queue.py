"""Submit, query and cancel background jobs."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.access_control.permissions import Action, is_permitted
from lexloom.storage.rows import get_project_row, insert_row
from lexloom.storage.tables.accounts import Member
from lexloom.storage.tables.base import get_utc_now
from lexloom.storage.tables.jobs import UNFINISHED_STATES, Job

SWAP_JOB_KIND = "swap_languages"
_MAX_JOBS_CHECKED_FOR_FAILURES = 10


def submit_job(
    session: Session, *, project_id: int, author_id: int, kind: str, title: str, payload: dict[str, Any] | None = None
) -> Job:
    """Queue a job, or return the project's last job if it is queued with the same kind and payload."""
    payload = payload or {}
    last_job = session.scalar(select(Job).where(Job.project_id == project_id).order_by(Job.id.desc()).limit(1))
    if last_job and (last_job.state, last_job.kind, last_job.payload) == ("queued", kind, payload):
        # Otherwise the first author could cancel a job that a manager has also requested.
        if (member := session.get(Member, (project_id, author_id))) and is_permitted(member.role, "cancel_others_jobs"):
            last_job.author_id = author_id
        return last_job
    return insert_row(session, Job(project_id=project_id, author_id=author_id, kind=kind, title=title, payload=payload))


def get_job(session: Session, project_id: int, job_id: int) -> Job:
    return get_project_row(session, Job, project_id, job_id, "This project has no such job.")


def list_unfinished_jobs(session: Session, project_id: int) -> Sequence[Job]:
    return session.scalars(
        select(Job).where(Job.project_id == project_id, Job.state.in_(UNFINISHED_STATES)).order_by(Job.id)
    ).all()


def list_recent_jobs(session: Session, project_id: int, limit: int = 50) -> Sequence[Job]:
    return session.scalars(select(Job).where(Job.project_id == project_id).order_by(Job.id.desc()).limit(limit)).all()


def count_ended_jobs(session: Session, project_id: int) -> int:
    return (
        session.scalar(select(func.count()).where(Job.project_id == project_id, Job.state.not_in(UNFINISHED_STATES)))
        or 0
    )


def list_recent_failures(session: Session, project_id: int) -> list[Job]:
    """Return the failures in the latest unbroken sequence of jobs. A job submitted to an idle queue ends it."""
    failures, submitted_at = [], None
    for job in list_recent_jobs(session, project_id, _MAX_JOBS_CHECKED_FOR_FAILURES):
        if submitted_at and job.finished_at and job.finished_at < submitted_at:
            break
        if job.state == "failed":
            failures.append(job)
        submitted_at = job.created_at
    return failures[::-1]


def is_cancellable(job: Job) -> bool:
    """A swap that stopped would leave the project's rows in two orientations."""
    return job.kind != SWAP_JOB_KIND


def get_cancel_action(job: Job, user_id: int) -> Action:
    return "cancel_own_jobs" if job.author_id == user_id else "cancel_others_jobs"


def cancel_job(context: CommandContext, job_id: int) -> Job:
    """Cancel a queued job immediately, and a running job at its next progress report."""
    job = get_job(context.session, context.project_id, job_id)
    context.access.require(get_cancel_action(job, context.user_id))
    if not is_cancellable(job):
        raise ConflictError("A swap of the languages cannot be cancelled. Undo it in the history.")
    if job.state == "queued":
        job.state, job.finished_at = "cancelled", get_utc_now()
    elif job.state == "running":
        job.cancel_requested = True
    return job
