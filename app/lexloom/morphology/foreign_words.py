"""Find the words that a text has copied from the other language, by their script and their letter sequences."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np

from lexloom.numeric.grouping import BoolArray, FloatArray
from lexloom.text.characters import GLOTTAL_MARK

_MAX_WORD_LENGTH, _MAX_TRAINING_WORDS = 20, 20_000
_MIN_TRAINING_WORDS = 50
_MIN_NATIVE_SCRIPT_FRACTION = 0.3
_MIN_COPIED_SCORE, _MIN_UNCOPIED_SCORE = 1.5, 7
"""A word that its translation does not repeat needs much more evidence."""
_UNIGRAM_PRIOR_WEIGHT = 5
_MIN_BIGRAM_LOG_ODDS = 1.5
_CJK_SCRIPTS = ("HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "HANGUL", "IDEOGRAPHIC", "HALFWIDTH")
"""These are written together with the script `CJK`."""


def mask_foreign_words(
    keys: Sequence[str], is_candidate: BoolArray, is_copied: BoolArray, opposite_keys: Sequence[str]
) -> BoolArray:
    """Flag candidates that are in the opposite side's script, or else are spelled like its words.

    `is_copied` flags the words that are mostly linked to themselves. `opposite_keys` are ordinary words of the opposite
    side that are not copied. A loanword that fits its own language's spelling is not foreign.
    """
    is_foreign = np.zeros(len(keys), np.bool_)
    native_keys = [keys[word_id] for word_id in _sample_ids(is_candidate & ~is_copied)]
    opposite_keys = opposite_keys[:: len(opposite_keys) // _MAX_TRAINING_WORDS + 1]
    native_scripts, opposite_scripts = map(_find_main_scripts, (native_keys, opposite_keys))
    if native_scripts and native_scripts.isdisjoint(opposite_scripts):
        scripts = (opposite_scripts | {"LATIN"}) - native_scripts
        # A native affix makes a native word.
        return is_candidate & np.array(
            [_get_script(key[:1]) in scripts and _get_script(key[-1:]) in scripts for key in keys], np.bool_
        )
    if min(len(native_keys), len(opposite_keys)) >= _MIN_TRAINING_WORDS:
        word_ids = np.flatnonzero(is_candidate)
        scores = _score_bigrams([keys[word_id] for word_id in word_ids.tolist()], opposite_keys, native_keys)
        is_foreign[word_ids] = scores >= np.where(is_copied[word_ids], _MIN_COPIED_SCORE, _MIN_UNCOPIED_SCORE)
        for word_id in np.flatnonzero(is_candidate & is_copied).tolist():
            is_foreign[word_id] |= _get_script(keys[word_id].lstrip(GLOTTAL_MARK)[:1]) not in native_scripts
    return is_foreign


def _sample_ids(mask: BoolArray) -> list[int]:
    ids = np.flatnonzero(mask)
    return ids[:: len(ids) // _MAX_TRAINING_WORDS + 1].tolist()


@cache
def _get_script(letter: str) -> str:
    script = unicodedata.name(letter or " ", "").partition(" ")[0]
    return "CJK" if script in _CJK_SCRIPTS else script


def _find_main_scripts(keys: Sequence[str]) -> set[str]:
    counts = Counter(_get_script(key[:1]) for key in keys)
    return {script for script, count in counts.items() if count >= _MIN_NATIVE_SCRIPT_FRACTION * len(keys)}


def _score_bigrams(words: Sequence[str], first_words: Sequence[str], second_words: Sequence[str]) -> FloatArray:
    """Sum over each word's letter bigrams how far log P(first) / P(second) exceeds `_MIN_BIGRAM_LOG_ODDS`."""
    texts = [
        " ".join(["", *(word[:_MAX_WORD_LENGTH].replace(" ", "") for word in group), ""])
        for group in (words, first_words, second_words)
    ]
    code_points = [np.frombuffer(text.encode("utf-32-le", "replace"), np.int32) for text in texts]
    # Letters beyond the 255 most frequent share the id 0, which bounds the tables.
    counts = np.bincount(np.concatenate(code_points))
    letters = np.argsort(-counts, kind="stable")[: min(255, np.count_nonzero(counts))]
    letter_ids, size = np.zeros(len(counts), np.int32), len(letters) + 1
    letter_ids[letters] = np.arange(1, size)
    bigrams, *training_bigrams = (letter_ids[text[:-1]] * size + letter_ids[text[1:]] for text in code_points)
    tables = []
    for examples in training_bigrams:
        table = np.bincount(examples, minlength=size * size).reshape(size, size)
        prior = _UNIGRAM_PRIOR_WEIGHT * (table.sum(axis=0) + 1) / (len(examples) + size)
        tables.append(np.log((table + prior) / (table.sum(axis=1, keepdims=True) + _UNIGRAM_PRIOR_WEIGHT)).ravel())
    word_indices = np.cumsum(code_points[0][:-1] == ord(" ")) - 1
    return np.bincount(
        word_indices, (tables[0] - tables[1] - _MIN_BIGRAM_LOG_ODDS).clip(0)[bigrams], len(words)
    ).astype(np.float64)
