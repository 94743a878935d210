"""The rows of a lexicon file, for a corpus that has no verdicts or entries."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

import numpy as np

from lexloom.formats.dictionary.records import Example, LexiconRow
from lexloom.lexicon.builder import Lexicon
from lexloom.lexicon.glosses import NO_TRANSLATION_NOTE, lacks_translation, select_gloss
from lexloom.lexicon.suggestions import LexiconWord, Suggestion
from lexloom.text.tokenizer import is_word


@dataclass(frozen=True, kw_only=True)
class RowSelection:
    reverse: bool = False
    """Whether the headwords are the target side's."""
    with_noise: bool = False
    function_words: bool = True
    min_count: int = 0
    """At 0, forms that have no link are listed too."""
    min_confidence: float = 0


def iter_lexicon_rows(
    lexicon: Lexicon, selection: RowSelection, pair_count: int, load_example: Callable[[int], Example]
) -> Iterator[LexiconRow]:
    """Yield a row per form and translation, for the first `pair_count` pairs of the corpus.

    `load_example` maps a pair index to its text, the headword's side first.
    """
    unlinked_forms = _group_unlinked_forms(lexicon, selection, pair_count)
    is_english = lexicon.languages[not selection.reverse].partition("-")[0] == "en"
    suggestions = lexicon.iter_suggestions(reverse=selection.reverse, include_noise=selection.with_noise)
    for headword_key, family_suggestions in groupby(suggestions, attrgetter("source.headword_key")):
        family = list(family_suggestions)
        unlinked = unlinked_forms.pop(headword_key, ())
        glosses = _select_glosses(family) if is_english else {}
        note = NO_TRANSLATION_NOTE if _lacks_translation(family, [form for form, _ in unlinked]) else ""
        rows = list(_iter_linked_rows(family, selection, load_example, glosses, note))
        yield from rows
        for form, pair_index in unlinked:
            gloss = rows[0].target_headword if rows and not note else ""
            yield _build_unlinked_row(form, gloss, load_example(pair_index), note)
    for forms in unlinked_forms.values():
        yield from (_build_unlinked_row(form, "", load_example(pair_index)) for form, pair_index in forms)


def _select_glosses(family: list[Suggestion]) -> dict[str, str]:
    """Return the text of each English translation of one headword, by its headword key."""
    link_counts: dict[str, dict[str, int]] = {}
    lemmas, headword = {}, family[0].source
    for suggestion in family:
        source, target = suggestion.source, suggestion.target
        if source.key == source.headword_key:
            headword = source
        if not suggestion.is_noise:
            counts = link_counts.setdefault(target.headword_key, {})
            counts[target.text] = counts.get(target.text, 0) + suggestion.count
            lemmas[target.headword_key] = target.headword
    return {key: select_gloss(headword.part_of_speech, lemmas[key], link_counts[key], lemmas) for key in lemmas}


def _lacks_translation(family: list[Suggestion], unlinked_forms: list[LexiconWord]) -> bool:
    """Weigh each form's confidence in a translation by the form's frequency, as the resolver does."""
    forms = [suggestion.source for suggestion in family if not suggestion.rank] + unlinked_forms
    frequency = sum([form.frequency for form in forms])
    if not lacks_translation(forms[0].is_function_word, frequency, 0):
        return False
    senses = {(row.source.key, row.target.headword_key): row for row in reversed(family)}
    confidences = defaultdict[str, float](float)
    for (_, key), row in senses.items():
        confidences[key] += row.confidence * row.source.frequency / frequency
    return lacks_translation(forms[0].is_function_word, frequency, max(confidences.values()))


def _group_unlinked_forms(
    lexicon: Lexicon, selection: RowSelection, pair_count: int
) -> dict[str, list[tuple[LexiconWord, int]]]:
    """Return the selected words that have no link, each with the first pair that has it, by headword key."""
    if selection.min_count or selection.min_confidence:
        return {}
    words = lexicon.target_words if selection.reverse else lexicon.source_words
    first_pairs = lexicon.find_first_pairs(reverse=selection.reverse)
    is_unlinked = first_pairs < pair_count
    linked_ids = lexicon.get_ranked_suggestions(reverse=selection.reverse).source
    is_unlinked[linked_ids[linked_ids < len(first_pairs)]] = False
    forms_by_headword: dict[str, list[tuple[LexiconWord, int]]] = {}
    for word_id in sorted(np.flatnonzero(is_unlinked).tolist(), key=lambda word_id: -words[word_id].frequency):
        word = words[word_id]
        if word.key[:1].isalpha() and is_word(word.key) and (selection.function_words or not word.is_function_word):
            forms_by_headword.setdefault(word.headword_key, []).append((word, int(first_pairs[word_id])))
    return forms_by_headword


def _build_unlinked_row(form: LexiconWord, translation: str, example: Example, note: str = "") -> LexiconRow:
    return LexiconRow(
        form.text,
        translation,
        0,
        0.0,
        0.0,
        form.headword,
        translation,
        form.part_of_speech,
        example=example,
        note=note,
        category=form.category,
    )


def _iter_linked_rows(
    suggestions: Iterable[Suggestion],
    selection: RowSelection,
    load_example: Callable[[int], Example],
    glosses: Mapping[str, str],
    note: str,
) -> Iterator[LexiconRow]:
    for suggestion in suggestions:
        source, target = suggestion.source, suggestion.target
        if (
            suggestion.count >= selection.min_count
            and suggestion.confidence >= selection.min_confidence
            and (selection.function_words or not (source.is_function_word or target.is_function_word))
        ):
            yield LexiconRow(
                source.text,
                target.text,
                suggestion.count,
                suggestion.probability,
                suggestion.confidence,
                source.headword,
                glosses.get(target.headword_key, target.headword),
                source.part_of_speech,
                example=load_example(suggestion.example_pair_index),
                note=note,
                category=source.category,
            )
