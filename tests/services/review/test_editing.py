"""Manual links persist across text edits, new runs, tokenizer changes and concurrent saves."""

import unicodedata
from typing import get_args

import pytest

from lexloom.alignment.method_names import AlignmentMethod
from lexloom.formats.records import RawPair
from lexloom.services.corpus.imports import add_pairs
from lexloom.text.tokenizer import find_token_spans
from tests.fixtures.review import ANIMAL_PAIRS, ReviewClient

DIAGONAL = "0-0 1-1 2-2 3-3 4-4 5-5"


def test_token_edit_flags_only_its_link(make_review_client):
    reviewer = make_review_client()
    reviewer.save_pair(1, DIAGONAL, approved=True)
    assert reviewer.edit_text(1, target={"text": "the ox and the dog ."})["status"] == "in_progress"
    assert reviewer.format_links(1, by="person") == DIAGONAL
    assert reviewer.format_links(1, check=True) == "0-0"


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("he kau me te kurī", "0-0 1-1 2-2 3-3 4-4"),
        ("HE KAU me te Kurī .", DIAGONAL),
        (unicodedata.normalize("NFD", "he kau me te kurī ."), DIAGONAL),
        ("🐂 he  kau me te kurī .", "1-0 2-1 3-2 4-3 5-4 6-5"),
    ],
)
def test_edit_without_word_changes_preserves_links_and_approval(make_review_client, text, links):
    reviewer = make_review_client()
    reviewer.save_pair(1, DIAGONAL, approved=True)
    assert reviewer.edit_text(1, source={"text": text})["status"] == "approved"
    assert reviewer.format_links(1, check=False) == links


def test_text_edit_remaps_machine_links(make_review_client):
    reviewer = make_review_client()
    assert reviewer.edit_text(2, target={"text": "see the big dog"})["status"] == "machine"
    assert reviewer.format_links(2, by="machine") == "0-1 1-2 2-3"


def test_text_edit_updates_search_index(make_review_client):
    reviewer = make_review_client()
    reviewer.edit_text(4, target={"text": "a hound"})
    assert [pair["id"] for pair in reviewer.call_api("GET", "/pairs?query=hound")] == [4]
    assert [pair["id"] for pair in reviewer.call_api("GET", "/pairs?query=dog")] == [1, 2]


def test_split_compound_is_linkable_and_persists_across_adjacent_edit(make_review_client):
    reviewer = make_review_client([("പ്രധാനമന്ത്രി വന്നു", "prime minister came")], source_lang="ml")
    reviewer.save_pair(1, "0-0 0-1 1-2")
    assert reviewer.edit_text(1, source={"spans": [[0, 6], [6, 13], [14, 19]]})["source"]["words"] == [
        "പ്രധാന",
        "മന്ത്രി",
        "വന്നു",
    ]
    assert reviewer.format_links(1, check=True) == "0-0 0-1 1-0 1-1"
    reviewer.save_pair(1, "0-0 1-1 2-2")
    assert reviewer.edit_text(1, source={"text": "ഇന്ന് പ്രധാനമന്ത്രി വന്നു"})["source"]["words"][1:3] == ["പ്രധാന", "മന്ത്രി"]
    assert reviewer.format_links(1, check=False) == "1-0 2-1 3-2"


def test_joined_tokens_merge_links_and_drop_null_alignment(make_review_client):
    reviewer = make_review_client()
    reviewer.save_pair(2, "0- 1-2 2-1")
    assert reviewer.edit_text(2, source={"spans": [[0, 7], [8, 11]]})["source"]["words"] == ["te kurī", "nui"]
    assert reviewer.format_links(2) == "0-2 1-1"


@pytest.mark.parametrize("method", get_args(AlignmentMethod))
def test_realignment_preserves_corrections(client, store, owner_id, make_project, realign, method):
    reviewer = ReviewClient(client, make_project(ANIMAL_PAIRS, aligned=False))
    before = [reviewer.save_pair(1, "0-4 1p1 2- -0", approved=True), reviewer.save_pair(2, "1-2 0x0")]
    with store.write() as session:
        add_pairs(
            session, project_id=reviewer.project_id, author_id=owner_id, name="More", pairs=[RawPair("he kau", "an ox")]
        )
    reviewer.call_api("POST", "/entries", 201, json={"headword": "kau", "senses": [{"translations": ["ox"]}]})
    reviewer.call_api("PUT", "/alignment/settings", json={"method": method})
    realign(reviewer)
    assert [reviewer.get_pair(1), reviewer.get_pair(2)] == before


