"""Store and load dictionary entries: the project's own, and those of reference dictionaries."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, ColumnExpressionArgument, Connection, Select, exists, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session, aliased

from lexloom.common.sides import Side, order_by_side
from lexloom.formats.dictionary.records import Entry, Example, Sense
from lexloom.lexicon.entry_versions.fields import FieldPath
from lexloom.lexicon.resolver.records import EntryTranslationRow
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.services.lexicon.repository.removed_examples import RemovedExamples
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.entries import DictionaryRecord, EntryTranslation, EntryVersion, LexiconChange
from lexloom.text.keys import PhraseKeyCache, to_search_key

REFERENCE_PREFIX = "reference-"
"""The id prefix of every entry of a reference dictionary."""
_EntryTable = type[EntryVersion] | type[EntryTranslation]
_STORED_ENTRY_COLUMNS = EntryVersion.entry_id, EntryVersion.content, EntryVersion.key, EntryVersion.change_id
_TRANSLATION_COLUMNS = tuple(getattr(EntryTranslation, name) for name in EntryTranslationRow._fields)
_ENTRY_FIELDS = tuple(field.name for field in fields(Entry) if field.name not in ("id", "senses"))
_SENSE_FIELDS = tuple(field.name for field in fields(Sense))
_to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class StoredEntry(NamedTuple):
    entry: Entry
    key: str
    change_id: int = 0
    """The change that wrote this version."""
    writes: Sequence[FieldPath] | None = None
    """For a version to be stored, the fields that it changes. None for a new entry."""


class EntryRows(NamedTuple):
    versions: list[tuple]
    translations: list[tuple]


class EntryKeys(NamedTuple):
    """The phrase keys of a project's two languages."""

    source: PhraseKeyCache
    target: PhraseKeyCache

    @classmethod
    def load_for_project(cls, session: Session, project_id: int) -> EntryKeys:
        return cls(*map(PhraseKeyCache, load_profiles(session, project_id)))

    def order_by_entry(self, entry: Entry) -> tuple[PhraseKeyCache, PhraseKeyCache]:
        """Return the keys of the language of `entry`'s headword, then those of its translations."""
        return order_by_side("target" if entry.is_reversed else "source", self.source, self.target)

    def precompute_keys(self, entries: Iterable[Entry]) -> None:
        texts: list[list[str]] = [[], []]
        for entry in entries:
            texts[entry.is_reversed] += (entry.headword, *entry.forms)
            texts[not entry.is_reversed] += (text for sense in entry.senses for text in sense.translations)
        self.source.precompute_keys(texts[0])
        self.target.precompute_keys(texts[1])

    def get_headword_key(self, entry: Entry) -> str:
        return self.order_by_entry(entry)[0][entry.headword]

    def collect_translation_keys(self, entry: Entry) -> set[str]:
        keys = self.order_by_entry(entry)[1]
        return {keys[text] for sense in entry.senses for text in sense.translations}


@lru_cache
def build_current_version_filter(table: _EntryTable, project_id: int) -> ColumnElement[bool]:
    """Return the condition that a row belongs to the latest applied version of one of the project's entries."""
    applied = exists().where(LexiconChange.id == table.change_id + 0, LexiconChange.state == "applied")
    return (table.project_id == project_id) & applied & (table.is_reference | ~_has_later_version(table, project_id))


def select_own_rows(table: _EntryTable, project_id: int, *columns: InstrumentedAttribute) -> Select:
    """Select the current rows of all the project's own entries, in insertion order, with one table scan."""
    changes = select(LexiconChange.id).where(
        LexiconChange.project_id == project_id,
        LexiconChange.state == "applied",
        LexiconChange.id.not_in(select_reference_change_ids(project_id)),
    )
    version = aliased(EntryVersion)
    edited_entry_ids = select(version.entry_id).where(version.project_id == project_id)
    edited_entry_ids = edited_entry_ids.group_by(version.entry_id).having(func.count() > 1)
    is_latest = table.entry_id.not_in(edited_entry_ids) | ~_has_later_version(table, project_id)
    return select(*columns).where(table.change_id.in_(changes), is_latest).order_by(table.change_id, table.id)


