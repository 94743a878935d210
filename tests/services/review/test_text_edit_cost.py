"""A text edit remaps links outside the write lock, in a bounded number of steps."""

import sqlite3
from contextlib import closing

import pytest

from lexloom.common.errors import InputError
from lexloom.services.review import editing, link_remapping
from lexloom.services.review.pair_state import LinkAnnotation, PairState
from tests.fixtures.review import build_sentence


def build_state(source):
    sentence = build_sentence(source)
    return PairState(sentence, build_sentence("x")).with_annotations(
        LinkAnnotation(index, 0) for index in range(len(sentence.spans))
    )


def test_repetitive_text_avoids_the_cubic_diff(monkeypatch):
    monkeypatch.setattr(link_remapping, "SequenceMatcher", None)
    state = build_state("te a " * 500)
    assert link_remapping.remap_links(state, build_sentence("a te te " * 333), state.target).annotations

    edited = link_remapping.remap_links(state, build_sentence("te a " * 250 + "ko a " + "te a " * 249), state.target)
    assert edited.annotations == {LinkAnnotation(index, 0, check=index == 500) for index in range(1000)}


def test_rewritten_text_has_a_bounded_comparison_count(monkeypatch):
    comparisons = []
    monkeypatch.setattr(link_remapping, "_is_similar", lambda *keys: comparisons.append(keys))
    state = build_state(" ".join(f"a{index}" for index in range(1000)))
    edited = link_remapping.remap_links(
        state, build_sentence(" ".join(f"b{index}" for index in range(500))), state.target
    )
    assert len(comparisons) <= 50_000
    assert edited.annotations == {LinkAnnotation(index, 0, check=True) for index in range(500)}


def test_split_cannot_multiply_links_above_the_limit():
    state = PairState(build_sentence("a" * 1000), build_sentence("a" * 1000), frozenset({LinkAnnotation(0, 0)}))
    letters = build_sentence("a" * 1000, [(index, index + 1) for index in range(1000)])
    with pytest.raises(InputError, match="1,000,000 links; the maximum is 20,000"):
        link_remapping.remap_links(state, letters, letters)


def test_save_during_remapping_succeeds_and_the_edit_conflicts(client, store, make_project, monkeypatch):
    url = f"/api/projects/{make_project([('te whare', 'the house')], aligned=False)}/pairs/1"

    def remap_after_concurrent_save(*arguments):
        with closing(sqlite3.connect(store.database_path, timeout=0)) as connection:
            connection.execute("BEGIN IMMEDIATE")  # Raises if the write lock is held.
        client.patch(url, json={"version": 0, "note": "concurrent"}).raise_for_status()
        return link_remapping.remap_links(*arguments)

    monkeypatch.setattr(editing, "remap_links", remap_after_concurrent_save)
    assert client.patch(f"{url}/text", json={"version": 0, "source": {"text": "he whare"}}).status_code == 409
    pair = client.get(url).json()
    assert (pair["source"]["text"], pair["note"]) == ("te whare", "concurrent")
