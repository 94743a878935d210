"""Map a sentence's words to the model's source tokens, with morphological back-off for unknown words."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.grouping import compute_offsets
from lexloom.text.keys import to_search_key, to_word_key
from lexloom.text.tokenizer import has_letter_or_digit
from lexloom.translation.language_model.ngrams import UNKNOWN_SYMBOL
from lexloom.translation.model import PhraseBasedModel

MIN_PUNCTUATION_COUNT = 50
MIN_NUMBER_COUNT = 10
"""A less frequent number is copied, because its links are unreliable."""


class SourceSentence(NamedTuple):
    """Word n is `tokens[offsets[n]:offsets[n + 1]]`."""

    words: Sequence[str]
    keys: list[str]
    is_unknown: list[bool]
    tokens: NDArray[np.int32]
    offsets: NDArray[np.int64]
    word_indices: NDArray[np.int64]


def encode_words(model: PhraseBasedModel, words: Sequence[str]) -> SourceSentence:
    keys = [to_word_key(word, model.source_profile) for word in words]
    word_ids = [_lookup_word(model, key) for key in keys]
    word_tokens = [
        _decompose_unknown_word(model, key, is_name=n > 0 and words[n][0].isupper()) or [UNKNOWN_SYMBOL]
        if word is None
        else model.subwords.get_subwords(word)
        for n, (key, word) in enumerate(zip(keys, word_ids, strict=True))
    ]
    sizes = [len(subwords) for subwords in word_tokens]
    tokens = np.array([subword for subwords in word_tokens for subword in subwords], np.int32)
    is_unknown = [word is None for word in word_ids]
    return SourceSentence(
        words, keys, is_unknown, tokens, compute_offsets(sizes), np.repeat(np.arange(len(words)), sizes)
    )


def _lookup_word(model: PhraseBasedModel, key: str) -> int | None:
    word = model.source_ids.get(key)
    if word is None:
        # The search key ignores macrons and accents. With subwords, segmentation is the back-off instead.
        return (
            model.source_ids_by_search_key.get(to_search_key(key))
            if has_letter_or_digit(key) and key[0].isalpha() and not model.subwords.splits_words
            else None
        )
    return None if key[0].isdigit() and model.source.frequencies[word] < MIN_NUMBER_COUNT else word


def _decompose_unknown_word(model: PhraseBasedModel, key: str, *, is_name: bool) -> list[int]:
    """Return token ids for an unknown word: its subwords, or else its root or its compound parts."""
    if is_name or not key[0].isalpha() or not set(key).isdisjoint(":@."):
        return []
    if model.subwords.splits_words:
        return model.subwords.segment_unknown_word(key)
    root = model.root_finder.find_root(key)
    parts = [root] if root != key else model.root_finder.split_compound(key)
    return [model.source_ids[part] for part in parts if part != key]


def find_reordering_walls(model: PhraseBasedModel, source: SourceSentence) -> NDArray[np.bool_]:
    """Flag the punctuation tokens that are too rare in training to predict reordering across them."""
    is_rare = (source.tokens < 0) | (model.lexical_table.frequencies[source.tokens.clip(0)] < MIN_PUNCTUATION_COUNT)
    return is_rare & np.array([not has_letter_or_digit(word) for word in source.words])[source.word_indices]
