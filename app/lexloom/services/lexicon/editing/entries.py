"""Add, update and delete the project's own entries."""

import secrets
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError, InputError, NotFoundError
from lexloom.formats.dictionary.records import Entry, Example, Sense
from lexloom.formats.dictionary.validation import validate_entry
from lexloom.lexicon.entry_versions.fields import KEY_PATH, build_entry, flatten_entry
from lexloom.lexicon.entry_versions.merging import FieldConflict, Resolution, merge_edits
from lexloom.lexicon.entry_versions.sense_ids import assign_sense_ids
from lexloom.lexicon.resolver.records import VerdictRow
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.access_control.revisions import check_revision
from lexloom.services.lexicon.repository.changes import record_change
from lexloom.services.lexicon.repository.entries import (
    REFERENCE_PREFIX,
    EntryKeys,
    StoredEntry,
    build_entry_rows,
    find_own_entries,
    insert_entries,
)
from lexloom.services.lexicon.repository.entry_history import (
    HistoryVersion,
    add_writes,
    find_current_version,
    load_histories,
)
from lexloom.services.lexicon.repository.removed_examples import RemovedExamples
from lexloom.services.lexicon.repository.verdicts import insert_verdicts, load_current_verdicts
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.storage.tables.entries import EntryVersion, LexiconChange
from lexloom.text.tokenizer import has_letter_or_digit


class EntryConflictError(ConflictError):
    """Another edit of the entry has changed the same fields. `version` is the entry's current one."""

    def __init__(self, conflicts: list[FieldConflict], version: int) -> None:
        super().__init__(f"Someone else has changed: {', '.join(conflict.label for conflict in conflicts)}.")
        self.conflicts, self.version = conflicts, version


def get_entry(session: Session, project_id: int, entry_id: str, version: int | None = None) -> StoredEntry:
    """Return the current or the given version, with sense ids and without hidden examples."""
    history = _load_history(session, project_id, entry_id)
    if version is None:
        return _build_visible_entry(session, project_id, find_current_version(history))
    if not (selected := next((other for other in history if other.change_id == version), None)):
        raise NotFoundError(f"This project has no version {version} of that entry.")
    return _build_visible_entry(session, project_id, selected)


def save_entry(context: CommandContext, draft: StoredEntry) -> StoredEntry:
    """Store a new entry (empty id) or a new version. `draft.change_id` must be that of the current version."""
    if draft.entry.id:
        current = get_entry(context.session, context.project_id, draft.entry.id)
        check_revision(draft.change_id, current.change_id, _format_stale_message(draft.change_id, current))
    return _store_entry(context, draft)[0]


def save_merged_entry(
    context: CommandContext, draft: StoredEntry, resolutions: Mapping[str, Resolution], resolved_version: int
) -> StoredEntry:
    """Store the edits from version `draft.change_id` to `draft`, on top of whatever was saved since.

    Raise EntryConflictError unless `resolutions`, chosen at `resolved_version`, cover every conflict.
    """
    session, project_id, entry_id = context.session, context.project_id, draft.entry.id
    current = find_current_version(_load_history(session, project_id, entry_id)) if entry_id else None
    version = current.change_id if current else 0
    if not entry_id or version == draft.change_id:
        return _store_entry(context, draft)[0]
    base = get_entry(session, project_id, entry_id, draft.change_id)
    validate_entry(draft.entry, base.entry)
    mine = assign_sense_ids(_normalize_entry(draft.entry), base.entry)
    theirs = _build_visible_entry(session, project_id, current) if current and current.entry else None
    resolutions = resolutions if resolved_version == version else {}
    fields, conflicts = merge_edits(
        flatten_entry(base.entry, base.key),
        flatten_entry(mine, draft.key or EntryKeys.load_for_project(session, project_id).get_headword_key(mine)),
        flatten_entry(theirs.entry, theirs.key) if theirs else {},
        resolutions,
    )
    if any(conflict.id not in resolutions for conflict in conflicts):
        raise EntryConflictError(conflicts, version)
    entry = build_entry(fields, entry_id)
    return _store_entry(context, StoredEntry(entry, fields[KEY_PATH]))[0] if entry else base


