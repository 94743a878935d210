"""Undo and redo of changes to pairs."""

import random

import pytest

from lexloom.services.access_control.commands import build_command
from lexloom.services.history import reversal
from lexloom.services.history.reports import load_report
from lexloom.services.review.reversal import REVERSAL_HANDLER


def get_last_changeset_id(reviewer, pair_id):
    return reviewer.call_api("GET", f"/pairs/{pair_id}/history")[0]["changeset_id"]


def save_change(reviewer, pair_id, *links, **fields):
    reviewer.save_pair(pair_id, *links, **fields)
    return get_last_changeset_id(reviewer, pair_id)


@pytest.fixture
def reverse(store, owner_id):
    """Undo or redo. Return the labels of the changed fields, and the unchanged ones with the later changeset's id."""

    def reverse_changeset(reviewer, changeset_id, is_redo=False):
        command = build_command(store, reviewer.project_id, owner_id, "undo_own_changes")
        result = reversal.reverse_changeset(command, changeset_id, is_redo=is_redo)
        with store.read() as session:
            report = load_report(session, result)
        return [item.field for item in report.changed], [
            (item.field, item.later_changeset_id) for item in report.unchanged
        ]

    return reverse_changeset


def test_undo_reverts_own_fields_and_names_the_change_that_keeps_the_others(make_review_client, reverse):
    reviewer = make_review_client()
    save_change(reviewer, 2, "0-0")
    first = save_change(reviewer, 2, "0-0 1-1 2-2", note="first", flagged=True)
    second = save_change(reviewer, 2, "0-0 1p1 2-2", note="second")
    assert reverse(reviewer, first) == (["flag", "link “nui”–“dog”"], [("note", second), ("link “kurī”–“big”", second)])
    assert (reviewer.format_links(2), reviewer.get_pair(2)["note"]) == ("0-0 1p1", "second")
    assert reverse(reviewer, second) == (["note", "link “kurī”–“big”"], [])
    assert (reviewer.format_links(2), reviewer.get_pair(2)["note"]) == ("0-0", "")
    reverse(reviewer, first, is_redo=True)
    assert (reviewer.format_links(2), reviewer.get_pair(2)["note"]) == ("0-0 1-1 2-2", "first")


def test_later_approval_keeps_the_links_until_it_is_undone(make_review_client, make_second_client, reverse):
    reviewer = make_review_client()
    edit = save_change(reviewer, 4, "0-0 1-1 1p0", note="mine")
    approval = save_change(make_second_client(reviewer), 4, approved=True)
    assert reverse(reviewer, edit) == (["note"], [("links “he”–“a”, “kurī”–“a”, “kurī”–“dog”", approval)])
    undo_id = get_last_changeset_id(reviewer, 4)
    report_page = reviewer.client.get(f"/projects/{reviewer.project_id}/history/{undo_id}").text
    assert "Second" in report_page and "approved the pair" in report_page
    assert (reviewer.get_pair(4)["status"], reviewer.format_links(4)) == ("approved", "0-0 1p0 1-1")
    reverse(reviewer, approval)
    assert (reviewer.get_pair(4)["status"], reviewer.format_links(4, by="machine")) == ("machine", "0-0 1-1")


def test_undo_of_a_text_edit_moves_later_links_and_updates_the_search(make_review_client, reverse):
    reviewer = make_review_client()
    reviewer.save_pair(2, "0-0")
    reviewer.edit_text(2, target={"text": "oops the big dog"})
    edit = get_last_changeset_id(reviewer, 2)
    reviewer.save_pair(2, "0-1 1-3 2-2")
    assert reverse(reviewer, edit) == (["target sentence"], [])
    assert (reviewer.get_pair(2)["target"]["text"], reviewer.format_links(2)) == ("the big dog", "0-0 1-2 2-1")
    assert reviewer.call_api("GET", "/pairs?query=oops") == []
    reverse(reviewer, edit, is_redo=True)
    assert reviewer.format_links(2) == "0-1 1-3 2-2"


def test_undo_does_not_link_a_word_that_was_null_aligned_since(make_review_client, reverse):
    reviewer = make_review_client()
    reviewer.save_pair(4, "0-0 1-1")
    removal = save_change(reviewer, 4, "1-1")
    null_alignment = save_change(reviewer, 4, "0- 1-1")
    assert reverse(reviewer, removal) == ([], [("link “he”–“a”", null_alignment)])
    assert reviewer.format_links(4) == "0- 1-1"


