"""What the one-way models share: the translation table, the rounds of EM, and each word's final choice.

Here each source word comes from one target word or from the empty word, so a lattice has a row for each source word
and a state for each target word. The other direction is the same code on the swapped corpus.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.cell_index import offsets_of
from lexloom.alignment.classic.symmetrization import Choices, no_choices
from lexloom.alignment.forward_backward import FIRST, Lattice, Matrix, new_lattice
from lexloom.alignment.links import GoldLinks
from lexloom.alignment.shards import Shard, Shards, add_counts
from lexloom.common.progress import Progress
from lexloom.numeric.kernel import inline_kernel, lean_kernel

SMOOTHING = 15.0
"""Imagined sightings of each target word, spread over all source words, so that a rare word cannot claim its whole
sentence (Moore 2004)."""
_MOST_FOR_ONE_WORD = 0.01
"""In a tiny vocabulary, each word's share of those sightings would drown the real ones."""
_NEGLIGIBLE = 1e-7
_LEAST_PROBABILITY = 1e-12

Counts = NDArray[np.float64]


class Tally(NamedTuple):
    """Amounts to add at places in a flat table of counts."""

    places: NDArray[np.uint32]
    amounts: NDArray[np.float32]


class Words(NamedTuple):
    """What every model knows of words."""

    table: NDArray[np.float32]
    """P(source word | target word), by word pair."""
    empty: NDArray[np.float32]
    """P(source word | empty word)."""
    known: NDArray[np.bool_]
    """Which of the corpus's pairs are approved. Pair n has `known_links[known_offsets[n]:known_offsets[n + 1]]`."""
    known_offsets: NDArray[np.int64]
    known_links: NDArray[np.int64]


class Findings(NamedTuple):
    """What `record` gathers over a shard."""

    links: Tally
    filled: NDArray[np.int64]
    empty: NDArray[np.float32]
    choices: Choices
    """Left empty during training, which has no use for them."""


class Stage(NamedTuple):
    """One model. Its own parameters, beyond `Words`, are a tuple of arrays and numbers."""

    name: str
    expect: Callable[[Shard, Words, Any, Lattice, Findings], tuple[float, list[Tally]]]
    """Calls `record` for each sentence. Gives the log-likelihood, and a tally for each table in `count_shapes`."""
    count_shapes: Callable[[Any], list[tuple[int, ...]]]
    maximise: Callable[[Any, list[Counts]], Any]


class Trainer:
    """Carries the translation table from one model to the next."""

    def __init__(self, shards: Shards, corrections: Mapping[int, GoldLinks], rounds: int, progress: Progress) -> None:
        """`rounds` is how many there will be in all."""
        self.shards = shards
        self.log_likelihoods: dict[str, list[float]] = {}
        self._progress, self._steps, self._steps_done = progress, (rounds + 1) * len(shards.loaders), 0
        self._vocabulary = int(np.count_nonzero(np.bincount(shards.text.source)))
        known = sorted(corrections)
        is_known, sizes = np.zeros(len(shards.corpus), np.bool_), np.zeros(len(shards.corpus), np.int64)
        is_known[known], sizes[known] = True, [len(corrections[pair].sure) for pair in known]
        self.words = Words(
            np.full(len(shards.word_pairs.targets), 1 / self._vocabulary, np.float32),
            np.full(len(shards.corpus.source.words), 1 / self._vocabulary, np.float32),
            is_known,
            offsets_of(sizes),
            np.array([link for pair in known for link in sorted(corrections[pair].sure)], np.int64).reshape(-1, 2),
        )

    def train(self, stage: Stage, parameters: Any, rounds: int) -> Any:
        """The stage's parameters after some rounds of EM."""
        history = self.log_likelihoods.setdefault(stage.name, [])
        for _ in range(rounds):
            shapes = [self.words.table.shape, self.words.empty.shape, *stage.count_shapes(parameters)]
            counts = [np.zeros(shape) for shape in shapes]
            history.append(0.0)
            for log_likelihood, tallies, _ in self._visit(stage, parameters, choosing=False):
                history[-1] += log_likelihood
                for table, tally in zip(counts, tallies, strict=True):
                    add_counts(table.reshape(-1), *tally)
            self._learn_words(*counts[:2])
            parameters = stage.maximise(parameters, counts[2:])
        return parameters

    def choose(self, stage: Stage, parameters: Any) -> Choices:
        """Each source word's likeliest partner, with its posterior probability."""
        return join_choices(self.shards, [choices for *_, choices in self._visit(stage, parameters, choosing=True)])

    def _visit(self, stage: Stage, parameters: Any, *, choosing: bool) -> Iterator[tuple[float, list[Tally], Choices]]:
        for result in self.shards.map(_expect, (stage.expect, self.words, parameters, choosing)):
            self._progress(f"Training {stage.name}", self._steps_done / self._steps)
            self._steps_done += 1
            yield result

    def _learn_words(self, links: Counts, empty: Counts) -> None:
        smoothing = (min(SMOOTHING, _MOST_FOR_ONE_WORD * self._vocabulary), self._vocabulary)
        totals = np.zeros(len(self.shards.corpus.target.words))
        _normalise(links, self.shards.word_pairs.targets, totals, *smoothing, self.words.table)
        _normalise(empty, np.zeros(len(empty), np.uint32), np.zeros(1), *smoothing, self.words.empty)


