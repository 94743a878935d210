"""Align the sentences of uploaded documents into a draft for review."""

from lexloom.common.progress import scale_progress
from lexloom.services.alignment_runs.sentence_alignment import align_upload_sentences
from lexloom.services.corpus.drafts import store_draft
from lexloom.services.corpus.uploads import get_upload
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.uploads import Upload
from lexloom.worker.job_context import JobContext


def run_sentence_alignment(job: JobContext) -> None:
    job.report_progress("Splitting the text into sentences", 0)
    with job.store.read() as session:
        project = session.get_one(Project, job.project_id)
        upload = get_upload(session, job.project_id, job.payload["upload_id"])
    store_draft(
        job.store,
        upload.id,
        align_upload_sentences(job.store, project, upload, scale_progress(job.report_progress, 0.05, 0.95)),
    )
    with job.open_final_transaction() as context:
        context.session.get_one(Upload, upload.id).draft_ready = True
        job.result = {"upload_id": upload.id, "url": f"/projects/{job.project_id}/add/{upload.id}"}
