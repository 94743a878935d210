"""Approved and rejected translations, applied to each sentence's options without retraining."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from lexloom.text.keys import to_word_key
from lexloom.translation.bitext import get_phrase_links
from lexloom.translation.decoder.options import PhraseMatches, SyntheticOption
from lexloom.translation.decoder.source_sentence import SourceSentence
from lexloom.translation.model import PhraseBasedModel
from lexloom.translation.phrase_table.extraction import MAX_PHRASE_SUBWORDS, MAX_PHRASE_WORDS

SOFT_APPROVAL_BONUS, HARD_APPROVAL_BONUS = 1.0, 30.0
"""The bonus for an approved translation. See `compute_approval_bonus`."""
MIN_FUNCTION_WORD_COUNT, MIN_FUNCTION_WORD_FRACTION = 200, 0.004

GlossLookup = Callable[[str], Sequence[str]]
"""A dictionary's translations of a word key."""


@dataclass(frozen=True)
class TranslationConstraints:
    """Phrases are keyed as by `to_phrase_key`."""

    approved: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Surface forms of the approved translations."""
    rejected: Mapping[str, Collection[str]] = field(default_factory=dict)
    """Keys of translations, for rejected entries and banned phrases."""
    glosses: GlossLookup = lambda key: ()


def iter_constrained_spans[Value](
    source: SourceSentence, by_phrase: Mapping[str, Value]
) -> Iterator[tuple[int, int, Value]]:
    """The token spans of a sentence's phrases that are in `by_phrase`."""
    for first in range(len(source.keys) if by_phrase else 0):
        for last in range(first, min(first + MAX_PHRASE_WORDS, len(source.keys))):
            start, end = int(source.offsets[first]), int(source.offsets[last + 1])
            if (value := by_phrase.get(" ".join(source.keys[first : last + 1]))) and end - start <= MAX_PHRASE_SUBWORDS:
                yield start, end, value


def iter_rejected_spans(
    source: SourceSentence, constraints: TranslationConstraints
) -> Iterator[tuple[int, int, Collection[str]]]:
    """Yield rejected spans, and each subword of a rejected word, whose stem would otherwise produce the translation."""
    for start, end, keys in iter_constrained_spans(source, constraints.rejected):
        yield start, end, keys
        if end - start > 1 and source.word_indices[start] == source.word_indices[end - 1]:
            yield from ((token_index, token_index + 1, keys) for token_index in range(start, end))


def mask_matching_translations(
    model: PhraseBasedModel, matches: PhraseMatches, start: int, end: int, keys: Collection[str]
) -> NDArray[np.bool_]:
    """Flag the `matches` that translate `start:end` as one of `keys`, exactly or inside a longer phrase."""
    has_translation = np.zeros(len(matches.rows), np.bool_)
    for match in np.flatnonzero((matches.starts <= start) & (end <= matches.ends)).tolist():
        source_start, target_start, length = matches.rows[match][
            ["source_start", "target_start", "target_length"]
        ].item()
        words = model.get_target_words(target_start, target_start + length)
        if not any(key in " ".join(words) for key in keys):
            continue
        match_start = matches.starts[match]
        linked_targets = {
            j
            for i, j in get_phrase_links(model.bitext, source_start, target_start, length)
            if start <= i + match_start < end
        }
        is_whole = (match_start, matches.ends[match]) == (start, end)
        has_translation[match] = any(
            " ".join(words[first:last]) in keys
            and (
                (is_whole and last - first == length)
                or (bool(linked_targets & {first, last - 1}) and _has_majority_overlap(linked_targets, first, last))
            )
            for first in range(length)
            for last in range(first + 1, length + 1)
        )
    return has_translation


def is_rejected(
    model: PhraseBasedModel, option: SyntheticOption, rejections: Sequence[tuple[int, int, Collection[str]]]
) -> bool:
    return any(
        start <= option.start
        and option.end <= end
        and " ".join([to_word_key(word, model.target_profile) for word in option.words]) in keys
        for start, end, keys in rejections
    )


def compute_approval_bonus(
    model: PhraseBasedModel,
    source: SourceSentence,
    matches: PhraseMatches,
    start: int,
    end: int,
    has_translation: NDArray[np.bool_],
) -> float:
    """Return the soft bonus if the approval confirms the model's best option or is for a function word.

    The context may then select another form or sense. Otherwise return the hard bonus, which forces the translation.
    """
    exact_matches = np.flatnonzero((matches.starts == start) & (matches.ends == end))
    if not len(exact_matches):
        return HARD_APPROVAL_BONUS
    count = matches.rows["source_count"][exact_matches[0]]
    is_function_word = count >= max(MIN_FUNCTION_WORD_COUNT, MIN_FUNCTION_WORD_FRACTION * len(model.bitext.source))
    is_unknown = source.is_unknown[source.word_indices[start]]
    return (
        SOFT_APPROVAL_BONUS
        if not is_unknown and (is_function_word or has_translation[exact_matches[0]])
        else HARD_APPROVAL_BONUS
    )


def _has_majority_overlap(linked_targets: set[int], first: int, last: int) -> bool:
    """Whether target words first:last carry at least half of the span's links, and half of them are linked."""
    overlap = sum(first <= j < last for j in linked_targets)
    return 2 * overlap >= max(len(linked_targets), last - first)
