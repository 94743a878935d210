"""Local features of a candidate: those of its word pair and of its two tokens.

No feature identifies a word or a language, so the weights transfer across languages. Values are roughly in [-2, 2].
"""

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH
from lexloom.alignment.joint.association import STEM_COUNT_SCALE, WordPairTable, compute_pair_prior
from lexloom.alignment.joint.candidates import ASSOCIATION_SUM, EMITTED_MASS, STATE_MASS, LinkCandidates
from lexloom.alignment.joint.cognates import MAX_SIMILARITY
from lexloom.alignment.joint.dictionary_prior import MAX_SUPPORT
from lexloom.alignment.joint.vocabulary import STEM_LEVELS
from lexloom.alignment.link_classifier.feature_names import NEIGHBOR_FEATURE_COUNT, PAIR, TOKEN, WORD
from lexloom.alignment.link_classifier.word_features import WordFeatures
from lexloom.alignment.shards import Shard, get_sentence_lengths
from lexloom.numeric.grouping import Matrix
from lexloom.numeric.kernel import inline_kernel, lean_kernel

_MAX_LEAVE_ONE_OUT = len(TOKEN)
"""A scratch column after the `TOKEN` features."""
_F, _U = np.float32, np.uint64


def extract_local_features(
    shard: Shard, candidates: LinkCandidates, table: WordPairTable, word_features: WordFeatures, features: Matrix
) -> None:
    """Fill the first columns of `features`: `PAIR`, then `TOKEN` for the source and for the target token."""
    _fill_local_features(
        shard,
        candidates,
        table,
        word_features,
        np.zeros((2, MAX_SENTENCE_LENGTH, len(TOKEN) + 1), np.float32),
        features,
    )


@inline_kernel
def compute_approximate_log(value: np.float32) -> np.float32:
    """Approximate log2(`value`) / 10 from the float's bit pattern."""
    return _F(_F(value).view(np.int32)) * _F(0.1 / (1 << 23)) - _F(12.7)


@inline_kernel
def _fill_token_features(
    word_ids: NDArray[np.int32], start: int, length: int, word_features: Matrix, token_statistics: Matrix, out: Matrix
) -> None:
    for position in range(length):
        token = start + position
        for feature in range(len(WORD)):
            out[position, feature] = word_features[word_ids[token], feature]
        for feature in range(NEIGHBOR_FEATURE_COUNT):
            boundary_value = _F(feature == WORD.is_punctuation)
            out[position, TOKEN.previous_log_frequency + 2 * feature] = (
                word_features[word_ids[token - 1], feature] if position else boundary_value
            )
            out[position, TOKEN.next_log_frequency + 2 * feature] = (
                word_features[word_ids[token + 1], feature] if position + 1 < length else boundary_value
            )
        out[position, TOKEN.emitted_mass], out[position, TOKEN.state_mass] = (
            token_statistics[token, EMITTED_MASS],
            min(token_statistics[token, STATE_MASS], _F(4)),
        )
        out[position, TOKEN.max_similarity] = out[position, TOKEN.max_support] = 0
        out[position, _MAX_LEAVE_ONE_OUT] = -1


