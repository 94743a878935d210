"""The search, filters and sort order shared by the list, bulk verdicts and exports."""

from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Literal
from urllib.parse import urlencode

from pydantic import BaseModel, Field

from lexloom.common.limits import MAX_PHRASE_CHARACTERS
from lexloom.common.sides import SIDES, Side, order_by_side
from lexloom.lexicon.resolver.records import EntryTranslationRow, Headword, HeadwordTranslation
from lexloom.lexicon.resolver.summaries import HeadwordSummary
from lexloom.morphology.records import WordCategory
from lexloom.services.lexicon.repository.entries import (
    fetch_entry_translations,
    select_entry_translations,
)
from lexloom.services.lexicon.resolver.headword_index import HeadwordIndex, SortOrder
from lexloom.services.lexicon.resolver.listed_words import ListedWords
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.storage.tables.entries import EntryTranslation
from lexloom.text.keys import to_phrase_key, to_search_key
from lexloom.text.lookup.matching import (
    FEW_MATCHES,
    NearestWord,
    find_nearest_keys,
    find_romanized_keys,
    is_known_word,
    select_nearest_words,
)
from lexloom.text.lookup.search_text import build_inner_pattern
from lexloom.text.lookup.vocabulary import Vocabulary

_MAX_PREFIX_MATCHES_TO_TRANSLATE = 3
_MIN_PREFIX_LENGTH = 3
_MIN_RARE_WORD_FRACTION = 0.3
_MAX_RARE_WORDS = 200
_MIN_TRANSLATION_SHARE = 0.03


class LexiconQuery(BaseModel):
    side: Side = Field("source", description="The language of the headwords")
    q: str = Field(
        "",
        max_length=MAX_PHRASE_CHARACTERS,
        description="A word in either language or how it begins, in its own script or in Latin letters",
    )
    status: Literal["all", "unreviewed", "approved", "rejected"] = "all"
    sort: SortOrder = "frequency"
    min_frequency: int = Field(0, ge=0, le=10**9)
    min_confidence: float = Field(0, ge=0, le=1)
    length: Literal["any", "single", "multi"] = "any"
    only_new: bool = Field(False, description="Only words that no entry or dictionary has")
    hide_function_words: bool = False
    category: WordCategory | None = Field(None, description="Every category if omitted")
    part_of_speech: str = Field("", max_length=MAX_PHRASE_CHARACTERS)
    with_noise: bool = Field(False, description="Also give translations that have only stray links")

    def to_query_string(self, **overrides: object) -> str:
        """Return the URL query string with `overrides` applied, omitting default values."""
        values = {name: getattr(self, name) for name in LexiconQuery.model_fields} | overrides
        defaults = LexiconQuery().model_dump()
        return urlencode({name: value for name, value in values.items() if value != defaults.get(name)})

    def should_export(self, translation: HeadwordTranslation) -> bool:
        """Whether `translation`, of a matching headword, belongs in an export."""
        if self.status in ("approved", "rejected"):
            return translation.status == self.status
        return translation.status != "suggested" or translation.confidence >= self.min_confidence


def find_headwords(resolver: LexiconResolver, query: LexiconQuery) -> list[HeadwordSummary]:
    key, index = to_phrase_key(query.q, resolver.profile), HeadwordIndex.load_current(resolver)
    summaries = _search_headwords(resolver, index, query.q, query.sort) if key else index.list_sorted(query.sort)
    if query.status == "unreviewed":
        summaries = [summary for summary in summaries if not summary.has_approved and not summary.has_rejected]
    elif query.status == "approved":
        summaries = [summary for summary in summaries if summary.has_approved]
    elif query.status == "rejected":
        summaries = [summary for summary in summaries if summary.has_rejected]
    if query.min_frequency or query.min_confidence:
        frequency, confidence = query.min_frequency, query.min_confidence
        summaries = [
            summary for summary in summaries if summary.frequency >= frequency and summary.confidence >= confidence
        ]
    if query.length != "any":
        is_multi_word = query.length == "multi"
        summaries = [summary for summary in summaries if summary.is_multi_word == is_multi_word]
    if query.only_new:
        listed_keys = ListedWords.load_current(resolver).headword_keys
        summaries = [summary for summary in summaries if not summary.has_entry and summary.key not in listed_keys]
    if query.category:
        summaries = [summary for summary in summaries if summary.category == query.category]
    if query.part_of_speech:
        summaries = [summary for summary in summaries if summary.part_of_speech == query.part_of_speech]
    if query.hide_function_words:
        summaries = [summary for summary in summaries if not summary.is_function_word]
    return summaries


