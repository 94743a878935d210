"""Import a dictionary or lexicon file under a hidden change."""

import hashlib
import secrets
from collections import Counter
from dataclasses import dataclass

from lexloom.common.errors import InputError
from lexloom.common.progress import ProgressCallback, scale_progress
from lexloom.formats.dictionary.entries import invert_entries
from lexloom.formats.dictionary.files import read_dictionary_file
from lexloom.formats.dictionary.records import Entry, Sense
from lexloom.formats.files.archives import open_extracted_files
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.options import ReadOptions
from lexloom.formats.records import SkippedRow
from lexloom.lexicon.resolver.records import VerdictRow
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.change_log.reversals import Reversal
from lexloom.services.lexicon.editing.entry_replay import list_concurrent_entry_ids, replay_entries, store_replays
from lexloom.services.lexicon.exchange.dictionaries import ImportRequest, list_dictionaries
from lexloom.services.lexicon.exchange.import_merger import ImportMerger
from lexloom.services.lexicon.repository.changes import begin_change, publish_change
from lexloom.services.lexicon.repository.entries import (
    REFERENCE_PREFIX,
    EntryKeys,
    StoredEntry,
    build_entry_rows,
    insert_entries,
)
from lexloom.services.lexicon.repository.entry_history import add_writes
from lexloom.services.lexicon.repository.verdicts import insert_verdicts
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.storage.cache import pause_garbage_collection
from lexloom.storage.database import Store, iter_batches
from lexloom.storage.tables.entries import DictionaryRecord, LexiconChange
from lexloom.storage.tables.projects import Project

MAX_REPORTED_UNREAD_ROWS = 1000
_ENTRIES_PER_BATCH = 1500
_ENTRIES_PER_PROGRESS_UPDATE = 2000
_DIRECTION_SAMPLE_SIZE = 2000
_MIN_REVERSAL_RATIO = 4
_MIN_REVERSAL_VOTES = 5


@dataclass
class _ParsedDictionary:
    entries: list[Entry]
    skipped_rows: list[SkippedRow]
    lift_header: str = ""
    is_reversed: bool = False


@pause_garbage_collection()
def store_hidden_dictionary(
    store: Store,
    progress: ProgressCallback,
    *,
    project_id: int,
    author_id: int,
    file: InputFile,
    request: ImportRequest,
) -> DictionaryRecord:
    """Store the file's entries under a hidden change. Pass the result to `publish_dictionary`."""
    # Create the change first, so that concurrent manual edits get higher ids and take precedence.
    with store.write() as session:
        summary = f"Imported {request.name}"
        change = begin_change(session, project_id=project_id, author_id=author_id, kind="import", summary=summary)
    with file.path.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256").hexdigest()
    with store.read() as session:
        for dictionary, import_change, _ in list_dictionaries(session, project_id) if request.is_reference else ():
            if dictionary.is_reference and import_change.state == "applied" and dictionary.report["digest"] == digest:
                raise InputError(f"{file.name} is already here, as the reference “{dictionary.name}”.")
        resolver = LexiconResolver(session, project_id)
        parsed = _parse_dictionary(file, _build_read_options(session.get_one(Project, project_id), request), progress)
        keys = EntryKeys.load_for_project(session, project_id)
        if not request.source_column and _is_reversed(resolver, parsed.entries, keys):
            parsed.entries, parsed.is_reversed = list(invert_entries(parsed.entries)), not parsed.is_reversed
        keys.precompute_keys(parsed.entries)
        # Sorted by key, a batch of entries modifies only a few index pages.
        parsed.entries.sort(key=keys.get_headword_key)
        if request.is_reference:
            entries = _build_reference_entries(parsed.entries, keys)
            verdicts: list[VerdictRow] = []
            counts = Counter(added=len(entries))
        else:
            entries, verdicts, counts = _merge_own_entries(
                ImportMerger(resolver, keys), parsed.entries, scale_progress(progress, 0.2, 0.4)
            )
            # Only an entry that was already stored has a change id.
            edited = iter_batches([stored for stored in entries if stored.change_id])
            entries = [stored for stored in entries if not stored.change_id]
            entries += (stored for batch in edited for stored in add_writes(session, project_id, batch))
    _store_rows(store, change, entries, keys, verdicts, request.is_reference, scale_progress(progress, 0.4, 1))
    report = {name: counts[name] for name in ("added", "changed", "known")} | {
        "rejected": len(verdicts),
        "unread_count": len(parsed.skipped_rows),
        "unread": [
            row._replace(text=row.text[:200])._asdict() for row in parsed.skipped_rows[:MAX_REPORTED_UNREAD_ROWS]
        ],
        "is_reversed": parsed.is_reversed,
        "file": file.name,
        "digest": digest,
    }
    metadata = request.model_dump(include={"name", "licence", "is_reference"})
    return DictionaryRecord(change_id=change.id, lift_header=parsed.lift_header, report=report, **metadata)


