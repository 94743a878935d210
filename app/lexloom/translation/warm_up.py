"""Compile every translation kernel by running it on a small corpus."""

from collections.abc import Sequence

import numpy as np

from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.settings import AlignSettings
from lexloom.morphology.segmentation import segment_words
from lexloom.translation.inspection.exports import export_model
from lexloom.translation.inspection.phrase_search import PhraseQuery, search_phrases
from lexloom.translation.inspection.sentence_scoring import compute_sentence_probability
from lexloom.translation.training import train_model
from lexloom.translation.training_data import TrainingData
from lexloom.translation.tuning.expected_bleu import tune_weights


def compile_translation_kernels(pairs: Sequence[tuple[str, str]]) -> None:
    model = train_model(TrainingData(build_corpus(pairs), np.arange(len(pairs))), AlignSettings())
    tune_weights(model, pairs[:2])
    compute_sentence_probability(model, pairs[0][1])
    search_phrases(model, PhraseQuery(), 0, 1)
    list(export_model(model, "moses"))
    segment_words(model.source_words, np.ones(len(model.source_words)))
