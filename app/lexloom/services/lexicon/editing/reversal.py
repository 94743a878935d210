"""The lexicon's handler for undo and redo."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urlencode

from sqlalchemy import Select, exists, func, select, update
from sqlalchemy.orm import Session, aliased

from lexloom.services.change_log.reversals import (
    FieldOutcome,
    FieldWrite,
    Reversal,
    ReversalHandler,
    ReversalReport,
    StalePlanError,
    resolve_field,
)
from lexloom.services.lexicon.editing.entry_replay import (
    EntryReplay,
    begin_replay_change,
    build_later_change_filter,
    build_replay_rows,
    list_concurrent_entry_ids,
    replay_entries,
    store_replays,
)
from lexloom.services.lexicon.repository.changes import apply_change, get_lexicon_revision
from lexloom.services.lexicon.repository.entries import EntryKeys, insert_entries
from lexloom.services.lexicon.repository.entry_history import store_inferred_writes
from lexloom.storage.database import Store, iter_batches
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.entries import (
    CategoryAssignment,
    DictionaryRecord,
    EntryVersion,
    FamilyAssignment,
    LexiconChange,
    Verdict,
)

MAX_ENTRIES_PER_TRANSACTION = 200
_MAX_CONCURRENT_VERDICT_KEYS = 2000
_LARGE_KINDS = ("import", "bulk")

type _FieldOutcomes = dict[Hashable, tuple[LexiconChange, FieldOutcome]]
"""By field: the reversed change that wrote it last, and the result."""


class _Write(NamedTuple):
    """A row of a table in which the latest applied row for `field_key` holds the field's value."""

    field_key: Hashable
    change_id: int
    changeset_id: int
    state: Any
    outcome: FieldOutcome | None
    """None if the field is not reported."""


@dataclass
class _Plan:
    revision: int
    changes: dict[int, LexiconChange]
    verdicts: _FieldOutcomes = field(default_factory=dict)
    replays: dict[str, EntryReplay] = field(default_factory=dict)
    entry_counts: dict[int, int] = field(default_factory=dict)
    """By import: the number of entries that it wrote."""
    staged_changes: list[LexiconChange] = field(default_factory=list)


def _needs_job(session: Session, reversal: Reversal) -> bool:
    entry_ids = _select_replayed_entry_ids(reversal).limit(MAX_ENTRIES_PER_TRANSACTION + 1)
    return len(session.scalars(entry_ids).all()) > MAX_ENTRIES_PER_TRANSACTION


def _plan_reversal(store: Store, reversal: Reversal) -> _Plan:
    with store.read() as session:
        changes = session.scalars(select(LexiconChange).where(LexiconChange.id.in_(_select_change_ids(reversal))))
        plan = _Plan(get_lexicon_revision(session, reversal.project_id), {change.id: change for change in changes})
        if not plan.changes:
            return plan
        source_keys = session.scalars(
            select(Verdict.source_key).where(build_in_clause(Verdict.change_id, plan.changes))
        )
        plan.verdicts = _resolve_writes(plan, reversal, _iter_verdict_writes(session, reversal, set(source_keys)))
        for change in plan.changes.values():
            if change.kind == "import":
                plan.entry_counts[change.id] = (
                    session.scalar(select(func.count()).where(EntryVersion.change_id == change.id)) or 0
                )
        entry_ids = session.scalars(_select_replayed_entry_ids(reversal)).all()
        for batch in iter_batches(entry_ids, MAX_ENTRIES_PER_TRANSACTION):
            reversal.progress("Comparing the entries", len(plan.replays) / len(entry_ids))
            plan.replays |= replay_entries(session, reversal, batch)
    if reversal.staging_id and plan.replays:
        _stage_replays(store, reversal, plan)
    return plan


def _stage_replays(store: Store, reversal: Reversal, plan: _Plan) -> None:
    for rows in iter_batches(row for replay in plan.replays.values() for row in replay.inferred_writes):
        with store.write_batch() as connection:
            store_inferred_writes(connection, list(rows))
    for is_manual in (False, True):
        if group := [
            replay for replay in plan.replays.values() if replay.needs_version and replay.is_manual == is_manual
        ]:
            with store.write() as session:
                plan.staged_changes.append(change := begin_replay_change(session, reversal, is_manual=is_manual))
                keys = EntryKeys.load_for_project(session, reversal.project_id)
            for batch in iter_batches(group, MAX_ENTRIES_PER_TRANSACTION):
                entry_rows = build_replay_rows(change, batch, keys)
                with store.write_batch() as connection:
                    insert_entries(connection, entry_rows)


