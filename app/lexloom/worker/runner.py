"""Claims jobs from the queue and runs them, one at a time."""

import logging
import time
from collections.abc import Callable

from sqlalchemy import select, update

from lexloom.common.errors import UserError
from lexloom.common.progress import OperationCancelledError
from lexloom.services.projects.cleanup import delete_obsolete_data
from lexloom.storage.daily_backups import delete_partial_backups
from lexloom.storage.database import Store
from lexloom.storage.resource_errors import format_resource_error
from lexloom.storage.tables.jobs import Job, JobState
from lexloom.worker.job_context import JobContext
from lexloom.worker.registry import TASKS, load_task

MAX_ATTEMPTS = 5
_FINISH_RETRY_SECONDS = 2
_MAX_ATTEMPTS_MESSAGE = (
    f"This job stopped the background worker {MAX_ATTEMPTS} times, so it was given up and changed nothing. "
    "The usual cause is too little memory: close other programs, or try with less text."
)
_UNEXPECTED_ERROR_MESSAGE = "Lexloom met an unexpected fault and changed nothing. The server's log has the details."

logger = logging.getLogger(__name__)


def recover_interrupted_jobs(store: Store) -> None:
    """Requeue the jobs that the previous worker left running, up to `MAX_ATTEMPTS` attempts, then sweep."""
    with store.write() as session:
        for job in session.scalars(select(Job).where(Job.state == "running")).all():
            if job.cancel_requested:
                job.mark_finished("cancelled")
            elif job.attempts >= MAX_ATTEMPTS:
                job.mark_finished("failed", _MAX_ATTEMPTS_MESSAGE)
            else:
                job.state, job.stage, job.done = "queued", "Starting again", 0
            logger.warning("Job %d (%s) was interrupted, and is now %s", job.id, job.kind, job.state)
    delete_partial_backups(store)
    delete_obsolete_data(store)


def decrement_attempts(store: Store) -> None:
    """Do not count the running job's current attempt, since a server shutdown is interrupting it."""
    with store.write() as session:
        session.execute(update(Job).where(Job.state == "running").values(attempts=Job.attempts - 1))


def process_job_queue(store: Store) -> None:
    while job := _claim_next_job(store):
        _run_job(store, job)
        delete_obsolete_data(store)


def retry_on_resource_error(store: Store, action: Callable[[], None], delay_seconds: float) -> None:
    """Call `action` again after each disk, memory or lock failure."""
    while True:
        try:
            return action()
        except Exception as error:
            if not (resource_message := format_resource_error(error)):
                raise
            logger.error("Jobs are waiting. %s", resource_message)
            store.truncate_wal()
            time.sleep(delay_seconds)


def _claim_next_job(store: Store) -> Job | None:
    oldest_queued = select(Job).where(Job.state == "queued").order_by(Job.id).limit(1)
    with store.read() as session:
        if not session.scalar(oldest_queued):
            return None
    with store.write() as session:
        if job := session.scalar(oldest_queued):
            job.state, job.stage, job.attempts = "running", "Starting", job.attempts + 1
        return job


def _run_job(store: Store, job: Job) -> None:
    context, start_time = JobContext(store, job, TASKS[job.kind].action), time.monotonic()
    state: JobState = "done"
    message = None
    logger.info("Job %d (%s) of project %d started", job.id, job.kind, job.project_id)
    try:
        context.check_permission(context.command.access)
        with context.run_progress_reporter():
            load_task(job.kind)(context)
    except OperationCancelledError:
        state = "cancelled"
    except Exception as error:
        state, message = "failed", _format_job_error(error)
    retry_on_resource_error(store, lambda: _finish_job(context, state, message), _FINISH_RETRY_SECONDS)
    logger.info("Job %d (%s) %s after %.1f s", job.id, job.kind, state, time.monotonic() - start_time)


def _format_job_error(error: Exception) -> str:
    if resource_message := format_resource_error(error):
        logger.error("A job failed. %s", resource_message)
        return resource_message
    if isinstance(error, UserError):
        return str(error)
    logger.error("A job failed", exc_info=error)
    return _UNEXPECTED_ERROR_MESSAGE


def _finish_job(context: JobContext, state: JobState, error: str | None) -> None:
    """Record the final `state`, unless the task's final transaction has finished the job."""
    with context.store.write() as session:
        if job := session.scalar(select(Job).filter_by(id=context.id, state="running")):
            job.result = context.result
            job.mark_finished(state, error)
