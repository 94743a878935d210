"""Truecasing and detokenization, learned from the target text."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import CorpusSide
from lexloom.lexicon.surface_forms import mask_tokens_after_words, select_best_forms
from lexloom.text.profile import LanguageProfile
from lexloom.text.sentences import SENTENCE_TERMINATORS
from lexloom.text.tokenizer import find_token_spans, has_letter_or_digit, is_word

SPACING_SAMPLE_SIZE = 1500
_CLOSING_PUNCTUATION = frozenset(",.;:!?%…।॥。，、")
_AMBIGUOUS_QUOTES = frozenset("\"'")
_ANY_WORD = ""
"""The wildcard for any word in a spacing rule."""


def select_surface_forms(corpus_side: CorpusSide) -> NDArray[np.int32]:
    """Return each word's most frequent form id. Capitalized occurrences after punctuation are down-weighted."""
    after_word = mask_tokens_after_words(
        corpus_side, np.array([has_letter_or_digit(word) for word in corpus_side.words], np.bool_)
    )
    is_lowercase = np.array([form.islower() for form in corpus_side.forms], np.bool_)[corpus_side.form_tokens]
    votes = np.bincount(corpus_side.form_tokens, np.where(after_word | is_lowercase, 1, 0.001), len(corpus_side.forms))
    return select_best_forms(corpus_side, votes)


def learn_spacing(texts: Iterable[str], profile: LanguageProfile) -> dict[str, bool]:
    """Whether a space usually comes before each mark (`<mark`), after it (`>mark`), and between words (`<`)."""
    votes: Counter[str] = Counter()
    for text in islice(texts, SPACING_SAMPLE_SIZE):
        tokens = [(_classify_token(text[start:end]), start, end) for start, end in find_token_spans(text, profile)]
        for (left, _, end), (right, start, _) in pairwise(tokens):
            if _ANY_WORD in (left, right):
                votes[f">{left}" if left else f"<{right}"] += 1 if start > end else -1
    return {rule: count >= 0 for rule, count in votes.items()}


def predict_spaces(tokens: Sequence[str], spacing_rules: Mapping[str, bool], profile: LanguageProfile) -> list[bool]:
    spaces, open_quotes, space_after = [], set[str](), False
    for previous_token, token, next_token in zip(["", *tokens], tokens, [*tokens[1:], "."], strict=False):
        if token in _AMBIGUOUS_QUOTES:
            is_opening = token not in open_quotes and has_letter_or_digit(next_token)
            open_quotes = open_quotes | {token} if is_opening else open_quotes - {token}
            allows_space_before, allows_space_after = is_opening, not is_opening
        elif token.startswith("<") and token.endswith(">"):
            is_closing = token.startswith("</")
            allows_space_before, allows_space_after = not is_closing, is_closing
            allows_space_before &= profile.requires_space(previous_token, token)
        elif has_letter_or_digit(token):
            is_spaced = (
                spacing_rules.get("<", True) if profile.spaced else profile.requires_space(previous_token, token)
            )
            allows_space_before = is_spaced and not profile.is_clitic_boundary(previous_token, token)
            allows_space_after = True
        else:
            category = unicodedata.category(token[0])
            allows_space_before = spacing_rules.get(
                f"<{token}", token not in _CLOSING_PUNCTUATION and category not in ("Pe", "Pf") and token not in "-/"
            )
            allows_space_after = spacing_rules.get(
                f">{token}", category not in ("Ps", "Pi", "Sc") and token not in "-/¿¡"
            )
        spaces.append(space_after and allows_space_before)
        space_after = allows_space_after
    return spaces


def capitalize_sentences(tokens: Sequence[str], profile: LanguageProfile, *, starts_sentence: bool) -> list[str]:
    """Capitalize the first word of each sentence."""
    cased_tokens = []
    for token in tokens:
        if profile.markup and has_letter_or_digit(token) and not is_word(token):
            cased_tokens.append(token)
            starts_sentence &= token.startswith("<")
            continue
        cased_tokens.append(profile.capitalize_word(token) if starts_sentence and token.islower() else token)
        starts_sentence = (
            token in SENTENCE_TERMINATORS or token == "“" or (starts_sentence and not has_letter_or_digit(token))
        )
    return cased_tokens


def _classify_token(token: str) -> str:
    return _ANY_WORD if has_letter_or_digit(token) else token
