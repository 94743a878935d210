"""Two-pass classification of a shard's candidates. The second pass also reads the first's scores of nearby cells."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.joint.agreement import HmmParameters
from lexloom.alignment.joint.association import WordPairTable
from lexloom.alignment.joint.candidates import LinkCandidates, find_candidates
from lexloom.alignment.joint.training import JointModel
from lexloom.alignment.link_classifier.context_features import extract_context_features
from lexloom.alignment.link_classifier.feature_names import (
    CONTEXT_FEATURE_COUNT,
    ENCODER,
    LOCAL_FEATURE_COUNT,
    list_feature_names,
)
from lexloom.alignment.link_classifier.indicator_features import INDICATOR_COUNT, extract_indicator_features
from lexloom.alignment.link_classifier.local_features import extract_local_features
from lexloom.alignment.link_classifier.word_features import WordFeatures, extract_word_features
from lexloom.alignment.shards import Shard
from lexloom.numeric.grouping import Matrix
from lexloom.numeric.perceptron import ClassifierInputs, predict_probabilities

CERTAINTY_THRESHOLD = 0.99
"""The second pass skips candidates whose first-pass probability of either class is at least this."""


class LinkClassifier(NamedTuple):
    """The weights of the two passes. The field names are stored array names."""

    first: Matrix
    second: Matrix

    @property
    def is_adapted(self) -> bool:
        """Whether the classifier was fine-tuned on corrections, and so has indicator rows."""
        return len(self.first) > INDICATOR_COUNT


class JointModelStatistics(NamedTuple):
    """The parts of a joint model that feature extraction reads."""

    hmm: HmmParameters
    table: WordPairTable
    word_features: WordFeatures
    token_count: int
    """The corpus size, both sides together."""


class CandidateFeatures(NamedTuple):
    """A shard's candidates with their features. The last CONTEXT_FEATURE_COUNT columns are for the second pass."""

    shard: Shard
    candidates: LinkCandidates
    features: Matrix

    @property
    def first_pass_feature_count(self) -> int:
        return self.features.shape[1] - CONTEXT_FEATURE_COUNT


def collect_model_statistics(model: JointModel) -> JointModelStatistics:
    return JointModelStatistics(model.hmm, model.table, extract_word_features(model), model.token_count)


def extract_candidate_features(
    shard: Shard, statistics: JointModelStatistics, encoder_features: Matrix | None = None, *, wide: bool = True
) -> CandidateFeatures:
    """`encoder_features` is indexed by `ENCODER` feature and cell."""
    candidates = find_candidates(
        shard, statistics.hmm, None if encoder_features is None else encoder_features[ENCODER.probability], wide=wide
    )
    column_count = len(list_feature_names(with_encoder=encoder_features is not None))
    features = np.empty((len(candidates.cells), column_count), np.float32)
    extract_local_features(shard, candidates, statistics.table, statistics.word_features, features)
    extract_context_features(shard, candidates, candidates.average_posteriors(), features, LOCAL_FEATURE_COUNT)
    if encoder_features is not None:
        column, values = (
            LOCAL_FEATURE_COUNT + CONTEXT_FEATURE_COUNT,
            np.ascontiguousarray(encoder_features[:, candidates.cells["cell"]]),
        )
        features[:, column : column + len(encoder_features)] = values.T
        extract_context_features(
            shard, candidates, values[ENCODER.probability], features, column + len(encoder_features)
        )
    return CandidateFeatures(shard, candidates, features)


def drop_encoder_features(candidate_features: CandidateFeatures) -> CandidateFeatures:
    """Return the same candidates with only the features of the statistical classifier."""
    return candidate_features._replace(
        features=np.ascontiguousarray(candidate_features.features[:, : LOCAL_FEATURE_COUNT + 2 * CONTEXT_FEATURE_COUNT])
    )


def score_candidates(
    candidate_features: CandidateFeatures, statistics: JointModelStatistics, classifier: LinkClassifier
) -> NDArray[np.float32]:
    """Return the link probability of each candidate."""
    indicator_hmm = statistics.hmm if classifier.is_adapted else None
    probabilities = predict_probabilities(
        classifier.first,
        build_first_pass_inputs(candidate_features, indicator_hmm),
        np.arange(len(candidate_features.features)),
    )
    uncertain_indices = find_uncertain_indices(probabilities)
    probabilities[uncertain_indices] = predict_probabilities(
        classifier.second, build_second_pass_inputs(candidate_features, indicator_hmm, probabilities), uncertain_indices
    )
    return probabilities


def build_first_pass_inputs(
    candidate_features: CandidateFeatures, indicator_hmm: HmmParameters | None
) -> ClassifierInputs:
    """Include indicators for the word classes of `indicator_hmm`, unless it is None."""
    return ClassifierInputs(
        candidate_features.features,
        _extract_indicators(candidate_features, indicator_hmm, LOCAL_FEATURE_COUNT),
        candidate_features.first_pass_feature_count,
    )


def build_second_pass_inputs(
    candidate_features: CandidateFeatures, indicator_hmm: HmmParameters | None, probabilities: NDArray[np.float32]
) -> ClassifierInputs:
    """Fill the last context features in place, from the first pass's `probabilities`."""
    extract_context_features(
        candidate_features.shard,
        candidate_features.candidates,
        probabilities,
        candidate_features.features,
        candidate_features.first_pass_feature_count,
    )
    return ClassifierInputs(
        candidate_features.features,
        _extract_indicators(candidate_features, indicator_hmm, candidate_features.first_pass_feature_count),
        candidate_features.features.shape[1],
    )


def find_uncertain_indices(probabilities: NDArray[np.float32]) -> NDArray[np.int64]:
    return np.flatnonzero((probabilities > 1 - CERTAINTY_THRESHOLD) & (probabilities < CERTAINTY_THRESHOLD))


def _extract_indicators(
    candidate_features: CandidateFeatures, indicator_hmm: HmmParameters | None, context_column: int
) -> NDArray[np.int32]:
    shard, candidates, features = candidate_features
    if indicator_hmm is None:
        return np.empty((len(features), 0), np.int32)
    return extract_indicator_features(
        shard, candidates, indicator_hmm, features[:, context_column : context_column + CONTEXT_FEATURE_COUNT]
    )