def resolve_summaries(
    resolver: LexiconResolver,
    summaries: Iterable[HeadwordSummary],
    query: LexiconQuery,
    *,
    with_references: bool = False,
) -> list[Headword]:
    return resolver.resolve_headwords(
        [summary.key for summary in summaries], with_noise=query.with_noise, with_references=with_references
    )


def find_in_references(resolver: LexiconResolver, text: str, limit: int) -> list[EntryTranslationRow]:
    """Return reference dictionary rows in which a word of either language starts with `text`."""
    searches = [to_search_key(to_phrase_key(text, profile)) for profile in resolver.profiles]
    if not all(searches):
        return []
    matches: list[EntryTranslationRow] = []
    columns = zip((EntryTranslation.source_search, EntryTranslation.target_search), searches, strict=True)
    for column, search in order_by_side(resolver.side, *columns):
        query = select_entry_translations(
            resolver.project_id, EntryTranslation.is_reference, column.between(search, search + "\U0010ffff")
        )
        matches += fetch_entry_translations(resolver.session, query.order_by(column).limit(limit))
    matches.sort(key=lambda row: set(searches).isdisjoint(map(to_search_key, row[:2])))
    romanized_matches = []
    for side, profile in zip(SIDES, resolver.profiles, strict=True):
        vocabulary, column = _build_reference_vocabulary(resolver, side), getattr(EntryTranslation, f"{side}_search")
        for key in find_romanized_keys(vocabulary, to_phrase_key(text, profile)).words:
            query = select_entry_translations(resolver.project_id, EntryTranslation.is_reference, column == key)
            romanized_matches += fetch_entry_translations(resolver.session, query.limit(limit))
    exact_count = sum(not set(searches).isdisjoint(map(to_search_key, row[:2])) for row in matches)
    return list(dict.fromkeys([*matches[:exact_count], *romanized_matches, *matches[exact_count:]]))[:limit]


def find_nearest_headwords(resolver: LexiconResolver, text: str, match_count: int) -> list[NearestWord]:
    """Return the forms, in either language, that are one typing error from `text`, which found `match_count` rows."""
    if match_count >= FEW_MATCHES or not text.strip():
        return []
    searches = [
        (item, HeadwordIndex.load_current(item), to_phrase_key(text, item.profile))
        for item in (resolver, resolver.create_opposite())
    ]
    if any(is_known_word(index.get_vocabulary(), key) for _, index, key in searches):
        return []
    candidates = []
    for item, index, query_key in searches:
        for key, cost in find_nearest_keys(index.get_vocabulary(), query_key).items():
            for summary in index.find_substring(f"| {key} |", "frequency"):
                form = next((form for form in item.families.get_forms(summary.key) if form.search_key == key), summary)
                candidates.append(NearestWord(form.text, item.side, cost, form.frequency))
    return select_nearest_words(candidates)


