"""The cache of values derived from resolved headwords, and its invalidation rule.

A value belongs to one run. When the lexicon's revision advances, the headwords that the new changes affect are
refreshed. The value is rebuilt if a change lists no keys (an import, a bulk verdict, an alphabet) or there are many.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any, Self

from sqlalchemy import select

from lexloom.common.sides import SIDES, get_opposite_side
from lexloom.lexicon.resolver.records import order_row_by_side
from lexloom.services.lexicon.repository.changes import get_lexicon_revision
from lexloom.services.lexicon.repository.verdicts import load_current_verdicts
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.storage.cache import VersionedLruCache, pause_garbage_collection
from lexloom.storage.tables.entries import LexiconChange
from lexloom.storage.tables.projects import Project

_MAX_INCREMENTAL_CHANGES = 200
_cache: VersionedLruCache[Any] = VersionedLruCache(16)


class HeadwordCache(ABC):
    """One project's value for one side, shared by all requests."""

    def __init__(self, resolver: LexiconResolver) -> None:
        self._lock = threading.RLock()
        self._revision = get_lexicon_revision(resolver.session, resolver.project_id)
        self._direction = resolver.direction
        self._rebuild_all(resolver)

    @classmethod
    def load_current(cls, resolver: LexiconResolver, version: Hashable = None) -> Self:
        """The resolver's session must be read-only. `version` identifies any input besides the run and the changes."""
        key, run_id = (cls, resolver.project_id, resolver.side), resolver.run and resolver.run.id
        swap_count = resolver.session.scalar(select(Project.swap_count).filter_by(id=resolver.project_id))
        value = _cache.get_or_create(resolver.session, key, (run_id, swap_count, version), lambda: cls(resolver))
        with value._lock:
            value._apply_changes(resolver)
        return value

    @abstractmethod
    def _rebuild_all(self, resolver: LexiconResolver) -> None: ...

    @abstractmethod
    def _refresh_headwords(self, resolver: LexiconResolver, headword_keys: set[str]) -> None:
        """`headword_keys` may include keys that are no longer those of headwords."""

    def _apply_changes(self, resolver: LexiconResolver) -> None:
        query = select(LexiconChange.revision, LexiconChange.details).where(
            LexiconChange.project_id == resolver.project_id,
            LexiconChange.revision > self._revision,
            LexiconChange.state != "hidden",
        )
        query = query.order_by(LexiconChange.revision.desc()).limit(_MAX_INCREMENTAL_CHANGES)
        if not (changes := resolver.session.execute(query).all()):
            return
        if len(changes) < _MAX_INCREMENTAL_CHANGES and all(resolver.side in details for _, details in changes):
            # Both lists, since a reversed entry's headword is listed under `source`.
            keys = {key for _, details in changes for side in SIDES for key in details.get(side, ())}
            self._refresh_headwords(resolver, self._find_affected_headwords(resolver, keys))
        else:
            with pause_garbage_collection():
                self._rebuild_all(resolver)
        self._revision, self._direction = changes[0].revision, resolver.direction

    def _find_affected_headwords(self, resolver: LexiconResolver, keys: set[str]) -> set[str]:
        """Return the headwords of `keys`, regrouped headwords, and those with a verdict on a regrouped translation."""
        side, families, opposite_families = resolver.direction
        if regrouped := opposite_families.find_regrouped_headwords(self._direction.opposite_families):
            translation_keys = opposite_families.map_search_keys(regrouped)
            verdicts = load_current_verdicts(
                resolver.session, resolver.project_id, translation_keys, get_opposite_side(side)
            )
            keys = keys | {order_row_by_side(side, verdict)[0] for verdict in verdicts.values()}
        return families.find_regrouped_headwords(self._direction.families).union(map(families.get_headword_key, keys))
