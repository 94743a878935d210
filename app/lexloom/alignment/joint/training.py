"""EM training: Model 1 first, which is independent of word order, then the HMM."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.cell_index import WordPairs
from lexloom.alignment.forward_backward import JUMP_BUCKET_COUNT, LONG_JUMP, MAX_JUMP
from lexloom.alignment.joint.agreement import AgreementCounts, HmmParameters, run_hmm_e_step, run_model1_e_step
from lexloom.alignment.joint.association import AssociationEstimator, WordPairTable
from lexloom.alignment.joint.cognates import compute_orthographic_similarity
from lexloom.alignment.joint.dictionary_prior import compute_dictionary_support
from lexloom.alignment.joint.vocabulary import CLASS_COUNT, JointVocabulary, build_joint_vocabulary
from lexloom.alignment.links import GoldLinks
from lexloom.alignment.settings import AlignmentSupervision
from lexloom.alignment.shards import ShardedCorpus, add_counts
from lexloom.common.progress import ProgressCallback

MODEL1_ITERATIONS = 4
HMM_ITERATIONS, LARGE_CORPUS_HMM_ITERATIONS = 4, 2
LARGE_CORPUS_TOKENS = 400_000
"""A corpus with more tokens, both sides together, converges in fewer iterations."""
CLASS_JUMP_PRIOR = 20.0
"""Pseudo-counts per word class, distributed like the pooled jumps of all classes."""
UNIFORM_JUMP_WEIGHT = 0.15
"""Without this interpolation, an initially improbable jump gets no counts, and a reordered word no link."""
INCREMENTAL_MODEL1_ITERATIONS = 2
PROGRESS_LABEL = "Learning which words go together"


@dataclass
class JointModel:
    word_pairs: WordPairs
    source: JointVocabulary
    target: JointVocabulary
    table: WordPairTable
    estimator: AssociationEstimator
    jumps: NDArray[np.float32]
    """By direction, word class and jump bucket."""
    log_likelihoods: dict[str, list[float]] = field(default_factory=dict)

    @property
    def token_count(self) -> int:
        return int(self.source.frequencies.sum() + self.target.frequencies.sum())

    @property
    def hmm(self) -> HmmParameters:
        return HmmParameters(self.table.association, self.source.classes, self.target.classes, *self.jumps)


class SufficientStatistics(NamedTuple):
    """The statistics of previous training text, whose words have the lowest ids in each vocabulary."""

    counts: AgreementCounts
    jumps: NDArray[np.float32]
    frequencies: tuple[NDArray[np.int64], NDArray[np.int64]]
    classes: tuple[NDArray[np.int32], NDArray[np.int32]]


class JointTrainer:
    """Updates `model` in place, one EM iteration at a time."""

    def __init__(
        self, shards: ShardedCorpus, supervision: AlignmentSupervision, previous: SufficientStatistics | None = None
    ) -> None:
        word_pairs, corpus = shards.word_pairs, shards.corpus
        source = _build_side_vocabulary(corpus.source.words, shards.text.source, previous, 0)
        target = _build_side_vocabulary(corpus.target.words, shards.text.target, previous, 1)
        pair_count = len(word_pairs.target_ids)
        table = WordPairTable(
            np.empty(pair_count, np.float32),
            np.empty(pair_count, np.float32),
            np.empty(pair_count, np.uint8),
            compute_orthographic_similarity(word_pairs, source.words, target.words, shards.threads),
            compute_dictionary_support(
                word_pairs, source, target, supervision.dictionary, supervision.rejected, corpus.profiles
            ),
        )
        estimator = AssociationEstimator(word_pairs, source, target, shards.threads)
        estimator.initialize_associations(table)
        self.model = JointModel(
            word_pairs, source, target, table, estimator, previous.jumps if previous else _build_initial_jumps()
        )
        self._shards = shards
        self._is_supervised = np.zeros(len(corpus), np.bool_)
        self._fixed_counts: list[AgreementCounts] = [previous.counts] if previous else []

    def train_model(self, progress: ProgressCallback) -> None:
        hmm_iterations = LARGE_CORPUS_HMM_ITERATIONS if self.model.token_count > LARGE_CORPUS_TOKENS else HMM_ITERATIONS
        iterations = [self.run_model1_iteration] * MODEL1_ITERATIONS + [self.run_hmm_iteration] * hmm_iterations
        for completed_count, run_iteration in enumerate(iterations):
            progress(PROGRESS_LABEL, completed_count / len(iterations))
            run_iteration()

    def train_incrementally(self) -> None:
        """Add this corpus's counts to the previous ones. Model 1 initializes unseen words; the jumps stay fixed."""
        for _ in range(INCREMENTAL_MODEL1_ITERATIONS):
            self.run_model1_iteration()
        self._run_m_step("HMM", self._shards.map_shards(run_hmm_e_step, (self.model.hmm, self._is_supervised)))

    def set_gold_links(self, corrections: Mapping[int, GoldLinks]) -> None:
        """In later iterations, count the sure links of `corrections` in place of those pairs' posteriors."""
        shard = self._shards.build_shard(np.array(sorted(corrections)))
        cells, values = [], []
        for cell_offset, pair_index in zip(shard.cell_offsets.tolist(), shard.pair_indices.tolist(), strict=False):
            i, j = np.array(sorted(corrections[pair_index].sure), np.int64).reshape(-1, 2).T
            cells.append(cell_offset + i * self._shards.corpus.target.lengths[pair_index] + j)
            # A word's counts sum to at most 1, regardless of its number of links.
            values.append(1 / np.maximum(np.bincount(i)[i], np.bincount(j)[j]))
        self._is_supervised[shard.pair_indices] = True
        self._fixed_counts = [
            AgreementCounts(shard.cells[np.concatenate(cells)], np.concatenate(values, dtype=np.float32), 0)
        ]

    def run_model1_iteration(self) -> None:
        self._run_m_step("Model 1", self._shards.map_shards(run_model1_e_step, self.model.table.association))

    def run_hmm_iteration(self) -> None:
        jumps = self._run_m_step("HMM", self._shards.map_shards(run_hmm_e_step, (self.model.hmm, self._is_supervised)))
        pooled_jumps = jumps.sum(axis=1, keepdims=True) + _build_initial_jumps()[:, :1] * JUMP_BUCKET_COUNT
        self.model.jumps = _smooth_jumps(jumps + CLASS_JUMP_PRIOR * _normalize_rows(pooled_jumps))

    def _run_m_step(self, stage: str, shard_counts: Iterable[AgreementCounts]) -> NDArray[np.float32]:
        """Update the word pair table, and return the jump counts."""
        table, jumps = self.model.table, np.zeros_like(self.model.jumps)
        table.counts.fill(0)
        total_count = log_likelihood = 0.0
        for counts in chain(self._fixed_counts, shard_counts):
            add_counts(table.counts, counts.pair_ids, counts.values)
            total_count += float(counts.values.sum())
            log_likelihood += counts.log_likelihood
            if counts.jumps is not None:
                jumps += counts.jumps
        self.model.estimator.update_associations(table, total_count)
        self.model.log_likelihoods.setdefault(stage, []).append(log_likelihood)
        return jumps


