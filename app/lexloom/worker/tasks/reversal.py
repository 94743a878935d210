"""Undo or redo a large changeset, or undo one person's changes in a period."""

from datetime import datetime
from functools import partial

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lexloom.services.history.periods import Period
from lexloom.services.history.reversal import Selector, run_reversal, select_permitted_changeset
from lexloom.services.history.selection import select_changeset, select_period
from lexloom.storage.tables.changesets import Changeset, ReversalTarget
from lexloom.storage.tables.entries import LexiconChange
from lexloom.worker.job_context import JobContext


def run_changeset_reversal(job: JobContext) -> None:
    if step_id := job.payload.get("step_id"):
        # Release 0.1.0 queued this job, and let any annotator undo any step.
        _run_job(job, lambda session, _: select_changeset(session, job.project_id, step_id, is_redo=False))
    else:
        _run_job(job, partial(select_permitted_changeset, **job.payload))


def run_period_undo(job: JobContext) -> None:
    period = Period(*map(datetime.fromisoformat, job.payload["period"]))
    _run_job(job, lambda session, _: select_period(session, job.project_id, job.payload["person_id"], period))


def _run_job(job: JobContext, selector: Selector) -> None:
    def set_result(session: Session, changeset: Changeset) -> None:
        assert changeset.report
        target_ids = select(ReversalTarget.changeset_id).filter_by(reversal_id=changeset.id)
        job.result = {
            "changeset_id": changeset.id,
            "summary": changeset.summary,
            "url": f"/projects/{job.project_id}/history/{changeset.id}",
            "pairs_changed": changeset.report["changed_pair_count"],
            "pairs_left": changeset.report["unchanged_pair_count"],
            "lexicon_changes": session.scalar(select(func.count()).where(LexiconChange.changeset_id.in_(target_ids))),
        }

    run_reversal(job.command, selector, job.open_final_transaction, job.report_progress, set_result)
