import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexloom.services.review.merging import merge_pair_states
from lexloom.services.review.pair_state import LinkAnnotation, PairState
from lexloom.services.review.text_merging import merge_texts
from tests.fixtures.review import build_sentence

SOURCE, TARGET = build_sentence("te kurī nui"), build_sentence("the big dog")


def build_state(*links, source=SOURCE, **fields):
    return PairState(source, TARGET, **fields).with_annotations(LinkAnnotation(*link) for link in links)


@pytest.mark.parametrize(
    ("base", "preferred", "other", "expected"),
    [
        ("a b c", "x b c", "a y c", ("x y c", False)),
        ("a b c", "a c", "a b c d", ("a c d", False)),
        ("a b c", "x b z", "x b c", ("x b z", False)),
        ("a b c", "a x c", "y z c", ("y x c", True)),
        ("a b", "a b x", "a b y", ("a b x", True)),
        ("", "mine", "theirs", ("mine", True)),
        ("🐕 b, c", "🐕 b; c", "🐈 b, c", ("🐈 b; c", False)),
    ],
)
def test_merge_texts(base, preferred, other, expected):
    assert merge_texts(base, preferred, other) == expected


@given(st.lists(st.sampled_from(["unchanged", "ours", "theirs"]), min_size=1, max_size=12))
def test_replacements_of_different_words_never_conflict(editors):
    def build_text(*included):
        return " ".join(f"{editor if editor in included else 'word'}{index}" for index, editor in enumerate(editors))

    assert merge_texts(build_text(), build_text("ours"), build_text("theirs")) == (build_text("ours", "theirs"), False)


@pytest.mark.parametrize(("prefer_ours", "expected"), [(True, {(1, None), (0, 0)}), (False, {(1, 2), (0, 0)})])
def test_null_alignment_conflicts_with_a_link(prefer_ours, expected):
    merge = merge_pair_states(
        build_state(), build_state((1, None)), build_state((1, 2), (0, 0)), prefer_ours=prefer_ours
    )
    assert {annotation.endpoints for annotation in merge.state.annotations} == expected
    assert merge.conflicts == [("link", ("kurī",))]


def test_removal_and_addition_both_apply():
    merge = merge_pair_states(build_state((0, 0)), build_state(), build_state((0, 0), (1, 2)), prefer_ours=False)
    assert merge == (build_state((1, 2)), [])


def test_approval_merges_with_a_note():
    merge = merge_pair_states(
        build_state((0, 0)), build_state((0, 0), approval="person"), build_state((0, 0), note="?"), prefer_ours=False
    )
    assert merge == (build_state((0, 0), approval="person", note="?"), [])


@pytest.mark.parametrize(("prefer_ours", "expected"), [(True, ["te kurī", "nui"]), (False, ["te", "kurī nui"])])
def test_overlapping_joins_conflict(prefer_ours, expected):
    ours, theirs = (
        build_state(source=build_sentence(SOURCE.text, spans)) for spans in ([[0, 7], [8, 11]], [[0, 2], [3, 11]])
    )
    merge = merge_pair_states(build_state(), ours, theirs, prefer_ours=prefer_ours)
    assert (merge.state.source.words, merge.conflicts) == (expected, [("source", ())])
