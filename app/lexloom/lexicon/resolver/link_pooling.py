"""Pool the links of a headword's forms into its translations."""

from collections.abc import Collection, Mapping
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from lexloom.lexicon.glosses import select_gloss
from lexloom.lexicon.resolver.families import WordFamilies
from lexloom.lexicon.resolver.packing import unpack_suggestions
from lexloom.lexicon.resolver.records import FormLink, Headword, HeadwordTranslation, WordForm

_SuggestionRow = tuple[WordForm, tuple[int, int, float, bool, int]]
"""A form of the opposite side, and an unpacked suggestion."""


def add_links(
    headwords: Collection[Headword],
    packed_suggestions: Mapping[int, bytes],
    count_deltas: Mapping[str, Mapping[str, int]],
    opposite_families: WordFamilies,
    *,
    with_noise: bool,
) -> None:
    """Add links to each headword's `translations`, which initially hold those of verdicts and entries.

    `packed_suggestions` is by word id. `count_deltas` holds the corrections to link counts, by the two keys.
    """
    packed = [packed_suggestions[form.word_id] for headword in headwords for form in headword.forms]
    suggestions, form_indices = unpack_suggestions(packed)
    needs_all_rows = [
        with_noise or bool(headword.translations) or any(form.key in count_deltas for form in headword.forms)
        for headword in headwords
    ]
    form_counts = np.array([len(headword.forms) for headword in headwords], np.int64)
    headword_indices = np.repeat(np.arange(len(headwords)), form_counts)[form_indices]
    is_visible = _mask_visible_suggestions(suggestions, headword_indices, opposite_families)
    is_selected = np.array(needs_all_rows, np.bool_)[headword_indices] | is_visible
    hidden_links = np.bincount(form_indices[~is_selected], suggestions["links"][~is_selected], len(packed))
    hidden_link_counts = iter(hidden_links.astype(int).tolist())
    row_counts = iter(np.bincount(form_indices[is_selected], minlength=len(packed)).tolist())
    # One `tolist` per column is faster than one on the structured array.
    columns = (suggestions[name][is_selected].tolist() for name in suggestions.dtype.names or ())
    row_iterator, forms_by_id = zip(*columns, strict=True), opposite_families.words.by_id
    for headword in headwords:
        form_rows = []
        for form in headword.forms:
            rows = [(forms_by_id[row[0]], row) for row in islice(row_iterator, next(row_counts))]
            if form.key in count_deltas:
                rows = _apply_count_deltas(rows, count_deltas[form.key], opposite_families)
            form_rows.append((form, rows, next(hidden_link_counts) + sum([row[1] for _, row in rows])))
        _pool_links(headword, form_rows, opposite_families, with_noise)


def _mask_visible_suggestions(
    suggestions: NDArray, headword_indices: NDArray, opposite_families: WordFamilies
) -> NDArray[np.bool_]:
    """Mask out suggestions of a family to which the headword has only noise links. They count in totals only."""
    words = opposite_families.words
    pairs = (headword_indices << 32) + words.family_ids[suggestions["translation"]]
    overridden_ids = [
        words.by_key[key].word_id for key in opposite_families.headword_key_overrides if key in words.by_key
    ]
    return np.isin(pairs, pairs[~suggestions["is_noise"]]) | np.isin(suggestions["translation"], overridden_ids)


def _apply_count_deltas(
    rows: list[_SuggestionRow], deltas: Mapping[str, int], opposite_families: WordFamilies
) -> list[_SuggestionRow]:
    suggested_keys = {word.key for word, _ in rows}
    rows += [(opposite_families.get_form(key), (-1, 0, 0.0, True, 0)) for key in deltas if key not in suggested_keys]
    return [
        (word, (word_id, count + delta, confidence, is_noise and delta <= 0, example))
        for word, (word_id, count, confidence, is_noise, example) in rows
        if count + (delta := deltas.get(word.key, 0)) > 0
    ]


def _pool_links(
    headword: Headword,
    form_rows: list[tuple[WordForm, list[_SuggestionRow], int]],
    opposite_families: WordFamilies,
    with_noise: bool,
) -> None:
    """`form_rows` holds each form, its suggestions and its total link count."""
    translations = {translation.key: translation for translation in headword.translations}
    overrides, total_link_count = opposite_families.headword_key_overrides, 0
    for _, rows, form_link_count in form_rows:
        total_link_count += form_link_count
        for word, (_, _, _, is_noise, _) in rows:
            if with_noise or not is_noise:
                if (headword_key := overrides.get(word.key, word.headword_key)) not in translations:
                    translations[headword_key] = HeadwordTranslation(
                        headword_key, opposite_families.get_surface_form(headword_key)
                    )
                translations[headword_key].is_noise &= is_noise
    for form, rows, form_link_count in form_rows:
        for rank, (word, (_, count, confidence, is_noise, example)) in enumerate(rows):
            if translation := translations.get(overrides.get(word.key, word.headword_key)):
                links = translation.links
                # A form's suggestions are sorted by descending confidence, so the first of a family has the maximum.
                if not links or links[-1].form is not form:
                    translation.confidence += confidence * form.frequency / headword.frequency
                links.append(FormLink(form, word, count, count / form_link_count, confidence, is_noise, example, rank))
                translation.count += count
                translation.share = translation.count / total_link_count
    headword.translations = list(translations.values())
    if opposite_families.words.is_english:
        _select_glosses(headword)


def _select_glosses(headword: Headword) -> None:
    """Choose the text of each translation that no entry spells, from the links that are not noise."""
    translations = [translation for translation in headword.translations if not translation.is_noise]
    keys = {translation.key for translation in translations}
    for translation in translations:
        link_counts: dict[str, int] = {}
        for link in translation.links:
            if not link.is_noise:
                link_counts[link.translation.text] = link_counts.get(link.translation.text, 0) + link.link_count
        if link_counts and not translation.entry_rows:
            translation.text = select_gloss(headword.part_of_speech, translation.text, link_counts, keys)