def _apply_reversal(session: Session, reversal: Reversal, plan: _Plan, _changeset: Changeset) -> ReversalReport:
    if not plan.changes:
        return ReversalReport()
    unstored = _replan_entries(session, reversal, plan)
    _replan_verdicts(session, reversal, plan)
    other_writes = [
        *_iter_family_writes(session, plan),
        *_iter_category_writes(session, plan),
        *_iter_alphabet_writes(session, reversal, plan),
    ]
    outcomes = [*plan.verdicts.values(), *_resolve_writes(plan, reversal, other_writes).values()]
    store_inferred_writes(session.connection(), [row for replay in unstored for row in replay.inferred_writes])
    revision = get_lexicon_revision(session, reversal.project_id) + 1
    session.connection().execute(
        update(LexiconChange)
        .where(build_in_clause(LexiconChange.id, plan.changes))
        .values(state="applied" if reversal.is_redo else "undone", revision=revision)
    )
    for change in plan.staged_changes:
        apply_change(session, session.get_one(LexiconChange, change.id))
    store_replays(session, reversal, unstored)
    return _build_report(plan, outcomes)


def _replan_entries(session: Session, reversal: Reversal, plan: _Plan) -> list[EntryReplay]:
    """Replay again the entries that changed since `plan`. Return the replays whose rows are not staged."""
    entry_ids = list_concurrent_entry_ids(session, reversal.project_id, plan.changes, plan.revision)
    if len(entry_ids) > MAX_ENTRIES_PER_TRANSACTION:
        raise StalePlanError
    replays = replay_entries(session, reversal, entry_ids)
    if reversal.staging_id:
        for entry_id in replays.keys() & plan.replays.keys():
            # A new version must supersede the outdated staged one.
            replays[entry_id].needs_version |= plan.replays[entry_id].needs_version
    plan.replays |= replays
    return list((replays if reversal.staging_id else plan.replays).values())


def _replan_verdicts(session: Session, reversal: Reversal, plan: _Plan) -> None:
    if plan.verdicts:
        later_ids = select(LexiconChange.id).where(build_later_change_filter(reversal.project_id, plan.revision))
        query = select(Verdict.source_key).where(Verdict.change_id.in_(later_ids)).distinct()
        source_keys = session.scalars(query.limit(_MAX_CONCURRENT_VERDICT_KEYS + 1)).all()
        if len(source_keys) > _MAX_CONCURRENT_VERDICT_KEYS:
            raise StalePlanError
        plan.verdicts |= _resolve_writes(plan, reversal, _iter_verdict_writes(session, reversal, source_keys))


def _select_change_ids(reversal: Reversal) -> Select:
    change = aliased(LexiconChange)
    return select(change.id).where(build_in_clause(change.changeset_id, reversal.changeset_ids))


def _select_replayed_entry_ids(reversal: Reversal) -> Select:
    """An imported entry that has no other version only follows the state of its import."""
    other = aliased(EntryVersion)
    has_other_version = exists().where(
        other.project_id == reversal.project_id, other.entry_id == EntryVersion.entry_id, other.id != EntryVersion.id
    )
    is_manual = exists().where(LexiconChange.id == EntryVersion.change_id, LexiconChange.kind == "entry")
    reference_ids = select(DictionaryRecord.change_id).where(DictionaryRecord.is_reference)
    change_ids = _select_change_ids(reversal).except_(reference_ids)
    return (
        select(EntryVersion.entry_id)
        .where(EntryVersion.change_id.in_(change_ids), has_other_version | is_manual)
        .distinct()
    )


def _resolve_writes(plan: _Plan, reversal: Reversal, writes: Iterable[_Write]) -> _FieldOutcomes:
    """`writes` is oldest first."""
    writes_by_field, reversed_writes = defaultdict(list), {}
    for write in writes:
        writes_by_field[write.field_key].append(FieldWrite(write.changeset_id, write.state, None))
        if write.outcome and write.change_id in plan.changes:
            reversed_writes[write.field_key] = plan.changes[write.change_id], write.outcome
    return {
        key: (change, outcome._replace(later_changeset_id=resolve_field(None, writes_by_field[key], reversal)[1]))
        for key, (change, outcome) in reversed_writes.items()
    }


