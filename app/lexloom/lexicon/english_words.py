"""The part of speech, lemma and letter case of each word of an English corpus side, from its tagged tokens."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lexloom.alignment.corpus import CorpusSide
from lexloom.lexicon.surface_forms import mask_title_tokens
from lexloom.morphology import english
from lexloom.morphology.tagger import TAG_IDS, TAGS, TagArray, build_tagger_input, tag_tokens
from lexloom.numeric.grouping import BoolArray

_NOUN, _ADJECTIVE, _PROPER_NOUN = (TAG_IDS[name] for name in ("noun", "adjective", "proper noun"))
_OPEN_CLASSES = ("noun", "verb", "adjective", "adverb")
_UNLISTED_TAG_WEIGHT = 0.3
"""Of an open-class tag that the lemma table does not give a word that it lists."""
_MAX_AMBIGUOUS_NAME_LENGTH = 5
"""Short common words are often given names: `Mark`, `Frank`."""
_MIN_OWN_ENTRY_FRACTION = 0.25
"""A form such as `meeting` heads its own family if it and its plural are nouns in this fraction of their uses."""


class EnglishWords(NamedTuple):
    """By word id, except `token_tags`."""

    texts: list[str]
    parts_of_speech: list[str]
    lemmas: list[str]
    is_function_word: BoolArray
    token_tags: TagArray


def analyze_english_words(corpus_side: CorpusSide, texts: list[str], follows_word: BoolArray) -> EnglishWords:
    """`texts` holds each word's best surface form. `follows_word` is by token."""
    keys, tokens = corpus_side.words, corpus_side.tokens
    function_words = _select_function_words(dict(zip(keys, corpus_side.frequencies.tolist(), strict=True)))
    tags = tag_tokens(
        build_tagger_input(corpus_side.forms, corpus_side.form_tokens, corpus_side.offsets, function_words)
    )
    texts = _lower_common_words(corpus_side, texts, follows_word)
    counts = np.bincount(tokens * len(TAGS) + tags, minlength=len(keys) * len(TAGS)).reshape(len(keys), len(TAGS))
    word_tags = _choose_word_tags(keys, texts, counts)
    # In `White House`, the word `House` has the part of speech that it has elsewhere. `US` and `May` stay names.
    is_function_word = np.array([key in function_words for key in keys], np.bool_)
    is_retagged = ((tags == _PROPER_NOUN) | (word_tags == _PROPER_NOUN)[tokens]) & ~is_function_word[tokens]
    tags = np.where(is_retagged, word_tags[tokens], tags)
    parts_of_speech = [function_words.get(key) or TAGS[tag] for key, tag in zip(keys, word_tags.tolist(), strict=True)]
    lemmas = list(map(english.lemmatize_word, keys, parts_of_speech, strict=True))
    _restore_claimed_nouns(keys, parts_of_speech, lemmas, counts)
    return EnglishWords(texts, parts_of_speech, lemmas, is_function_word, tags)


def _select_function_words(frequencies: Mapping[str, int]) -> Mapping[str, str]:
    """`art` is a form of `be` only in text that also uses `thou`."""
    if frequencies.get("thou", 0) >= frequencies.get("art", 0):
        return english.FUNCTION_WORDS
    return {word: name for word, name in english.FUNCTION_WORDS.items() if word != "art"}


def _lower_common_words(corpus_side: CorpusSide, texts: list[str], follows_word: BoolArray) -> list[str]:
    """Remove the capital of a listed word that only starts sentences, or is only in titles: `Olympic Committee`."""
    inner_counts, title_counts = (
        np.bincount(corpus_side.tokens[mask], minlength=len(texts)).tolist()
        for mask in (follows_word, mask_title_tokens(corpus_side, follows_word))
    )
    return [
        text.lower()
        if inner_count == title_count
        and english.is_common_word(key)
        and not (title_count and (len(key) <= _MAX_AMBIGUOUS_NAME_LENGTH or english.is_listed_name(text)))
        else text
        for key, text, inner_count, title_count in zip(
            corpus_side.words, texts, inner_counts, title_counts, strict=True
        )
    ]


def _choose_word_tags(keys: list[str], texts: list[str], counts: np.ndarray) -> TagArray:
    """Return each word's commonest tag that agrees with its letter case. `counts` is by word id and tag."""
    is_listed = np.array([[name in english.lookup_lemmas(key) for name in _OPEN_CLASSES] for key in keys], bool)
    is_listed = is_listed.reshape(len(keys), len(_OPEN_CLASSES))
    is_known, is_capitalized = is_listed.any(axis=1), np.array([text[:1].isupper() for text in texts], bool)
    votes = counts.astype(np.float64)
    votes[:, _NOUN : _NOUN + len(_OPEN_CLASSES)] *= np.where(is_listed | ~is_known[:, None], 1, _UNLISTED_TAG_WEIGHT)
    votes[~is_capitalized, _NOUN] += 0.1 * votes[~is_capitalized, _PROPER_NOUN]
    votes[~is_capitalized, _PROPER_NOUN] = 0
    tags = votes.argmax(axis=1).astype(np.int8)
    # `American` and `Christians` are no names, but `Reading` is not a form of `read`, nor `Wales` of `wale`.
    all_keys = set(keys)
    for word_id in np.flatnonzero(is_capitalized & (tags != _ADJECTIVE)).tolist():
        is_noun = tags[word_id] == _NOUN and is_known[word_id]
        if not (is_noun and english.lemmatize_word(keys[word_id], "noun") in all_keys):
            tags[word_id] = _PROPER_NOUN
    return tags


def _restore_claimed_nouns(keys: list[str], parts_of_speech: list[str], lemmas: list[str], counts: np.ndarray) -> None:
    """Make `meeting` its own lemma, in place, if `meetings` needs it and the noun is not much rarer than the verb."""
    id_by_key = {key: word_id for word_id, key in enumerate(keys)}
    for word_id, lemma in enumerate(lemmas):
        lemma_id = id_by_key.get(lemma, word_id)
        if parts_of_speech[word_id] == "noun" and lemmas[lemma_id] != lemma and lemma_id != word_id:
            pooled_counts = counts[word_id] + counts[lemma_id]
            if pooled_counts[_NOUN] >= _MIN_OWN_ENTRY_FRACTION * pooled_counts.sum():
                parts_of_speech[lemma_id], lemmas[lemma_id] = "noun", lemma
