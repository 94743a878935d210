"""Build the published view from a project's approved translations and entries."""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy.orm import Session

from lexloom.formats.dictionary.records import Entry, SenseStatus
from lexloom.lexicon.resolver.records import Headword
from lexloom.publishing.search import PublishedIndex, SearchKeys, build_search_keys
from lexloom.publishing.view import (
    PublishedEntry,
    PublishedSense,
    PublishedView,
    assign_homograph_numbers,
    publish_entry,
)
from lexloom.services.lexicon.repository.alphabets import load_alphabet
from lexloom.services.lexicon.repository.entries import select_own_rows
from lexloom.services.lexicon.repository.removed_examples import get_removal_version
from lexloom.services.lexicon.repository.verdicts import load_current_verdicts
from lexloom.services.lexicon.resolver.cache import HeadwordCache
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.storage.database import iter_batches
from lexloom.storage.tables.entries import EntryTranslation
from lexloom.storage.tables.projects import Project
from lexloom.text.alphabet import Alphabet
from lexloom.text.keys import PhraseKeyCache

_HEADWORDS_PER_BATCH = 2000


class _IndexedEntry(NamedTuple):
    sort_key: tuple
    entry: PublishedEntry
    search_keys: SearchKeys


class _PublishedEntries(HeadwordCache):
    index: PublishedIndex

    def _rebuild_all(self, resolver: LexiconResolver) -> None:
        session, project_id = resolver.session, resolver.project_id
        self._alphabet = Alphabet(
            load_alphabet(session, session.get_one(Project, project_id), "source"), resolver.profile
        )
        self._by_headword_key: dict[str, list[_IndexedEntry]] = {}
        self._refresh_headwords(resolver, set(map(resolver.families.get_headword_key, _list_candidate_keys(resolver))))

    def _refresh_headwords(self, resolver: LexiconResolver, headword_keys: set[str]) -> None:
        for keys in iter_batches(sorted(headword_keys), _HEADWORDS_PER_BATCH):
            self._by_headword_key |= _index_headwords(resolver, keys, self._alphabet)
        indexed = sorted((row for rows in self._by_headword_key.values() for row in rows), key=attrgetter("sort_key"))
        entries = assign_homograph_numbers(row.entry for row in indexed)
        self.index = PublishedIndex(entries, [row.search_keys for row in indexed], resolver.profiles)


def load_published_view(session: Session, project: Project) -> tuple[PublishedView, PublishedIndex]:
    """Return the view and its search index. `session` must be read-only, because all requests share the result."""
    # The run only groups forms, so that a rejection covers a whole family. None of its words is published.
    resolver = LexiconResolver(session, project.id, allow_removed_text=True)
    index = _PublishedEntries.load_current(resolver, get_removal_version(session, project.id)).index
    return PublishedView(project.name, project.source, project.target, index.entries), index


def _list_candidate_keys(resolver: LexiconResolver) -> set[str]:
    verdicts = load_current_verdicts(resolver.session, resolver.project_id).values()
    entry_keys = resolver.session.scalars(
        select_own_rows(EntryTranslation, resolver.project_id, EntryTranslation.source_key)
    )
    return {*filter(None, entry_keys), *(verdict.source_key for verdict in verdicts if verdict.status == "approved")}


def _index_headwords(resolver: LexiconResolver, keys: list[str], alphabet: Alphabet) -> dict[str, list[_IndexedEntry]]:
    headwords = resolver.resolve_headwords(keys, with_noise=False, with_references=False)
    own_entries = resolver.load_entries(headwords)
    get_spelling = resolver.families.get_assigned_spelling
    published = {
        headword.key: list(_publish_headword(headword, own_entries[headword.key], get_spelling(headword.key)))
        for headword in headwords
    }
    entries = [entry for group in published.values() for entry in group]
    source_keys, target_keys = map(PhraseKeyCache, resolver.profiles)
    source_keys.precompute_keys(entry.headword for entry in entries)
    target_keys.precompute_keys(text for entry in entries for sense in entry.senses for text in sense.translations)
    return {
        key: [
            _IndexedEntry(
                (*alphabet.to_sort_key(entry.headword), entry.headword, key),
                entry,
                build_search_keys(entry, source_keys, target_keys),
            )
            for entry in group
        ]
        for key, group in published.items()
    }


def _publish_headword(headword: Headword, entries: list[Entry], assigned_spelling: str) -> Iterator[PublishedEntry]:
    """Yield the headword's entries, with a further sense for each approved translation that no entry lists."""
    verdicts: dict[str, SenseStatus] = {}
    approvals = []
    for translation in headword.translations:
        if translation.verdicts:
            verdicts |= {entry_row.target: translation.status for entry_row in translation.entry_rows}
        if translation.status == "approved" and not translation.entry_rows:
            # Only a main verdict has spellings that a person saw. The others have forms grouped by the run.
            main_verdicts = [row for row in translation.verdicts if row.is_main and row.status == "approved"]
            approvals += sorted(main_verdicts, key=attrgetter("change_id"))[-1:]
    # The resolver's order follows confidence and counts in the unpublished text.
    approvals.sort(key=attrgetter("target_key"))
    entries = sorted(entries, key=attrgetter("homograph"))
    published = list(filter(None, (publish_entry(entry, verdicts) for entry in entries)))
    if approvals:
        first = published.pop(0) if published else PublishedEntry(assigned_spelling or approvals[0].source)
        yield PublishedEntry(first.headword, (*first.senses, *(PublishedSense((row.target,)) for row in approvals)))
    yield from published
