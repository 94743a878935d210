"""Word families from the corpus alone: average-link clustering of words that look alike and translate alike."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.morphology.evidence import WordEvidence
from lexloom.morphology.scorers import Scorer
from lexloom.morphology.word_pairs import list_word_pairs
from lexloom.numeric.grouping import IdArray, compute_offsets, find_group_argmax
from lexloom.numeric.kernel import kernel

PAIR_SCORER = "pairs"
_MIN_AVERAGE_PROBABILITY = 0.435
_UNSCORED_PAIR_WEIGHT = 0.1
"""Times the square root of the number of unscored pairs between two clusters: how many count as unrelated."""
_HEADWORD_LENGTH_PENALTY = 1.0
"""Subtracted per letter from a headword candidate's log count."""
_OCCURRENCE_WEIGHT = 0.1


class WordGraph(NamedTuple):
    """Word w has the edges `offsets[w]` to `offsets[w + 1]`. Each pair is an edge in both directions."""

    offsets: NDArray[np.int64]
    origins: IdArray
    neighbors: IdArray
    probabilities: NDArray[np.float32]
    """That the two words are forms of one lexeme."""


def build_word_graph(evidence: WordEvidence, scorer: Scorer) -> WordGraph:
    pairs = list_word_pairs(evidence)
    probabilities, word_count = scorer(PAIR_SCORER, pairs.features), len(evidence)
    origins, neighbors = np.concatenate([pairs.first, pairs.second]), np.concatenate([pairs.second, pairs.first])
    order = np.sort(origins.astype(np.int64) << 32 | np.arange(len(origins))).astype(np.int32)
    offsets = compute_offsets(np.bincount(origins, minlength=word_count))
    return WordGraph(offsets, origins[order], neighbors[order], np.tile(probabilities, 2)[order])


def find_family_heads(evidence: WordEvidence, graph: WordGraph) -> IdArray:
    """Return, for each word, the member of its family that is most like a citation form: short and uninflected."""
    edges = np.flatnonzero((graph.probabilities > _MIN_AVERAGE_PROBABILITY) & (graph.origins < graph.neighbors))
    edges = edges[np.argsort(-graph.probabilities[edges], kind="stable")]
    clusters = _cluster_words(graph, edges, _MIN_AVERAGE_PROBABILITY, _UNSCORED_PAIR_WEIGHT)
    counts = evidence.uninflected_counts + _OCCURRENCE_WEIGHT * (evidence.frequencies + 1)
    scores = np.log(counts) - _HEADWORD_LENGTH_PENALTY * evidence.lengths
    return find_group_argmax(clusters, scores, len(evidence))[clusters]


@kernel
def _cluster_words(graph: WordGraph, edges: NDArray[np.int64], threshold: float, unscored_weight: float) -> IdArray:
    """For each of `edges`, merge the clusters at its ends if the mean probability between them exceeds `threshold`."""
    clusters = np.arange(len(graph.offsets) - 1).astype(np.int32)
    next_members, sizes = clusters.copy(), np.ones(len(clusters), np.int64)  # Each cluster is a circular list.
    for edge in edges:
        small, large = clusters[graph.origins[edge]], clusters[graph.neighbors[edge]]
        if small == large:
            continue
        if sizes[small] > sizes[large]:
            small, large = large, small
        total, scored_count, member = 0.0, 0, small
        for _ in range(sizes[small]):
            for other_edge in range(graph.offsets[member], graph.offsets[member + 1]):
                if clusters[graph.neighbors[other_edge]] == large:
                    total += graph.probabilities[other_edge]
                    scored_count += 1
            member = next_members[member]
        if total > threshold * (scored_count + unscored_weight * np.sqrt(sizes[small] * sizes[large] - scored_count)):
            for _ in range(sizes[small]):
                clusters[member] = large
                member = next_members[member]
            next_members[small], next_members[large] = next_members[large], next_members[small]
            sizes[large] += sizes[small]
    return clusters
