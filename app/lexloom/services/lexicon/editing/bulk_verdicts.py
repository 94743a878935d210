"""Approve or reject all translations above or below a confidence threshold."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from lexloom.common.progress import ProgressCallback
from lexloom.lexicon.resolver.records import VerdictRow
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.jobs.job_queue import submit_job
from lexloom.services.lexicon.editing.verdicts import build_verdict_rows
from lexloom.services.lexicon.queries.search import LexiconQuery, find_headwords
from lexloom.services.lexicon.repository.changes import begin_change
from lexloom.services.lexicon.repository.verdicts import insert_verdicts
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.storage.database import Store, iter_batches
from lexloom.storage.tables.entries import LexiconChange
from lexloom.storage.tables.jobs import Job

_HEADWORDS_PER_BATCH = 200


class BulkVerdict(LexiconQuery):
    """It reaches the chosen headwords that nobody has judged."""

    verdict: Literal["approved", "rejected"] = "approved"
    threshold: float = Field(0.9, ge=0, le=1, description="Approve from this confidence up, or reject below it")


def request_bulk_verdict(context: CommandContext, bulk: BulkVerdict) -> Job:
    title = "Approving translations" if bulk.verdict == "approved" else "Rejecting translations"
    return submit_job(
        context.session,
        project_id=context.project_id,
        author_id=context.user_id,
        kind="bulk_verdict",
        title=title,
        payload=bulk.model_dump(),
    )


def list_bulk_headword_keys(resolver: LexiconResolver, bulk: BulkVerdict) -> list[str]:
    """Return the keys of the headwords that `bulk` applies to, nearest to the threshold first."""
    is_approval = bulk.verdict == "approved"
    matches = [
        summary
        for summary in find_headwords(resolver, bulk)
        if summary.confidence and (summary.confidence >= bulk.threshold) == is_approval
        if not summary.has_approved and not summary.has_rejected
    ]
    return [summary.key for summary in sorted(matches, key=lambda summary: summary.confidence, reverse=not is_approval)]


def store_hidden_verdicts(
    store: Store, progress: ProgressCallback, *, project_id: int, author_id: int, bulk: BulkVerdict
) -> tuple[LexiconChange, int]:
    """Store the verdicts under a hidden change. Return it and the number of translations."""
    # Create the change first, so that concurrent manual verdicts get higher ids and take precedence.
    with store.write() as session:
        change = begin_change(session, project_id=project_id, author_id=author_id, kind="bulk", summary="")
    translation_count = 0
    with store.read() as session:
        resolver = LexiconResolver(session, project_id, bulk.side)
        headword_keys = list_bulk_headword_keys(resolver, bulk)
        for batch_index, batch in enumerate(iter_batches(headword_keys, _HEADWORDS_PER_BATCH)):
            progress("Saving the verdicts", batch_index * _HEADWORDS_PER_BATCH / len(headword_keys))
            verdict_groups = list(_iter_bulk_verdicts(resolver, batch, bulk))
            translation_count += len(verdict_groups)
            for rows in iter_batches(verdict for verdicts in verdict_groups for verdict in verdicts):
                with store.write_batch() as connection:
                    insert_verdicts(connection, change, rows)
    bound = "at least" if bulk.verdict == "approved" else "under"
    count_text = f"{translation_count:,} translation{'s' * (translation_count != 1)}"
    change.summary = f"{bulk.verdict.title()} {count_text} with {bound} {bulk.threshold:.0%} confidence"
    return change, translation_count


def _iter_bulk_verdicts(
    resolver: LexiconResolver, headword_keys: list[str], bulk: BulkVerdict
) -> Iterator[list[VerdictRow]]:
    for headword in resolver.resolve_headwords(headword_keys, with_noise=False, with_references=False):
        for rank, translation in enumerate(headword.translations):
            is_selected = bulk.verdict == "rejected" or not rank or translation.confidence >= bulk.threshold
            if is_selected and translation.status == "suggested":
                yield build_verdict_rows(resolver, headword, translation, bulk.verdict)