def _build_side_vocabulary(
    words: list[str], tokens: NDArray[np.int32], previous: SufficientStatistics | None, side_index: int
) -> JointVocabulary:
    frequencies = np.bincount(tokens, minlength=len(words))
    if previous:
        frequencies[: len(previous.frequencies[side_index])] += previous.frequencies[side_index]
    return build_joint_vocabulary(words, frequencies, previous.classes[side_index] if previous else None)


def _build_initial_jumps() -> NDArray[np.float32]:
    """A jump of +1 is the most probable, and the weight halves with each position away from it."""
    weights = 0.5 ** np.abs(np.arange(JUMP_BUCKET_COUNT) - MAX_JUMP - 1)
    weights[LONG_JUMP] = 0.5
    return _smooth_jumps(np.tile(weights, (2, CLASS_COUNT, 1)))


def _smooth_jumps(jumps: NDArray[np.floating]) -> NDArray[np.float32]:
    uniform = np.ones(JUMP_BUCKET_COUNT)
    uniform[LONG_JUMP] = MAX_JUMP + 1
    return _normalize_rows(
        (1 - UNIFORM_JUMP_WEIGHT) * _normalize_rows(jumps) + UNIFORM_JUMP_WEIGHT * _normalize_rows(uniform)
    )


def _normalize_rows(weights: NDArray[np.floating]) -> NDArray[np.float32]:
    return (weights / weights.sum(axis=-1, keepdims=True)).astype(np.float32)
