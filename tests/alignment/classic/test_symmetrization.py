import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexloom.alignment.classic.symmetrization import DirectionalAlignment, symmetrize_alignments
from lexloom.alignment.corpus import build_corpus


def symmetrize_positions(forward, reverse, heuristic):
    """Symmetrize the same pair twice, to check that the scratch buffers are reset between pairs."""
    corpus = build_corpus([(["s"] * len(reverse), ["t"] * len(forward))] * 2)
    forward, reverse = (
        DirectionalAlignment(np.array(positions * 2, np.int16), np.full(2 * len(positions), confidence, np.float32))
        for positions, confidence in ((forward, 0.5), (reverse, 1))
    )
    alignment = symmetrize_alignments(corpus, forward, reverse, heuristic)
    assert alignment.get_pair_links(0) == alignment.get_pair_links(1)
    return alignment


@pytest.mark.parametrize(
    ("heuristic", "expected"),
    [
        ("forward", [(0, 0, 0.5), (0, 1, 0.5), (0, 4, 0.5), (3, 3, 0.5)]),
        ("reverse", [(0, 0, 1), (2, 0, 1)]),
        ("intersection", [(0, 0, 0.75)]),
        ("union", [(0, 0, 0.75), (0, 1, 0.25), (0, 4, 0.25), (2, 0, 0.5), (3, 3, 0.25)]),
        ("grow-diag-final-and", [(0, 0, 0.75), (0, 1, 0.25), (3, 3, 0.25)]),
    ],
)
def test_heuristics_match_hand_computed_links(heuristic, expected):
    alignment = symmetrize_positions([0, 0, -1, 3, 0], [0, -1, 0, -1], heuristic)
    assert alignment.links[: alignment.offsets[1]].tolist() == expected


@given(st.lists(st.integers(-1, 5), min_size=7, max_size=7), st.lists(st.integers(-1, 6), min_size=6, max_size=6))
def test_grow_diag_final_and_matches_set_based_reference(forward, reverse):
    forward_links = {(i, j) for j, i in enumerate(forward) if i >= 0}
    reverse_links = {(i, j) for i, j in enumerate(reverse) if j >= 0}
    expected_links = forward_links & reverse_links

    def check_unaligned(i, j):
        return all(i != a for a, _ in expected_links), all(j != b for _, b in expected_links)

    for i, j in sorted(forward_links | reverse_links) * 13:
        if any(check_unaligned(i, j)) and any(abs(i - a) <= 1 and abs(j - b) <= 1 for a, b in expected_links):
            expected_links.add((i, j))
    for link in sorted(forward_links) + sorted(reverse_links):
        if all(check_unaligned(*link)):
            expected_links.add(link)
    assert symmetrize_positions(forward, reverse, "grow-diag-final-and").get_pair_links(0) == sorted(expected_links)
