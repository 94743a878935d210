"""Accept or reject a link in more pairs than one request changes."""

from lexloom.services.change_log.changesets import publish_changeset
from lexloom.services.review.bulk_decisions import OccurrenceDecision, Selection, prepare_decision, publish_bulk_save
from lexloom.services.review.bulk_saving import create_staging_changeset
from lexloom.storage.tables.changesets import Changeset
from lexloom.worker.job_context import JobContext


def run_occurrence_decision(job: JobContext) -> None:
    decision = OccurrenceDecision(**job.payload["decision"])
    selection = Selection(dict(job.payload["versions"]), job.payload["run_id"])
    changeset_id = job.command.run(create_staging_changeset, "occurrences", decision.summary)
    save = prepare_decision(job.store, job.project_id, decision, selection, changeset_id, job.report_progress)
    with job.open_final_transaction() as context:
        publish_changeset(changeset := context.session.get_one(Changeset, changeset_id))
        result = publish_bulk_save(context, save, selection, changeset)
        job.result = {"step_id": changeset_id, "pair_count": changeset.change_count, "skipped": result.skipped}
