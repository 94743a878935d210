"""Stack decoding by beam search (Koehn 2004).

Stack n holds hypotheses that cover n source tokens. It is filled lazily, as in cube pruning: every extension of an
earlier hypothesis is ranked by an estimate, and only the best are scored by the n-gram models and the joint model.
Hypotheses with the same state are recombined, and the worse ones are retained for the n-best list.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.embeddings import PADDING_ROW, to_int64
from lexloom.numeric.hashing import find_slot, update_hash
from lexloom.numeric.heap import pop_heap, push_heap, replace_heap_top
from lexloom.numeric.kernel import inline_kernel, lean_kernel
from lexloom.translation.decoder.coverage import classify_orientation, estimate_min_distortion, update_coverage
from lexloom.translation.decoder.search_input import FutureScoreEstimates, SearchInput, estimate_future_scores
from lexloom.translation.language_model.ngrams import BOS, EOS, FIRST_WORD_NODE, SKIP_SYMBOL, NgramTrie, score_symbol
from lexloom.translation.neural.neural_joint_model import HISTORY_LENGTH, NeuralJointModel, score_target_word
from lexloom.translation.phrase_table.extraction import MAX_PHRASE_SUBWORDS, MONOTONE, ORIENTATION_COUNT

HYPOTHESIS_DTYPE = np.dtype(
    [
        ("score", "<f8"),
        ("future_score", "<f8"),
        ("inversion_cost", "<f8"),
        ("window", "<i8"),
        ("gap", "<i4"),
        ("option", "<i4"),
        ("previous", "<i4"),
        ("recombined", "<i4"),
        ("orientation", "<i4"),
    ],
    align=True,
)
"""Hypothesis 0 is the empty one, and uses option 0. `recombined` links a list from the best hypothesis to -1."""


class BeamSettings(NamedTuple):
    stack_size: int
    """Hypotheses kept in a stack."""
    pop_limit: int
    """Extensions fully scored for a stack."""
    threshold: float
    """The maximum score difference from the best extension."""
    distortion_limit: int
    """A phrase that does not start at the gap must end within this many tokens of it. At most 48."""


class SearchLattice(NamedTuple):
    hypotheses: NDArray[np.void]
    model_scores: NDArray[np.float32]
    """Each hypothesis's unweighted scores for its last option."""
    final_hypotheses: NDArray[np.int64]
    """The best hypothesis of each state that covers the whole sentence, in descending score."""


class _HypothesisStacks(NamedTuple):
    members: NDArray[np.int64]
    sizes: NDArray[np.int64]
    hypotheses: NDArray[np.void]
    """This and the rest have a row for each hypothesis."""
    model_scores: NDArray[np.float32]
    states: NDArray[np.int32]
    """The history in each n-gram model."""
    history_rows: NDArray[np.int64]
    """The joint model's rows for the last target words, most recent first."""


class _ExtensionQueue(NamedTuple):
    """The candidate extensions into one stack."""

    extensions: NDArray[np.void]
    """Partial hypotheses, whose scores exclude the option."""
    option_ranges: NDArray[np.int64]
    """Each extension's next and end index in `FutureScoreEstimates.ranked_options`."""
    priorities: NDArray[np.float64]
    items: NDArray[np.int64]
    recombination_keys: NDArray[np.uint64]
    """An open-addressing hash table of states; see `find_slot`."""
    recombination_table: NDArray[np.int64]
    """The best hypothesis for each slot of `recombination_keys`, or -1."""


def run_beam_search(
    search_input: SearchInput, ngrams: NgramTrie, joint_model: NeuralJointModel, beam: BeamSettings
) -> SearchLattice:
    """Every source token must have a single-token option, so that the search always reaches full coverage."""
    size, model_count = len(search_input.jumps) - 1, len(ngrams.roots)
    max_hypotheses, max_extensions = (
        size * beam.pop_limit + 1,
        beam.stack_size * MAX_PHRASE_SUBWORDS * max(beam.distortion_limit, 1) + beam.pop_limit,
    )
    stacks = _HypothesisStacks(
        np.zeros((size + 1, beam.stack_size), np.int64),
        np.zeros(size + 1, np.int64),
        np.zeros(max_hypotheses, HYPOTHESIS_DTYPE),
        np.zeros((max_hypotheses, model_count + 1), np.float32),
        np.empty((max_hypotheses, model_count), np.int32),
        np.empty((max_hypotheses, HISTORY_LENGTH), np.int64),
    )
    stacks.sizes[0], stacks.hypotheses["recombined"][0] = 1, -1
    stacks.states[0], stacks.history_rows[0] = ngrams.roots + FIRST_WORD_NODE + BOS, PADDING_ROW
    queue = _ExtensionQueue(
        np.empty(max_extensions, HYPOTHESIS_DTYPE),
        np.empty((max_extensions, 2), np.int64),
        np.empty(max_extensions),
        np.empty(max_extensions, np.int64),
        np.zeros(2 * beam.pop_limit + 1, np.uint64),
        np.full(2 * beam.pop_limit + 1, -1),
    )
    _fill_stacks(
        search_input,
        ngrams,
        joint_model,
        beam,
        estimate_future_scores(search_input, ngrams, joint_model),
        stacks,
        queue,
    )
    return SearchLattice(stacks.hypotheses, stacks.model_scores, stacks.members[size, : stacks.sizes[size]])


