"""The summaries of all headwords of one side, sorted and indexed for substring search."""

from bisect import insort
from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, Literal

from lexloom.lexicon.resolver.records import Decisions
from lexloom.lexicon.resolver.summaries import HeadwordSummary, summarize_headwords
from lexloom.services.lexicon.repository.alphabets import load_alphabet
from lexloom.services.lexicon.repository.entries import list_own_translations
from lexloom.services.lexicon.repository.verdicts import load_current_verdicts
from lexloom.services.lexicon.resolver.cache import HeadwordCache
from lexloom.services.lexicon.resolver.resolver import LexiconResolver, load_decisions
from lexloom.storage.cache import pause_garbage_collection
from lexloom.storage.tables.projects import Project
from lexloom.text.alphabet import Alphabet
from lexloom.text.lookup.search_text import SubstringIndex, split_search_text
from lexloom.text.lookup.vocabulary import ListVocabulary

SortOrder = Literal["frequency", "confidence", "doubt", "alphabet"]

_INDEXED_FIELDS = attrgetter("text", "search_text", "frequency", "confidence")
"""The fields of a summary that determine its search matches and sort positions."""


class HeadwordIndex(HeadwordCache):
    _vocabulary: ListVocabulary | None
    _orders: dict[SortOrder, list[HeadwordSummary]]
    _substring_indexes: dict[SortOrder, SubstringIndex[HeadwordSummary]]

    def list_sorted(self, sort: SortOrder) -> list[HeadwordSummary]:
        with self._lock:
            if sort not in self._orders:
                with pause_garbage_collection():
                    self._orders[sort] = sorted(self._summaries.values(), key=self._get_sort_key(sort))
            return self._orders[sort]

    def get_vocabulary(self) -> ListVocabulary:
        """Return the search keys of all forms and of their words. It may retain keys that no headword has now."""
        with self._lock:
            if self._vocabulary is None:
                self._vocabulary = ListVocabulary(_list_vocabulary_keys(self._summaries.values()))
            return self._vocabulary

    def get_substring_index(self, sort: SortOrder) -> SubstringIndex[HeadwordSummary]:
        with self._lock:
            if sort not in self._substring_indexes:
                summaries = self.list_sorted(sort)
                self._substring_indexes[sort] = SubstringIndex(summaries, [row.search_text for row in summaries])
            return self._substring_indexes[sort]

    def find_substring(self, text: str, sort: SortOrder) -> list[HeadwordSummary]:
        """Return the summaries whose `search_text` contains `text`."""
        return self.get_substring_index(sort).find_substring(text)

    def list_by_keys(self, keys: Iterable[str], sort: SortOrder) -> list[HeadwordSummary]:
        return sorted(filter(None, map(self._summaries.get, keys)), key=self._get_sort_key(sort))

    def _rebuild_all(self, resolver: LexiconResolver) -> None:
        session, project_id, families = resolver.session, resolver.project_id, resolver.families
        decisions = Decisions(
            list_own_translations(session, project_id), load_current_verdicts(session, project_id).values()
        )
        self._summaries = _build_summaries(resolver, families.words.families | families.overridden_families, decisions)
        self._alphabet = Alphabet(
            load_alphabet(session, session.get_one(Project, project_id), resolver.side), resolver.profile
        )
        self._orders, self._substring_indexes, self._vocabulary = {}, {}, None

    def _refresh_headwords(self, resolver: LexiconResolver, headword_keys: set[str]) -> None:
        search_keys = resolver.families.map_search_keys(headword_keys)
        decisions = load_decisions(
            resolver.session, resolver.project_id, resolver.side, search_keys, with_references=False
        )
        summaries = _build_summaries(resolver, headword_keys, decisions)
        if self._vocabulary is not None:
            self._vocabulary.add_keys(_list_vocabulary_keys(summaries.values()))
        changed_keys = {key for key in headword_keys if self._replace_summary(key, summaries.get(key))}
        if not changed_keys:
            return
        self._substring_indexes = {}
        # The lists are replaced and not changed, because other requests may be reading them.
        for sort, old_order in self._orders.items():
            order, sort_key = (
                [summary for summary in old_order if summary.key not in changed_keys],
                self._get_sort_key(sort),
            )
            for key in changed_keys & summaries.keys():
                insort(order, summaries[key], key=sort_key)
            self._orders[sort] = order

    def _replace_summary(self, headword_key: str, new: HeadwordSummary | None) -> bool:
        """Return whether the orders and the substring indexes are out of date."""
        old = self._summaries.get(headword_key)
        if old and new and _INDEXED_FIELDS(old) == _INDEXED_FIELDS(new):
            old.has_approved, old.has_rejected, old.has_entry = new.has_approved, new.has_rejected, new.has_entry
            old.category, old.part_of_speech = new.category, new.part_of_speech
            return False
        if new:
            self._summaries[headword_key] = new
        else:
            self._summaries.pop(headword_key, None)
        return bool(old or new)

    def _get_sort_key(self, sort: SortOrder) -> Callable[[HeadwordSummary], Any]:
        sort_keys: dict[SortOrder, Callable[[HeadwordSummary], Any]] = {
            "frequency": lambda summary: (-summary.frequency, summary.key),
            "confidence": lambda summary: (-summary.confidence, -summary.frequency, summary.key),
            "doubt": lambda summary: (not summary.confidence, summary.confidence, -summary.frequency, summary.key),
            "alphabet": lambda summary: self._alphabet.to_sort_key(summary.text, is_key=summary.text == summary.key),
        }
        return sort_keys[sort]


def _list_vocabulary_keys(summaries: Iterable[HeadwordSummary]) -> set[str]:
    return split_search_text("".join([summary.search_text for summary in summaries]))


def _build_summaries(
    resolver: LexiconResolver, headword_keys: Iterable[str], decisions: Decisions
) -> dict[str, HeadwordSummary]:
    summaries = summarize_headwords(resolver.direction, headword_keys, decisions)
    # The run stores the confidence of its own families only.
    if regrouped_keys := [key for key in resolver.families.overridden_families if key in summaries]:
        for headword in resolver.resolve_headwords(regrouped_keys, with_noise=False, with_references=False):
            summaries[headword.key].confidence = headword.confidence
    return summaries
