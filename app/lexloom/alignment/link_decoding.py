"""Decode links from candidate posteriors or classifier scores."""

from typing import NamedTuple

from lexloom.alignment.joint.agreement import HmmParameters
from lexloom.alignment.joint.candidates import find_candidates
from lexloom.alignment.joint.training import LARGE_CORPUS_TOKENS
from lexloom.alignment.link_classifier.classifier import (
    JointModelStatistics,
    LinkClassifier,
    drop_encoder_features,
    extract_candidate_features,
    score_candidates,
)
from lexloom.alignment.link_classifier.feature_names import ENCODER
from lexloom.alignment.shards import Shard, ShardLinks
from lexloom.numeric.grouping import Matrix

JOINT_THRESHOLD = 0.45
PRETRAINED_THRESHOLD = 0.38
"""Below 0.5: the pretrained weights were fitted to sure links only, and most annotators link more than those."""
ENCODER_THRESHOLD = 0.25
ADAPTED_THRESHOLD = 0.4
SMALL_CORPUS_TOKENS = 1000
"""Smaller than any corpus the classifier was trained on. Below it, scores back off to the posteriors or the encoder."""


class ClassifierEnsemble(NamedTuple):
    statistical_classifier: LinkClassifier
    encoder_classifier: LinkClassifier | None = None
    """Also reads the encoder features."""
    encoder_weight: float = 0.0
    """The interpolation weight of `encoder_classifier`."""

    @property
    def threshold(self) -> float:
        if self.statistical_classifier.is_adapted:
            return ADAPTED_THRESHOLD
        return self.encoder_weight * ENCODER_THRESHOLD + (1 - self.encoder_weight) * PRETRAINED_THRESHOLD


def decode_from_posteriors(shard: Shard, hmm: HmmParameters) -> ShardLinks:
    candidates = find_candidates(shard, hmm)
    return candidates.select_links(candidates.average_posteriors(), JOINT_THRESHOLD)


def decode_with_classifiers(
    shard: Shard, model: tuple[JointModelStatistics, ClassifierEnsemble], encoder_features: Matrix | None = None
) -> ShardLinks:
    statistics, ensemble = model
    wide = (
        ensemble.statistical_classifier.is_adapted
        or encoder_features is not None
        or statistics.token_count <= LARGE_CORPUS_TOKENS
    )
    features = extract_candidate_features(shard, statistics, encoder_features, wide=wide)
    probabilities = score_candidates(drop_encoder_features(features), statistics, ensemble.statistical_classifier)
    backoff_weight = max(0, 1 - statistics.token_count / SMALL_CORPUS_TOKENS)
    probabilities += backoff_weight * (features.candidates.average_posteriors() - probabilities)
    if ensemble.encoder_classifier and encoder_features is not None:
        encoder_probabilities = score_candidates(features, statistics, ensemble.encoder_classifier)
        encoder_probabilities += backoff_weight * (
            encoder_features[ENCODER.probability, features.candidates.cells["cell"]] - encoder_probabilities
        )
        probabilities += ensemble.encoder_weight * (encoder_probabilities - probabilities)
    return features.candidates.select_links(probabilities, ensemble.threshold)