def delete_entry(context: CommandContext, entry_id: str, version: int | None = None) -> LexiconChange:
    stored = get_entry(context.session, context.project_id, entry_id)
    check_revision(version, stored.change_id, _format_stale_message(version, stored))
    change = _record_entry_change(context, f"Deleted the entry {stored.entry.headword}", [stored])
    context.session.add(
        EntryVersion(
            change_id=change.id, project_id=context.project_id, entry_id=entry_id, is_reference=False, key=stored.key
        )
    )
    return change


def add_translation(
    context: CommandContext,
    *,
    source: str,
    target: str,
    key: str = "",
    part_of_speech: str = "",
    example: Example | None = None,
) -> LexiconChange | None:
    """Ensure that an entry for `source` lists `target`, and pin `example` to that sense.

    `key` is the corpus's key for the word, if it differs from the key of `source`. Return None if nothing changes.
    """
    keys = EntryKeys.load_for_project(context.session, context.project_id)
    key, target_key = key or keys.source[source], keys.target[target]
    drafts = find_own_entries(context.session, context.project_id, [key])
    draft = next((stored for stored in drafts if target_key in keys.collect_translation_keys(stored.entry)), None)
    draft = draft or (drafts[0] if drafts else StoredEntry(Entry(source), key))
    if draft.entry.id:
        draft = get_entry(context.session, context.project_id, draft.entry.id)
    senses = list(draft.entry.senses)
    matching_indices = (
        n
        for n, sense in enumerate(senses)
        if not target or target_key in map(keys.target.__getitem__, sense.translations)
    )
    if (sense_index := next(matching_indices, len(senses))) == len(senses):
        senses.append(Sense((target,), part_of_speech, id=create_sense_id()))
    senses[sense_index] = replace(senses[sense_index], status="approved")
    if example and example[:2] not in [pinned[:2] for pinned in senses[sense_index].examples]:
        senses[sense_index] = replace(senses[sense_index], examples=(*senses[sense_index].examples, example))
    summary = f"Pinned an example to {draft.entry.headword}" if example else f"Added {source} → {target}"
    draft = draft._replace(entry=replace(draft.entry, senses=tuple(senses)))
    return _store_entry(context, draft, summary, [target_key])[1]


def create_sense_id() -> str:
    return secrets.token_hex(6)


def _load_history(session: Session, project_id: int, entry_id: str) -> list[HistoryVersion]:
    return [] if entry_id.startswith(REFERENCE_PREFIX) else load_histories(session, project_id, [entry_id])[entry_id]


def _build_visible_entry(session: Session, project_id: int, version: HistoryVersion | None) -> StoredEntry:
    if not version or not version.entry:
        raise NotFoundError("This project has no such entry. It may have been deleted.")
    return StoredEntry(
        RemovedExamples(session, project_id).hide_examples(version.entry), version.key, version.change_id
    )


def _format_stale_message(version: int | None, current: StoredEntry) -> str:
    return (
        f"Someone changed the entry “{current.entry.headword}” since you loaded it: its version is "
        f"{current.change_id}, not {version}. Look at it again first."
    )


