"""Undo and redo the changes that changesets made to pairs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from lexloom.services.change_log.reversals import FieldOutcome, Reversal, ReversalHandler, ReversalReport
from lexloom.services.corpus.current_run import request_alignment
from lexloom.services.review.bulk_saving import MAX_PAIRS_PER_REQUEST, BulkSave
from lexloom.services.review.field_writes import PairField
from lexloom.services.review.pair_state import PairState
from lexloom.services.review.replay import ReplayedVersion, replay_versions
from lexloom.services.review.reviewed_pairs import IS_PUBLISHED_VERSION, ReviewedPair
from lexloom.services.review.serialization import deserialize_state
from lexloom.storage.database import Store
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.changesets import REVERSAL_KINDS, Changeset, ReversalTarget
from lexloom.storage.tables.pairs import IS_PAIR_REMOVED, Pair
from lexloom.storage.tables.reviews import PairVersion, Review

_APPROVAL_REASON = "That change approved the pair, which confirms its text and links."
_FIELD_LABELS = frozendict(
    source="source sentence",
    target="target sentence",
    approval="approval",
    flagged="flag",
    note="note",
    excluded="exclusion",
)


class _Plan(NamedTuple):
    save: BulkSave[ReversalReport]
    last_target_id: int
    """The latest ReversalTarget. A later reversal can change what a pair's replay gives without saving the pair."""


def _needs_job(session: Session, reversal: Reversal) -> bool:
    return bool(session.scalar(_select_version_pair_ids(reversal.changeset_ids).offset(MAX_PAIRS_PER_REQUEST).limit(1)))


def _plan_reversal(store: Store, reversal: Reversal) -> _Plan:
    with store.read() as session:
        last_target_id = session.scalar(select(func.max(ReversalTarget.id))) or 0
        pair_ids = session.scalars(_select_version_pair_ids(reversal.changeset_ids).distinct()).all()
    save = BulkSave(reversal.project_id, "undo", partial(_reverse_pairs, reversal))
    save.prepare_pairs(store, pair_ids, reversal.staging_id, reversal.progress)
    return _Plan(save, last_target_id)


def _apply_reversal(session: Session, reversal: Reversal, plan: _Plan, changeset: Changeset) -> ReversalReport:
    report = ReversalReport()
    if not plan.save.outcomes:
        return report
    reversed_since = session.scalars(
        select(ReversalTarget.changeset_id).where(
            ReversalTarget.id > plan.last_target_id, ReversalTarget.reversal_id != changeset.id
        )
    ).all()
    plan.save.publish_pairs(session, changeset, session.scalars(_select_version_pair_ids(reversed_since)).all())
    if any(plan.save.outcomes[pair_id].changed for pair_id in plan.save.removed_pair_ids):
        # `get_lexicon_run` withholds a run after a removed pair changes.
        request_alignment(session, project_id=reversal.project_id, author_id=reversal.author_id)
    for pair_report in plan.save.outcomes.values():
        report.changed += pair_report.changed
        report.unchanged += pair_report.unchanged
        report.orphaned += pair_report.orphaned
    # Undoing a link import removes the pairs that it added, which hides later work on them.
    candidate_ids = {outcome.pair_id or 0 for outcome in report.orphaned} - plan.save.removed_pair_ids
    removed_ids = set(session.scalars(select(Pair.id).where(build_in_clause(Pair.id, candidate_ids), IS_PAIR_REMOVED)))
    report.orphaned = [outcome for outcome in report.orphaned if outcome.pair_id in removed_ids]
    return report


REVERSAL_HANDLER = ReversalHandler(_needs_job, _plan_reversal, _apply_reversal)


def _select_version_pair_ids(changeset_ids: Iterable[int]) -> Select:
    return select(PairVersion.pair_id).where(build_in_clause(PairVersion.changeset_id, changeset_ids))


def _reverse_pairs(
    reversal: Reversal, session: Session, pairs: list[ReviewedPair]
) -> Iterator[tuple[PairState, ReversalReport]]:
    query = (
        select(PairVersion.pair_id, PairVersion.state, Changeset.id, Changeset.state)
        .join(Review, IS_PUBLISHED_VERSION)
        .outerjoin(Changeset, (Changeset.id == PairVersion.changeset_id) & Changeset.kind.not_in(REVERSAL_KINDS))
        .where(build_in_clause(PairVersion.pair_id, [current.pair.id for current in pairs]))
        .order_by(PairVersion.pair_id, PairVersion.version)
    )
    rows_by_pair_id = defaultdict(list)
    for row in session.execute(query):
        rows_by_pair_id[row.pair_id].append(row)
    for current in pairs:
        pair_id, state, versions = current.pair.id, current.state, []
        for _, stored_state, changeset_id, changeset_state in rows_by_pair_id[pair_id]:
            state = deserialize_state(
                stored_state,
                (state.source.profile, state.target.profile),
                (state.source, state.target, current.state.source, current.state.target),
            )
            is_applied = reversal.is_applied(changeset_id, changeset_state)
            versions.append(ReplayedVersion(state, changeset_id, is_applied, changeset_id in reversal.changeset_ids))
        result = replay_versions(current.state, versions)
        report = ReversalReport(_describe_fields(pair_id, result.state, result.changed_fields))
        for overwritten in result.overwritten:
            reason = _APPROVAL_REASON if overwritten.is_approval else ""
            outcomes = _describe_fields(pair_id, overwritten.state, overwritten.fields)
            report.unchanged += [
                outcome._replace(later_changeset_id=overwritten.later_changeset_id, reason=reason)
                for outcome in outcomes
            ]
        if later_ids := [item.changeset_id for item in versions if item.is_applied and not item.is_reversed]:
            report.orphaned.append(FieldOutcome(f"Pair {pair_id}", "later edits", "", pair_id, later_ids[-1]))
        yield result.state, report


def _describe_fields(pair_id: int, state: PairState, fields: list[PairField]) -> list[FieldOutcome]:
    """All the links share one outcome, which names each."""

    def get_word(words: list[str], index: int | None) -> str:
        return "∅" if index is None else f"“{words[index]}”"

    counts = {_FIELD_LABELS[field]: 1 for field in fields if isinstance(field, str)}
    links = [
        f"{get_word(state.source.words, field[0])}–{get_word(state.target.words, field[1])}"
        for field in fields
        if not isinstance(field, str)
    ]
    if links:
        counts[f"link{'s' * (len(links) > 1)} {', '.join(links)}"] = len(links)
    return [
        FieldOutcome(f"Pair {pair_id}", label, f"/review/{pair_id}", pair_id, count=count)
        for label, count in counts.items()
    ]