def test_undo_keeps_the_machine_links_of_a_later_run(make_review_client, stub_aligner, realign, reverse):
    def add_link(source, target):
        return save_change(reviewer, 2, [*reviewer.get_pair(2)["links"], {"source": source, "target": target}])

    reviewer = make_review_client()
    note = save_change(reviewer, 2, note="before the run")
    stub_aligner.shift = 1
    realign(reviewer)
    first = add_link(2, 0)
    add_link(2, 1)
    assert reverse(reviewer, first) == (["link “nui”–“the”"], [])
    assert reverse(reviewer, note) == (["note"], [])
    assert reviewer.format_links(2) == "0-1 1-2 2-1"


@pytest.mark.parametrize("concurrent_action", ["save", "undo"])
def test_change_between_plan_and_apply_is_planned_again(make_review_client, reverse, monkeypatch, concurrent_action):
    def plan_then_interfere(*arguments):
        plan = REVERSAL_HANDLER.plan(*arguments)
        monkeypatch.setattr(reversal, "HANDLERS", (REVERSAL_HANDLER,))
        reviewer.save_pair(2, flagged=True) if concurrent_action == "save" else reverse(reviewer, first)
        return plan

    reviewer = make_review_client()
    first, second = save_change(reviewer, 2, note="first"), save_change(reviewer, 2, note="second")
    monkeypatch.setattr(reversal, "HANDLERS", (REVERSAL_HANDLER._replace(plan=plan_then_interfere),))
    reverse(reviewer, second)
    expected = ("first", True) if concurrent_action == "save" else ("", False)
    assert (reviewer.get_pair(2)["note"], reviewer.get_pair(2)["flagged"]) == expected


@pytest.mark.parametrize("seed", range(4))
def test_state_after_random_edits_depends_only_on_the_applied_changesets(make_review_client, reverse, seed):
    """Text edits, splits and approvals, whose replay no simple model predicts."""

    def get_state():
        pair = reviewer.get_pair(2)
        manual_links = [link for link in pair["links"] if link["by"] != "machine"]
        return [pair[name] for name in ("source", "target", "status", "note")], manual_links

    generator, reviewer = random.Random(seed), make_review_client()
    original, changeset_ids = get_state(), set()
    for index in range(10):
        words = reviewer.get_pair(2)["target"]["words"]
        match generator.choice(["links", "links", "text", "split", "approve", "note"]):
            case "links":
                reviewer.save_pair(
                    2, " ".join(f"{i}{generator.choice('-px')}{generator.randrange(len(words))}" for i in (0, 1))
                )
            case "text":
                words.insert(generator.randrange(len(words)), f"word{index}")
                reviewer.edit_text(2, target={"text": " ".join(words)})
            case "split":
                reviewer.edit_text(2, source={"spans": [[0, 2], [3, 4 + index % 3], [4 + index % 3, 7], [8, 11]]})
            case "approve":
                reviewer.save_pair(2, approved=reviewer.get_pair(2)["status"] != "approved")
            case "note":
                reviewer.save_pair(2, note=str(index))
        changeset_ids.add(get_last_changeset_id(reviewer, 2))
    final, subset = get_state(), generator.sample(sorted(changeset_ids), 4)
    others = generator.sample(sorted(changeset_ids.difference(subset)), len(changeset_ids) - 4)
    states = []
    for group, is_redo in ((subset, False), (others, False), (sorted(others), True), (subset, True)):
        for changeset_id in group:
            reverse(reviewer, changeset_id, is_redo)
        states.append(get_state())
    assert states[1:] == [original, states[0], final]


def test_every_rapid_edit_is_listed_and_restorable(make_review_client):
    reviewer = make_review_client()
    for links in ("0-0", "0-1", "1-0"):
        reviewer.save_pair(4, links)
    assert [item["version"] for item in reviewer.call_api("GET", "/pairs/4/history?every=true")] == [3, 2, 1, 0]
    reviewer.call_api("POST", "/pairs/4/restore", json={"version": 3, "old_version": 2})
    assert reviewer.format_links(4) == "0-1"