def _search_headwords(
    resolver: LexiconResolver, index: HeadwordIndex, text: str, sort: SortOrder
) -> list[HeadwordSummary]:
    """Return exact matches, then other spellings, translations of `text`, romanized matches and prefix matches."""
    key = to_phrase_key(text, resolver.profile)
    opposite_search = to_search_key(opposite_key := to_phrase_key(text, resolver.opposite_profile))
    if not (search := to_search_key(key)):
        return []
    opposite_resolver = resolver.create_opposite()
    opposite_index = HeadwordIndex.load_current(opposite_resolver)
    prefix_pattern, exact_pattern, headword_key = f" {search}", f"| {search} |", resolver.families.get_headword_key(key)
    exact_matches = sorted(index.find_substring(exact_pattern, sort), key=lambda summary: summary.key != headword_key)
    opposite_exact_matches = opposite_index.find_substring(f"| {opposite_search} |", "frequency")
    romanized = find_romanized_keys(index.get_vocabulary(), key)
    opposite_romanized = find_romanized_keys(opposite_index.get_vocabulary(), opposite_key)
    opposite_romanized_matches = _find_by_keys(opposite_index, "| {} |", opposite_romanized.words, "frequency")

    def list_translations(summaries: list[HeadwordSummary]) -> list[HeadwordSummary]:
        return index.list_by_keys(_find_translation_keys(resolver, opposite_resolver, summaries), sort)

    matches = [
        *exact_matches,
        *list_translations(opposite_exact_matches),
        *_find_by_keys(index, "| {} |", romanized.words, sort),
        *(
            row
            for summary in opposite_romanized_matches[:_MAX_PREFIX_MATCHES_TO_TRANSLATE]
            for row in list_translations([summary])
        ),
        *index.find_substring(prefix_pattern, sort),
        *index.find_substring(build_inner_pattern(search), sort),
    ]
    if not exact_matches and not opposite_exact_matches and len(key) >= _MIN_PREFIX_LENGTH:
        prefix_matches = opposite_index.find_substring(f" {opposite_search}", "frequency")
        if not prefix_matches and not opposite_romanized_matches:
            prefix_matches = _find_by_keys(opposite_index, " {}", opposite_romanized.prefixes, "frequency")
        matches += list_translations(prefix_matches[:_MAX_PREFIX_MATCHES_TO_TRANSLATE])
        matches += _find_by_keys(index, " {}", romanized.prefixes, sort)
    return list({summary.key: summary for summary in matches}.values())


def _find_by_keys(
    index: HeadwordIndex, pattern: str, costs: Mapping[str, int], sort: SortOrder
) -> list[HeadwordSummary]:
    """Return the headwords that have a search key of `costs` in `pattern`, by cost and then in `sort` order."""
    matches = []
    for _, keys in groupby(costs, costs.get):
        headword_keys = {summary.key for key in keys for summary in index.find_substring(pattern.format(key), sort)}
        matches += index.list_by_keys(headword_keys, sort)
    return matches


def _build_reference_vocabulary(resolver: LexiconResolver, side: Side) -> Vocabulary:
    """It includes the keys of removed dictionaries."""
    cursor, column = resolver.session.connection().connection.cursor(), f"{side}_search"
    sql = f"SELECT min({column}) FROM entry_translations WHERE project_id = ? AND is_reference = 1 AND {column} >= ?"

    def find_key(text: str) -> str | None:
        cursor.execute(sql, (resolver.project_id, text))
        return cursor.fetchall()[0][0]

    return Vocabulary(find_key)


def _find_translation_keys(
    resolver: LexiconResolver, opposite_resolver: LexiconResolver, summaries: list[HeadwordSummary]
) -> set[str]:
    """Return the keys of the common translations of `summaries`, and of rare words that translate to them."""
    if not summaries:
        return set()
    common_keys, rare_keys = set(), []
    for headword in opposite_resolver.resolve_headwords([summary.key for summary in summaries], with_references=False):
        for translation in headword.translations:
            if translation.verdicts or translation.entry_rows or translation.share >= _MIN_TRANSLATION_SHARE:
                common_keys.add(translation.key)
            elif translation.count >= _MIN_RARE_WORD_FRACTION * resolver.families.sum_frequencies(translation.key):
                rare_keys.append(translation.key)
    keys = {summary.key for summary in summaries}
    return common_keys | {
        headword.key
        for headword in resolver.resolve_headwords(rare_keys[:_MAX_RARE_WORDS], with_noise=False, with_references=False)
        if any(translation.key in keys for translation in headword.translations)
    }
