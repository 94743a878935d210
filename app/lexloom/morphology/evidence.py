"""What a corpus and its links show about each word, as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lexloom.morphology.letters import decompose_words
from lexloom.numeric.grouping import BoolArray, FloatArray, IdArray
from lexloom.text.keys import to_word_key
from lexloom.text.profile import BASIC_PROFILE, LanguageProfile

TRANSLATIONS_PER_WORD = 3
CONTEXTS_PER_WORD = 3
MAX_WORD_LENGTH = 60
"""In decomposed letters. A longer token is its own headword."""
WORD_CLASSES = ("", "noun", "verb", "adjective", "adverb")
UNKNOWN_CLASS, NOUN_CLASS, VERB_CLASS = range(3)


class Translations(NamedTuple):
    """Row w describes word w. A translation is a headword of the opposite side, and -1 pads a row of ids."""

    ids: IdArray
    """The word's main translations, the best first."""
    fractions: NDArray[np.float32]
    """Each translation's fraction of the word's link weight."""
    link_weights: NDArray[np.float32]
    """The sum of the confidences of the word's links."""
    context_ids: IdArray
    """Some sentence pairs in which the word occurs."""
    context_offsets: NDArray[np.int64]
    context_tokens: IdArray
    """Pair n has the translations `context_tokens[context_offsets[n]:context_offsets[n + 1]]`, linked or not."""


@dataclass(frozen=True)
class WordEvidence:
    keys: Sequence[str]
    texts: Sequence[str]
    """As written in mid-sentence."""
    frequencies: NDArray[np.int64]
    is_name: BoolArray
    """Capitalized in mid-sentence, or translated by a name."""
    is_function_word: BoolArray
    class_fractions: NDArray[np.float32]
    """By word and `WORD_CLASSES`: the fraction of the word's link weight whose translation has that class."""
    uninflected_counts: FloatArray
    """The word's links to a translation that is in its citation form."""
    translations: Translations
    translation_keys: Sequence[str]
    profile: LanguageProfile = BASIC_PROFILE
    translation_profile: LanguageProfile = BASIC_PROFILE

    @classmethod
    def from_keys(cls, keys: Sequence[str]) -> Self:
        """Return the evidence for words that have no corpus."""
        count, shape = len(keys), (len(keys), TRANSLATIONS_PER_WORD)
        translations = Translations(
            np.full(shape, -1, np.int32),
            np.zeros(shape, np.float32),
            np.zeros(count, np.float32),
            np.full((count, CONTEXTS_PER_WORD), -1, np.int32),
            np.zeros(1, np.int64),
            np.zeros(0, np.int32),
        )
        flags, class_fractions = np.zeros(count, np.bool_), np.zeros((count, len(WORD_CLASSES)), np.float32)
        return cls(
            keys, keys, np.ones(count, np.int64), flags, flags, class_fractions, np.zeros(count), translations, ()
        )

    def to_key(self, text: str) -> str:
        return to_word_key(text, self.profile)

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def letters(self) -> list[str]:
        """The decomposed keys."""
        return decompose_words(self.keys)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.fromiter(map(len, self.letters), np.int64, len(self))

    @cached_property
    def id_by_letters(self) -> dict[str, int]:
        return {letters: word_id for word_id, letters in enumerate(self.letters)}

    @cached_property
    def is_analyzable(self) -> BoolArray:
        """Excludes punctuation, numbers, URLs and tokens over `MAX_WORD_LENGTH`."""
        starts_with_letter = np.array([key[:1].isalpha() and "/" not in key for key in self.keys], np.bool_)
        return starts_with_letter & (self.lengths <= MAX_WORD_LENGTH)

    @cached_property
    def word_classes(self) -> NDArray[np.int64]:
        return self.class_fractions.argmax(axis=1)

    def compute_translation_overlap(self, first: NDArray, second: NDArray) -> NDArray[np.float32]:
        """For pairs of word ids, the fraction of link weight that goes to the same translations."""
        ids, fractions = self.translations[:2]
        is_same = ids[first][:, :, None] == ids[second][:, None, :]
        return (is_same * np.minimum(fractions[first][:, :, None], fractions[second][:, None, :])).sum(axis=(1, 2))
