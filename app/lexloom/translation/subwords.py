"""The model's source tokens: subwords if the source language is morphologically rich, and otherwise words.

Subword keys are decomposed (see `decompose_syllables`). Short word-internal subwords are marked as suffixes; a long
one has the same key in any position, so that a compound shares statistics with its parts.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import Corpus, CorpusSide
from lexloom.alignment.links import Alignment, GoldLinks, pack_links
from lexloom.morphology.prefixes import decompose_syllables
from lexloom.morphology.segmentation import MAX_MORPH_LENGTH, segment_words
from lexloom.numeric.grouping import assign_ids, compute_offsets
from lexloom.translation.bitext import concatenate_ranges

MIN_VOCABULARY_RATIO = 1.6
"""Source words are segmented when the source vocabulary is at least this many times the target's size."""
MIN_VOCABULARY_SIZE = 2000
"""A smaller vocabulary is insufficient to learn suffixes."""
MIN_UNSPLIT_FREQUENCY = 40
"""A word with at least this frequency is not segmented."""
FREQUENCY_POWER = 0.5
MAX_SUFFIX_LENGTH = 4
MAX_WORD_LENGTH = 60
SUFFIX_MARKER = "\u02d1"
"""A letter that no spelling uses: the aligner takes a token that starts with a hyphen for punctuation."""
_MIN_MEAN_SUBWORD_LENGTH = 2.5
"""An unknown word's segmentation is rejected if its mean subword length is below this."""


@dataclass(frozen=True)
class SubwordVocabulary:
    """Word n has the subword ids `subword_ids[offsets[n]:offsets[n + 1]]`."""

    keys: list[str]
    subword_ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    frequencies: NDArray[np.int64]

    @property
    def splits_words(self) -> bool:
        return len(self.subword_ids) > len(self.offsets) - 1

    def get_subwords(self, word: int) -> list[int]:
        return self.subword_ids[self.offsets[word] : self.offsets[word + 1]].tolist()

    def segment_unknown_word(self, key: str) -> list[int]:
        """Return the most probable segmentation of an out-of-vocabulary word, or [] if none is acceptable."""
        text = decompose_syllables(key)
        if not self.splits_words or len(text) > MAX_WORD_LENGTH:
            return []
        best_segmentations: dict[int, tuple[float, list[int]]] = {0: (0.0, [])}
        for end in range(1, len(text) + 1):
            candidates = [
                (best_segmentations[start][0] + self._costs[subword], [*best_segmentations[start][1], subword])
                for start in range(max(0, end - MAX_MORPH_LENGTH), end)
                if start in best_segmentations
                and (subword := self._ids.get(_to_subword_key(text[start:end], start > 0))) is not None
            ]
            if candidates:
                best_segmentations[end] = min(candidates)
        subwords = best_segmentations.get(len(text), (0.0, []))[1]
        return subwords if len(text) >= _MIN_MEAN_SUBWORD_LENGTH * len(subwords) else []

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {key: subword for subword, key in enumerate(self.keys)}

    @cached_property
    def _costs(self) -> list[float]:
        return (math.log(self.frequencies.sum()) - np.log(self.frequencies.clip(1))).tolist()


def learn_subwords(corpus: Corpus) -> SubwordVocabulary:
    words, frequencies = corpus.source.words, corpus.source.frequencies
    if len(words) < max(MIN_VOCABULARY_SIZE, MIN_VOCABULARY_RATIO * len(corpus.target.words)):
        return SubwordVocabulary(words, np.arange(len(words), dtype=np.int32), np.arange(len(words) + 1), frequencies)
    morphs = [[decompose_syllables(word) or word] for word in words]
    eligible_words = [n for n, (word,) in enumerate(morphs) if word[0].isalpha() and len(word) <= MAX_WORD_LENGTH]
    segmentations = segment_words(
        [morphs[n][0] for n in eligible_words], frequencies[eligible_words] ** FREQUENCY_POWER
    )
    for n, segmentation in zip(eligible_words, segmentations, strict=True):
        if frequencies[n] < MIN_UNSPLIT_FREQUENCY:
            morphs[n] = [_to_subword_key(morph, index > 0) for index, morph in enumerate(segmentation)]
    keys = [key for word_keys in morphs for key in word_keys]
    subword_ids, offsets = assign_ids(keys), compute_offsets([*map(len, morphs)])
    return SubwordVocabulary(
        list(dict.fromkeys(keys)),
        subword_ids,
        offsets,
        np.bincount(subword_ids, np.repeat(frequencies, np.diff(offsets))).astype(np.int64),
    )


def segment_corpus_side(corpus_side: CorpusSide, subwords: SubwordVocabulary) -> tuple[CorpusSide, NDArray[np.int32]]:
    """Return the side as subwords, and each subword's word offset in `corpus_side.tokens`."""
    sizes = np.diff(subwords.offsets)[corpus_side.tokens]
    tokens = subwords.subword_ids[concatenate_ranges(subwords.offsets[corpus_side.tokens], sizes)]
    offsets = compute_offsets(sizes)[corpus_side.offsets]
    word_indices = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    return CorpusSide(tokens, offsets, subwords.keys, tokens, subwords.keys, corpus_side.profile), word_indices


def enforce_corrections(
    alignment: Alignment, segmented_side: CorpusSide, word_indices: NDArray[np.int32], corrections: dict[int, GoldLinks]
) -> Alignment:
    """Apply word-level `corrections`: keep consistent subword links, and add missing ones to first subwords."""
    if not corrections:
        return alignment
    packed = list(alignment.iter_packed_links())
    for pair, approved in corrections.items():
        pair_word_indices = word_indices[segmented_side.offsets[pair] : segmented_side.offsets[pair + 1]]
        words: Sequence[int] = (pair_word_indices - pair_word_indices[:1]).tolist()
        links = {(i, j) for i, j in alignment.get_pair_links(pair) if (words[i], j) in approved.sure}
        links |= {(words.index(i), j) for i, j in approved.sure - {(words[i], j) for i, j in links}}
        packed[pair] = pack_links(frozenset(links))
    return Alignment.from_packed(packed)


def _to_subword_key(morph: str, is_word_internal: bool) -> str:
    return SUFFIX_MARKER + morph if is_word_internal and len(morph) <= MAX_SUFFIX_LENGTH else morph