def select_reference_change_ids(project_id: int) -> Select:
    """Select the ids of the applied changes that imported reference dictionaries."""
    change = aliased(LexiconChange)
    query = select(DictionaryRecord.change_id).join(change, change.id == DictionaryRecord.change_id + 0)
    return query.where(DictionaryRecord.is_reference, change.project_id + 0 == project_id, change.state == "applied")


def _has_later_version(table: _EntryTable, project_id: int) -> ColumnElement[bool]:
    later_version, later_change = aliased(EntryVersion), aliased(LexiconChange)
    return exists().where(
        later_version.project_id == project_id,
        later_version.entry_id == table.entry_id,
        later_version.change_id + 0 > table.change_id,
        later_change.id == later_version.change_id + 0,
        later_change.state == "applied",
    )


def select_entry_translations(project_id: int, *conditions: ColumnExpressionArgument[bool]) -> Select:
    return select(*_TRANSLATION_COLUMNS).where(*conditions, build_current_version_filter(EntryTranslation, project_id))


def fetch_entry_translations(session: Session, query: Select) -> list[EntryTranslationRow]:
    return list(map(EntryTranslationRow._make, session.connection().execute(query).all()))


def find_entry_translations(
    session: Session, project_id: int, side: Side, search_keys: Iterable[str], *, with_references: bool
) -> list[EntryTranslationRow]:
    """Return the entry translations whose search key on `side` is in `search_keys`, in insertion order."""
    kinds = {False, with_references}
    # Skip serializing `search_keys` in a project that has no entries.
    if not session.scalar(
        select(exists().where(EntryVersion.project_id == project_id, EntryVersion.is_reference.in_(kinds)))
    ):
        return []
    column = order_by_side(side, EntryTranslation.source_search, EntryTranslation.target_search)[0]
    query = select_entry_translations(
        project_id, EntryTranslation.is_reference.in_(kinds), build_in_clause(column, search_keys)
    )
    return fetch_entry_translations(session, query.order_by(EntryTranslation.id + 0))


def list_own_translations(session: Session, project_id: int) -> list[EntryTranslationRow]:
    """The flags are 0 or 1: reading the driver's cursor directly saves a quarter of the time."""
    with session.connection().execute(select_own_rows(EntryTranslation, project_id, *_TRANSLATION_COLUMNS)) as result:
        return list(map(EntryTranslationRow._make, result.cursor.fetchall()))


def load_reference_keys(session: Session, project_id: int, side: Side) -> dict[str, str]:
    """Return the search key by key of the reference dictionaries' words on `side`."""
    query = select(*(getattr(EntryTranslation, f"{side}_{name}") for name in ("key", "search")))
    query = query.where(EntryTranslation.change_id.in_(select_reference_change_ids(project_id)))
    return {row[0]: row[1] for row in session.connection().execute(query).all()}


def find_entry_spellings(session: Session, project_id: int, search_keys: Iterable[str]) -> list[tuple[str, str]]:
    """Return the key and headword of each own entry for `search_keys` in which the two differ."""
    query = select(EntryTranslation.source_key, EntryTranslation.source).where(
        ~EntryTranslation.is_reference,
        build_in_clause(EntryTranslation.source_search, search_keys),
        EntryTranslation.source != EntryTranslation.source_key,
        build_current_version_filter(EntryTranslation, project_id),
    )
    return [(key, text) for key, text in session.connection().execute(query.order_by(EntryTranslation.id + 0))]


def load_entries_by_id(session: Session, project_id: int, entry_ids: Iterable[str]) -> dict[str, StoredEntry]:
    """Return the entries for display, without examples from removed imports."""
    removed_examples = RemovedExamples(session, project_id)
    stored_entries = _find_entries(session, project_id, build_in_clause(EntryVersion.entry_id, entry_ids))
    return {
        stored_entry.entry.id: stored_entry._replace(entry=removed_examples.hide_examples(stored_entry.entry))
        for stored_entry in stored_entries
    }


