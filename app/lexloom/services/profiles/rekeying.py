"""Convert the stored keys of people's work to other profiles, in place and in every version.

The rows stay in their changesets, so history and undo are unaffected. Where a conversion loses information, the column
`<key column>_history` keeps the old key under the old profile's digest. Returning to that profile restores the key,
and `collisions` finds the decisions that were about different words.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, func, select, update
from sqlalchemy.orm import Session

from lexloom.common.progress import ProgressCallback
from lexloom.common.sides import SIDES, Side, get_opposite_side, order_by_side
from lexloom.services.profiles.requested_profiles import iter_sentence_batches
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.base import Base
from lexloom.storage.tables.entries import EntryVersion, LexiconChange
from lexloom.text.key_mapping import KeyMapper, convert_key
from lexloom.text.keys import PhraseKeyCache, to_search_key
from lexloom.text.profile import LanguageProfile, ProfilePair

type _Row = Mapping[Any, Any]


class KeyColumn(NamedTuple):
    name: str
    side: Side | None
    """None if the row's `is_target` gives it."""
    text_name: str = ""
    """The column with the word as it was written."""
    translation_name: str = ""
    """The column with the key of its translation."""


KEY_COLUMNS = frozendict(
    verdicts=(
        KeyColumn("source_key", "source", "source", "target_key"),
        KeyColumn("target_key", "target", "target", "source_key"),
    ),
    banned_phrases=(
        KeyColumn("source_key", "source", "", "target_key"),
        KeyColumn("target_key", "target", "", "source_key"),
    ),
    category_choices=(KeyColumn("key", None),),
    family_choices=(KeyColumn("key", None), KeyColumn("head", None)),
)
"""By table. Each table has `id`, `project_id` and a `KeyHistory` column per key. Entries are converted separately."""
_ENTRY_TABLES = ("entry_versions", "entry_translations")


class _Conversion(NamedTuple):
    table_name: str
    row: _Row
    column_name: str
    side: Side
    new_key: str
    text: str


