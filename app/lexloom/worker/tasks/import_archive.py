"""Create a project from an uploaded archive."""

from lexloom.services.archives.importer import import_archive_rows, publish_project
from lexloom.services.archives.layout import list_archived_tables
from lexloom.storage.batch_deletion import delete_project_rows
from lexloom.worker.job_context import JobContext


def run_archive_import(job: JobContext) -> None:
    try:
        import_archive_rows(job.store, job.project_id, job.author_id, job.report_progress)
        with job.open_final_transaction() as context:
            publish_project(context.session, job.project_id, job.author_id)
            job.result = {"project_id": job.project_id, "url": f"/projects/{job.project_id}"}
    except Exception:
        delete_project_rows(job.store, job.project_id, list_archived_tables())
        raise
