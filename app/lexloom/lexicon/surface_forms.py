"""Select each word's surface form by a vote among its occurrences."""

import numpy as np

from lexloom.alignment.corpus import CorpusSide
from lexloom.numeric.grouping import BoolArray, FloatArray, IdArray, find_group_argmax
from lexloom.text.markup import decode_references

_AFTER_PUNCTUATION_WEIGHT = 0.01
"""Of an occurrence that may be capitalized only because it starts a sentence or quotation."""
_TITLE_WEIGHT = 0.05
"""Of an occurrence that `mask_title_tokens` flags."""
_LOWER_CASE_WEIGHT = 3
"""Common words are often capitalized (`the House`), but names are seldom written in lower case."""


def mask_tokens_after_words(corpus_side: CorpusSide, is_word: BoolArray) -> BoolArray:
    """Flag the tokens that follow a word in their sentence, whose case is informative. `is_word` is by word id."""
    follows_word = np.append(False, is_word[corpus_side.tokens])
    follows_word[corpus_side.offsets] = False
    return follows_word[:-1]


def select_best_forms(corpus_side: CorpusSide, votes: FloatArray) -> IdArray:
    """Return the id of each word's form with the most `votes`, which are by form id."""
    word_of_form = np.zeros(len(corpus_side.forms), np.int32)
    word_of_form[corpus_side.form_tokens] = corpus_side.tokens
    return find_group_argmax(word_of_form, votes, len(corpus_side.words))


def mask_title_tokens(corpus_side: CorpusSide, follows_word: BoolArray) -> BoolArray:
    """Flag the capitalized tokens inside a sentence that are next to another, as in `White House` or a heading."""
    is_inner_capital = _mask_capitalized_forms(corpus_side)[corpus_side.form_tokens] & follows_word
    is_in_title = np.zeros_like(is_inner_capital)
    is_in_title[1:] = is_inner_capital[1:] & is_inner_capital[:-1]
    is_in_title[:-1] |= is_in_title[1:]
    return is_in_title


def select_surface_forms(corpus_side: CorpusSide, follows_word: BoolArray) -> list[str]:
    """Return each word as it is written inside a sentence, outside titles and names of several words."""
    forms, form_tokens, is_capitalized = (
        corpus_side.forms,
        corpus_side.form_tokens,
        _mask_capitalized_forms(corpus_side),
    )
    after_word_counts, title_counts, counts = (
        np.bincount(tokens, minlength=len(forms))
        for tokens in (
            form_tokens[follows_word],
            form_tokens[mask_title_tokens(corpus_side, follows_word)],
            form_tokens,
        )
    )
    votes = after_word_counts - (1 - _TITLE_WEIGHT) * title_counts + _AFTER_PUNCTUATION_WEIGHT * counts
    votes[~is_capitalized] *= _LOWER_CASE_WEIGHT
    # A single lower-case occurrence outweighs any number of capitalized ones after punctuation.
    votes[is_capitalized & (after_word_counts == 0)] *= 1e-6
    return [decode_references(forms[form]) for form in select_best_forms(corpus_side, votes).tolist()]


def _mask_capitalized_forms(corpus_side: CorpusSide) -> BoolArray:
    return np.strings.isupper(np.array(corpus_side.forms, "U1"))
