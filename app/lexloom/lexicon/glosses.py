"""How a headword's translations are shown: the English form that fits it, or a note that it has none."""

from collections.abc import Container, Mapping, Sequence
from typing import Any

from lexloom.morphology.english import FUNCTION_WORDS, lemmatize_word, lookup_lemmas

NO_TRANSLATION_NOTE = "No translation of its own"
_FUNCTION_WORD_MARGIN = 0.2
_MIN_FUNCTION_WORD_COUNT = 20
_MIN_FREQUENT_WORD_CONFIDENCE = 0.2
_MIN_FREQUENT_WORD_COUNT = 100
_MIN_FORM_FRACTION = 0.6
_MIN_RIVAL_CONFIDENCE_RATIO = 0.5
_MIN_COMPARATIVE_FRACTION = 0.8
_MIN_COMPARATIVE_COUNT = 3
_COMPARATIVE_ENDINGS = ("er", "est", "worse", "worst")
_MISLEADING_FORMS = frozenset({*FUNCTION_WORDS, "saw", "felt", "fell", "bore", "known", "married", "better", "willing"})
"""The lemma table lists these in a second part of speech, but rarely or with an unrelated meaning."""
_IRREGULAR_ADVERBS = frozenset({"hardly", "lately", "nearly", "shortly", "barely", "largely", "fairly"})
"""Their meaning is not that of the adjective."""
_NAMES_OF_FUNCTION_WORDS = frozendict(us="US", who="WHO", it="IT", may="May")


def lacks_translation(is_function_word: bool, frequency: int, confidence: float) -> bool:
    """Whether a headword is common enough to have shown a translation, and its best has only this `confidence`."""
    return confidence < get_min_confidence(is_function_word, frequency)


def get_min_confidence(is_function_word: Any, frequency: Any) -> Any:
    """Return the confidence that a regular translation has; 0 for a rare word. The arguments are scalars or arrays."""
    return _MIN_FREQUENT_WORD_CONFIDENCE * (frequency >= _MIN_FREQUENT_WORD_COUNT) + _FUNCTION_WORD_MARGIN * (
        is_function_word & (frequency >= _MIN_FUNCTION_WORD_COUNT)
    )


def find_first_gloss(part_of_speech: str, glosses: Sequence[tuple[str, float]]) -> int:
    """Return the index of the gloss to show first. `glosses` holds English texts and descending confidences.

    It is 0, unless that gloss cannot be a `part_of_speech` and a close rival can: `science`, not `scientific`.
    """
    if len(glosses) < 2 or part_of_speech not in ("noun", "verb", "adjective", "adverb"):
        return 0
    if not lookup_lemmas(glosses[0][0]):
        return 0
    for index, (gloss, confidence) in enumerate(glosses):
        if confidence < _MIN_RIVAL_CONFIDENCE_RATIO * glosses[0][1]:
            break
        lemmas = lookup_lemmas(gloss)
        is_participle = part_of_speech == "adjective" and lemmas.get("verb", gloss) != gloss
        if (part_of_speech in lemmas or is_participle) and not (index and gloss in FUNCTION_WORDS):
            return index
    return 0


def select_gloss(part_of_speech: str, lemma: str, link_counts: Mapping[str, int], other_keys: Container[str]) -> str:
    """Return the text of one English translation of a headword that is a `part_of_speech`.

    It is `lemma`, unless most of `link_counts`, which are by form, go to a form that is a different word in that part
    of speech: `saying` for a noun, `broken` for an adjective, and `build` for a verb linked to `building`.
    `other_keys` holds the headword keys of the translations, so that no gloss is shown twice.
    """
    if part_of_speech == "proper noun" and lemma in FUNCTION_WORDS:
        return _NAMES_OF_FUNCTION_WORDS.get(lemma, lemma)
    if part_of_speech == "adjective" and (adjective := _find_base_adjective(lemma)) and adjective not in other_keys:
        return adjective
    if len(link_counts) == 1 and lemma in link_counts and not lemma.endswith(("ing", "ed")):
        return lemma
    form = max(link_counts, key=link_counts.__getitem__)
    fraction = link_counts[form] / sum(link_counts.values())
    if fraction < _MIN_FORM_FRACTION or (form == lemma and not form.endswith(("ing", "ed"))):
        return lemma
    lemmas, gloss = lookup_lemmas(form), lemma
    is_verb_form = lemmas.get("verb") == lemma != form and not form.endswith(("s", "eth", "est"))
    if part_of_speech == "verb" and form.endswith(("ing", "ed")) and form == lemma and form not in _MISLEADING_FORMS:
        gloss = lemmas.get("verb", lemma)
    elif part_of_speech == "noun" and "noun" in lemmas and form not in _MISLEADING_FORMS:
        gloss = lemmatize_word(form, "noun")
    elif (
        part_of_speech == "adjective" and is_verb_form and (form.endswith(("ing", "ed", "n")) or "adjective" in lemmas)
    ):
        gloss = form
    elif part_of_speech in ("adjective", "adverb") and form.endswith(_COMPARATIVE_ENDINGS) and not is_verb_form:
        is_regular = fraction >= _MIN_COMPARATIVE_FRACTION and link_counts[form] >= _MIN_COMPARATIVE_COUNT
        gloss = form if is_regular else lemma
    return lemma if gloss in other_keys else gloss


def _find_base_adjective(adverb: str) -> str:
    """Return `complete` for `completely`, or "" if `adverb` is not the regular adverb of an adjective."""
    if not adverb.endswith("ly") or adverb in _IRREGULAR_ADVERBS or lookup_lemmas(adverb).keys() != {"adverb"}:
        return ""
    stems = adverb[:-2], adverb[:-3] + "y", adverb[:-1] + "e", adverb.removesuffix("ally")
    return next((stem for stem in stems if lookup_lemmas(stem).get("adjective") == stem), "")
