"""The encoder's ensemble weight for a corpus. Its pretraining data may lack one of the languages."""

import numpy as np

from lexloom.alignment.encoder.features import extract_encoder_features
from lexloom.alignment.encoder.similarity import SimilarityCache
from lexloom.alignment.joint.agreement import HmmParameters
from lexloom.alignment.joint.candidates import find_candidates
from lexloom.alignment.link_classifier.feature_names import ENCODER
from lexloom.alignment.shards import ShardedCorpus
from lexloom.common.progress import ProgressCallback, scale_progress

SAMPLE_PAIRS = 100
MIN_POSTERIOR, MIN_ENCODER_PROBABILITY = 0.9, 0.3
AGREEMENT_KNOTS, WEIGHT_KNOTS = (0.25, 0.8, 0.95), (0, 0.5, 1)
PRIOR_AGREEMENT, PRIOR_LINKS = 0.95, 10
"""The prior agreement and its pseudo-count, for a corpus too small to have confident links."""


def estimate_encoder_weight(
    similarities: SimilarityCache, shards: ShardedCorpus, hmm: HmmParameters, progress: ProgressCallback
) -> float:
    """Return a weight in [0, 1], from the fraction of high-posterior links that the encoder also predicts.

    It is estimated on a sample. If it is positive, the rest of the corpus is encoded too.
    """
    corpus, pair_indices = shards.corpus, np.flatnonzero(shards.corpus.trainable)
    sample = shards.build_shard(pair_indices[:: len(pair_indices) // SAMPLE_PAIRS + 1])
    similarities.compute_missing(sample.pair_indices.tolist(), scale_progress(progress, 0, 0.02))
    candidates = find_candidates(sample, hmm)
    probabilities = extract_encoder_features(similarities, sample)[ENCODER.probability, candidates.cells["cell"]]
    sentence_indices = np.repeat(np.arange(len(sample.pair_indices)), np.diff(candidates.offsets))
    source_ids = sample.text.source[sample.text.source_offsets[sentence_indices] + candidates.cells["source"]]
    target_ids = sample.text.target[sample.text.target_offsets[sentence_indices] + candidates.cells["target"]]
    words = ((corpus.source.words[i], corpus.target.words[j]) for i, j in zip(source_ids, target_ids, strict=True))
    # Every model matches punctuation and identical strings, in any language.
    is_informative = np.array(
        [source != target and any(map(str.isalpha, source)) for source, target in words], np.bool_
    )
    # A singleton's posterior reflects only its position, so it is not a reliable reference.
    is_informative &= (corpus.source.frequencies[source_ids] > 1) & (corpus.target.frequencies[target_ids] > 1)
    agrees = probabilities[is_informative & (candidates.average_posteriors() > MIN_POSTERIOR)] > MIN_ENCODER_PROBABILITY
    agreement = (agrees.sum() + PRIOR_AGREEMENT * PRIOR_LINKS) / (len(agrees) + PRIOR_LINKS)
    encoder_weight = float(np.interp(agreement, AGREEMENT_KNOTS, WEIGHT_KNOTS))
    if encoder_weight:
        similarities.compute_missing(pair_indices.tolist(), scale_progress(progress, 0.02, 1))
    return encoder_weight
