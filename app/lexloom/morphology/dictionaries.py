"""A dictionary's headwords, matched to the words of a corpus by spelling and translation."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lexloom.morphology.edits import IDENTITY
from lexloom.morphology.evidence import WordEvidence
from lexloom.morphology.learned_rules import Example, list_examples
from lexloom.morphology.letters import decompose_words
from lexloom.morphology.records import DictionaryWord
from lexloom.numeric.grouping import BoolArray
from lexloom.text.keys import strip_accents, to_word_key

_MAX_ACCENTED_FRACTION = 0.002
"""A corpus with fewer accented words was typed without accents, so those of the dictionary are ignored."""
_MAX_GLOSS_WORDS = 2
_MAX_HEADWORD_AFFIX_LENGTH = 3
"""How many final letters of a headword its forms may lack."""
_MIN_CORE_LENGTH = 3
_MAX_EXAMPLE_FORMS = 12_000
_EXAMPLES_PER_RULE_COUNT = 2_000
"""Coincidental matches grow with the examples, so a rule's minimum count rises by 1 per this many."""


class DictionaryIndex:
    """Headwords are decomposed keys."""

    def __init__(self, words: Sequence[DictionaryWord], evidence: WordEvidence) -> None:
        self._evidence = evidence
        texts = [text for text in dict.fromkeys(word[0] for word in words) if len(text.split()) == 1]
        letters_by_text = dict(
            zip(texts, decompose_words(evidence.to_key(text.strip()) for text in texts), strict=True)
        )
        if texts and sum(not key.isascii() for key in evidence.keys) <= _MAX_ACCENTED_FRACTION * len(evidence):
            letters_by_text = {
                text: strip_accents(letters, latin_only=True) for text, letters in letters_by_text.items()
            }
        self.headwords = set(letters_by_text.values())
        self.parts_of_speech: dict[str, str] = {}
        self._headwords_by_translation: defaultdict[int, dict[str, None]] = defaultdict(dict)
        translation_ids = {key: index for index, key in enumerate(evidence.translation_keys) if key}
        ids_by_gloss = {
            gloss: [translation_ids[key] for key in keys if key in translation_ids]
            for gloss in {word[1] for word in words}
            if len(keys := to_word_key(gloss, evidence.translation_profile).split()) <= _MAX_GLOSS_WORDS
        }
        for text, gloss, part_of_speech in words:
            if headword := letters_by_text.get(text):
                for translation_id in ids_by_gloss.get(gloss, ()):
                    self._headwords_by_translation[translation_id][headword] = None
                if part_of_speech:
                    self.parts_of_speech.setdefault(headword, part_of_speech)

    def mask_listed(self, headwords: Sequence[str]) -> BoolArray:
        return np.fromiter(map(self.headwords.__contains__, headwords), np.bool_, len(headwords))

    def compute_gloss_agreement(
        self, word_ids: NDArray, headword_ids: NDArray, headwords: Sequence[str]
    ) -> NDArray[np.float32]:
        """For pairs of a word and an index into `headwords`, the word's link fraction to that headword's glosses."""
        agreement, translations = np.zeros(len(word_ids), np.float32), self._evidence.translations
        if not self.headwords:
            return agreement
        rows = np.flatnonzero(self.mask_listed(headwords)[headword_ids])
        row_headwords = [headwords[index] for index in headword_ids[rows].tolist()]
        for ids, fractions in zip(translations.ids.T, translations.fractions.T, strict=True):
            glossed_headwords = map(self._headwords_by_translation.__getitem__, ids[word_ids[rows]].tolist())
            is_glossed = np.fromiter(
                map(dict.__contains__, glossed_headwords, row_headwords, strict=True), np.bool_, len(rows)
            )
            agreement[rows] += is_glossed * fractions[word_ids[rows]]
        return agreement

    @cached_property
    def examples(self) -> list[Example]:
        """The forms that resemble a headword whose gloss is their best translation, by an edit that recurs."""
        evidence, pairs = self._evidence, []
        is_usable = evidence.is_analyzable & ~evidence.is_function_word & ~evidence.is_name
        word_ids = np.flatnonzero(is_usable & (evidence.translations.ids[:, 0] >= 0))
        word_ids = word_ids[:: len(word_ids) // _MAX_EXAMPLE_FORMS + 1]
        for word_id, translation_id in zip(word_ids, evidence.translations.ids[word_ids, 0].tolist(), strict=True):
            form = evidence.letters[word_id]
            matches = (
                (length, -len(headword), headword)
                for headword in self._headwords_by_translation.get(translation_id, ())
                if (length := _measure_shared_stem(form, headword))
            )
            if best := max(matches, default=None):
                pairs.append((form, best[2]))
        examples = list_examples(pairs)
        counts = Counter(edge for example in examples for edge in enumerate(example.edit))
        min_count = 2 + len(examples) // _EXAMPLES_PER_RULE_COUNT
        return [
            example
            for example in examples
            if example.edit == IDENTITY or all(counts[edge] >= min_count for edge in enumerate(example.edit))
        ]


def _measure_shared_stem(form: str, headword: str) -> int:
    """Return how much of `headword` occurs in `form`, or 0. A prefix may replace the first letter of a headword."""
    if headword[1:_MIN_CORE_LENGTH] in form:
        for end in range(len(headword), max(len(headword) - _MAX_HEADWORD_AFFIX_LENGTH, _MIN_CORE_LENGTH) - 1, -1):
            if headword[:end] in form:
                return end
            if end > _MIN_CORE_LENGTH and headword[1:end] in form:
                return end - 1
    return 0