def test_links_follow_character_spans_when_tokenizer_changes(make_review_client, monkeypatch):
    reviewer = make_review_client([("te whare-kai nui", "the big dining-room")], source_lang="kn")
    reviewer.save_pair(1, "0-0 1-4 3-2 4-1", approved=True)
    monkeypatch.setattr(
        "lexloom.services.corpus.pairs.find_token_spans",
        lambda text, profile: find_token_spans(text, pretokenized=True),
    )
    assert reviewer.format_links(1) == "0-0 1-2 2-1"
    monkeypatch.undo()
    assert reviewer.format_links(1) == "0-0 1-4 3-2 4-1"


def test_removing_token_from_group_preserves_remaining_links(make_review_client):
    reviewer = make_review_client()
    reviewer.save_pair(2, "1-0 1-1 1-2")
    reviewer.save_pair(2, [link for link in reviewer.get_pair(2)["links"] if link["target"] != 1])
    assert reviewer.format_links(2) == "1-0 1-2"


def test_stale_version_conflicts_and_saves_nothing(make_review_client, make_second_client):
    reviewer = make_review_client()
    first = make_second_client(reviewer).save_pair(2, "0-0 1-2 2-1", note="mine")
    assert "version 1" in reviewer.save_pair(2, "0-1", status=409, version=0)["detail"]
    reviewer.call_api("PATCH", "/pairs/2/text", 409, json={"version": 0, "source": {"text": "new"}})
    reviewer.call_api("POST", "/pairs/2/restore", 409, json={"version": 0, "old_version": 0})
    assert reviewer.get_pair(2) == first


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"links": "0-3"}, 400, "no target word 3"),
        ({"links": "-"}, 400, "needs a source word"),
        ({"links": "0-0 0p0"}, 400, "twice"),
        ({"links": "0- 0-1"}, 400, "no counterpart"),
        ({"links": "0p"}, 400, "cannot be possible"),
        ({"links": [{"source": 0, "target": 0, "by": "machine"}]}, 400, "confidence"),
        ({"links": [{"source": -1, "target": 0}]}, 422, "source"),
        ({"aproved": True}, 422, "aproved"),
    ],
)
def test_invalid_save_reports_cause_and_saves_nothing(make_review_client, change, status, cause):
    reviewer = make_review_client()
    before = reviewer.get_pair(2)
    assert cause in reviewer.save_pair(2, status=status, flagged=True, **change)["detail"]
    assert reviewer.get_pair(2) == before


@pytest.mark.parametrize(
    "source", [{"text": " "}, {"spans": []}, {"spans": [[0, 4], [3, 7]]}, {"spans": [[0, 99]]}, {"spans": [[2, 3]]}]
)
def test_invalid_text_or_spans_are_rejected(make_review_client, source):
    reviewer = make_review_client()
    reviewer.edit_text(2, 400, source=source)
    assert reviewer.get_pair(2)["version"] == 0


def test_version_restore_includes_text_and_is_reversible(make_review_client):
    reviewer = make_review_client()
    reviewer.save_pair(2, "0-0")
    reviewer.save_pair(2, "0-0 1-2")
    reviewer.edit_text(2, target={"text": "a very big dog"})
    assert [(version["version"], version["action"]) for version in reviewer.call_api("GET", "/pairs/2/history")] == [
        (3, "text"),
        (2, "links"),
        (0, "original"),
    ]
    assert (
        reviewer.call_api("POST", "/pairs/2/restore", json={"version": 3, "old_version": 0})["target"]["text"]
        == "the big dog"
    )
    assert reviewer.format_links(2, by="machine") == "0-0 1-1 2-2"
    reviewer.call_api("POST", "/pairs/2/restore", json={"version": 4, "old_version": 2})
    assert reviewer.format_links(2) == "0-0 1-2"


def test_only_individual_approvals_are_training_evidence(make_review_client, stub_aligner, realign):
    reviewer = make_review_client()
    reviewer.save_pair(1, "0-0 1p1", approved=True)
    reviewer.save_pair(2, "1-2")
    reviewer.call_api("POST", "/review/approvals", json={"pair_ids": [3]})
    reviewer.save_pair(4, approved=True, excluded=True)
    stub_aligner.shift = 1
    realign(reviewer)
    assert {
        pair_index: (gold.sure, gold.possible) for pair_index, gold in stub_aligner.supervision.corrections.items()
    } == {0: ({(0, 0)}, {(1, 1)})}
    assert reviewer.format_links(3, by="bulk") == "0-0 1-1 2-2"


def test_flagged_or_noted_pair_gets_new_machine_links(make_review_client, stub_aligner, realign):
    reviewer = make_review_client()
    reviewer.save_pair(2, flagged=True, note="<script>")
    stub_aligner.shift = 1
    realign(reviewer)
    assert (reviewer.format_links(2, by="machine"), reviewer.get_pair(2)["note"]) == ("0-1 1-2", "<script>")
