"""Context features of a candidate: the link probabilities on its diagonals, in its row and in its column."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH
from lexloom.alignment.joint.candidates import LinkCandidates
from lexloom.alignment.link_classifier.feature_names import AXIS, DIAGONAL
from lexloom.alignment.link_classifier.local_features import compute_approximate_log
from lexloom.alignment.shards import Shard, get_sentence_lengths
from lexloom.numeric.grouping import Matrix
from lexloom.numeric.kernel import inline_kernel, lean_kernel

_PAD = 3
_GRID_SIZE = MAX_SENTENCE_LENGTH + 2 * _PAD + 8
_AXIS_STATISTIC_COUNT = 5
_SUM, _MAX, _ARGMAX, _PREVIOUS_ANCHOR, _NEXT_ANCHOR = range(_AXIS_STATISTIC_COUNT)
_F, _U = np.float32, np.uint64


def extract_context_features(
    shard: Shard, candidates: LinkCandidates, probabilities: NDArray[np.float32], features: Matrix, column: int
) -> None:
    """From `column` on, fill the `DIAGONAL` and both words' `AXIS` features, given one probability per candidate."""
    axis_statistics = np.zeros((2, _GRID_SIZE, _AXIS_STATISTIC_COUNT), np.float32)
    _fill_context_features(
        shard,
        candidates,
        probabilities,
        np.zeros(_GRID_SIZE * _GRID_SIZE, np.float32),
        axis_statistics,
        features,
        np.uint32(column),
    )


@inline_kernel
def _find_anchors(axis: Matrix, length: int, other_length: int) -> None:
    """Store, per word, the aligned positions of the nearest confidently linked words before and after it."""
    previous_anchor, next_anchor = _F(_PAD - 1), _F(_PAD + other_length)
    for step in range(length):
        forward_index, backward_index = _PAD + step, _PAD + length - 1 - step
        axis[forward_index, _PREVIOUS_ANCHOR], axis[backward_index, _NEXT_ANCHOR] = previous_anchor, next_anchor
        previous_anchor = axis[forward_index, _ARGMAX] if axis[forward_index, _MAX] > 0.5 else previous_anchor
        next_anchor = axis[backward_index, _ARGMAX] if axis[backward_index, _MAX] > 0.5 else next_anchor


@inline_kernel
def _fill_axis_features(
    axis: Matrix,
    position: int,
    other_position: int,
    grid: NDArray[np.float32],
    cell: int,
    stride: int,
    features: NDArray[np.float32],
) -> None:
    """Fill the axis features of one word of a candidate. Its neighbors' cells are `stride` apart in `grid`."""
    probability, next_probability, previous_probability = (
        grid[_U(cell)],
        grid[_U(cell + stride)],
        grid[_U(cell - stride)],
    )
    previous_distance, next_distance = (
        _F(other_position) - axis[_U(position), _PREVIOUS_ANCHOR],
        axis[_U(position), _NEXT_ANCHOR] - _F(other_position),
    )
    min_distance, argmax_distance = (
        min(abs(previous_distance), abs(next_distance)),
        abs(_F(other_position) - axis[_U(position), _ARGMAX]),
    )
    other_link_mass = min(axis[_U(position), _SUM] - probability, _F(3))
    unaligned_mass = max(_F(1) - other_link_mass, _F(0))
    features[AXIS.other_link_mass] = other_link_mass
    features[AXIS.next_word_link] = next_probability
    features[AXIS.later_word_link] = max(grid[_U(cell + 2 * stride)], grid[_U(cell + 3 * stride)])
    features[AXIS.previous_word_link] = previous_probability
    features[AXIS.next_anchor_distance] = next_distance / (abs(next_distance) + _F(2))
    features[AXIS.previous_anchor_distance] = previous_distance / (abs(previous_distance) + _F(2))
    features[AXIS.min_anchor_distance] = min_distance / (min_distance + _F(3))
    features[AXIS.argmax_distance] = argmax_distance / (argmax_distance + _F(2))
    features[AXIS.max_margin] = axis[_U(position), _MAX] - probability
    features[AXIS.previous_word_max] = axis[_U(position - 1), _MAX]
    features[AXIS.next_word_max] = axis[_U(position + 1), _MAX]
    features[AXIS.second_previous_word_link] = grid[_U(cell - 2 * stride)]
    features[AXIS.second_next_word_link] = grid[_U(cell + 2 * stride)]
    features[AXIS.unaligned_at_next_anchor] = unaligned_mass * _F(next_distance == 0)
    features[AXIS.unaligned_at_previous_anchor] = unaligned_mass * _F(previous_distance == 0)
    features[AXIS.inverse_anchor_gap] = _F(previous_distance >= 0 and next_distance >= 0) / max(
        previous_distance + next_distance - _F(1), _F(1)
    )


