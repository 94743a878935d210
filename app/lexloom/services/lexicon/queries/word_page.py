"""Queries for a word's page: back-translations, similar headwords and other dictionaries' entries."""

from collections.abc import Iterable

from sqlalchemy.orm import Session

from lexloom.formats.dictionary.records import Entry
from lexloom.lexicon.resolver.records import Headword, HeadwordTranslation
from lexloom.services.lexicon.repository.entries import REFERENCE_PREFIX, StoredEntry
from lexloom.services.lexicon.resolver.headword_index import HeadwordIndex
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.storage.tables.entries import DictionaryRecord

_MAX_BACK_TRANSLATIONS = 4
_MAX_MAIN_SUGGESTIONS = 7
_MIN_MAIN_SHARE = 0.01
_MAX_SIMILAR_HEADWORDS = 8
_MIN_PREFIX_LENGTH = 3
_MAX_ENTRIES_PER_DICTIONARY = 20


def partition_translations(headword: Headword) -> tuple[list[HeadwordTranslation], list[HeadwordTranslation]]:
    """Return the main translations (the best suggestions, and all with a verdict or entry), and the rest."""
    likely = [
        translation
        for translation in headword.translations
        if translation.status == "suggested"
        if not translation.is_noise or (translation.count > 1 and translation.share >= _MIN_MAIN_SHARE)
    ]
    best_keys = {translation.key for translation in likely[:_MAX_MAIN_SUGGESTIONS]}
    main = {
        translation.key: translation
        for translation in headword.translations
        if translation.key in best_keys or translation.verdicts or translation.entry_rows
    }
    return list(main.values()), [translation for translation in headword.translations if translation.key not in main]


def resolve_back_translations(resolver: LexiconResolver, headword: Headword) -> list[Headword]:
    """Resolve the main translations as headwords of the opposite side. A phrase that is no term has none."""
    main = [
        translation.key
        for translation in headword.translations
        if not translation.is_noise and translation.status != "rejected"
    ]
    headwords = resolver.create_opposite().resolve_headwords(
        main[:_MAX_BACK_TRANSLATIONS], with_noise=False, with_references=False
    )
    return [word for word in headwords if word.exists]


def find_similar_headwords(resolver: LexiconResolver, headword: Headword) -> list[Headword]:
    """Return other headwords with the same prefix, as candidates for a merge."""
    search = resolver.families.get_search_key(headword.key)
    if len(search) < _MIN_PREFIX_LENGTH or " " in search:
        return []
    prefix_pattern = f"| {search[: max(_MIN_PREFIX_LENGTH, len(search) * 3 // 4)]}"
    keys = [
        summary.key
        for summary in HeadwordIndex.load_current(resolver).find_substring(prefix_pattern, "frequency")
        if summary.search_text.startswith(prefix_pattern)
        if summary.frequency and not summary.is_multi_word and summary.key != headword.key
    ]
    return resolver.resolve_headwords(keys[:_MAX_SIMILAR_HEADWORDS], with_noise=False, with_references=False)


def group_by_dictionary(
    session: Session, entries: Iterable[StoredEntry]
) -> list[tuple[DictionaryRecord | None, list[Entry]]]:
    """Group `entries` by reference dictionary; the project's own are under None."""
    groups: dict[int, list[Entry]] = {}
    for stored in entries:
        groups.setdefault(stored.change_id * stored.entry.id.startswith(REFERENCE_PREFIX), []).append(stored.entry)
    return [
        (session.get(DictionaryRecord, change_id), group[:_MAX_ENTRIES_PER_DICTIONARY])
        for change_id, group in groups.items()
    ]