@lean_kernel
def _fill_stacks(
    search_input: SearchInput,
    ngrams: NgramTrie,
    joint_model: NeuralJointModel,
    beam: BeamSettings,
    estimates: FutureScoreEstimates,
    stacks: _HypothesisStacks,
    queue: _ExtensionQueue,
) -> None:
    """Pop and fully score each stack's best extensions, replacing each in the heap by its span's next option."""
    extensions, option_ranges, priorities, items, recombination_keys, recombination_table = queue
    ranked_options, orientations, hypotheses = estimates.ranked_options, search_input.orientations, stacks.hypotheses
    hypothesis_count = 1
    for covered_count in range(1, len(stacks.sizes)):
        heap_size, best_score = _queue_extensions(search_input, beam, estimates, stacks, queue, covered_count), -np.inf
        for _ in range(beam.pop_limit):
            if heap_size == 0 or priorities[0] < best_score - beam.threshold:
                break
            item = items[0]
            hypotheses[hypothesis_count] = extensions[item]
            hypothesis = hypotheses[hypothesis_count]
            hypothesis["option"] = ranked_options[option_ranges[item, 0]]
            option_ranges[item, 0] += 1
            if option_ranges[item, 0] < option_ranges[item, 1]:
                next_option = ranked_options[option_ranges[item, 0]]
                option_score = estimates.scores[next_option] + orientations[next_option, hypothesis["orientation"]]
                replace_heap_top(
                    priorities, items, heap_size, hypothesis["score"] + hypothesis["future_score"] + option_score, item
                )
            else:
                heap_size = pop_heap(priorities, items, heap_size)
            key = _score_option(
                search_input, ngrams, joint_model, stacks, hypothesis_count, covered_count == len(stacks.sizes) - 1
            )
            best_score = max(best_score, hypothesis["score"] + hypothesis["future_score"])
            _recombine_hypothesis(hypotheses, recombination_keys, recombination_table, hypothesis_count, key)
            hypothesis_count += 1
        _fill_stack(stacks, queue, covered_count, best_score - beam.threshold)


@inline_kernel
def _queue_extensions(
    search_input: SearchInput,
    beam: BeamSettings,
    estimates: FutureScoreEstimates,
    stacks: _HypothesisStacks,
    queue: _ExtensionQueue,
    covered_count: int,
) -> int:
    """Push each extension into stack `covered_count`, ranked by its span's best option. Return the heap size."""
    jumps, orientations, span_offsets = search_input.jumps, search_input.orientations, estimates.span_offsets
    size, heap_size, best_priority = len(jumps) - 1, 0, -np.inf
    for length in range(1, min(covered_count, MAX_PHRASE_SUBWORDS) + 1):
        for stack_index in range(stacks.sizes[covered_count - length]):
            previous = stacks.members[covered_count - length, stack_index]
            parent = stacks.hypotheses[previous]
            gap, window, last_option = parent["gap"], parent["window"], parent["option"]
            for start in range(gap, min(max(gap, gap + beam.distortion_limit - length), size - length) + 1):
                span, end = start * MAX_PHRASE_SUBWORDS + length - 1, start + length
                span_mask = ((1 << length) - 1) << (start - gap)
                if window & span_mask or span_offsets[span] == span_offsets[span + 1]:
                    continue
                orientation = classify_orientation(
                    gap, window, search_input.starts[last_option], search_input.ends[last_option], start, end
                )
                new_gap, new_window, future_score, inversion_cost = update_coverage(
                    gap, window | span_mask, start, end, estimates.future_scores, search_input.inversion_costs
                )
                score = (
                    parent["score"]
                    + jumps[search_input.ends[last_option], start]
                    + orientations[last_option, ORIENTATION_COUNT + orientation]
                )
                score += search_input.inversion_weight * inversion_cost
                if covered_count == size:
                    score += jumps[end, size]
                elif new_window:
                    future_score += search_input.distortion_weight * estimate_min_distortion(new_gap, new_window, end)
                option = estimates.ranked_options[span_offsets[span]]
                priority = score + future_score + estimates.scores[option] + orientations[option, orientation]
                if priority > best_priority - beam.threshold:
                    best_priority, extension = max(best_priority, priority), queue.extensions[heap_size]
                    extension["score"], extension["future_score"], extension["inversion_cost"] = (
                        score,
                        future_score,
                        inversion_cost,
                    )
                    extension["gap"], extension["window"], extension["previous"], extension["orientation"] = (
                        new_gap,
                        new_window,
                        previous,
                        orientation,
                    )
                    queue.option_ranges[heap_size, 0], queue.option_ranges[heap_size, 1] = (
                        span_offsets[span],
                        span_offsets[span + 1],
                    )
                    heap_size = push_heap(queue.priorities, queue.items, heap_size, priority, heap_size)
    return heap_size