def find_own_entries(
    session: Session, project_id: int, keys: Iterable[str], *, is_reversed: bool = False
) -> list[StoredEntry]:
    entries = _find_entries(session, project_id, ~EntryVersion.is_reference, build_in_clause(EntryVersion.key, keys))
    return [stored for stored in entries if stored.entry.is_reversed == is_reversed]


def iter_own_entries(session: Session, project_id: int) -> Iterator[StoredEntry]:
    return _fetch_entries(session, select_own_rows(EntryVersion, project_id, *_STORED_ENTRY_COLUMNS))


def build_entry_rows(
    change: LexiconChange, entries: Iterable[StoredEntry], entry_keys: EntryKeys, *, is_reference: bool = False
) -> EntryRows:
    """Serialize `entries` for `insert_entries`. Call it before acquiring the write lock."""
    rows, change_id, project_id = EntryRows([], []), change.id, change.project_id
    for entry, key, _, writes in entries:
        # The sqlite3 driver binds an int several times faster than a bool.
        common_columns = change_id, project_id, entry.id, int(is_reference)
        rows.versions.append((*common_columns, key, serialize_version(entry, writes)))
        headword_keys, keys = entry_keys.order_by_entry(entry)
        search, forms = to_search_key(key), " | ".join([to_search_key(headword_keys[form]) for form in entry.forms])
        for sense in entry.senses or (Sense(),):
            sense_columns = sense.part_of_speech, int(sense.status == "approved"), forms
            for text in sense.translations or ("",):
                word_columns = key, keys[text], search, to_search_key(keys[text]), entry.headword, text
                if entry.is_reversed:
                    word_columns = keys[text], key, to_search_key(keys[text]), search, text, entry.headword
                rows.translations.append(common_columns + word_columns + sense_columns)
    return rows


def insert_entries(connection: Connection, rows: EntryRows) -> None:
    common_columns = "change_id, project_id, entry_id, is_reference"
    if rows.versions:
        connection.exec_driver_sql(
            f"INSERT INTO entry_versions ({common_columns}, key, content) VALUES (?, ?, ?, ?, ?, ?)", rows.versions
        )
    if rows.translations:
        connection.exec_driver_sql(
            f"INSERT INTO entry_translations ({common_columns}, source_key, target_key, source_search, target_search,"
            " source, target, part_of_speech, is_approved, form_searches)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            rows.translations,
        )


def _find_entries(session: Session, project_id: int, *conditions: ColumnElement[bool]) -> Iterator[StoredEntry]:
    query = select(*_STORED_ENTRY_COLUMNS).where(*conditions, build_current_version_filter(EntryVersion, project_id))
    return _fetch_entries(session, query.order_by(EntryVersion.id + 0))


def _fetch_entries(session: Session, query: Select) -> Iterator[StoredEntry]:
    for entry_id, content, key, change_id in session.connection().execute(query):
        if content:
            yield StoredEntry(deserialize_entry(entry_id, content), key, change_id)


def serialize_version(entry: Entry, writes: Sequence[FieldPath] | None) -> str:
    content = _get_nonempty_fields(entry, _ENTRY_FIELDS)
    content["senses"] = [_get_nonempty_fields(sense, _SENSE_FIELDS) for sense in entry.senses]
    if writes is not None:
        content["writes"] = writes
    return _to_json(content)


def _get_nonempty_fields(record: Entry | Sense, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(record, name))}


def deserialize_entry(entry_id: str, content: dict[str, Any]) -> Entry:
    content.pop("writes", None)
    content["senses"] = tuple(map(_deserialize_sense, content["senses"]))
    content["forms"] = tuple(content.get("forms", ()))
    return Entry(id=entry_id, **content)


def _deserialize_sense(content: dict[str, Any]) -> Sense:
    content["translations"] = tuple(content.get("translations", ()))
    content["examples"] = tuple(map(Example._make, content.get("examples", ())))
    return Sense(**content)