@lean_kernel
def _fill_local_features(
    shard: Shard,
    candidates: LinkCandidates,
    table: WordPairTable,
    word_features: WordFeatures,
    token_features: NDArray[np.float32],
    features: Matrix,
) -> None:
    text, rows, columns = shard.text, token_features[0], token_features[1]
    for sentence_index in range(len(shard.pair_indices)):
        source_offset, target_offset = text.source_offsets[sentence_index], text.target_offsets[sentence_index]
        source_length, target_length = get_sentence_lengths(shard, sentence_index)
        _fill_token_features(
            text.source, source_offset, source_length, word_features.source, candidates.source_statistics, rows
        )
        _fill_token_features(
            text.target, target_offset, target_length, word_features.target, candidates.target_statistics, columns
        )
        start_index, end_index = (
            np.uint64(candidates.offsets[sentence_index]),
            np.uint64(candidates.offsets[sentence_index + 1]),
        )
        for n in range(start_index, end_index):
            cell = candidates.cells[n]
            i, j, pair_id = cell["source"], cell["target"], shard.cells[cell["cell"]]
            association, count = table.association[pair_id], table.counts[pair_id]
            stem_count = _F(table.stem_counts[pair_id]) / _F(STEM_COUNT_SCALE)
            phonetic_similarity, consonant_similarity = (
                _F(table.orthographic_similarity[pair_id, 0]) / _F(MAX_SIMILARITY),
                _F(table.orthographic_similarity[pair_id, 1]) / _F(MAX_SIMILARITY),
            )
            support = _F(max(table.dictionary_support[pair_id], 0)) / _F(MAX_SUPPORT)
            row_fraction = association / candidates.source_statistics[source_offset + i, ASSOCIATION_SUM]
            column_fraction = association / candidates.target_statistics[target_offset + j, ASSOCIATION_SUM]
            features[n, PAIR.forward_posterior], features[n, PAIR.reverse_posterior] = cell["forward"], cell["reverse"]
            features[n, PAIR.log_forward_posterior], features[n, PAIR.log_reverse_posterior] = (
                compute_approximate_log(cell["forward"] + _F(1e-5)),
                compute_approximate_log(cell["reverse"] + _F(1e-5)),
            )
            features[n, PAIR.row_fraction], features[n, PAIR.column_fraction] = row_fraction, column_fraction
            features[n, PAIR.log_row_fraction], features[n, PAIR.log_column_fraction] = (
                compute_approximate_log(row_fraction + _F(1e-5)),
                compute_approximate_log(column_fraction + _F(1e-5)),
            )
            features[n, PAIR.log_association] = compute_approximate_log(min(association, _F(2000)) + _F(0.01))
            features[n, PAIR.log_count] = _F(2) * compute_approximate_log(min(count, _F(30)) + _F(0.1))
            features[n, PAIR.log_stem_count] = _F(2) * compute_approximate_log(stem_count + _F(0.1))
            (
                features[n, PAIR.phonetic_similarity],
                features[n, PAIR.consonant_similarity],
                features[n, PAIR.dictionary_support],
            ) = phonetic_similarity, consonant_similarity, support
            features[n, PAIR.diagonal_distance] = abs(
                (_F(i) + _F(0.5)) / _F(source_length) - (_F(j) + _F(0.5)) / _F(target_length)
            ) * _F(2)
            features[n, PAIR.log_length_ratio] = _F(5) * compute_approximate_log(
                _F(source_length + 2) / _F(target_length + 2)
            )
            # Leave-one-out: subtract this cell's count, so that a rare word is scored by other sentences only.
            own_count, derivative = min(count, cell["forward"] * cell["reverse"]), _F(0)
            source_id, target_id = _U(text.source[source_offset + i]), _U(text.target[target_offset + j])
            for level in range(STEM_LEVELS + 1):
                derivative += (
                    word_features.gradient.source[source_id, level] * word_features.gradient.target[target_id, level]
                )
            leave_one_out = max(
                association / compute_pair_prior(table, word_features.gradient.priors, pair_id)
                - own_count * derivative,
                _F(0),
            )
            log_leave_one_out = features[n, PAIR.leave_one_out_association] = _F(1.4) * compute_approximate_log(
                min(leave_one_out, _F(2000)) + _F(0.05)
            )
            features[n, PAIR.leave_one_out_count] = _F(2) * compute_approximate_log(
                min(count - own_count, _F(30)) + _F(0.1)
            )
            features[n, PAIR.leave_one_out_stem_count] = _F(2) * compute_approximate_log(
                max(stem_count - own_count, _F(0)) + _F(0.1)
            )
            rows[i, _MAX_LEAVE_ONE_OUT] = max(rows[i, _MAX_LEAVE_ONE_OUT], log_leave_one_out)
            columns[j, _MAX_LEAVE_ONE_OUT] = max(columns[j, _MAX_LEAVE_ONE_OUT], log_leave_one_out)
            rows[i, TOKEN.max_similarity] = max(rows[i, TOKEN.max_similarity], phonetic_similarity)
            rows[i, TOKEN.max_support] = max(rows[i, TOKEN.max_support], support)
            columns[j, TOKEN.max_similarity] = max(columns[j, TOKEN.max_similarity], phonetic_similarity)
            columns[j, TOKEN.max_support] = max(columns[j, TOKEN.max_support], support)
        for n in range(start_index, end_index):
            i, j = candidates.cells[n]["source"], candidates.cells[n]["target"]
            features[n, PAIR.leave_one_out_row_margin] = (
                features[n, PAIR.leave_one_out_association] - rows[i, _MAX_LEAVE_ONE_OUT]
            )
            features[n, PAIR.leave_one_out_column_margin] = (
                features[n, PAIR.leave_one_out_association] - columns[j, _MAX_LEAVE_ONE_OUT]
            )
            for feature in range(len(TOKEN)):
                features[n, len(PAIR) + feature] = rows[i, feature]
            for feature in range(len(TOKEN)):
                features[n, len(PAIR) + len(TOKEN) + feature] = columns[j, feature]