@inline_kernel
def _score_option(
    search_input: SearchInput,
    ngrams: NgramTrie,
    joint_model: NeuralJointModel,
    stacks: _HypothesisStacks,
    hypothesis_index: int,
    is_last: bool,
) -> np.uint64:
    """Add the option's scores to a new hypothesis, and return its recombination key."""
    _, _, hypotheses, model_scores, states, history_rows = stacks
    hypothesis, symbols = hypotheses[hypothesis_index], search_input.symbols
    option, previous = hypothesis["option"], hypothesis["previous"]
    first, end = search_input.offsets[option], search_input.offsets[option + 1]
    score = (
        hypothesis["score"] + search_input.scores[option] + search_input.orientations[option, hypothesis["orientation"]]
    )
    key = update_hash(update_hash(update_hash(np.uint64(0), option), hypothesis["gap"]), hypothesis["window"])
    for model in range(len(ngrams.roots)):
        state, total = to_int64(states[previous, model]), 0.0
        for offset in range(first, end + is_last):
            symbol = symbols[offset, model] if offset < end else EOS
            if symbol != SKIP_SYMBOL:
                log_probability, state = score_symbol(ngrams.nodes, ngrams.symbols, state, symbol)
                total += log_probability
        states[hypothesis_index, model], model_scores[hypothesis_index, model] = state, total
        score, key = score + search_input.model_weights[model] * total, update_hash(key, state)

    history, total = (history_rows[previous, 0], history_rows[previous, 1], history_rows[previous, 2]), 0.0
    for offset in range(first, end):
        word, anchor = to_int64(joint_model.target_rows[symbols[offset, 0]]), search_input.anchors[offset]
        total += score_target_word(
            search_input.source_hidden, joint_model.history, joint_model.output, anchor, history, word
        )
        history = (word, history[0], history[1])
    for slot in range(HISTORY_LENGTH):
        history_rows[hypothesis_index, slot], key = history[slot], update_hash(key, history[slot])
    model_scores[hypothesis_index, -1] = total
    hypothesis["score"] = score + (
        search_input.model_weights[-1] * total
        + is_last * search_input.orientations[option, ORIENTATION_COUNT + MONOTONE]
    )
    return key


@inline_kernel
def _fill_stack(stacks: _HypothesisStacks, queue: _ExtensionQueue, covered_count: int, min_score: float) -> None:
    """Move the best hypotheses that reach `min_score` into the stack, and clear the recombination table."""
    _, _, priorities, items, recombination_keys, recombination_table = queue
    heap_size = 0
    for slot in range(len(recombination_table)):
        if recombination_table[slot] >= 0:
            hypothesis = stacks.hypotheses[recombination_table[slot]]
            heap_size = push_heap(
                priorities,
                items,
                heap_size,
                hypothesis["score"] + hypothesis["future_score"],
                recombination_table[slot],
            )
            recombination_keys[slot], recombination_table[slot] = 0, -1
    while heap_size and stacks.sizes[covered_count] < stacks.members.shape[1] and priorities[0] >= min_score:
        stacks.members[covered_count, stacks.sizes[covered_count]] = items[0]
        stacks.sizes[covered_count] += 1
        heap_size = pop_heap(priorities, items, heap_size)


@inline_kernel
def _recombine_hypothesis(
    hypotheses: NDArray[np.void],
    recombination_keys: NDArray[np.uint64],
    recombination_table: NDArray[np.int64],
    new_index: int,
    key: np.uint64,
) -> None:
    slot = find_slot(recombination_keys, key)
    recombination_keys[slot], existing_index = key, recombination_table[slot]
    if existing_index < 0 or hypotheses[new_index]["score"] > hypotheses[existing_index]["score"]:
        hypotheses[new_index]["recombined"], recombination_table[slot] = existing_index, new_index
    else:
        hypotheses[new_index]["recombined"], hypotheses[existing_index]["recombined"] = (
            hypotheses[existing_index]["recombined"],
            new_index,
        )
