"""Bring a project's rows into its requested orientation."""

from lexloom.services.projects import language_swap
from lexloom.storage.tables.projects import Project
from lexloom.worker.job_context import JobContext


def run_language_swap(job: JobContext) -> None:
    with job.store.write() as session:
        project = session.get_one(Project, job.project_id)
        if not language_swap.get_pending_swap(project):
            return
        if not language_swap.begin_swap(session, project):
            job.result["next_job_id"] = language_swap.submit_swap_job(session, job.project_id, job.author_id).id
            return
    language_swap.mirror_rows(job.store, project, job.report_progress)
    with job.open_final_transaction() as context:
        language_swap.finish_swap(context)