class Rekeying:
    """Planned outside the write lock, and applied in the transaction that stores the new profiles."""

    def __init__(
        self, session: Session, project_id: int, old: ProfilePair, new: ProfilePair, progress: ProgressCallback
    ) -> None:
        self._project_id = project_id
        self._old_digests, self._new_digests = (
            dict(zip(SIDES, map(_compute_digest, profiles), strict=True)) for profiles in (old, new)
        )
        self._new_keys = dict(zip(SIDES, map(PhraseKeyCache, new), strict=True))
        self._last_ids = dict.fromkeys([*KEY_COLUMNS, *_ENTRY_TABLES], 0)
        self._entry_keys: dict[tuple[str, str], str] = {}
        """The new key by entry id and old key, so that all versions of an entry agree."""
        self._old_keys_by_new: defaultdict[tuple[Side, str], set[str]] = defaultdict(set)
        self._updates: defaultdict[tuple[str, int], dict[str, Any]] = defaultdict(dict)
        self._change_ids: set[int] = set()
        rows = self._load_new_rows(session)
        self._mappers: dict[Side, KeyMapper] = {}
        for side, old_profile, new_profile in zip(SIDES, old, new, strict=True):
            keys = set(_iter_manual_keys(rows, side))
            self._mappers[side] = mapper = KeyMapper(old_profile, new_profile, keys)
            for sentences in iter_sentence_batches(session, project_id, side) if keys else ():
                progress("Finding the words of verdicts and entries", SIDES.index(side) / 2)
                mapper.add_sentences(sentences)
        self._plan_rows(rows)

    def apply_updates(self, session: Session) -> bool:
        """Also convert the rows that were added since the plan. Return whether any row changed."""
        self._plan_rows(self._load_new_rows(session))
        batches = defaultdict(list)
        for (table_name, row_id), values in self._updates.items():
            batches[table_name, *sorted(values)].append(values | {"row_id": row_id})
        for (table_name, *_), rows in batches.items():
            table = Base.metadata.tables[table_name]
            session.connection().execute(update(table).where(table.c.id == bindparam("row_id")), rows)
        # Without its lists of keys, undoing a change rebuilds the caches.
        details = func.json_remove(LexiconChange.details, "$.source", "$.target")
        session.connection().execute(
            update(LexiconChange).where(build_in_clause(LexiconChange.id, self._change_ids)).values(details=details)
        )
        return bool(self._updates)

    def _load_new_rows(self, session: Session) -> dict[str, list[_Row]]:
        rows: dict[str, list[_Row]] = {}
        for table_name, last_id in self._last_ids.items():
            table = Base.metadata.tables[table_name]
            query = _select_entry_versions() if table_name == "entry_versions" else select(table)
            if table_name in _ENTRY_TABLES:
                query = query.where(~table.c.is_reference)  # `reference_keys` converts the others.
            # After the first load, `project_id + 0` makes SQLite read only the rows after `last_id`.
            project_id = table.c.project_id + 0 if last_id else table.c.project_id
            query = query.where(project_id == self._project_id, table.c.id > last_id).order_by(table.c.id)
            rows[table_name] = list(session.connection().execute(query).mappings())
            self._last_ids[table_name] = session.scalar(select(func.max(table.c.id))) or 0
        return rows

    def _plan_rows(self, rows: dict[str, list[_Row]]) -> None:
        conversions = [*self._iter_simple_conversions(rows), *self._iter_entry_conversions(rows)]
        for conversion in conversions:
            self._old_keys_by_new[conversion.side, conversion.new_key].add(conversion.row[conversion.column_name])
        for table_name, row, column_name, side, new_key, text in conversions:
            mapper, key, history_name = self._mappers[side], row[column_name], f"{column_name}_history"
            if not mapper.is_identity and (
                new_key != key
                or row[history_name]
                or len(self._old_keys_by_new[side, new_key]) > 1
                or convert_key(key, text, mapper.new, mapper.old) != key
            ):
                history = (row[history_name] or {}) | {self._old_digests[side]: key}
                self._set_values(table_name, row, {column_name: new_key, history_name: history})

    def _iter_simple_conversions(self, rows: dict[str, list[_Row]]) -> Iterator[_Conversion]:
        for table_name, columns in KEY_COLUMNS.items():
            for row in rows[table_name]:
                for column in columns:
                    side, text = _get_side(column, row), row.get(column.text_name, "")
                    translation_keys = [row[column.translation_name]] if column.translation_name else []
                    new_key = self._map_key(row, column.name, side, text, translation_keys)
                    yield _Conversion(table_name, row, column.name, side, new_key, text)

    def _iter_entry_conversions(self, rows: dict[str, list[_Row]]) -> Iterator[_Conversion]:
        for side in SIDES:
            self._new_keys[side].precompute_keys(row[side] for row in rows["entry_translations"])
        translations_by_version = defaultdict(list)
        for row in rows["entry_translations"]:
            translations_by_version[row["change_id"], row["entry_id"]].append(row)
        reversed_ids = {version["entry_id"] for version in rows["entry_versions"] if version["is_reversed"]}
        for version in rows["entry_versions"]:
            side = SIDES[version["entry_id"] in reversed_ids]
            opposite_side, headword = get_opposite_side(side), version["headword"] or ""
            translations = translations_by_version[version["change_id"], version["entry_id"]]
            if (identity := (version["entry_id"], version["key"])) not in self._entry_keys:
                translation_keys = [row[f"{opposite_side}_key"] for row in translations]
                self._entry_keys[identity] = self._map_key(version, "key", side, headword, translation_keys)
            new_key = self._entry_keys[identity]
            yield _Conversion("entry_versions", version, "key", side, new_key, headword)
            forms = " | ".join(
                to_search_key(self._new_keys[side][form]) for form in json.loads(version["forms"] or "[]")
            )
            for row in translations:
                keys = order_by_side(side, new_key, self._new_keys[opposite_side][row[opposite_side]])
                for key_side, key in zip(SIDES, keys, strict=True):
                    yield _Conversion("entry_translations", row, f"{key_side}_key", key_side, key, row[key_side])
                    self._set_values("entry_translations", row, {f"{key_side}_search": to_search_key(key)})
                self._set_values("entry_translations", row, {"form_searches": forms})

    def _map_key(self, row: _Row, column_name: str, side: Side, text: str, translation_keys: list[str]) -> str:
        mapper, history = self._mappers[side], row[f"{column_name}_history"] or {}
        if not mapper.is_identity and self._new_digests[side] in history:
            return history[self._new_digests[side]]
        return mapper.map_key(row[column_name], text, self._mappers[get_opposite_side(side)], translation_keys)

    def _set_values(self, table_name: str, row: _Row, values: dict[str, Any]) -> None:
        if changed_values := {name: value for name, value in values.items() if value != row[name]}:
            self._updates[table_name, row["id"]].update(changed_values)
            if "change_id" in row:
                self._change_ids.add(row["change_id"])


def _select_entry_versions() -> Select:
    columns = (column for column in EntryVersion.__table__.c if column.name != "content")
    fields = (
        func.json_extract(EntryVersion.content, f"$.{name}").label(name)
        for name in ("headword", "forms", "is_reversed")
    )
    return select(*columns, *fields)


def _iter_manual_keys(rows: dict[str, list[_Row]], side: Side) -> Iterator[str]:
    for table_name, columns in KEY_COLUMNS.items():
        yield from (
            row[column.name] for row in rows[table_name] for column in columns if _get_side(column, row) == side
        )
    yield from (row[f"{side}_key"] for row in rows["entry_translations"])


def _get_side(column: KeyColumn, row: _Row) -> Side:
    return column.side or SIDES[row["is_target"]]


def _compute_digest(profile: LanguageProfile) -> str:
    return hashlib.blake2b(json.dumps(profile.to_json() | {"alphabet": ""}).encode(), digest_size=6).hexdigest()