def _store_entry(
    context: CommandContext, draft: StoredEntry, summary: str = "", approved_keys: Iterable[str] = ()
) -> tuple[StoredEntry, LexiconChange | None]:
    """Return the entry for display, and its change unless it equals the current version."""
    session, project_id = context.session, context.project_id
    current = find_current_version(_load_history(session, project_id, draft.entry.id)) if draft.entry.id else None
    previous = [StoredEntry(current.entry, current.key, current.change_id)] if current and current.entry else []
    previous_entry = previous[0].entry if previous else Entry("")
    removed_examples = RemovedExamples(session, project_id)
    validate_entry(draft.entry, removed_examples.hide_examples(previous_entry))
    entry = assign_sense_ids(_normalize_entry(draft.entry), previous_entry)
    entry = removed_examples.restore_hidden_examples(previous_entry, entry)
    keys = EntryKeys.load_for_project(session, project_id)
    key = draft.key or keys.get_headword_key(entry)
    added_keys = {*approved_keys, *keys.collect_translation_keys(entry) - keys.collect_translation_keys(previous_entry)}
    if entry.is_reversed:
        approvals = [
            row for added in added_keys for row in _list_overriding_approvals(session, project_id, added, {key})
        ]
    else:
        approvals = _list_overriding_approvals(session, project_id, key, added_keys)
    if previous and previous[0][:2] == (entry, key) and not approvals:
        return _build_visible_entry(session, project_id, current), None
    entry = replace(entry, id=entry.id or str(uuid.uuid4()))
    saved = _assign_homograph_numbers(
        StoredEntry(entry, key), find_own_entries(session, project_id, [key], is_reversed=entry.is_reversed)
    )
    saved = add_writes(session, project_id, saved)
    summary = summary or f"{'Edited' if previous else 'Added'} the entry {entry.headword}"
    change = _record_entry_change(context, summary, saved + previous, approvals)
    insert_entries(session.connection(), build_entry_rows(change, saved, keys))
    insert_verdicts(session.connection(), change, approvals)
    return StoredEntry(removed_examples.hide_examples(saved[0].entry), key, change.id), change


def _list_overriding_approvals(session: Session, project_id: int, key: str, added_keys: set[str]) -> list[VerdictRow]:
    """Return approvals that override earlier rejections of `added_keys`, for all their forms."""
    if all(verdict.status != "rejected" for verdict in load_current_verdicts(session, project_id, [key]).values()):
        return []
    resolver = LexiconResolver(session, project_id)
    headword_keys = set(map(resolver.opposite_families.get_headword_key, added_keys))
    return [
        verdict._replace(status="approved")
        for translation in resolver.resolve_headword(key).translations
        if translation.status == "rejected" and translation.key in headword_keys
        for verdict in translation.verdicts
    ]


def _record_entry_change(
    context: CommandContext, summary: str, versions: list[StoredEntry], verdicts: Sequence[VerdictRow] = ()
) -> LexiconChange:
    keys = EntryKeys.load_for_project(context.session, context.project_id)
    return record_change(
        context,
        "entry",
        summary,
        source=sorted({stored.key for stored in versions} | {verdict.source_key for verdict in verdicts}),
        target=sorted(
            {key for stored in versions for key in keys.collect_translation_keys(stored.entry)}
            | {verdict.target_key for verdict in verdicts}
        ),
    )


def _normalize_entry(entry: Entry) -> Entry:
    senses = [
        replace(sense, translations=tuple(dict.fromkeys(filter(None, map(str.strip, sense.translations)))))
        for sense in entry.senses
    ]
    entry = replace(entry, headword=entry.headword.strip(), senses=tuple(sense for sense in senses if sense != Sense()))
    if not has_letter_or_digit(entry.headword):
        raise InputError("An entry needs a headword with at least one letter or digit.")
    return entry


def _assign_homograph_numbers(stored: StoredEntry, same_key_entries: list[StoredEntry]) -> list[StoredEntry]:
    """Return `stored` and the entries with the same headword that now need a homograph number."""
    homographs = [
        other
        for other in same_key_entries
        if other.entry.id != stored.entry.id and other.entry.headword == stored.entry.headword
    ]
    used_numbers = {homograph.entry.homograph for homograph in homographs}
    unused_numbers = (
        number for number in range(1, len(homographs) + 3) if number not in used_numbers | {stored.entry.homograph}
    )
    renumbered = [
        other._replace(entry=replace(other.entry, homograph=next(unused_numbers)))
        for other in homographs
        if not other.entry.homograph
    ]
    if homographs and stored.entry.homograph in used_numbers | {0}:
        stored = stored._replace(entry=replace(stored.entry, homograph=next(unused_numbers)))
    return [stored, *renumbered]
