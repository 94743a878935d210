"""A table of candidate headwords for the words of a corpus, and the support that words give each other's."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.morphology.evidence import WordEvidence
from lexloom.numeric.grouping import (
    FloatArray,
    IdArray,
    concatenate_rows,
    find_group_argmax,
    find_unique_pairs,
    sum_within_groups,
)


class HeadwordIds(dict[str, int]):
    """Ids of decomposed headwords, assigned on first access. A word of the corpus has its word id."""

    def __init__(self, evidence: WordEvidence) -> None:
        super().__init__(evidence.id_by_letters)
        self.headwords = list(evidence.letters)

    def __missing__(self, headword: str) -> int:
        headword_id = self[headword] = len(self.headwords)
        self.headwords.append(headword)
        return headword_id

    def assign_ids(self, headwords: Iterable[str]) -> IdArray:
        return np.fromiter(map(self.__getitem__, headwords), np.int32)


class Candidates(NamedTuple):
    """Parallel arrays."""

    words: IdArray
    headwords: IdArray
    weights: FloatArray

    def normalize_weights(self) -> Candidates:
        """Make the weights of each word sum to 1."""
        return self._replace(weights=self.weights / np.maximum(sum_within_groups(self.words, self.weights), 1e-30))

    def find_best_rows(self, word_count: int) -> IdArray:
        """Return each word's row of maximum weight, or -1."""
        return find_group_argmax(self.words, self.weights, word_count)


class Support(NamedTuple):
    """By candidate: the summed weights with which other words choose the same headword."""

    total: FloatArray
    same_translation: FloatArray


def compute_support(evidence: WordEvidence, candidates: Candidates, fixed: Candidates) -> Support:
    """Return the support of `candidates` from each other and from the decided words `fixed`."""
    words, headwords, weights = concatenate_rows(candidates, fixed)
    rows, columns = np.nonzero(evidence.translations.ids[words] >= 0)
    fractions = np.sqrt(evidence.translations.fractions[words[rows], columns])
    senses = find_unique_pairs(headwords[rows], evidence.translations.ids[words[rows], columns])
    votes = weights[rows] * fractions
    shared_votes: NDArray = (senses.sum_values(votes)[senses.inverse] - votes) * fractions
    totals = sum_within_groups(headwords, weights) - weights, np.bincount(rows, shared_votes, len(words))
    return Support(*(total[: len(candidates.words)].clip(0) for total in totals))
