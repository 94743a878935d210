"""Properties of link serialization and link remapping."""

from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from lexloom.services.review.link_remapping import remap_links, replace_sentence_text
from lexloom.services.review.pair_state import LinkAnnotation, PairState
from lexloom.services.review.serialization import deserialize_links, serialize_links
from tests.fixtures.review import build_sentence

WORDS = ["tahi", "kēkē", "അവൻ", "🙂", "بيت", "007", "don’t"]
token_indexes = st.integers(0, len(WORDS) - 1)
confidences = st.sampled_from([0.25, 0.875])
link_annotations = st.one_of(
    st.builds(
        LinkAnnotation, token_indexes, token_indexes, st.just("sure"), st.just("machine"), confidences, st.booleans()
    ),
    st.builds(
        LinkAnnotation,
        token_indexes,
        token_indexes,
        st.sampled_from(["sure", "possible", "rejected"]),
        st.sampled_from(["person", "bulk"]),
        st.none() | confidences,
        st.booleans(),
    ),
    token_indexes.map(lambda index: LinkAnnotation(index, None)),
    token_indexes.map(lambda index: LinkAnnotation(None, index)),
)
SENTENCE = build_sentence(" ".join(WORDS))


@given(st.lists(link_annotations, max_size=25))
def test_annotations_round_trip_through_serialization(annotations):
    state = PairState(SENTENCE, SENTENCE).with_annotations(annotations)
    assert deserialize_links(serialize_links(state), SENTENCE, SENTENCE) == state.annotations


def test_a_many_to_many_link_is_stored_as_one_group_of_spans():
    state = PairState(build_sentence("ne va pas"), build_sentence("does not go")).with_annotations(
        LinkAnnotation(i, j) for i in (0, 2) for j in (0, 1)
    )
    assert serialize_links(state)["groups"] == [
        {"source": [[0, 2], [6, 9]], "target": [[0, 4], [5, 8]], "kind": "sure", "by": "person"}
    ]


@given(st.sets(st.tuples(token_indexes, token_indexes)), token_indexes, st.sampled_from([[], ["new"]]), st.booleans())
def test_single_token_edit_preserves_other_links(links, token_index, new, replaces):
    state = PairState(SENTENCE, SENTENCE).with_annotations(LinkAnnotation(*link) for link in links)
    edited = build_sentence(" ".join(WORDS[:token_index] + new + WORDS[token_index + replaces :]))
    unchanged_links = {
        (edited.words[annotation.source], annotation.target)
        for annotation in remap_links(state, edited, SENTENCE).annotations
        if not annotation.check
    }
    assert unchanged_links == {(WORDS[i], j) for i, j in links if not (replaces and i == token_index)}


@given(st.text("ab .-", max_size=12), st.sets(st.integers(1, 8)), st.text("ab .-", max_size=12))
def test_remapped_custom_spans_cover_the_text_in_order(prefix, split_offsets, suffix):
    edges = [0, *sorted(split_offsets), 9]
    old = build_sentence("whakapapa nui", [*pairwise(edges), (10, 13)])
    new = replace_sentence_text(old, f"{prefix}whakapapa{suffix}")
    assert "".join("".join(new.words).split()) == "".join(new.text.split())


def test_a_typo_fixed_inside_a_split_word_keeps_the_split():
    old = build_sentence("te whrekai", [(0, 2), (3, 7), (7, 10)])
    assert replace_sentence_text(old, "te wharekai").words == ["te", "whare", "kai"]


def test_moved_token_retains_its_link():
    state = PairState(build_sentence("a b c"), build_sentence("x y z")).with_annotations(
        LinkAnnotation(i, i) for i in range(3)
    )
    moved = remap_links(state, build_sentence("b c a"), state.target)
    assert moved.annotations == {LinkAnnotation(0, 1), LinkAnnotation(1, 2), LinkAnnotation(2, 0, check=True)}


def test_rewritten_sentence_maps_tokens_one_to_one():
    state = PairState(build_sentence("a b c"), build_sentence("x y z")).with_annotations(
        LinkAnnotation(i, i) for i in range(3)
    )
    rewritten = remap_links(state, build_sentence("p q r s t u"), state.target)
    assert rewritten.annotations == {LinkAnnotation(2 * i, i, check=True) for i in range(3)}


def test_inserted_token_clears_approval():
    state = PairState(build_sentence("a"), build_sentence("x"), frozenset({LinkAnnotation(0, 0)}), "person")
    assert remap_links(state, build_sentence("a b"), state.target).status == "in_progress"
