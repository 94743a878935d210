"""Decisions on many pairs: accept or reject one link in each, or approve them in bulk."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import partial
from typing import Literal, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError, InputError
from lexloom.common.limits import MAX_LIST_ITEMS, check_count
from lexloom.common.progress import ProgressCallback, ignore_progress
from lexloom.services.access_control.commands import Command, CommandContext
from lexloom.services.change_log.changesets import ensure_changeset
from lexloom.services.corpus.pairs import build_visible_pair_filter
from lexloom.services.jobs.job_queue import submit_job
from lexloom.services.review.bulk_saving import MAX_PAIRS_PER_REQUEST, BulkSave, get_run_id
from lexloom.services.review.occurrences import (
    CooccurrenceQuery,
    count_occurrences,
    find_occurrence,
    list_occurrence_versions,
)
from lexloom.services.review.pair_state import LinkAnnotation, PairState
from lexloom.services.review.reviewed_pairs import ReviewedPair
from lexloom.storage.database import Store
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.jobs import Job
from lexloom.storage.tables.pairs import Pair

LinkDecision = Literal["accept", "reject"]
SkipReason = Literal["stale", "approved", "manual", "unlinked"]


class Selection(NamedTuple):
    """Pairs as the user saw them. A version or a `run_id` that is None is not checked."""

    versions: Mapping[int, int | None]
    """By pair id."""
    run_id: int | None = None
    """The run whose machine links were shown, or 0 if there was none."""


@dataclass(frozen=True)
class OccurrenceDecision:
    source: str
    target: str
    decision: LinkDecision
    applies_to_all: bool = False
    """The pairs were not chosen one by one, so individual decisions are kept and accepting adds no link."""

    @property
    def summary(self) -> str:
        return f"{self.decision.title()}ed “{self.source}” as “{self.target}”"


class BulkResult(NamedTuple):
    changeset: Changeset
    skipped: dict[SkipReason, int]
    """The number of pairs left unchanged for each reason."""


def select_all_occurrences(session: Session, project_id: int, query: CooccurrenceQuery) -> Selection:
    check_count("all_occurrences", count_occurrences(session, project_id, query), "pairs", MAX_LIST_ITEMS)
    return Selection(list_occurrence_versions(session, project_id, query), get_run_id(session, project_id))


def decide_occurrences(command: Command, decision: OccurrenceDecision, selection: Selection) -> BulkResult | Job:
    """Accept or reject the link in each selected pair, as one changeset."""
    if len(selection.versions) > MAX_PAIRS_PER_REQUEST:
        return command.run(_submit_decision_job, decision, selection)
    save = prepare_decision(command.store, command.project_id, decision, selection)
    with command.open_transaction() as context:
        return publish_bulk_save(context, save, selection, ensure_changeset(context, "occurrences", decision.summary))


def prepare_decision(
    store: Store,
    project_id: int,
    decision: OccurrenceDecision,
    selection: Selection,
    staging_id: int | None = None,
    progress: ProgressCallback = ignore_progress,
) -> BulkSave[SkipReason | None]:
    save = BulkSave(project_id, "bulk", partial(_edit_selected_pairs, selection, partial(_decide_occurrence, decision)))
    save.prepare_pairs(store, _list_visible_ids(store, project_id, selection), staging_id, progress)
    return save


def approve_in_bulk(command: Command, selection: Selection) -> BulkResult:
    """Approve the pairs' current links without making them training evidence."""
    save = BulkSave(command.project_id, "bulk", partial(_edit_selected_pairs, selection, _approve_pair))
    save.prepare_pairs(command.store, _list_visible_ids(command.store, command.project_id, selection))
    with command.open_transaction() as context:
        return publish_bulk_save(context, save, selection, ensure_changeset(context, "approval", "Approved in bulk"))


def publish_bulk_save(
    context: CommandContext, save: BulkSave[SkipReason | None], selection: Selection, changeset: Changeset
) -> BulkResult:
    _check_run(context.session, context.project_id, selection)
    changeset.change_count = save.publish_pairs(context.session, changeset)
    return BulkResult(changeset, dict(Counter(filter(None, save.outcomes.values()))))


def _submit_decision_job(context: CommandContext, decision: OccurrenceDecision, selection: Selection) -> Job:
    _check_run(context.session, context.project_id, selection)
    return submit_job(
        context.session,
        project_id=context.project_id,
        author_id=context.user_id,
        kind="decide_occurrences",
        title=f"{decision.decision.title()}ing a link in {len(selection.versions):,} pairs",
        payload={
            "decision": asdict(decision),
            "versions": [list(item) for item in selection.versions.items()],
            "run_id": selection.run_id,
        },
    )


def _check_run(session: Session, project_id: int, selection: Selection) -> None:
    if selection.run_id not in (None, get_run_id(session, project_id)):
        raise ConflictError(
            "The project was aligned again after these pairs were listed, so their links may differ. "
            "Nothing was changed. List them again."
        )


def _list_visible_ids(store: Store, project_id: int, selection: Selection) -> list[int]:
    if not selection.versions:
        raise InputError("Choose at least one pair.")
    query = select(Pair.id).where(build_in_clause(Pair.id, selection.versions), build_visible_pair_filter(project_id))
    with store.read() as session:
        return list(session.scalars(query))


def _edit_selected_pairs(
    selection: Selection,
    edit_pair: Callable[[ReviewedPair], PairState | SkipReason],
    _: Session,
    pairs: list[ReviewedPair],
) -> Iterator[tuple[PairState, SkipReason | None]]:
    for current in pairs:
        if current.state.approval == "person":
            yield current.state, "approved"
        elif selection.versions[current.pair.id] not in (None, current.version):
            yield current.state, "stale"
        else:
            result = edit_pair(current)
            yield (result, None) if isinstance(result, PairState) else (current.state, result)


def _approve_pair(current: ReviewedPair) -> PairState:
    state = current.state
    return state.with_approval("bulk") if state.annotations and not state.excluded else state


def _decide_occurrence(decision: OccurrenceDecision, current: ReviewedPair) -> PairState | SkipReason:
    state = current.state
    if not (occurrence := find_occurrence(current, CooccurrenceQuery(decision.source, decision.target))):
        return state
    annotations = {annotation.endpoints: annotation for annotation in state.annotations}
    old_links = [annotations.get(link) or LinkAnnotation(*link, by="bulk") for link in occurrence.links]
    if decision.applies_to_all:
        if decision.decision == "accept" and occurrence.standing in ("unlinked", "rejected"):
            return "unlinked"
        if decision.decision == "reject" and any(link.by == "person" and link.is_link for link in old_links):
            return "manual"
    for link in old_links:
        if decision.decision == "reject":
            new_link = link if link.kind == "rejected" else link._replace(kind="rejected", by="bulk", check=False)
        else:
            new_link = link if link.by == "person" and link.is_link else link._replace(kind="sure", by="bulk")
            for endpoints in link.null_endpoints:
                annotations.pop(endpoints, None)
        annotations[link.endpoints] = new_link
    return state.with_annotations(annotations.values())
