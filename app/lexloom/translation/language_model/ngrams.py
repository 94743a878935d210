"""Interpolated modified Kneser-Ney n-gram models (Chen and Goodman 1998) over integer symbols.

    P(w | h) = (a(h w) - D(a(h w))) / a(h *) + backoff(h) * P(w | h without its first word)

`a` is the plain count for the longest n-grams and those that begin a sentence, and otherwise the number of
distinct symbols seen before the n-gram. A model is a trie with suffix links, so a history is one integer.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.grouping import compute_offsets
from lexloom.numeric.kernel import inline_kernel, kernel

UNKNOWN_SYMBOL, BOS, EOS = -3, -2, -1
SKIP_SYMBOL = -4
"""Marks a token that has no symbol in this model's factor."""
FIRST_WORD_NODE = 4
"""Symbol s is the node `root + FIRST_WORD_NODE + s`."""
FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)
"""For counts of 0, 1, 2 and more, where a text is too small to estimate them."""

NODE_DTYPE = np.dtype([("log_probability", "<f4"), ("backoff", "<f4"), ("suffix", "<i4"), ("first_child", "<i4")])
"""A node's children end where the next node's begin, so each model has one sentinel node at its end."""


class NgramTrie(NamedTuple):
    """One or more models. Nodes are in order of length, and a node's children are sorted by symbol."""

    nodes: NDArray[np.void]
    """Natural logarithms. A root is the empty n-gram, and has the suffix -1."""
    symbols: NDArray[np.int32]
    """Each node's last symbol."""
    roots: NDArray[np.int32]


def estimate_ngrams(
    tokens: NDArray[np.int32],
    offsets: NDArray[np.int64],
    vocabulary_size: int,
    order: int,
    max_unpruned_order: int | None = None,
) -> NgramTrie:
    """A model of the sentences `tokens[offsets[n]:offsets[n + 1]]`, whose symbols are below `vocabulary_size`.

    An n-gram longer than `max_unpruned_order` that occurs only once is pruned, and its count goes to the back-off.
    """
    levels = _count_ngrams(_add_sentence_boundaries(tokens, offsets), vocabulary_size - UNKNOWN_SYMBOL, order)
    keep_masks = [
        np.ones(1, np.bool_),
        *((level_counts.counts > 1) | (n < (max_unpruned_order or order)) for n, level_counts in enumerate(levels)),
    ]
    starts = compute_offsets(np.array([*map(np.count_nonzero, keep_masks)]))
    nodes, symbols = np.zeros(starts[-1] + 1, NODE_DTYPE), np.zeros(starts[-1] + 1, np.int32)
    nodes["suffix"][0], nodes["first_child"] = -1, starts[-1]
    lower_order = np.array([1 / (vocabulary_size + 2)])
    for n, level in enumerate(levels):
        counts = level.counts
        if n + 1 < len(levels):
            continuation_counts = np.bincount(levels[n + 1].suffixes, minlength=len(counts))
            counts = np.where(continuation_counts > 0, continuation_counts, counts)
        discounts = np.where(keep_masks[n + 1], estimate_discounts(counts)[np.minimum(counts, 3)], counts)
        totals = np.bincount(level.contexts, counts, len(lower_order))
        discounted_mass = np.bincount(level.contexts, discounts, len(lower_order))
        backoffs = np.divide(discounted_mass, totals, out=np.ones(len(totals)), where=totals > 0)
        discounted_probabilities = (counts - discounts) / np.maximum(totals, 1)[level.contexts]
        lower_order = discounted_probabilities + backoffs[level.contexts] * lower_order[level.suffixes]

        parents, children = nodes[starts[n] : starts[n + 1]], nodes[starts[n + 1] : starts[n + 2]]
        child_counts = np.bincount(level.contexts[keep_masks[n + 1]], minlength=len(backoffs))[keep_masks[n]]
        parents["backoff"] = np.log(backoffs[keep_masks[n]])
        parents["first_child"] = starts[n + 1] + np.cumsum(child_counts) - child_counts
        children["log_probability"] = np.log(lower_order[keep_masks[n + 1]])
        children["suffix"] = starts[n] - 1 + np.cumsum(keep_masks[n])[level.suffixes[keep_masks[n + 1]]]
        symbols[starts[n + 1] : starts[n + 2]] = level.symbols[keep_masks[n + 1]] + UNKNOWN_SYMBOL
    return NgramTrie(nodes, symbols, np.zeros(1, np.int32))