def join_choices(shards: Shards, parts: list[Choices]) -> Choices:
    """The shards' choices laid along the whole corpus's source tokens."""
    side = shards.corpus.source
    joined, trained = no_choices(side.tokens), np.repeat(shards.corpus.trainable, side.lengths)
    joined.partners[trained] = np.concatenate([part.partners for part in parts])
    joined.confidences[trained] = np.concatenate([part.confidences for part in parts])
    return joined


def dense_tally(counts: NDArray[np.floating]) -> Tally:
    return Tally(np.arange(counts.size, dtype=np.uint32), counts.astype(np.float32).reshape(-1))


def _expect(shard: Shard, model: tuple[Callable, Words, Any, bool]) -> tuple[float, list[Tally], Choices]:
    expect, words, parameters, choosing = model
    cells, tokens = len(shard.cells) + 1, len(shard.text.source)
    links = Tally(np.empty(cells, np.uint32), np.empty(cells, np.float32))
    choices = no_choices(shard.text.source if choosing else ())
    found = Findings(links, np.zeros(1, np.int64), np.empty(tokens, np.float32), choices)
    log_likelihood, own = expect(shard, words, parameters, new_lattice(), found)
    links = Tally(links.places[: found.filled[0]], links.amounts[: found.filled[0]])
    return log_likelihood, [links, Tally(shard.text.source.astype(np.uint32), found.empty), *own], found.choices


@lean_kernel
def _normalise(
    counts: Counts,
    groups: NDArray[np.uint32],
    totals: Counts,
    smoothing: float,
    outcomes: int,
    out: NDArray[np.float32],
) -> None:
    for entry in range(len(counts)):
        totals[groups[entry]] += counts[entry]
    for entry in range(len(counts)):
        total = totals[groups[entry]] + smoothing + _LEAST_PROBABILITY
        out[entry] = max((counts[entry] + smoothing / outcomes) / total, _LEAST_PROBABILITY)


@inline_kernel
def sentence_size(shard: Shard, n: int) -> tuple[int, int]:
    """Its source and target lengths: the lattice's rows and states."""
    source, target = shard.text.source_offsets, shard.text.target_offsets
    return source[n + 1] - source[n], target[n + 1] - target[n]


@inline_kernel
def opposite(position: int, length: int, other_length: int) -> int:
    """The position in the other sentence that lies on the diagonal."""
    return (2 * position + 1) * other_length // (2 * length)


@inline_kernel
def load_cells(shard: Shard, n: int, table: NDArray[np.float32], weight: float, matrix: Matrix) -> None:
    """Fill a lattice's matrix with the table's value for each cell, times `weight`."""
    rows, states = sentence_size(shard, n)
    for row in range(rows):
        first = shard.cell_offsets[n] + row * states
        for state in range(states):
            matrix[row, np.uint64(FIRST + state)] = np.float32(weight) * table[shard.cells[np.uint64(first + state)]]


@inline_kernel
def load_sentence(shard: Shard, n: int, words: Words, linked: float, empty: float, lattice: Lattice) -> None:
    """Set the translation probabilities, times a weight for links and another for the empty word."""
    load_cells(shard, n, words.table, linked, lattice.emission)
    for row in range(sentence_size(shard, n)[0]):
        lattice.empty[row] = empty * words.empty[shard.text.source[shard.text.source_offsets[n] + row]]


@inline_kernel
def best_state(matrix: Matrix, row: int, rows: int, states: int) -> int:
    """The state with the row's highest value. Among equals, such as a repeated word, the nearest to the diagonal."""
    centre = opposite(row, rows, states)
    best, highest = 0, np.float32(-1)
    for state in range(states):
        value = matrix[row, np.uint64(FIRST + state)]
        if value >= highest and (value > highest or abs(state - centre) < abs(best - centre)):
            best, highest = state, value
    return best


@inline_kernel
def record(shard: Shard, n: int, words: Words, posterior: Matrix, found: Findings) -> None:
    """Count a sentence's links and note each word's choice. An approved pair counts the links that it was given."""
    rows, states = sentence_size(shard, n)
    place = shard.places[n]
    if words.known[place]:
        for row in range(rows):
            for state in range(states):
                posterior[row, FIRST + state] = 0
        for link in range(words.known_offsets[place], words.known_offsets[place + 1]):
            posterior[words.known_links[link, 0], FIRST + words.known_links[link, 1]] = 1
    filled = found.filled[0]
    for row in range(rows):
        first, token = shard.cell_offsets[n] + row * states, shard.text.source_offsets[n] + row
        linked = np.float32(0)
        for state in range(states):
            amount = posterior[row, np.uint64(FIRST + state)]
            found.links.places[np.uint64(filled)] = shard.cells[np.uint64(first + state)]
            found.links.amounts[np.uint64(filled)] = amount
            filled += amount > np.float32(_NEGLIGIBLE)
            linked += amount
        found.empty[token] = max(1.0 - float(linked), 0.0)
        if len(found.choices.partners):
            best = best_state(posterior, row, rows, states)
            if posterior[row, FIRST + best] >= found.empty[token]:
                found.choices.partners[token] = best
                found.choices.confidences[token] = min(posterior[row, FIRST + best], 1)
    found.filled[0] = filled
