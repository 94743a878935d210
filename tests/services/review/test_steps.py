"""Bulk link decisions, undo, and lexicon count deltas."""

from sqlalchemy import select

from lexloom.services.corpus.current_run import get_current_run
from lexloom.storage.tables.reviews import LinkCountDelta


def get_occurrence_statuses(reviewer, source, target):
    occurrences = reviewer.call_api("GET", "/review/occurrences", params={"source": source, "target": target})
    return {item["pair"]["id"]: item["standing"] for item in occurrences}


def load_count_deltas(store, reviewer):
    with store.read() as session:
        rows = session.scalars(
            select(LinkCountDelta).filter_by(run_id=get_current_run(session, reviewer.project_id).id)
        )
        return {(row.source_key, row.target_key): row.change for row in rows if row.change}


def test_a_link_is_accepted_in_many_pairs_and_undone_as_one_step(make_review_client):
    reviewer = make_review_client()
    assert get_occurrence_statuses(reviewer, "Kurī", "dog") == {1: "machine", 2: "unlinked", 4: "machine"}
    reviewer.save_pair(4, approved=True)
    step = reviewer.apply_decision("kurī", "dog", "accept", [1, 2, 3, 4])
    assert (step["pair_count"], reviewer.format_links(1, by="bulk"), reviewer.format_links(2, by="bulk")) == (
        2,
        "4-4",
        "1-2",
    )
    assert reviewer.call_api("POST", f"/review/steps/{step['id']}/undo")["changed"] == 2
    assert get_occurrence_statuses(reviewer, "kurī", "dog") == {1: "machine", 2: "unlinked", 4: "accepted"}
    reviewer.call_api("POST", f"/review/steps/{step['id']}/undo", 409)


def test_rejection_persists_while_machine_links_update(make_review_client, stub_aligner, realign):
    reviewer = make_review_client()
    reviewer.apply_decision("kurī", "dog", "reject", [2])
    stub_aligner.shift = 1
    realign(reviewer)
    assert reviewer.format_links(2) == "0-1 1x2"


def test_null_aligned_word_has_rejected_status(make_review_client):
    reviewer = make_review_client()
    reviewer.save_pair(2, "1-")
    assert get_occurrence_statuses(reviewer, "kurī", "dog")[2] == "rejected"


def test_a_word_can_be_accepted_with_a_phrase(make_review_client):
    reviewer = make_review_client()
    reviewer.apply_decision("nui", "the big", "accept", [2])
    assert reviewer.format_links(2, by="bulk") == "2-0 2-1"


def test_correction_is_counted_by_delta_until_next_run(make_review_client, store, realign):
    def get_dog_counts():
        word = reviewer.call_api("GET", "/pairs/4/words/source/1")
        return [(item["count"], item["here"]) for item in word["translations"] if item["text"] == "dog"]

    reviewer = make_review_client()
    assert get_dog_counts() == [(2, [1])]
    reviewer.save_pair(2, "0-0 1-2 2-1")
    assert load_count_deltas(store, reviewer) == {
        ("kurī", "big"): -1,
        ("kurī", "dog"): 1,
        ("nui", "dog"): -1,
        ("nui", "big"): 1,
    }
    assert get_dog_counts() == [(3, [1])]
    realign(reviewer)
    assert (load_count_deltas(store, reviewer), get_dog_counts()) == ({}, [(3, [1])])


def test_a_save_during_a_run_is_counted_against_that_runs_links(make_review_client, store, stub_aligner, realign):
    reviewer = make_review_client()
    stub_aligner.shift, stub_aligner.on_align = 1, lambda: reviewer.save_pair(2, "0-0 1-2")
    realign(reviewer)
    assert load_count_deltas(store, reviewer) == {("te", "big"): -1, ("te", "the"): 1}


def test_excluded_pair_is_subtracted_from_counts(make_review_client, store):
    reviewer = make_review_client()
    reviewer.save_pair(4, excluded=True)
    assert load_count_deltas(store, reviewer) == {("he", "a"): -1, ("kurī", "dog"): -1}
    reviewer.save_pair(4, excluded=False)
    assert load_count_deltas(store, reviewer) == {}


def test_progress_reports_retained_machine_link_fraction(make_review_client):
    reviewer = make_review_client()
    reviewer.save_pair(4, approved=True)
    links = reviewer.get_pair(2)["links"]
    reviewer.save_pair(
        2, [links[0], *(link | {"kind": "rejected", "by": "person"} for link in links[1:])], approved=True
    )
    reviewer.call_api("POST", "/review/approvals", json={"pair_ids": [3, 4]})
    reviewer.save_pair(1, "0-0", flagged=True)
    assert reviewer.call_api("GET", "/review/progress") == {
        "pairs": 4,
        "approved": 2,
        "approved_in_bulk": 1,
        "in_progress": 1,
        "flagged": 1,
        "machine_links_kept": 3 / 5,
    }
