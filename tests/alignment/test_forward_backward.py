"""The lattice kernels against an enumeration of every alignment."""

from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from lexloom.alignment.forward_backward import (
    JUMP_BUCKET_COUNT,
    LONG_JUMP,
    MAX_JUMP,
    STATE_OFFSET,
    accumulate_jump_counts,
    allocate_lattice,
    compute_hmm_posteriors,
    compute_model1_posteriors,
)

LATTICE_SIZES = [(24, 2), (1, 1), (3, 4), (7, 3), (8, 3), (15, 3), (2, 5), (16, 1)]


def fill_random_lattice(lattice, state_count, observation_count):
    rng = np.random.default_rng(100 * state_count + observation_count)
    lattice.emission[:observation_count, STATE_OFFSET : STATE_OFFSET + state_count] = rng.uniform(
        0.01, 3, (observation_count, state_count)
    )
    lattice.null_probability[:observation_count] = rng.uniform(0.01, 0.5, observation_count)
    lattice.jump_classes[: observation_count + 1] = rng.integers(0, 3, observation_count + 1)
    return rng.uniform(0.01, 1, (3, JUMP_BUCKET_COUNT)).astype(np.float32)


def enumerate_paths(lattice, state_count, observation_count, jumps):
    """Return the total weight, each link's posterior, and each jump bucket's expected count."""
    total_weight, links, counts = 0.0, np.zeros((observation_count, state_count)), defaultdict(float)
    for path in product([None, *range(state_count)], repeat=observation_count):
        weight, previous_state, path_jumps = 1.0, -1, []
        for row, state in enumerate([*path, state_count]):
            if state is None:
                weight *= float(lattice.null_probability[row])
                continue
            bucket = state - previous_state + MAX_JUMP if abs(state - previous_state) <= MAX_JUMP else LONG_JUMP
            path_jumps.append((lattice.jump_classes[row], bucket))
            weight *= float(jumps[path_jumps[-1]]) / (state_count if bucket == LONG_JUMP else 1)
            weight *= float(lattice.emission[row, STATE_OFFSET + state]) if row < observation_count else 1
            previous_state = state
        total_weight += weight
        for row, state in enumerate(path):
            if state is not None:
                links[row, state] += weight
        for jump in path_jumps:
            counts[jump] += weight
    expected = np.zeros(jumps.shape)
    for jump, weight in counts.items():
        expected[jump] = weight / total_weight
    return total_weight, links / total_weight, expected


def test_hmm_matches_enumeration_with_reused_lattice():
    lattice = allocate_lattice()
    for state_count, observation_count in LATTICE_SIZES:
        jumps = fill_random_lattice(lattice, state_count, observation_count)
        total_weight, links, expected_jumps = enumerate_paths(lattice, state_count, observation_count, jumps)

        assert compute_hmm_posteriors(lattice, state_count, observation_count, jumps) == pytest.approx(
            np.log(total_weight), abs=1e-4
        )
        assert lattice.posterior[:observation_count, STATE_OFFSET : STATE_OFFSET + state_count] == pytest.approx(
            links, abs=1e-5
        )

        counts = np.zeros_like(jumps)
        for (row, state), weight in [*np.ndenumerate(links), ((observation_count, state_count), 1)]:
            accumulate_jump_counts(lattice, state_count, row, state, np.float32(weight), jumps, counts)
        assert counts == pytest.approx(expected_jumps, abs=1e-4)


def test_model1_posteriors_normalize_over_states_and_null():
    lattice = allocate_lattice()
    for state_count, observation_count in LATTICE_SIZES:
        fill_random_lattice(lattice, state_count, observation_count)
        link_weights = lattice.emission[:observation_count, STATE_OFFSET : STATE_OFFSET + state_count] / state_count
        normalizers = link_weights.sum(axis=1) + lattice.null_probability[:observation_count]

        assert compute_model1_posteriors(lattice, state_count, observation_count) == pytest.approx(
            np.log(normalizers).sum(), abs=1e-4
        )
        assert lattice.posterior[:observation_count, STATE_OFFSET : STATE_OFFSET + state_count] == pytest.approx(
            link_weights / normalizers[:, None], abs=1e-6
        )


def test_posteriors_do_not_depend_on_array_addresses():
    """LLVM picks a loop's scalar or vector version by an overlap check that adjacent arrays can fail."""
    rng = np.random.default_rng(0)
    jumps = rng.dirichlet(np.ones(JUMP_BUCKET_COUNT), 1).astype(np.float32)
    for state_count in range(1, 40):
        emissions = rng.random((5, state_count))
        results = set()
        for gap in (0, 4096):
            lattice = allocate_lattice()
            buffer = np.zeros(lattice.taps.size + gap + lattice.beta.size, np.float32)
            lattice = lattice._replace(
                taps=buffer[: lattice.taps.size], beta=buffer[-lattice.beta.size :].reshape(lattice.beta.shape)
            )
            lattice.emission[:5, STATE_OFFSET : STATE_OFFSET + state_count], lattice.null_probability[:] = (
                emissions,
                0.06,
            )
            results.add((compute_hmm_posteriors(lattice, state_count, 5, jumps), lattice.posterior.tobytes()))
        assert len(results) == 1
