"""The joint model's vocabulary of one language: stems for pooling counts, and word classes for conditioning jumps.

A stem is a word prefix. Its lengths are proportional to the language's mean word length, so no stemmer is needed.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import extend_vocabulary
from lexloom.morphology.prefixes import truncate_words

STEM_LENGTH_RATIOS = (0.8, 0.6, 0.45)
"""The stem lengths, longest first, as fractions of the mean word length."""
STEM_LEVELS = len(STEM_LENGTH_RATIOS)
MAX_COMPARED_LETTERS = 20

BOUNDARY_CLASS, RARE_CLASS = 0, 1
"""The class of sentence boundaries, and the fallback class."""
FREQUENT_WORD_COUNT, FREQUENT_SUFFIX_COUNT = 100, 60
CLASS_COUNT = 2 + FREQUENT_WORD_COUNT + FREQUENT_SUFFIX_COUNT


@dataclass(frozen=True)
class JointVocabulary:
    words: Sequence[str]
    frequencies: NDArray[np.int64]
    normalized_words: NDArray[np.str_]
    order: NDArray[np.int64]
    """Word ids sorted so that words with the same stem are contiguous at every level."""
    stems: NDArray[np.uint32]
    """Stem ids by word and level. Ids are unique across levels."""
    classes: NDArray[np.int32]
    """A frequent word has its own class; other words are classed by suffix, a proxy for the part of speech."""


def build_joint_vocabulary(
    words: Sequence[str], frequencies: NDArray[np.int64], known_classes: NDArray[np.int32] | None = None
) -> JointVocabulary:
    """If the first words have `known_classes`, each other word gets the class of a known word with its suffix."""
    normalized_words = normalize_spellings(words)
    order = np.argsort(normalized_words, kind="stable")
    classes = (
        _assign_word_classes(words, frequencies)
        if known_classes is None
        else _extend_word_classes(words, known_classes)
    )
    return JointVocabulary(
        words, frequencies, normalized_words, order, _assign_stem_ids(normalized_words, order), classes
    )


def normalize_spellings(words: Sequence[str]) -> NDArray[np.str_]:
    """Return the words truncated, without accents and with Indic syllables decomposed."""
    return np.array(truncate_words(words, MAX_COMPARED_LETTERS), f"U{MAX_COMPARED_LETTERS}")


def to_code_points(normalized_words: NDArray[np.str_]) -> NDArray[np.uint32]:
    """Return the code points by word and position, zero-padded."""
    return normalized_words.view(np.uint32).reshape(-1, MAX_COMPARED_LETTERS)


def _assign_stem_ids(normalized_words: NDArray[np.str_], order: NDArray[np.int64]) -> NDArray[np.uint32]:
    code_points = to_code_points(normalized_words)[order]
    mean_length = np.count_nonzero(code_points) / len(code_points)
    # 1998 and 1999 are not forms of one word.
    has_stem = np.strings.isalpha(normalized_words.astype("U1"))[order]
    stems = np.empty((len(order), STEM_LEVELS), np.uint32)
    for level, ratio in enumerate(STEM_LENGTH_RATIOS):
        length = max(1, round(ratio * mean_length))
        differs = (code_points[1:, :length] != code_points[:-1, :length]).any(axis=1) | ~has_stem[1:]
        stems[order, level] = np.cumulative_sum(differs, include_initial=True) * STEM_LEVELS + level
    return stems


def _extend_word_classes(words: Sequence[str], known_classes: NDArray[np.int32]) -> NDArray[np.int32]:
    class_by_suffix = {
        word[-2:]: word_class
        for word, word_class in zip(words, known_classes.tolist(), strict=False)
        if word_class >= 2 + FREQUENT_WORD_COUNT
    }
    return np.append(
        known_classes, [class_by_suffix.get(word[-2:], RARE_CLASS) for word in words[len(known_classes) :]]
    ).astype(np.int32)


def _assign_word_classes(words: Sequence[str], frequencies: NDArray[np.int64]) -> NDArray[np.int32]:
    suffixes, suffix_ids = extend_vocabulary([], [word[-2:] for word in words])
    class_by_suffix = np.full(len(suffixes), RARE_CLASS, np.int32)
    most_frequent = np.argsort(-np.bincount(suffix_ids), kind="stable")[:FREQUENT_SUFFIX_COUNT]
    class_by_suffix[most_frequent] = 2 + FREQUENT_WORD_COUNT + np.arange(len(most_frequent))
    classes = class_by_suffix[suffix_ids]
    most_frequent = np.argsort(-frequencies, kind="stable")[:FREQUENT_WORD_COUNT]
    classes[most_frequent] = 2 + np.arange(len(most_frequent))
    return classes
