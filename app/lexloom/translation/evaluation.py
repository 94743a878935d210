"""Held-out splits, and BLEU and chrF scores by sacrebleu."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from sacrebleu import BLEU, CHRF

from lexloom.alignment.corpus import Corpus
from lexloom.text.keys import to_phrase_key, to_word_key
from lexloom.text.profile import BASIC_PROFILE, LanguageProfile
from lexloom.text.tokenizer import tokenize_text

HELD_OUT_FRACTION = 0.1
MIN_EVALUATION_PAIRS = round(1 / HELD_OUT_FRACTION)
MAX_HELD_OUT_PAIRS = 1000
"""The maximum size of the test set, and also of the tuning set."""


class CorpusSplit(NamedTuple):
    """Pair indices in the corpus."""

    training: NDArray[np.int64]
    tuning: NDArray[np.int64]
    test: NDArray[np.int64]


class TranslationScores(NamedTuple):
    bleu: float
    chrf: float
    sentence_bleus: list[float]
    """Smoothed, so that a sentence with no matching four-gram does not score 0."""
    signatures: list[str]


def split_corpus(corpus: Corpus) -> CorpusSplit:
    """Split by a hash of the source sentence, so that the split is stable as pairs are added.

    Each held-out source contributes its first pair; its duplicates are excluded from all three sets.
    """
    word_hashes = np.array([zlib.crc32(word.encode()) for word in corpus.source.words], np.uint32)
    pair_indices = np.flatnonzero(corpus.trainable)
    hashes = np.array(
        [
            zlib.crc32(word_hashes[corpus.source.get_word_ids(pair_index)].tobytes())
            for pair_index in pair_indices.tolist()
        ]
    )
    unique_hashes, first_indices = np.unique(hashes, return_index=True)
    size = min(MAX_HELD_OUT_PAIRS, int(HELD_OUT_FRACTION * len(unique_hashes)))
    test, tuning = first_indices[:size], first_indices[len(first_indices) - size :]
    is_training = ~np.isin(hashes, hashes[np.concatenate([test, tuning])])
    return CorpusSplit(pair_indices[is_training], np.sort(pair_indices[tuning]), np.sort(pair_indices[test]))


def exclude_training_pairs(
    corpus: Corpus, pairs: Sequence[tuple[str, str]], *, pretokenized: bool
) -> list[tuple[str, str]]:
    """Return the `pairs` whose source is not in `corpus`. Tuning on training pairs would overfit the weights."""
    profile = corpus.source.profile
    ids = {word: n for n, word in enumerate(corpus.source.words)}
    training_sources = {corpus.source.get_word_ids(pair_index).tobytes() for pair_index in range(len(corpus))}
    sources = (
        [ids.get(to_word_key(word, profile), -1) for word in tokenize_text(source, profile, pretokenized=pretokenized)]
        for source, _ in pairs
    )
    return [
        pair
        for pair, source in zip(pairs, sources, strict=True)
        if np.array(source, np.int32).tobytes() not in training_sources
    ]


def score_translations(
    outputs: Sequence[str], references: Sequence[str], profile: LanguageProfile = BASIC_PROFILE
) -> TranslationScores:
    """Score phrase keys: sacrebleu's tokenizer does not separate the punctuation of many scripts."""
    output_keys, reference_keys = (
        [to_phrase_key(text, profile) for text in outputs],
        [to_phrase_key(text, profile) for text in references],
    )
    bleu, chrf = BLEU(tokenize="none", force=True), CHRF()
    smoothed_bleu = BLEU(tokenize="none", force=True, smooth_method="add-k", effective_order=True)
    return TranslationScores(
        bleu.corpus_score(output_keys, [reference_keys]).score,
        chrf.corpus_score(output_keys, [reference_keys]).score,
        [
            smoothed_bleu.sentence_score(output, [reference]).score
            for output, reference in zip(output_keys, reference_keys, strict=True)
        ],
        [
            f"{name}|{metric.get_signature()}"
            for name, metric in (("BLEU", bleu), ("sentence BLEU", smoothed_bleu), ("chrF", chrf))
        ],
    )
