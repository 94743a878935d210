"""Hiding pinned examples that were copied from a removed import. They stay stored, so a restore brings them back."""

from collections.abc import Hashable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from lexloom.formats.dictionary.records import Entry, Example
from lexloom.formats.records import RawPair
from lexloom.services.corpus.imports import compute_pair_digest
from lexloom.services.corpus.pairs import build_visible_pair_filter, format_origin
from lexloom.services.corpus.provenance import list_input_ids
from lexloom.storage.cache import VersionedLruCache
from lexloom.storage.tables.pairs import IS_PAIR_REMOVED, Import, Pair, SharedPair
from lexloom.storage.tables.reviews import PairVersion


class _PairIndex(NamedTuple):
    digests: set[int]
    """Of each pair's text as uploaded and after every edit."""
    origins: set[str]


_indexes: VersionedLruCache[_PairIndex] = VersionedLruCache(8)


def get_removal_version(session: Session, project_id: int) -> Hashable:
    """Return a cache key that changes whenever the set of hidden examples may change."""
    removals = _list_removals(session, project_id)
    return removals and (removals, *list_input_ids(session, project_id, "imports")["imports"])


class RemovedExamples:
    """An example is removed if its text, or else its origin, is that of a removed pair and of no published pair."""

    def __init__(self, session: Session, project_id: int) -> None:
        self._session, self._project_id = session, project_id

    def __contains__(self, example: Example) -> bool:
        if not (removed := self._removed_index):
            return False
        # An entry that is older than a swap of the languages has its examples in the opposite order.
        digests = {compute_pair_digest(RawPair(*texts)) for texts in (example[:2], example[1::-1])}
        if digests & removed.digests:
            return not digests & self._published_index.digests
        if example.origin not in removed.origins:
            return False
        return example.origin not in self._published_index.origins and not digests & self._published_index.digests

    def hide_examples(self, entry: Entry) -> Entry:
        if not any(example in self for sense in entry.senses for example in sense.examples):
            return entry
        senses = (
            replace(sense, examples=tuple(example for example in sense.examples if example not in self))
            for sense in entry.senses
        )
        return replace(entry, senses=tuple(senses))

    def restore_hidden_examples(self, stored: Entry, edited: Entry) -> Entry:
        """Return `edited` with the hidden examples of `stored`, which its editor could not see. Both have sense ids."""
        stored_examples = {sense.id: sense.examples for sense in stored.senses}
        senses = []
        for sense in edited.senses:
            examples = list(sense.examples)
            for index, example in enumerate(stored_examples.get(sense.id, ())):
                if example in self and example not in examples:
                    examples.insert(index, example)
            senses.append(replace(sense, examples=tuple(examples)))
        return replace(edited, senses=tuple(senses))

    @cached_property
    def _removed_index(self) -> _PairIndex | None:
        version = get_removal_version(self._session, self._project_id)
        return self._load_index("removed", version) if version else None

    @cached_property
    def _published_index(self) -> _PairIndex:
        return self._load_index("published", get_removal_version(self._session, self._project_id))

    def _load_index(self, state: str, version: Hashable) -> _PairIndex:
        condition = build_visible_pair_filter(self._project_id)
        if state == "removed":
            import_ids = select(Import.id).where(Import.project_id == self._project_id, Import.state == state)
            condition = Pair.import_id.in_(import_ids) & IS_PAIR_REMOVED
        return _indexes.get_or_create(
            self._session, (self._project_id, state), version, lambda: _index_pairs(self._session, condition)
        )


def _list_removals(session: Session, project_id: int) -> tuple[tuple[int, str | None], ...]:
    """The time is part of the key because pairs can be edited between a restore and a second removal."""
    query = select(Import.id, Import.report).where(Import.project_id == project_id, Import.state == "removed")
    return tuple((import_id, report.get("removed_at")) for import_id, report in session.execute(query))


def _index_pairs(session: Session, condition: ColumnElement[bool]) -> _PairIndex:
    index, connection = _PairIndex(set(), set()), session.connection()
    for digest, file, location in connection.execute(select(Pair.digest, Pair.file, Pair.place).where(condition)):
        index.digests.add(digest)
        if location:
            index.origins.add(format_origin(file, location))
    shared_origins = select(SharedPair.file, SharedPair.place).join(Pair).where(condition, SharedPair.place != "")
    index.origins.update(format_origin(*row) for row in connection.execute(shared_origins))
    for state in connection.scalars(select(PairVersion.state).join(Pair).where(condition, Pair.revision > 0)):
        index.digests.add(compute_pair_digest(RawPair(state["source"], state["target"])))
    return index
