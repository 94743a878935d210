"""Merge verdicts and entries into headwords. `link_pooling` then adds the run's suggestions."""

from collections.abc import Iterable, Sequence
from itertools import filterfalse, groupby, takewhile
from operator import attrgetter

from lexloom.lexicon.glosses import find_first_gloss
from lexloom.lexicon.resolver.families import LexiconDirection, WordFamilies
from lexloom.lexicon.resolver.records import (
    STATUS_ORDER,
    Decisions,
    EntryTranslationRow,
    Headword,
    HeadwordTranslation,
    order_row_by_side,
)

_FREQUENCY, _IS_REFERENCE = attrgetter("frequency"), attrgetter("is_reference")


def merge_decisions(
    direction: LexiconDirection, headword_keys: Iterable[str], decisions: Decisions
) -> dict[str, Headword]:
    """Return the headwords by key, each with the translations that have a verdict or are in an own entry."""
    side, families, opposite_families = direction
    headwords = {key: _create_headword(families, key) for key in headword_keys}
    translations: dict[tuple[str, str], HeadwordTranslation] = {}

    def ensure_translation(headword: Headword, key: str, text: str) -> HeadwordTranslation:
        key = opposite_families.get_headword_key(key)
        if not (translation := translations.get((headword.key, key))):
            translation = HeadwordTranslation(key, opposite_families.get_surface_form(key, text), is_noise=False)
            translations[headword.key, key] = translation
            headword.translations.append(translation)
        return translation

    entry_rows = group_entry_rows(direction, decisions.entry_rows)
    for key in headwords.keys() & entry_rows.keys():
        headword, first_row = headwords[key], entry_rows[key][0]
        headword.entry_rows = entry_rows[key]
        if spelling := get_entry_spelling(direction, first_row, is_attested=bool(headword.forms)):
            headword.text = spelling
            if not families.find_assigned_part_of_speech(key):
                headword.part_of_speech = first_row.part_of_speech or headword.part_of_speech
        for row in (row for row in headword.entry_rows if row.source and row.target):
            _, translation_key, _, translation_text = order_row_by_side(side, row)
            translation = ensure_translation(headword, translation_key, translation_text)
            if not translation.entry_rows:
                translation.text = translation_text
            translation.entry_rows.append(row)
            if row.is_approved:
                translation.status = "approved"
    for verdict in decisions.verdicts:
        key, translation_key, text, translation_text = order_row_by_side(side, verdict)
        if (key := families.get_headword_key(key)) in headwords:
            headword = headwords[key]
            if not headword.forms and not headword.entry_rows:
                headword.text = text
            ensure_translation(headword, translation_key, translation_text).verdicts.append(verdict)
    for translation in translations.values():
        if translation.verdicts:
            latest = translation.current_verdict
            translation.status, translation.is_bulk = latest.status, latest.is_bulk and not translation.entry_rows
    return headwords


def group_entry_rows(
    direction: LexiconDirection, entry_rows: Iterable[EntryTranslationRow]
) -> dict[str, list[EntryTranslationRow]]:
    """Return the rows of the project's own entries by headword key."""
    groups: dict[str, list[EntryTranslationRow]] = {}
    for key, rows in groupby(filterfalse(_IS_REFERENCE, entry_rows), attrgetter(f"{direction.side}_key")):
        if key:
            groups.setdefault(direction.families.get_headword_key(key), []).extend(rows)
    return groups


def get_entry_spelling(direction: LexiconDirection, first_row: EntryTranslationRow, *, is_attested: bool) -> str:
    """Return the spelling that a headword takes from its first entry row, or "" if it keeps the corpus's."""
    key, _, text, _ = order_row_by_side(direction.side, first_row)
    return (
        text if (direction.side == "source" or not is_attested) and direction.families.is_headword_spelling(key) else ""
    )


def attach_related_rows(
    direction: LexiconDirection, headwords: Iterable[Headword], entry_rows: Sequence[EntryTranslationRow]
) -> None:
    """Attach the rows of reference dictionaries, and of other headwords' entries, that share a form's search key."""
    side, families, opposite_families = direction
    headwords_by_search_key: dict[str, list[Headword]] = {}
    for headword in headwords:
        search_keys = {form.search_key for form in families.get_forms(headword.key)}
        for search_key in search_keys | {families.get_search_key(headword.key)}:
            headwords_by_search_key.setdefault(search_key, []).append(headword)
    for row in entry_rows:
        key, translation_key, _, _ = order_row_by_side(side, row)
        for headword in headwords_by_search_key.get(families.get_search_key(key), ()):
            if row.is_reference or headword.key != families.get_headword_key(key):
                headword.related_entry_rows.append(row)
            if row.is_reference and (
                translation := headword.find_translation(opposite_families.get_headword_key(translation_key))
            ):
                translation.in_reference = True


def sort_translations(headword: Headword, *, is_english: bool) -> None:
    """Sort by status and confidence. If `is_english`, a suggestion in the headword's part of speech may come first."""
    translations = headword.translations
    translations.sort(key=lambda item: (STATUS_ORDER[item.status], -round(item.confidence * 1e6), -item.count))
    if is_english and len(translations) > 1:
        suggestions = takewhile(lambda item: item.status == "suggested" and not item.is_noise, translations)
        index = find_first_gloss(headword.part_of_speech, [(item.text, item.confidence) for item in suggestions])
        translations.insert(0, translations.pop(index))


def apply_entry_spellings(
    translations: Iterable[HeadwordTranslation], families: WordFamilies, entry_spellings: Sequence[tuple[str, str]]
) -> None:
    """Spell each translation as its own first entry does. `entry_spellings` holds entries' keys and headwords."""
    spellings = {
        families.get_headword_key(key): text
        for key, text in reversed(entry_spellings)
        if families.is_headword_spelling(key)
    }
    for translation in translations:
        if not translation.entry_rows:
            translation.text = spellings.get(translation.key, translation.text)


def _create_headword(families: WordFamilies, key: str) -> Headword:
    forms = sorted(filter(_FREQUENCY, families.get_forms(key)), key=_FREQUENCY, reverse=True)
    word = families.get_form(key)
    headword = Headword(key, word.text, families.get_part_of_speech(key), sum(map(_FREQUENCY, forms)), forms)
    headword.category_revision, headword.category = families.get_category(key)
    headword.variants = [form.text for form in forms if families.is_spelling_variant(form)]
    return headword