def estimate_discounts(counts: NDArray[np.integer]) -> NDArray[np.float64]:
    """Estimate the modified Kneser-Ney discounts for counts 0, 1, 2 and 3+ from the counts of counts 1 to 4."""
    n = np.bincount(np.minimum(counts, 5), minlength=5)
    if n[1:5].all():
        y = n[1] / (n[1] + 2 * n[2])
        discounts = np.array([0, *(k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3))])
        if (discounts[1:] > 0).all():
            return discounts
    return np.array(FALLBACK_DISCOUNTS)


def concatenate_tries(models: Sequence[NgramTrie]) -> NgramTrie:
    """Concatenate single models into one set of arrays, so that a kernel can loop over `roots`."""
    roots = compute_offsets([len(model.nodes) for model in models]).astype(np.int32)
    nodes = np.concatenate([model.nodes for model in models])
    for root, end in pairwise(roots):
        nodes["first_child"][root:end] += root
        nodes["suffix"][root + 1 : end] += root
    return NgramTrie(nodes, np.concatenate([model.symbols for model in models]), roots[:-1])


@inline_kernel
def score_symbol(nodes: NDArray[np.void], symbols: NDArray[np.int32], state: int, symbol: int) -> tuple[float, int]:
    """Return the log probability of `symbol` in `state`, and the next state."""
    score = 0.0
    node_index = -1
    while node_index < 0:
        history = nodes[np.uint64(state)]
        if history["suffix"] < 0:
            node_index = state + FIRST_WORD_NODE + symbol
        else:
            low = np.int64(history["first_child"])
            size = nodes[np.uint64(state + 1)]["first_child"] - low
            while size > 1:
                half = size >> 1
                low += half * (symbols[np.uint64(low + half)] <= symbol)
                size -= half
            if size == 1 and symbols[np.uint64(low)] == symbol:
                node_index = int(low)
            else:
                score += history["backoff"]
                state = history["suffix"]
    node = nodes[np.uint64(node_index)]
    has_children = nodes[np.uint64(node_index + 1)]["first_child"] > node["first_child"]
    return score + node["log_probability"], node_index if has_children else node["suffix"]


@kernel
def score_symbols(ngrams: NgramTrie, sentence: NDArray[np.int32]) -> NDArray[np.float64]:
    """The first model's log probability for each symbol of a sentence, and then for its end."""
    scores = np.empty(len(sentence) + 1)
    state = FIRST_WORD_NODE + BOS
    for i in range(len(scores)):
        scores[i], state = score_symbol(ngrams.nodes, ngrams.symbols, state, sentence[i] if i < len(sentence) else EOS)
    return scores


class _NgramCounts(NamedTuple):
    """The n-grams of one order. `contexts` and `suffixes` index the n-grams of the next lower order."""

    contexts: NDArray[np.integer]
    symbols: NDArray[np.integer]
    suffixes: NDArray[np.integer]
    counts: NDArray[np.integer]


def _add_sentence_boundaries(tokens: NDArray[np.int32], offsets: NDArray[np.int64]) -> NDArray[np.int32]:
    """Wrap each non-empty sentence in `BOS` and `EOS`, and shift the symbols so that they start at 0."""
    boundaries = np.unique(offsets)
    markers = np.tile(np.array([EOS, BOS], np.int32), len(boundaries))
    text = np.insert(tokens, np.repeat(boundaries, 2), markers)[1:-1]
    return text[text != SKIP_SYMBOL] - UNKNOWN_SYMBOL


def _count_ngrams(text: NDArray[np.int32], symbol_count: int, order: int) -> list[_NgramCounts]:
    counts = np.bincount(text, minlength=symbol_count)
    counts[BOS - UNKNOWN_SYMBOL] = 0
    levels = [
        _NgramCounts(
            np.zeros(symbol_count, np.int64), np.arange(symbol_count), np.zeros(symbol_count, np.int64), counts
        )
    ]
    ngram_ids = text.astype(np.int64)
    end_offsets = np.arange(len(text))
    for _ in range(1, order):
        end_offsets = end_offsets[text[end_offsets] != EOS - UNKNOWN_SYMBOL] + 1
        keys, ids, counts = np.unique(ngram_ids[end_offsets - 1] * symbol_count + text[end_offsets], False, True, True)
        suffixes = np.empty(len(keys), np.int64)
        suffixes[ids] = ngram_ids[end_offsets]
        ngram_ids[end_offsets] = ids
        levels.append(
            _NgramCounts(*(column.astype(np.int32) for column in (*np.divmod(keys, symbol_count), suffixes, counts)))
        )
    return levels
