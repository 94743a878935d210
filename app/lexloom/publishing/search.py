"""Search the published view. The index holds published headwords and translations only."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from lexloom.common.sides import SIDES
from lexloom.publishing.view import PublishedEntry
from lexloom.text.keys import PhraseKeyCache, to_phrase_key, to_search_key
from lexloom.text.lookup.matching import (
    FEW_MATCHES,
    NearestWord,
    find_nearest_keys,
    find_romanized_keys,
    is_known_word,
    select_nearest_words,
)
from lexloom.text.lookup.search_text import SubstringIndex, build_inner_pattern, split_search_text
from lexloom.text.lookup.vocabulary import ListVocabulary
from lexloom.text.profile import ProfilePair
from lexloom.text.tokenizer import tokenize_text


class SearchKeys(NamedTuple):
    """The search keys of one entry, each field written `| key one | key two |`."""

    headword: str
    translations: str


def build_search_keys(entry: PublishedEntry, source_keys: PhraseKeyCache, target_keys: PhraseKeyCache) -> SearchKeys:
    translations = (to_search_key(target_keys[text]) for sense in entry.senses for text in sense.translations)
    return SearchKeys(f"| {to_search_key(source_keys[entry.headword])} |", f"| {' | '.join(translations)} |")


class PublishedIndex:
    """Its sequences have one item per side: the headwords, then the translations."""

    def __init__(self, entries: Sequence[PublishedEntry], keys: Sequence[SearchKeys], profiles: ProfilePair) -> None:
        """`keys` is parallel to `entries`."""
        self.entries, self._keys, self._profiles = tuple(entries), keys, profiles

    def __repr__(self) -> str:
        return f"PublishedIndex({self._keys!r})"

    def search_entries(self, query: str) -> list[PublishedEntry]:
        """Return the entries that have a word starting with `query`, best match first."""
        query_keys = self._to_query_keys(query)
        if not query_keys[0]:
            return list(self.entries)
        if not (source_key := to_search_key(query_keys[0]).strip("| ")):
            return []
        target_key = to_search_key(query_keys[1]).strip("| ") or source_key
        sources, targets = self._substring_indexes
        romanized = [
            (index, find_romanized_keys(vocabulary, key))
            for index, vocabulary, key in zip((sources, targets), self._vocabularies, query_keys, strict=True)
        ]
        entry_indices = sorted(
            sources.find_substring(f"| {source_key} |"),
            key=lambda n: to_phrase_key(self.entries[n].headword, self._profiles[0]) != query_keys[0],
        )
        entry_indices += targets.find_substring(f"| {target_key} |")
        patterns = [(index, f"| {key} |") for index, matches in romanized for key in matches.words]
        patterns += [(sources, f" {source_key}"), (targets, f" {target_key} "), (targets, f" {target_key}")]
        patterns += [(sources, build_inner_pattern(source_key)), (targets, build_inner_pattern(target_key))]
        if not entry_indices:
            patterns += [(index, f" {key}") for index, matches in romanized for key in matches.prefixes]
        entry_indices += [n for index, pattern in patterns for n in index.find_substring(pattern)]
        return [self.entries[n] for n in dict.fromkeys(entry_indices)]

    def find_nearest_words(self, query: str, match_count: int) -> list[NearestWord]:
        """Return the headwords and translations one typing error from `query`, which found `match_count` entries."""
        query_keys = self._to_query_keys(query)
        if match_count >= FEW_MATCHES or any(map(is_known_word, self._vocabularies, query_keys, strict=True)):
            return []
        return select_nearest_words(
            word for side_index, key in enumerate(query_keys) for word in self._iter_nearest_words(side_index, key)
        )

    def _iter_nearest_words(self, side_index: int, query_key: str) -> Iterator[NearestWord]:
        profile = self._profiles[side_index]
        for key, cost in find_nearest_keys(self._vocabularies[side_index], query_key).items():
            if not (entry_indices := self._substring_indexes[side_index].find_substring(f" {key} ")):
                continue
            entry = self.entries[entry_indices[0]]
            texts = [text for sense in entry.senses for text in sense.translations] if side_index else [entry.headword]
            spellings = (part for text in texts for part in (text, *tokenize_text(text, profile)))
            text = next((text for text in spellings if to_search_key(to_phrase_key(text, profile)) == key), key)
            yield NearestWord(text, SIDES[side_index], cost, len(entry_indices))

    def _to_query_keys(self, query: str) -> list[str]:
        return [to_phrase_key(query, profile) for profile in self._profiles]

    @cached_property
    def _substring_indexes(self) -> list[SubstringIndex[int]]:
        return [SubstringIndex(range(len(self._keys)), [keys[n] for keys in self._keys]) for n in range(len(SIDES))]

    @cached_property
    def _vocabularies(self) -> list[ListVocabulary]:
        return [ListVocabulary(split_search_text(index.text)) for index in self._substring_indexes]
