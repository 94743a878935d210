"""Train a translation model on a parallel corpus."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.aligner import align_words
from lexloom.alignment.corpus import Corpus, CorpusSide
from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
from lexloom.common.errors import InputError
from lexloom.common.progress import ProgressCallback, ignore_progress, scale_progress
from lexloom.morphology.prefixes import decompose_syllables
from lexloom.numeric.kernel import get_default_thread_count
from lexloom.text.tokenizer import is_word
from lexloom.translation.bitext import Bitext, build_bitext
from lexloom.translation.decoder.features import DEFAULT_WEIGHTS, FREQUENT_WORD_COUNT
from lexloom.translation.detokenization import learn_spacing, select_surface_forms
from lexloom.translation.language_model import factors
from lexloom.translation.language_model.ngrams import NgramTrie, concatenate_tries, estimate_ngrams
from lexloom.translation.language_model.word_classes import cluster_words
from lexloom.translation.model import PhraseBasedModel, SourceText, TargetText, pack_dictionary
from lexloom.translation.neural.neural_joint_model import compute_anchor_scores, train_joint_model
from lexloom.translation.neural.neural_reordering import train_reordering_model
from lexloom.translation.phrase_table.builder import PunctuationMasks, build_phrase_table
from lexloom.translation.phrase_table.extraction import extract_occurrences
from lexloom.translation.phrase_table.lexical_weights import LexicalTable, estimate_lexical_table
from lexloom.translation.phrase_table.lexicalized_reordering import OrientationPrior, estimate_orientation_prior
from lexloom.translation.phrase_table.table import PhraseTable
from lexloom.translation.subwords import SubwordVocabulary, enforce_corrections, learn_subwords, segment_corpus_side
from lexloom.translation.training_data import TrainingData, gather_ranges
from lexloom.translation.tuning.word_penalty import calibrate_word_penalty, select_calibration_pairs

DEFAULT_ORDER = 5
MAX_TRAINING_WORDS = 3_000_000
"""Per side. Training uses about 600 bytes of memory per word."""


def train_model(
    training_data: TrainingData,
    settings: AlignSettings,
    order: int = DEFAULT_ORDER,
    progress: ProgressCallback = ignore_progress,
) -> PhraseBasedModel:
    training_data = training_data.select_pairs(_select_training_pairs(training_data))
    progress("Finding stems and endings", 0)
    subwords = learn_subwords(training_data.corpus)
    bitext, word_indices = _align_bitext(training_data, subwords, settings, scale_progress(progress, 0.05, 0.45))
    source, target = training_data.corpus.source, training_data.build_target_text()
    vocabulary_sizes = len(subwords.keys), len(target.words)
    punctuation_masks = (
        _mask_punctuation(source.words)[source.tokens[word_indices]],
        _mask_punctuation(target.words)[bitext.target],
    )
    calibration_pairs = select_calibration_pairs(source.lengths)

    pool = ThreadPoolExecutor(settings.threads or get_default_thread_count())
    try:
        phrase_future = pool.submit(_train_phrase_models, bitext, word_indices, vocabulary_sizes, punctuation_masks)
        joint_model_future = pool.submit(train_joint_model, bitext, vocabulary_sizes, calibration_pairs)
        reordering_future = pool.submit(train_reordering_model, bitext, vocabulary_sizes[0])
        factor_future = pool.submit(_train_factor_models, bitext, target, order, calibration_pairs)
        language_model_future = pool.submit(estimate_ngrams, target.tokens, target.offsets, len(target.words), order)
        stages: dict[str, Future[Any]] = {
            "Learning which words fit": joint_model_future,
            "Collecting phrases": phrase_future,
            "Learning word order": reordering_future,
            "Building the language model": factor_future,
        }
        for n, (stage, future) in enumerate(stages.items()):
            progress(stage, 0.45 + 0.45 * n / len(stages))
            future.result()
        language_model = language_model_future.result()
    finally:
        pool.shutdown(cancel_futures=True)

    progress("Trying it out", 0.9)
    phrase_table, lexical_table, orientation_prior = phrase_future.result()
    classes, symbols, ngram_models = factor_future.result()
    model = PhraseBasedModel(
        source_words=source.words,
        target_words=target.words,
        target_forms=target.forms,
        subwords=subwords,
        source=SourceText(source.tokens, word_indices, source.frequencies, training_data.pair_ids),
        target=TargetText(
            alignment_factors=symbols[:, factors.BILINGUAL_FACTOR :].copy(),
            anchor_scores=compute_anchor_scores(bitext),
            forms=training_data.corpus.target.form_tokens,
            default_forms=select_surface_forms(target),
            classes=classes,
            frequent_words=np.argsort(-target.frequencies, kind="stable")[:FREQUENT_WORD_COUNT],
        ),
        bitext=bitext,
        phrase_table=phrase_table,
        lexical_table=lexical_table,
        orientation_prior=orientation_prior,
        ngrams=concatenate_tries(ngram_models),
        joint_model=joint_model_future.result(),
        reordering_model=reordering_future.result(),
        spacing_rules=learn_spacing(training_data.target_samples, target.profile),
        has_capitalization=any(form[0].isupper() for form in target.forms),
        weights=dict(DEFAULT_WEIGHTS),
        pretokenized=training_data.pretokenized,
        source_profile=source.profile,
        target_profile=target.profile,
        dictionary=pack_dictionary([], source.profile),
    )
    # Two steps, so that the calibration n-grams are freed before the final tries are concatenated.
    model = replace(
        model, weights=calibrate_word_penalty(model, calibration_pairs, settings.threads), ngrams=language_model
    )
    return replace(model, ngrams=concatenate_tries([language_model, *ngram_models[1:]]))


def _select_training_pairs(training_data: TrainingData) -> NDArray[np.int64]:
    """Return the trainable pairs; above `MAX_TRAINING_WORDS`, an evenly spaced sample plus all corrected pairs."""
    corpus = training_data.corpus
    pair_indices = np.flatnonzero(corpus.trainable)
    if not len(pair_indices):
        raise InputError("There is no pair with words on both sides to learn from.")
    word_count = max(corpus.source.lengths[pair_indices].sum(), corpus.target.lengths[pair_indices].sum())
    if word_count <= MAX_TRAINING_WORDS:
        return pair_indices
    sample = pair_indices[
        np.linspace(0, len(pair_indices) - 1, len(pair_indices) * MAX_TRAINING_WORDS // word_count).astype(np.int64)
    ]
    return np.union1d(sample, pair_indices[np.isin(pair_indices, list(training_data.supervision.corrections))])


def _align_bitext(
    training_data: TrainingData, subwords: SubwordVocabulary, settings: AlignSettings, progress: ProgressCallback
) -> tuple[Bitext, NDArray[np.int32]]:
    source, word_indices = segment_corpus_side(training_data.corpus.source, subwords)
    segmented_corpus, supervision = Corpus(source, training_data.corpus.target), training_data.supervision
    if subwords.splits_words:
        dictionary, rejected = (
            [row._replace(source=decompose_syllables(row.source)) for row in rows]
            for rows in (supervision.dictionary, supervision.rejected)
        )
        alignment = align_words(
            segmented_corpus, settings, AlignmentSupervision(dictionary, rejected), progress
        ).alignment
        alignment = enforce_corrections(alignment, source, word_indices, dict(supervision.corrections))
    else:
        alignment = (
            training_data.alignment or align_words(training_data.corpus, settings, supervision, progress).alignment
        )
    return build_bitext(segmented_corpus, alignment), word_indices


def _mask_punctuation(words: list[str]) -> NDArray[np.bool_]:
    return np.array([not is_word(word) for word in words])


def _train_phrase_models(
    bitext: Bitext,
    word_indices: NDArray[np.int32],
    vocabulary_sizes: tuple[int, int],
    punctuation_masks: PunctuationMasks,
) -> tuple[PhraseTable, LexicalTable, OrientationPrior]:
    lexical_table, lexical_scores = estimate_lexical_table(bitext, *vocabulary_sizes)
    occurrences = extract_occurrences(bitext, word_indices)
    orientation_prior = estimate_orientation_prior(bitext, occurrences, vocabulary_sizes)
    return (
        build_phrase_table(bitext, occurrences, lexical_table, lexical_scores, punctuation_masks),
        lexical_table,
        orientation_prior,
    )


def _train_factor_models(
    bitext: Bitext, target: CorpusSide, order: int, held_out_pairs: NDArray[np.int64]
) -> tuple[NDArray[np.int32], NDArray[np.int32], list[NgramTrie]]:
    """Return each word's class, each token's factor symbols, and an n-gram model per factor."""
    classes = cluster_words(target.tokens, len(target.words), factors.CLASS_COUNT)
    symbols = factors.build_factors(bitext, classes)
    token_offsets, offsets = gather_ranges(target.offsets, np.delete(np.arange(len(target.lengths)), held_out_pairs))
    tokens = target.tokens[token_offsets]
    parallel_symbols, parallel_offsets = (
        symbols[token_offsets[token_offsets < len(symbols)]],
        offsets[offsets <= np.sum(token_offsets < len(symbols))],
    )
    bilingual_symbol_count = int(symbols[:, factors.BILINGUAL_FACTOR].max()) + 1
    models = [
        estimate_ngrams(tokens, offsets, len(target.words), min(order, factors.CALIBRATION_ORDER)),
        estimate_ngrams(classes[tokens], offsets, factors.CLASS_COUNT, *factors.CLASS_ORDERS),
        estimate_ngrams(
            parallel_symbols[:, factors.BILINGUAL_FACTOR],
            parallel_offsets,
            bilingual_symbol_count,
            *factors.BILINGUAL_ORDERS,
        ),
        estimate_ngrams(
            parallel_symbols[:, factors.SOURCE_ORDER_FACTOR],
            parallel_offsets,
            int(bitext.source.max()) + 1,
            *factors.SOURCE_ORDERS,
        ),
    ]
    return classes, symbols, models
