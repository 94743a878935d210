"""Load all versions of entries, each with its sense ids and the fields that it wrote.

A version that stores neither (an entry's first, and all of format 0001) infers both from the latest earlier applied
version. An undo or redo would change that inference, so it calls `store_inferred_writes` first.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import Connection, select
from sqlalchemy.orm import Session

from lexloom.formats.dictionary.records import Entry
from lexloom.lexicon.entry_versions.fields import FieldPath, Fields, flatten_entry, list_writes
from lexloom.lexicon.entry_versions.sense_ids import assign_sense_ids
from lexloom.services.lexicon.repository.entries import StoredEntry, deserialize_entry, serialize_version
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.entries import ChangeState, EntryVersion, LexiconChange, StoredChangeKind


@dataclass
class HistoryVersion:
    row_id: int
    change_id: int
    changeset_id: int | None
    kind: StoredChangeKind
    state: ChangeState
    entry: Entry | None
    """None for a deletion."""
    key: str
    writes: Sequence[FieldPath] = ()
    has_inferred_writes: bool = False

    @cached_property
    def fields(self) -> Fields:
        return flatten_entry(self.entry, self.key)


def load_histories(session: Session, project_id: int, entry_ids: Iterable[str]) -> dict[str, list[HistoryVersion]]:
    """Return the versions by entry id, oldest first, with their hidden examples. An unknown id maps to []."""
    version, change = EntryVersion, LexiconChange
    query = select(
        version.entry_id,
        version.content,
        version.key,
        version.id,
        change.id,
        change.changeset_id,
        change.kind,
        change.state,
    )
    query = query.join(change, change.id == version.change_id + 0).order_by(version.change_id + 0)
    query = query.where(
        version.project_id == project_id, build_in_clause(version.entry_id, entry_ids), change.state != "hidden"
    )
    histories: dict[str, list[HistoryVersion]] = defaultdict(list)
    for entry_id, content, key, row_id, change_id, changeset_id, kind, state in session.connection().execute(query):
        history = histories[entry_id]
        base = find_current_version(history)
        stored_writes = content.get("writes") if content else [()]
        entry = (
            assign_sense_ids(deserialize_entry(entry_id, content), base.entry if base else None) if content else None
        )
        history.append(loaded := HistoryVersion(row_id, change_id, changeset_id, kind, state, entry, key))
        if stored_writes is None:
            loaded.writes = list_writes(base.fields, loaded.fields) if base else [()]
            loaded.has_inferred_writes = len(history) > 1
        elif kind != "replay":
            loaded.writes = list(map(tuple, stored_writes))
    return histories


def find_current_version(history: Sequence[HistoryVersion]) -> HistoryVersion | None:
    return next((version for version in reversed(history) if version.state == "applied"), None)


def add_writes(session: Session, project_id: int, drafts: Sequence[StoredEntry]) -> list[StoredEntry]:
    """Return `drafts` with sense ids, and with the fields in which they differ from their current versions."""
    histories = load_histories(session, project_id, [draft.entry.id for draft in drafts])
    versions = []
    for draft in drafts:
        base = find_current_version(histories[draft.entry.id])
        entry = assign_sense_ids(draft.entry, base.entry if base else None)
        writes = list_writes(base.fields if base else {}, flatten_entry(entry, draft.key))
        versions.append(draft._replace(entry=entry, writes=writes))
    return versions


def serialize_inferred_writes(history: Iterable[HistoryVersion]) -> list[tuple[str, int]]:
    """Return rows for `store_inferred_writes`."""
    return [
        (serialize_version(version.entry, version.writes), version.row_id)
        for version in history
        if version.entry and version.has_inferred_writes
    ]


def store_inferred_writes(connection: Connection, rows: list[tuple[str, int]]) -> None:
    if rows:
        connection.exec_driver_sql("UPDATE entry_versions SET content = ? WHERE id = ?", rows)