def _iter_verdict_writes(session: Session, reversal: Reversal, source_keys: Iterable[str]) -> Iterator[_Write]:
    verdict = Verdict
    query = _select_writes(
        verdict, verdict.source_key, verdict.target_key, verdict.source, verdict.target, verdict.is_main
    )
    query = query.where(verdict.project_id == reversal.project_id, build_in_clause(verdict.source_key, source_keys))
    for change_id, changeset_id, state, key, target_key, source, target, is_main in session.connection().execute(query):
        outcome = FieldOutcome(f"{source} → {target}", "verdict", _build_word_path(key)) if is_main else None
        yield _Write((key, target_key), change_id, changeset_id, state, outcome)


def _iter_family_writes(session: Session, plan: _Plan) -> Iterator[_Write]:
    if changes := [change for change in plan.changes.values() if change.kind == "family"]:
        table, written = FamilyAssignment, aliased(FamilyAssignment)
        keys = select(written.key).where(build_in_clause(written.change_id, [change.id for change in changes]))
        query = _select_writes(table, table.is_target, table.key, table.origin, table.part_of_speech)
        query = query.where(table.project_id == changes[0].project_id, table.key.in_(keys))
        for change_id, changeset_id, state, is_target, key, origin, part_of_speech in session.connection().execute(
            query
        ):
            name = (
                "declined proposal"
                if origin == "declined"
                else "headword"
                if part_of_speech is None
                else "part of speech"
            )
            outcome = FieldOutcome(f"Form “{key}”", name, _build_word_path(key, is_target=is_target))
            yield _Write((is_target, key, name), change_id, changeset_id, state, outcome)


def _iter_category_writes(session: Session, plan: _Plan) -> Iterator[_Write]:
    if changes := [change for change in plan.changes.values() if change.kind == "family"]:
        query = _select_writes(CategoryAssignment, CategoryAssignment.is_target, CategoryAssignment.key)
        query = query.where(CategoryAssignment.project_id == changes[0].project_id)
        for change_id, changeset_id, state, is_target, key in session.connection().execute(query):
            outcome = FieldOutcome(f"Form “{key}”", "category", _build_word_path(key, is_target=is_target))
            yield _Write((is_target, key, "category"), change_id, changeset_id, state, outcome)


def _iter_alphabet_writes(session: Session, reversal: Reversal, plan: _Plan) -> Iterator[_Write]:
    if any(change.kind == "alphabet" for change in plan.changes.values()):
        query = select(LexiconChange).filter_by(project_id=reversal.project_id, kind="alphabet")
        for change in session.scalars(query.order_by(LexiconChange.id)):
            outcome = FieldOutcome("Alphabet", "letters", f"/lexicon/print?side={change.details['side']}")
            yield _Write(change.details["side"], change.id, change.changeset_id or 0, change.state, outcome)


def _select_writes(table: type[Verdict | FamilyAssignment | CategoryAssignment], *columns: Any) -> Select:
    query = select(LexiconChange.id, LexiconChange.changeset_id, LexiconChange.state, *columns)
    query = query.join_from(table, LexiconChange, LexiconChange.id == table.change_id + 0)
    return query.where(LexiconChange.state != "hidden").order_by(table.change_id + 0)


def _build_word_path(key: str, *, is_target: bool = False) -> str:
    return f"/lexicon/word?{urlencode({'key': key})}{'&side=target' * is_target}"


def _build_report(plan: _Plan, outcomes: Sequence[tuple[LexiconChange, FieldOutcome]]) -> ReversalReport:
    """The changed fields of an import or a bulk verdict are counted, not listed."""
    report = ReversalReport()
    verdict_counts: dict[int, int] = defaultdict(int)
    for change, outcome in outcomes:
        if outcome.later_changeset_id:
            report.unchanged.append(outcome)
        elif change.kind in _LARGE_KINDS:
            verdict_counts[change.id] += 1
        else:
            report.changed.append(outcome)
    for counts, labels in ((plan.entry_counts, ("entry", "entries")), (verdict_counts, ("verdict", "verdicts"))):
        report.changed += [
            FieldOutcome(plan.changes[change_id].summary, f"{count:,} {labels[count != 1]}", count=count)
            for change_id, count in counts.items()
            if count
        ]
    for replay in plan.replays.values():
        report.changed += replay.report.changed
        report.unchanged += replay.report.unchanged
        report.orphaned += replay.report.orphaned
    return report


REVERSAL_HANDLER = ReversalHandler(_needs_job, _plan_reversal, _apply_reversal)
