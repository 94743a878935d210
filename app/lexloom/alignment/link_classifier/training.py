"""Supervised training of the link classifier: from random weights for pretraining, or from those for adaptation."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.joint.agreement import HmmParameters
from lexloom.alignment.link_classifier.classifier import (
    CandidateFeatures,
    JointModelStatistics,
    LinkClassifier,
    build_first_pass_inputs,
    build_second_pass_inputs,
    find_uncertain_indices,
)
from lexloom.alignment.link_classifier.indicator_features import INDICATOR_COUNT
from lexloom.alignment.links import GoldLinks
from lexloom.numeric.grouping import Matrix
from lexloom.numeric.perceptron import (
    HIDDEN_SIZE,
    ClassifierInputs,
    TrainingSchedule,
    fit_weights,
    initialize_weights,
    predict_probabilities,
)

POSSIBLE_LINK_LABEL = 0.5
"""The soft label of a possible gold link."""

PRETRAIN_EPOCHS, PRETRAIN_BATCH_SIZE, PRETRAIN_LEARNING_RATE, PRETRAIN_L2_PENALTY = 6, 256, 4e-3, 3e-5
ADAPT_STEPS, ADAPT_BATCH_SIZE, ADAPT_LEARNING_RATE, INDICATOR_LEARNING_RATE = 100, 256, 3e-3, 1e-2
ADAPT_L2_PENALTY, INDICATOR_L2_PENALTY = 60.0, 3.0
"""Divided by the number of examples: a prior that dominates few corrections and is outweighed by many."""


class LabeledCandidates(NamedTuple):
    candidate_features: CandidateFeatures
    labels: NDArray[np.float32]


def label_candidates(candidate_features: CandidateFeatures, gold_links: Mapping[int, GoldLinks]) -> LabeledCandidates:
    """`gold_links` must contain every pair of the shard, keyed by pair index."""
    shard = candidate_features.shard
    labels = np.zeros(len(shard.cells), np.float32)
    target_lengths = np.diff(shard.text.target_offsets).tolist()
    for pair_index, cell_offset, target_length in zip(
        shard.pair_indices.tolist(), shard.cell_offsets.tolist(), target_lengths, strict=False
    ):
        labels[[cell_offset + i * target_length + j for i, j in gold_links[pair_index].possible]] = POSSIBLE_LINK_LABEL
        labels[[cell_offset + i * target_length + j for i, j in gold_links[pair_index].sure]] = 1
    return LabeledCandidates(candidate_features, labels[candidate_features.candidates.cells["cell"]])


def train_classifier(datasets: Sequence[LabeledCandidates]) -> LinkClassifier:
    """Train a classifier from random weights, without indicator features."""

    def build_schedule(weights: Matrix, example_count: int) -> TrainingSchedule:
        learning_rates, l2_penalties = (
            np.full(len(weights), value, np.float32) for value in (PRETRAIN_LEARNING_RATE, PRETRAIN_L2_PENALTY)
        )
        return TrainingSchedule(
            PRETRAIN_EPOCHS * example_count // PRETRAIN_BATCH_SIZE, PRETRAIN_BATCH_SIZE, learning_rates, l2_penalties
        )

    candidate_features = datasets[0].candidate_features
    initial_classifier = LinkClassifier(
        initialize_weights(candidate_features.first_pass_feature_count, seed=1),
        initialize_weights(candidate_features.features.shape[1], seed=2),
    )
    return _fit_passes(initial_classifier, datasets, None, build_schedule)


def adapt_classifier(
    classifier: LinkClassifier, dataset: LabeledCandidates, statistics: JointModelStatistics
) -> LinkClassifier:
    """Fine-tune `classifier` on one project's conventions, adding indicators for its frequent words and suffixes."""
    if not len(dataset.labels):
        return classifier

    def build_schedule(weights: Matrix, example_count: int) -> TrainingSchedule:
        learning_rates = np.full(len(weights), ADAPT_LEARNING_RATE, np.float32)
        l2_penalties = np.full(len(weights), ADAPT_L2_PENALTY / len(dataset.labels), np.float32)
        learning_rates[-INDICATOR_COUNT:], l2_penalties[-INDICATOR_COUNT:] = (
            INDICATOR_LEARNING_RATE,
            INDICATOR_L2_PENALTY / len(dataset.labels),
        )
        return TrainingSchedule(ADAPT_STEPS, ADAPT_BATCH_SIZE, learning_rates, l2_penalties)

    initial_classifier = LinkClassifier(
        *(np.vstack((weights, np.zeros((INDICATOR_COUNT, HIDDEN_SIZE), np.float32))) for weights in classifier)
    )
    return _fit_passes(initial_classifier, [dataset], statistics.hmm, build_schedule)


def _fit_passes(
    initial_classifier: LinkClassifier,
    datasets: Sequence[LabeledCandidates],
    indicator_hmm: HmmParameters | None,
    build_schedule: Callable[[Matrix, int], TrainingSchedule],
) -> LinkClassifier:
    labels = np.concatenate([dataset.labels for dataset in datasets])

    def fit_pass(weights: Matrix, example_sets: list[ClassifierInputs], example_indices: NDArray[np.int64]) -> Matrix:
        features, indicators, feature_counts = zip(*example_sets, strict=True)
        examples = ClassifierInputs(np.concatenate(features), np.concatenate(indicators), feature_counts[0])
        return fit_weights(weights, examples, labels, example_indices, build_schedule(weights, len(example_indices)))

    example_sets = [build_first_pass_inputs(dataset.candidate_features, indicator_hmm) for dataset in datasets]
    first_weights = fit_pass(initial_classifier.first, example_sets, np.arange(len(labels)))
    probabilities = [
        predict_probabilities(first_weights, example_set, np.arange(len(example_set.features)))
        for example_set in example_sets
    ]
    example_sets = [
        build_second_pass_inputs(dataset.candidate_features, indicator_hmm, dataset_probabilities)
        for dataset, dataset_probabilities in zip(datasets, probabilities, strict=True)
    ]
    return LinkClassifier(
        first_weights,
        fit_pass(initial_classifier.second, example_sets, find_uncertain_indices(np.concatenate(probabilities))),
    )