@lean_kernel
def _fill_context_features(
    shard: Shard,
    candidates: LinkCandidates,
    probabilities: NDArray[np.float32],
    grid: NDArray[np.float32],
    axis_statistics: NDArray[np.float32],
    features: Matrix,
    column: Any,
) -> None:
    rows, columns = axis_statistics[0], axis_statistics[1]
    for sentence_index in range(len(shard.pair_indices)):
        source_length, target_length = get_sentence_lengths(shard, sentence_index)
        start_index, end_index = (
            np.uint64(candidates.offsets[sentence_index]),
            np.uint64(candidates.offsets[sentence_index + 1]),
        )
        for position in range(max(source_length, target_length) + 2 * _PAD):
            for statistic in range(_AXIS_STATISTIC_COUNT):
                rows[position, statistic] = columns[position, statistic] = 0
        # Sentinel links join the two sentence starts and the two sentence ends.
        grid[(_PAD - 1) * _GRID_SIZE + _PAD - 1] = grid[(_PAD + source_length) * _GRID_SIZE + _PAD + target_length] = 1
        for n in range(start_index, end_index):
            i, j = _PAD + int(candidates.cells[n]["source"]), _PAD + int(candidates.cells[n]["target"])
            probability = grid[i * _GRID_SIZE + j] = probabilities[n]
            rows[i, _SUM] += probability
            columns[j, _SUM] += probability
            if probability > rows[i, _MAX]:
                rows[i, _MAX], rows[i, _ARGMAX] = probability, j
            if probability > columns[j, _MAX]:
                columns[j, _MAX], columns[j, _ARGMAX] = probability, i
        _find_anchors(rows, source_length, target_length)
        _find_anchors(columns, target_length, source_length)
        for n in range(start_index, end_index):
            i, j = _PAD + int(candidates.cells[n]["source"]), _PAD + int(candidates.cells[n]["target"])
            cell, probability = i * _GRID_SIZE + j, probabilities[n]
            features[n, column + DIAGONAL.probability], features[n, column + DIAGONAL.log_odds] = (
                probability,
                compute_approximate_log((probability + _F(1e-3)) / (_F(1.001) - probability)),
            )
            for side in range(2):
                row_step = (2 * side - 1) * _GRID_SIZE
                corner = cell + row_step + (2 * side - 1)
                features[n, column + DIAGONAL.previous_diagonal + side] = grid[_U(corner)]
                features[n, column + DIAGONAL.previous_antidiagonal + side] = grid[_U(2 * (cell + row_step) - corner)]
                features[n, column + DIAGONAL.previous_distant_diagonal + side] = (
                    grid[_U(corner + row_step)] + grid[_U(2 * corner - cell)] + grid[_U(2 * corner - cell - row_step)]
                )
            _fill_axis_features(rows, i, j, grid, cell, _GRID_SIZE, features[n, column + len(DIAGONAL) :])
            _fill_axis_features(columns, j, i, grid, cell, 1, features[n, column + len(DIAGONAL) + len(AXIS) :])
        for n in range(start_index, end_index):
            grid[(_PAD + candidates.cells[n]["source"]) * _GRID_SIZE + _PAD + candidates.cells[n]["target"]] = 0
        grid[(_PAD + source_length) * _GRID_SIZE + _PAD + target_length] = 0