def publish_dictionary(context: CommandContext, dictionary: DictionaryRecord) -> None:
    """Apply the import's change, and merge it with the edits, undos and redos that were made while it was staged."""
    session, change = context.session, context.session.get_one(LexiconChange, dictionary.change_id)
    entry_ids = list_concurrent_entry_ids(session, context.project_id, [change.id], change.revision)
    session.add(dictionary)
    publish_change(context, change, max(1, sum(dictionary.report[name] for name in ("added", "changed", "rejected"))))
    empty_reversal = Reversal(context.project_id, context.user_id, frozenset(), is_redo=False)
    store_replays(session, empty_reversal, replay_entries(session, empty_reversal, entry_ids).values())


def _build_read_options(project: Project, request: ImportRequest) -> ReadOptions:
    source, target = (
        language.tag if language.is_listed else language.name for language in (project.source, project.target)
    )
    columns = (request.source_column, request.target_column) if request.source_column else None
    return ReadOptions(source, target, columns=columns, sheet=request.sheet or None)


def _parse_dictionary(file: InputFile, options: ReadOptions, progress: ProgressCallback) -> _ParsedDictionary:
    parsed = _ParsedDictionary([], [])
    with open_extracted_files([file]) as member_files:
        for member_file in member_files:
            progress("Reading the file", 0)
            contents = read_dictionary_file(member_file, options)
            for batch in iter_batches(contents.entries, _ENTRIES_PER_PROGRESS_UPDATE):
                progress("Reading the file", 0.1)
                parsed.entries.extend(batch)
            parsed.skipped_rows.extend(contents.skipped_rows)
            parsed.lift_header, parsed.is_reversed = contents.lift_header or parsed.lift_header, contents.is_reversed
    if not parsed.entries:
        first_error = (
            f" The first that could not be read is {parsed.skipped_rows[0].place}: {parsed.skipped_rows[0].reason}."
            if parsed.skipped_rows
            else ""
        )
        raise InputError(f"{file.name} has no entry with a word and a translation.{first_error}")
    return parsed


def _is_reversed(resolver: LexiconResolver, entries: list[Entry], keys: EntryKeys) -> bool:
    """Whether most sampled headwords are words of the target side. Tables rarely declare their direction."""
    sample = [entry.headword for entry in entries[:: 1 + len(entries) // _DIRECTION_SAMPLE_SIZE] if not entry.id]
    source, target = resolver.families.words.by_key, resolver.opposite_families.words.by_key
    votes = Counter((keys.source[text] in source) - (keys.target[text] in target) for text in sample)
    return votes[-1] >= max(_MIN_REVERSAL_VOTES, _MIN_REVERSAL_RATIO * votes[1])


def _build_reference_entries(entries: list[Entry], keys: EntryKeys) -> list[StoredEntry]:
    prefix = f"{REFERENCE_PREFIX}{secrets.token_hex(6)}"
    stored_entries: list[StoredEntry] = []
    for entry in entries:
        senses = tuple(
            Sense(sense.translations, sense.part_of_speech, sense.definition, sense.note, sense.examples)
            if sense.kept or sense.status != "approved"
            else sense
            for sense in entry.senses
            if sense.status != "rejected"
        )
        if senses:
            entry = Entry(entry.headword, senses, f"{prefix}-{len(stored_entries):07}", entry.homograph, entry.forms)
            stored_entries.append(StoredEntry(entry, keys.source[entry.headword]))
    return stored_entries


def _merge_own_entries(
    merger: ImportMerger, entries: list[Entry], progress: ProgressCallback
) -> tuple[list[StoredEntry], list[VerdictRow], Counter[str]]:
    for index, entry in enumerate(entries):
        if index % _ENTRIES_PER_PROGRESS_UPDATE == 0:
            progress("Comparing it with the lexicon", index / len(entries))
        merger.add_entry(entry)
    return list(merger.changed.values()), list(merger.verdicts.values()), merger.counts


def _store_rows(
    store: Store,
    change: LexiconChange,
    entries: list[StoredEntry],
    keys: EntryKeys,
    verdicts: list[VerdictRow],
    is_reference: bool,
    progress: ProgressCallback,
) -> None:
    for index, batch in enumerate(iter_batches(entries, _ENTRIES_PER_BATCH)):
        progress("Saving the entries", index * _ENTRIES_PER_BATCH / len(entries))
        rows = build_entry_rows(change, batch, keys, is_reference=is_reference)
        with store.write_batch() as connection:
            insert_entries(connection, rows)
    for rejections in iter_batches(verdicts):
        with store.write_batch() as connection:
            insert_verdicts(connection, change, rejections)
