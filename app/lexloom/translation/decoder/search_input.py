"""The weighted input of the beam search for one sentence, and its future score estimates."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.embeddings import to_int64
from lexloom.numeric.grouping import Matrix
from lexloom.numeric.kernel import lean_kernel
from lexloom.translation.language_model.ngrams import SKIP_SYMBOL, NgramTrie, score_symbol
from lexloom.translation.neural.neural_joint_model import NeuralJointModel, score_target_word
from lexloom.translation.phrase_table.extraction import MAX_PHRASE_SUBWORDS, ORIENTATION_COUNT


class SearchInput(NamedTuple):
    """One sentence's options with weighted scores. Option 0 represents the start of the sentence."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    offsets: NDArray[np.int64]
    """Option n outputs the rows `offsets[n]:offsets[n + 1]` of `symbols`."""
    symbols: NDArray[np.int32]
    """A column for each n-gram model."""
    anchors: NDArray[np.int64]
    """For each row of `symbols`, the source token at the center of the joint model's window."""
    source_hidden: Matrix
    scores: NDArray[np.float64]
    """Each option's score from the features that are independent of adjacent options."""
    orientations: NDArray[np.float64]
    """Each option's score for each orientation to the previous phrase, and then to the next."""
    jumps: NDArray[np.float64]
    """The score for going from one phrase's end to the next one's start, or to the end of the sentence."""
    inversion_costs: NDArray[np.float64]
    """As in `ReorderingScores`."""
    inversion_weight: float
    distortion_weight: float
    """Already part of `jumps`; used here to estimate future distortion."""
    model_weights: NDArray[np.float64]
    """For each n-gram model, and then the joint model."""


class FutureScoreEstimates(NamedTuple):
    scores: NDArray[np.float64]
    """Each option's score with an empty history."""
    ranked_options: NDArray[np.int64]
    span_offsets: NDArray[np.int64]
    """Offsets into `ranked_options`, by span index: `start * MAX_PHRASE_SUBWORDS + length - 1`."""
    future_scores: NDArray[np.float64]
    """The estimated best score for translating tokens i:j."""


def estimate_future_scores(
    search_input: SearchInput, ngrams: NgramTrie, joint_model: NeuralJointModel
) -> FutureScoreEstimates:
    size, scores, orientation_scores = (
        len(search_input.jumps) - 1,
        search_input.scores.copy(),
        search_input.orientations,
    )
    _add_word_scores(search_input, ngrams, joint_model, scores)
    spans = search_input.starts * MAX_PHRASE_SUBWORDS + search_input.ends - search_input.starts - 1
    ranked_options = np.lexsort((-scores, spans))[1:]
    span_offsets = np.searchsorted(spans[ranked_options], np.arange(size * MAX_PHRASE_SUBWORDS + 1))
    has_options = np.diff(span_offsets) > 0
    best, best_options = np.full(len(has_options), -np.inf), ranked_options[span_offsets[:-1][has_options]]
    best[has_options] = scores[best_options] + orientation_scores[best_options].reshape(-1, 2, ORIENTATION_COUNT).max(
        axis=2
    ).sum(axis=1)
    future_scores = np.zeros((size + 1, size + 1))
    _fill_future_scores(best, future_scores)
    return FutureScoreEstimates(scores, ranked_options, span_offsets, future_scores)


@lean_kernel
def _add_word_scores(
    search_input: SearchInput, ngrams: NgramTrie, joint_model: NeuralJointModel, estimates: NDArray[np.float64]
) -> None:
    """Add each option's weighted n-gram and joint model scores, with an empty history, to `estimates`."""
    nodes, node_symbols, offsets, symbols = ngrams.nodes, ngrams.symbols, search_input.offsets, search_input.symbols
    for model in range(len(ngrams.roots)):
        for option in range(len(estimates)):
            state = to_int64(ngrams.roots[model])
            for offset in range(offsets[option], offsets[option + 1]):
                if symbols[offset, model] != SKIP_SYMBOL:
                    score, state = score_symbol(nodes, node_symbols, state, symbols[offset, model])
                    estimates[option] += search_input.model_weights[model] * score
    _, rows, _, history, output = joint_model
    anchors, source_hidden = search_input.anchors, search_input.source_hidden
    for option in range(len(estimates)):
        history_rows = (len(output), len(output), len(output))
        for offset in range(offsets[option], offsets[option + 1]):
            word = to_int64(rows[symbols[offset, 0]])
            score = score_target_word(source_hidden, history, output, anchors[offset], history_rows, word)
            estimates[option] += search_input.model_weights[-1] * score
            history_rows = (word, history_rows[0], history_rows[1])


@lean_kernel
def _fill_future_scores(span_scores: NDArray[np.float64], future_scores: NDArray[np.float64]) -> None:
    """future_scores[i, j] = max over k of (the best option for i:k) + future_scores[k, j]."""
    for start in range(len(future_scores) - 2, -1, -1):
        for end in range(start + 1, len(future_scores)):
            best = -np.inf
            for length in range(1, min(MAX_PHRASE_SUBWORDS, end - start) + 1):
                best = max(
                    best, span_scores[start * MAX_PHRASE_SUBWORDS + length - 1] + future_scores[start + length, end]
                )
            future_scores[start, end] = best
