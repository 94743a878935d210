"""Model-independent features from the encoder's similarities."""

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.encoder.similarity import SimilarityCache
from lexloom.alignment.link_classifier.feature_names import ENCODER
from lexloom.alignment.shards import Shard
from lexloom.numeric.grouping import Matrix


def extract_encoder_features(similarities: SimilarityCache, shard: Shard) -> Matrix:
    """Return an array indexed by `ENCODER` feature and cell."""
    return np.concatenate(
        [_extract_pair_features(channels) for channels in similarities.load_similarities(shard.pair_indices.tolist())],
        axis=1,
    )


def _extract_pair_features(channels: NDArray[np.float32]) -> Matrix:
    cosine, forward, reverse = np.moveaxis(channels, -1, 0)
    # The mean and variance of cosines differ between models, so they are standardized per sentence pair.
    z_scores = (cosine - cosine.mean()) / (cosine.std() + 0.01)
    row_max, column_max = z_scores.max(axis=1, keepdims=True), z_scores.max(axis=0, keepdims=True)
    features = {
        "probability": np.sqrt(forward * reverse),
        "forward_softmax": forward,
        "reverse_softmax": reverse,
        "log_forward_softmax": np.log(forward + 1e-5) / 6,
        "log_reverse_softmax": np.log(reverse + 1e-5) / 6,
        "cosine_z_score": z_scores / 2,
        "row_margin": (z_scores - row_max) / 2,
        "column_margin": (z_scores - column_max) / 2,
    }
    return np.stack([features[name].ravel() for name in ENCODER._fields])
