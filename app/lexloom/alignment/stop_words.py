"""Stop word detection from the corpus, and alignment without stop words.

Frequency alone would select `god` and `king` in a Bible. A content word correlates with a word of the other language,
and a function word seldom does, so a stop word is a frequent word with no strongly correlated translation.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import Corpus, CorpusSide, extend_vocabulary
from lexloom.alignment.links import Alignment, GoldLinks, Link
from lexloom.alignment.settings import AlignmentSupervision, AlignResult
from lexloom.text.tokenizer import is_word

_SAMPLE_PAIRS = 5000
_MAX_STOP_WORDS = 80
_MIN_PAIR_FRACTION = 0.03
_MIN_PAIR_COUNT = 8
_PAIR_FRACTIONS, _CORRELATION_THRESHOLDS = (0.03, 0.25), (0.28, 0.6)
"""The correlation threshold, interpolated by the fraction of pairs with the word: higher for more frequent words."""
_MAX_TRANSLATION_CANDIDATES = 600
_TRANSLATION_PREFIX_LENGTH = 4
"""Translation candidates are truncated to this length, which pools inflected forms."""


def learn_stop_words(corpus: Corpus) -> tuple[list[str], list[str]]:
    """Return the source and target stop word keys, by descending number of pairs that contain them."""
    trainable_indices = np.flatnonzero(corpus.trainable)
    if not len(trainable_indices):
        return [], []
    pair_indices = trainable_indices[:: len(trainable_indices) // _SAMPLE_PAIRS + 1]
    return _detect_stop_words(corpus.source, corpus.target, pair_indices), _detect_stop_words(
        corpus.target, corpus.source, pair_indices
    )


def align_without_stop_words(
    corpus: Corpus, supervision: AlignmentSupervision, run_method: Callable[[Corpus, AlignmentSupervision], AlignResult]
) -> AlignResult:
    """Call `run_method` with stop words removed, and map its links back to the original positions."""
    source_words, target_words = supervision.stop_words or learn_stop_words(corpus)
    source, source_positions = _remove_words(corpus.source, frozenset(source_words), corpus.trainable)
    target, target_positions = _remove_words(corpus.target, frozenset(target_words), corpus.trainable)

    def remap_links(pair_index: int, links: frozenset[Link]) -> frozenset[Link]:
        new_i, new_j = (
            {
                old: new
                for new, old in enumerate(positions[side.offsets[pair_index] : side.offsets[pair_index + 1]].tolist())
            }
            for side, positions in ((source, source_positions), (target, target_positions))
        )
        return frozenset((new_i[i], new_j[j]) for i, j in links if i in new_i and j in new_j)

    corrections = {
        pair_index: GoldLinks(remap_links(pair_index, gold.sure), remap_links(pair_index, gold.possible))
        for pair_index, gold in supervision.corrections.items()
    }
    result = run_method(Corpus(source, target), replace(supervision, corrections=corrections))
    links, pair_indices = result.alignment.links.copy(), result.alignment.expand_pair_indices()
    links["source"] = source_positions[source.offsets[pair_indices] + links["source"]]
    links["target"] = target_positions[target.offsets[pair_indices] + links["target"]]
    return replace(result, alignment=Alignment(links, result.alignment.offsets))


def _remove_words(
    side: CorpusSide, words: frozenset[str], trainable: NDArray[np.bool_]
) -> tuple[CorpusSide, NDArray[np.int64]]:
    """Return `side` without `words`, and each remaining token's position in its original sentence."""
    keep_mask = np.array([word not in words for word in side.words], np.bool_)
    retained_indices = np.flatnonzero(keep_mask[side.tokens] & np.repeat(trainable, side.lengths))
    offsets = np.searchsorted(retained_indices, side.offsets).astype(np.int64)
    filtered_side = replace(
        side, tokens=side.tokens[retained_indices], form_tokens=side.form_tokens[retained_indices], offsets=offsets
    )
    return filtered_side, retained_indices - np.repeat(side.offsets[:-1], filtered_side.lengths)


def _detect_stop_words(side: CorpusSide, other_side: CorpusSide, pair_indices: NDArray[np.int64]) -> list[str]:
    words, presence = _build_presence_matrix(side, side.words, pair_indices, _MAX_STOP_WORDS)
    _, other_presence = _build_presence_matrix(
        other_side,
        [word[:_TRANSLATION_PREFIX_LENGTH] for word in other_side.words],
        pair_indices,
        _MAX_TRANSLATION_CANDIDATES,
    )
    if not words:
        return []
    counts = presence.sum(axis=0)
    fraction, other_fraction = counts / len(pair_indices), other_presence.mean(axis=0)
    covariance = presence.T @ other_presence / len(pair_indices) - np.outer(fraction, other_fraction)
    deviation_product = np.sqrt(np.outer(fraction * (1 - fraction), other_fraction * (1 - other_fraction)))
    max_correlation = (covariance / np.maximum(deviation_product, 1e-9)).max(axis=1, initial=0)
    has_translation = max_correlation >= np.interp(fraction, _PAIR_FRACTIONS, _CORRELATION_THRESHOLDS)
    is_stop_word = (counts >= _MIN_PAIR_COUNT) & (fraction >= _MIN_PAIR_FRACTION) & ~has_translation
    return [words[column] for column in np.argsort(-counts, kind="stable") if is_stop_word[column]]


def _build_presence_matrix(
    side: CorpusSide, keys: list[str], pair_indices: NDArray[np.int64], max_columns: int
) -> tuple[list[str], NDArray]:
    """Return the most frequent `keys` (one per word id), and a binary pair-by-key occurrence matrix."""
    distinct_keys, key_id_by_word = extend_vocabulary([], keys)
    by_frequency = np.argsort(-np.bincount(key_id_by_word, side.frequencies), kind="stable")[: 2 * max_columns].tolist()
    selected_ids = [key_id for key_id in by_frequency if is_word(distinct_keys[key_id])][:max_columns]
    column_by_key = np.full(len(distinct_keys), len(selected_ids))
    column_by_key[selected_ids] = np.arange(len(selected_ids))
    presence = np.zeros((len(pair_indices), len(selected_ids) + 1), np.float32)
    for row, pair_index in enumerate(pair_indices.tolist()):
        presence[row, column_by_key[key_id_by_word[side.get_word_ids(pair_index)]]] = 1
    return [distinct_keys[key_id] for key_id in selected_ids], presence[:, :-1]
