"""Map phrase keys from one language profile to another, by where they occur in the text."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import count
from typing import Any

import numpy as np

from lexloom.text.batch_tokenizer import BatchTokenizer
from lexloom.text.keys import to_phrase_key, to_word_key
from lexloom.text.profile import LanguageProfile
from lexloom.text.tokenizer import Span, find_overlapping_spans, find_token_spans, has_letter_or_digit, is_word

type Sentence = tuple[str, list[Any] | None]
"""A text, and the [start, end] of every token if a person has set them."""

_SPACED_HYPHEN = re.compile(" ([-‐‑]) ")


class SentenceComparer:
    """Compares the tokens and keys of many sentences under two profiles."""

    def __init__(self, old: LanguageProfile, new: LanguageProfile) -> None:
        self._tokenizers = [self._create_tokenizer(profile) for profile in (old, new)]

    def list_unchanged_keys(self, sentences: Sequence[Sentence]) -> list[list[str] | None]:
        """Return each sentence's word keys, or None if the tokenizer gives it other tokens or keys."""
        old, new = (tokenizer.tokenize_sentences(text for text, _ in sentences) for tokenizer in self._tokenizers)
        return [keys.split() if keys == new_keys else None for keys, new_keys in zip(old, new, strict=True)]

    @staticmethod
    def _create_tokenizer(profile: LanguageProfile) -> BatchTokenizer:
        return BatchTokenizer(lambda tokens: " ".join([to_word_key(token, profile) for token in tokens]), profile)


class KeyMapper:
    """A key alone can be ambiguous: without letter apostrophes, `ai` is also the key of the word written `'ai`."""

    def __init__(self, old: LanguageProfile, new: LanguageProfile, keys: Iterable[str]) -> None:
        """`keys` are those whose occurrences `add_sentences` records."""
        self.old, self.new, self.is_identity = old, new, old.has_same_words(new)
        self._comparer, self._sentence_ids = SentenceComparer(old, new), count()
        self._occurrences: dict[str, dict[str, array[int]]] = {key: {} for key in keys}
        """Sentence indices, by old key and new key."""
        self._lengths_by_first_word: defaultdict[str, set[int]] = defaultdict(set)
        for key in self._occurrences:
            self._lengths_by_first_word[key].add(1)
            if len(words := key.split(" ")) > 1:
                self._lengths_by_first_word[words[0]].add(len(words))

    def add_sentences(self, sentences: Sequence[Sentence]) -> None:
        for (text, custom_spans), keys in zip(sentences, self._comparer.list_unchanged_keys(sentences), strict=True):
            sentence_id = next(self._sentence_ids)
            if keys is not None and custom_spans is None:
                for key, _, _ in self._find_keys(keys):
                    self._occurrences[key].setdefault(key, array("i")).append(sentence_id)
                continue
            old_spans, new_spans = (custom_spans or find_token_spans(text, profile) for profile in (self.old, self.new))
            for key, first, last in self._find_keys([to_word_key(text[a:b], self.old) for a, b in old_spans]):
                if new_key := self._compute_new_key(text, (old_spans[first][0], old_spans[last][1]), new_spans):
                    self._occurrences[key].setdefault(new_key, array("i")).append(sentence_id)

    def find_sentence_ids(self, keys: Iterable[str]) -> np.ndarray:
        """Return the indices of the sentences that contain one of the old `keys`."""
        arrays = [ids for key in keys for ids in self._occurrences.get(key, {}).values()]
        return np.concatenate([np.empty(0, np.intc), *(np.frombuffer(ids, np.intc) for ids in arrays)])

    def map_key(
        self, key: str, text: str = "", opposite: KeyMapper | None = None, translation_keys: Iterable[str] = ()
    ) -> str:
        """Return the new key of the word that a person saw as `text`.

        If its occurrences now have several keys, those opposite its `translation_keys` decide.
        """
        if self.is_identity:
            return key
        converted_key, candidates = convert_key(key, text, self.old, self.new), self._occurrences.get(key)
        if not candidates or (text and converted_key != key and converted_key in candidates):
            return converted_key
        if len(candidates) == 1:
            return next(iter(candidates))
        context_ids = opposite.find_sentence_ids(translation_keys) if opposite else ()

        def rank_candidate(new_key: str) -> tuple[int, bool, int]:
            return int(np.isin(candidates[new_key], context_ids).sum()), new_key == key, len(candidates[new_key])

        return max(candidates, key=rank_candidate)

    def _find_keys(self, keys: list[str]) -> list[tuple[str, int, int]]:
        """Return each recorded key in a sentence, with its first and last token index."""
        return [
            (key, first, first + length - 1)
            for first, word in enumerate(keys)
            for length in self._lengths_by_first_word.get(word, ())
            if first + length <= len(keys) and (key := " ".join(keys[first : first + length])) in self._occurrences
        ]

    def _compute_new_key(self, text: str, span: Span, new_spans: Sequence[Any]) -> str:
        """Return "" if the phrase has become part of a longer word or of markup."""
        spans = [new_spans[index] for index in find_overlapping_spans(new_spans, *span)]
        if not spans or has_letter_or_digit(text[spans[0][0] : span[0]] + text[span[1] : spans[-1][1]]):
            return ""
        tokens = [text[start:end] for start, end in spans]
        if any(has_letter_or_digit(token) and not is_word(token) for token in tokens):
            return ""
        keys = [to_word_key(token, self.new) for token in tokens]
        # A mark that has stopped being a letter is no part of the word.
        if len(keys) > 1 and len(find_token_spans(text[span[0] : span[1]], self.old)) == 1:
            word_indices = [index for index, token in enumerate(tokens) if is_word(token)] or [0, len(keys)]
            keys = keys[word_indices[0] : word_indices[-1] + 1]
        return " ".join(keys)


@lru_cache(maxsize=100_000)
def convert_key(key: str, text: str, old: LanguageProfile, new: LanguageProfile) -> str:
    """Return the new key from `text`, or else from the key's own spelling. A word joined by hand stays one word."""
    for spelling in (text, _SPACED_HYPHEN.sub(r"\1", old.join_words(key.split(" ")))):
        for to_key in (to_phrase_key, to_word_key):
            if to_key(spelling, old) == key:
                return to_key(spelling, new)
    return " ".join(to_word_key(word, new) for word in key.split(" "))
