"""Features of each word type, such as its frequency and link rate."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.joint.association import AssociationGradient
from lexloom.alignment.joint.training import JointModel
from lexloom.alignment.joint.vocabulary import JointVocabulary, to_code_points
from lexloom.alignment.link_classifier.feature_names import WORD
from lexloom.numeric.grouping import Matrix
from lexloom.numeric.kernel import lean_kernel


class WordFeatures(NamedTuple):
    source: Matrix
    """The `WORD` features per word id."""
    target: Matrix
    gradient: AssociationGradient


def extract_word_features(model: JointModel) -> WordFeatures:
    source, target = (np.zeros((len(side.words), 2), np.float32) for side in (model.source, model.target))
    _aggregate_link_counts(model.word_pairs.offsets, model.word_pairs.target_ids, model.table.counts, source, target)
    return WordFeatures(
        _extract_side_features(model.source, source),
        _extract_side_features(model.target, target),
        model.estimator.compute_gradient(),
    )


def _extract_side_features(vocabulary: JointVocabulary, counts: Matrix) -> Matrix:
    frequencies, stems = vocabulary.frequencies, vocabulary.stems[:, 1]
    features = np.empty((len(frequencies), len(WORD)), np.float32)
    # The 1e-4 floor keeps a large corpus within the feature range of the small pretraining corpus.
    features[:, WORD.log_frequency] = np.log(frequencies / frequencies.sum() + 1e-4) / 3 + 2
    features[:, WORD.link_rate] = (counts[:, 0] + 0.5) / (frequencies + 1)
    features[:, WORD.is_punctuation] = ~np.strings.isalnum(vocabulary.normalized_words.astype("U1"))
    features[:, WORD.rarity] = np.maximum(frequencies, 1) ** -0.5
    features[:, WORD.stem_rarity] = np.maximum(np.bincount(stems, frequencies)[stems], 1) ** -0.5
    lengths = np.maximum(np.count_nonzero(to_code_points(vocabulary.normalized_words), axis=1), 1)
    features[:, WORD.relative_length] = np.log(lengths / np.average(lengths, weights=frequencies))
    features[:, WORD.top_translation_rate] = counts[:, 1] / (frequencies + 1)
    return features


@lean_kernel
def _aggregate_link_counts(
    offsets: NDArray[np.int64],
    target_ids: NDArray[np.uint32],
    counts: NDArray[np.float32],
    source: Matrix,
    target: Matrix,
) -> None:
    """Compute each word's total expected link count (column 0) and its maximum over word pairs (column 1)."""
    for word_id in range(len(source)):
        for pair_id in range(offsets[word_id], offsets[word_id + 1]):
            if counts[pair_id] > 0:
                source[word_id, 0] += counts[pair_id]
                source[word_id, 1] = max(source[word_id, 1], counts[pair_id])
                target[target_ids[pair_id], 0] += counts[pair_id]
                target[target_ids[pair_id], 1] = max(target[target_ids[pair_id], 1], counts[pair_id])
