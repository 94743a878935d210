"""Keep each entry's latest applied version equal to the replay of its applied writes.

Where the two would differ, the replayed entry is stored as a further version, under a change of kind "replay".
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from urllib.parse import urlencode

from sqlalchemy import ColumnExpressionArgument, exists, select
from sqlalchemy.orm import Session, aliased

from lexloom.lexicon.entry_versions.fields import KEY_PATH, FieldPath, Fields, build_entry, format_path
from lexloom.lexicon.entry_versions.replay import VersionWrites, list_reversal_effects, replay_versions
from lexloom.services.change_log.reversals import FieldOutcome, Reversal, ReversalReport
from lexloom.services.lexicon.repository.changes import apply_change, begin_change
from lexloom.services.lexicon.repository.entries import (
    EntryKeys,
    EntryRows,
    StoredEntry,
    build_entry_rows,
    insert_entries,
)
from lexloom.services.lexicon.repository.entry_history import (
    HistoryVersion,
    find_current_version,
    load_histories,
    serialize_inferred_writes,
)
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.entries import EntryVersion, LexiconChange


@dataclass
class EntryReplay:
    """One entry after a reversal."""

    entry_id: str
    result: StoredEntry | None
    """None if the entry does not exist."""
    needs_version: bool
    is_manual: bool
    """Whether a person wrote its latest applied version, and not an import."""
    source_keys: list[str]
    """With `target_keys`, the words that it has before or after the reversal."""
    target_keys: set[str]
    inferred_writes: list[tuple[str, int]]
    report: ReversalReport


def replay_entries(session: Session, reversal: Reversal, entry_ids: Iterable[str]) -> dict[str, EntryReplay]:
    """The changes of `reversal` must still have their old states."""
    histories = load_histories(session, reversal.project_id, entry_ids)
    keys = EntryKeys.load_for_project(session, reversal.project_id)
    return {entry_id: _replay_entry(entry_id, history, reversal, keys) for entry_id, history in histories.items()}


def begin_replay_change(session: Session, reversal: Reversal, *, is_manual: bool) -> LexiconChange:
    change = begin_change(
        session, project_id=reversal.project_id, author_id=reversal.author_id, kind="replay", summary=""
    )
    change.details = {"is_manual": is_manual}
    return change


def build_replay_rows(change: LexiconChange, replays: Collection[EntryReplay], keys: EntryKeys) -> EntryRows:
    rows = build_entry_rows(change, [replay.result for replay in replays if replay.result], keys)
    rows.versions.extend(
        (change.id, change.project_id, replay.entry_id, 0, replay.source_keys[0], None)
        for replay in replays
        if not replay.result
    )
    return rows


def store_replays(session: Session, reversal: Reversal, replays: Collection[EntryReplay]) -> None:
    """Store and apply the versions that `replays` need."""
    for is_manual in (False, True):
        if group := [replay for replay in replays if replay.needs_version and replay.is_manual == is_manual]:
            change = begin_replay_change(session, reversal, is_manual=is_manual)
            change.details = change.details | {
                "source": sorted({key for replay in group for key in replay.source_keys}),
                "target": sorted({key for replay in group for key in replay.target_keys}),
            }
            apply_change(session, change)
            keys = EntryKeys.load_for_project(session, reversal.project_id)
            insert_entries(session.connection(), build_replay_rows(change, group, keys))


def list_concurrent_entry_ids(session: Session, project_id: int, change_ids: Iterable[int], revision: int) -> list[str]:
    """Return the entries of `change_ids` that another change, undo or redo has affected since `revision`."""
    other = aliased(EntryVersion)
    is_in_changes = exists().where(
        other.project_id == project_id,
        other.entry_id == EntryVersion.entry_id,
        build_in_clause(other.change_id + 0, change_ids),
    )
    later_ids = select(LexiconChange.id).where(build_later_change_filter(project_id, revision))
    query = select(EntryVersion.entry_id).where(EntryVersion.change_id.in_(later_ids), is_in_changes)
    return list(session.scalars(query.distinct()))


def build_later_change_filter(project_id: int, revision: int) -> ColumnExpressionArgument[bool]:
    return (
        (LexiconChange.project_id == project_id)
        & (LexiconChange.revision > revision)
        & (LexiconChange.state != "hidden")
    )


def _replay_entry(entry_id: str, history: list[HistoryVersion], reversal: Reversal, keys: EntryKeys) -> EntryReplay:
    versions = [
        VersionWrites(
            version.fields,
            version.writes,
            reversal.is_applied(version.changeset_id or 0, version.state),
            version.changeset_id in reversal.changeset_ids,
        )
        for version in history
    ]
    current = find_current_version(history)
    before, after = current.fields if current else {}, replay_versions(versions)
    applied = [stored for stored, version in zip(history, versions, strict=True) if version.is_applied]
    kinds = [version.kind for version in applied if version.kind != "replay"]
    entry, key = build_entry(after, entry_id), after.get(KEY_PATH, (current or history[-1]).key)
    compared = [version for version in (current, *applied[-1:]) if version]
    entries = filter(None, [entry, *(version.entry for version in compared)])
    return EntryReplay(
        entry_id,
        StoredEntry(entry, key, writes=()) if entry else None,
        needs_version=after != (applied[-1].fields if applied else {}),
        is_manual=kinds[-1:] == ["entry"],
        source_keys=[key, *(version.key for version in compared)],
        target_keys=set().union(*map(keys.collect_translation_keys, entries)),
        inferred_writes=serialize_inferred_writes(history),
        report=_build_report(history, versions, before, after),
    )


def _build_report(
    history: list[HistoryVersion], versions: list[VersionWrites], before: Fields, after: Fields
) -> ReversalReport:
    effects = list_reversal_effects(versions, before, after)
    snapshots = [after, before, *(version.fields for version in reversed(versions))]
    named = next(filter(None, snapshots), {("headword",): history[-1].key})
    side_query = "&side=target" if ("is_reversed",) in after else ""
    page_path = f"/lexicon/word?{urlencode({'key': after[KEY_PATH]})}{side_query}" if after else ""

    def build_outcome(path: FieldPath, index: int | None = None, reason: str = "") -> FieldOutcome:
        return FieldOutcome(
            f"Entry “{named['headword',]}”",
            format_path(path, *snapshots),
            page_path,
            later_changeset_id=None if index is None else history[index].changeset_id,
            reason=reason if index is None else "",
        )

    # An import's own fields are only counted, since the words of an undone dictionary are not shown.
    is_import = all(
        stored.kind == "import" for stored, version in zip(history, versions, strict=True) if version.is_reversed
    )
    reason = "It is the same with or without this change." if after else "The entry does not exist in either case."
    return ReversalReport(
        changed=[build_outcome(path) for path in effects.changed if not is_import],
        unchanged=[
            build_outcome(path, index, reason)
            for path, index in effects.unchanged.items()
            if not is_import or (index is not None and history[index].kind != "import")
        ],
        orphaned=[build_outcome(path, index) for path, index in effects.orphaned.items()],
    )
