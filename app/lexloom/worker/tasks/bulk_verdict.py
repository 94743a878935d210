"""Approve or reject many translations as one change."""

from lexloom.services.lexicon.editing.bulk_verdicts import BulkVerdict, store_hidden_verdicts
from lexloom.services.lexicon.repository.changes import publish_change
from lexloom.worker.job_context import JobContext


def run_bulk_verdict(job: JobContext) -> None:
    change, translation_count = store_hidden_verdicts(
        job.store,
        job.report_progress,
        project_id=job.project_id,
        author_id=job.author_id,
        bulk=BulkVerdict(**job.payload),
    )
    with job.open_final_transaction() as context:
        job.result = {"translations": translation_count, "url": f"/projects/{job.project_id}/lexicon/changes"}
        if translation_count:
            publish_change(context, context.session.merge(change), translation_count)
            job.result["change_id"] = change.id
