"""Background jobs. A request that starts one returns it with status 202; clients poll it until its state is final."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from lexloom.services.jobs import job_queue
from lexloom.storage.tables.jobs import JobState
from lexloom.web.commands import CancelOwnJobsCommand
from lexloom.web.dependencies import PathId, ReadSession, ViewerAccess

router = APIRouter(prefix="/projects/{project_id}/jobs", tags=["Jobs"])


class JobOut(BaseModel, from_attributes=True):
    id: int
    kind: str
    title: str
    state: JobState
    stage: str
    done: float = Field(description="From 0 to 1")
    error: str | None
    result: dict[str, Any]


@router.get("")
def list_jobs(session: ReadSession, access: ViewerAccess) -> list[JobOut]:
    """The latest jobs, newest first."""
    return [JobOut.model_validate(job) for job in job_queue.list_recent_jobs(session, access.project.id)]


@router.get("/{job_id}")
def read_job(session: ReadSession, access: ViewerAccess, job_id: PathId) -> JobOut:
    return JobOut.model_validate(job_queue.get_job(session, access.project.id, job_id))


@router.post("/{job_id}/cancel")
def cancel_job(command: CancelOwnJobsCommand, job_id: PathId) -> JobOut:
    return JobOut.model_validate(command.run(job_queue.cancel_job, job_id))
