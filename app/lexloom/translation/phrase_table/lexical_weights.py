"""Word translation probabilities estimated from the links, and the lexical weights of phrase pairs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.kernel import inline_kernel
from lexloom.translation.bitext import Bitext, compute_link_targets

MIN_UNLINKED_FRACTION, MIN_RELIABLE_FREQUENCY = 0.25, 10
"""A word counts as often unlinked from this fraction of its occurrences, which is reliable from this frequency."""


class LexicalTable(NamedTuple):
    """Source word s has the translations `offsets[s]:offsets[s + 1]`, in descending probability."""

    offsets: NDArray[np.int64]
    targets: NDArray[np.int32]
    forward: NDArray[np.float32]
    """P(target | source)"""
    backward: NDArray[np.float32]
    """P(source | target)"""
    frequencies: NDArray[np.int64]
    unlinked: NDArray[np.float32]
    """The fraction of each source word's occurrences that have no link."""


class LexicalScores(NamedTuple):
    """Each token's log probability given the tokens it is linked to."""

    source: NDArray[np.float32]
    target: NDArray[np.float32]


@inline_kernel
def compute_lexical_weight(scores: NDArray[np.float32], start: int, length: int) -> float:
    """Sum the token scores over a span, which is valid because a phrase pair contains all links of its words."""
    total = 0.0
    for offset in range(start, start + length):
        total += scores[offset]
    return total


def estimate_lexical_table(
    bitext: Bitext, source_vocabulary_size: int, target_vocabulary_size: int
) -> tuple[LexicalTable, LexicalScores]:
    source_offsets, target_offsets = bitext.linked_sources, compute_link_targets(bitext)
    keys = bitext.source[source_offsets].astype(np.int64) * target_vocabulary_size + bitext.target[target_offsets]
    keys, entry_of_link, counts = np.unique(keys, return_inverse=True, return_counts=True)
    sources, targets = np.divmod(keys, target_vocabulary_size)
    source_null_counts = np.bincount(np.delete(bitext.source, source_offsets), minlength=source_vocabulary_size)
    target_null_counts = np.bincount(np.delete(bitext.target, target_offsets), minlength=target_vocabulary_size)
    forward = counts / (np.bincount(sources, counts, source_vocabulary_size) + source_null_counts)[sources]
    backward = counts / (np.bincount(targets, counts, target_vocabulary_size) + target_null_counts)[targets]

    order = np.lexsort((-backward, -counts, sources))
    frequencies = np.bincount(bitext.source, minlength=source_vocabulary_size)
    table = LexicalTable(
        np.searchsorted(sources, np.arange(source_vocabulary_size + 1)),
        targets[order].astype(np.int32),
        forward[order].astype(np.float32),
        backward[order].astype(np.float32),
        frequencies,
        (source_null_counts / np.maximum(frequencies, 1)).astype(np.float32),
    )
    return table, LexicalScores(
        _score_tokens(bitext.source, source_offsets, backward[entry_of_link], source_null_counts),
        _score_tokens(bitext.target, target_offsets, forward[entry_of_link], target_null_counts),
    )


def _score_tokens(
    tokens: NDArray[np.int32],
    linked_offsets: NDArray[np.integer],
    probabilities: NDArray[np.float64],
    null_counts: NDArray[np.int64],
) -> NDArray[np.float32]:
    link_counts = np.bincount(linked_offsets, minlength=len(tokens))
    mean = np.bincount(linked_offsets, probabilities, len(tokens)) / np.maximum(link_counts, 1)
    null_probabilities = null_counts / max(int(null_counts.sum()), 1)
    return np.log(np.where(link_counts > 0, mean, null_probabilities[tokens])).astype(np.float32)
