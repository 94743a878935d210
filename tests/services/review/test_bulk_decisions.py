"""A decision on all occurrences is one changeset, and applies only to the pairs as they were shown."""

import pytest
from lxml import html

from lexloom.services.review import bulk_saving

DOG_PAIRS = [(f"kurī {index}", f"dog {index}") for index in range(348)]


def load_form(reviewer, path="review/occurrences?source=kurī&target=dog"):
    page = html.fromstring(reviewer.client.get(f"/projects/{reviewer.project_id}/{path}").text)
    (form,) = page.xpath("//form[.//input[@name='versions']]")
    data = {}
    for name, value in form.form_values():
        data.setdefault(name, []).append(value)
    return form.get("hx-post"), data


def submit_form(reviewer, form, **fields):
    return reviewer.client.post(form[0], data=form[1] | fields, follow_redirects=True)


def get_dog_count(reviewer):
    translations = reviewer.call_api("GET", "/pairs/1/words/source/0")["translations"]
    return sum(item["count"] for item in translations if item["text"] == "dog")


@pytest.fixture(params=[500, 100], ids=["request", "job"])
def request_limit(request, monkeypatch):
    for module in ("bulk_decisions", "reversal"):
        monkeypatch.setattr(f"lexloom.services.review.{module}.MAX_PAIRS_PER_REQUEST", request.param)


@pytest.mark.usefixtures("request_limit")
def test_all_occurrences_are_rejected_undone_and_redone_as_one_change(make_review_client, run_jobs):
    reviewer = make_review_client(DOG_PAIRS)
    counts = [get_dog_count(reviewer)]
    response = submit_form(reviewer, load_form(reviewer), decision="reject", all="true")
    run_jobs()
    assert "348 pairs," in reviewer.client.get(response.url).text
    counts.append(get_dog_count(reviewer))
    (step,) = reviewer.call_api("GET", "/review/steps")
    for action in ("undo", "redo"):
        assert reviewer.client.post(f"{reviewer.api}/history/{step['id']}/{action}").is_success
        run_jobs()
        counts.append(get_dog_count(reviewer))
    assert (step["pair_count"], counts, reviewer.format_links(348)) == (348, [348, 0, 348, 0], "0x0 1-1")


@pytest.mark.usefixtures("request_limit")
def test_pairs_changed_or_decided_by_hand_are_skipped_and_reported(make_review_client, run_jobs):
    reviewer = make_review_client(DOG_PAIRS[:120])
    reviewer.save_pair(60, "0-0")
    form = load_form(reviewer)
    reviewer.edit_text(61, source={"text": "kurī nui"})
    reviewer.save_pair(62, approved=True)
    response = submit_form(reviewer, form, decision="reject", all="true")
    run_jobs()
    text = reviewer.client.get(response.url).text
    for expected in (
        "117 pairs,",
        "1 pair that changed after",
        "1 pair that somebody approved",
        "1 pair where somebody",
    ):
        assert expected in text
    assert [reviewer.format_links(pair_id, kind="rejected") for pair_id in range(59, 63)] == ["0x0", "", "", ""]


def test_save_during_staging_is_kept_and_staged_versions_are_invisible(make_review_client, run_jobs, monkeypatch):
    def prepare_then_save(save, *arguments):
        prepare(save, *arguments)
        assert (reviewer.format_links(2), reviewer.call_api("GET", "/pairs/2/history")) == ("0-0 1-1", [])
        reviewer.call_api("POST", "/pairs/2/restore", 404, json={"version": 0, "old_version": 1})
        reviewer.save_pair(2, note="concurrent")

    reviewer, prepare = make_review_client(DOG_PAIRS[:3]), bulk_saving.BulkSave.prepare_pairs
    monkeypatch.setattr("lexloom.services.review.bulk_decisions.MAX_PAIRS_PER_REQUEST", 1)
    monkeypatch.setattr(bulk_saving.BulkSave, "prepare_pairs", prepare_then_save)
    body = {"source": "kurī", "target": "dog", "decision": "reject", "pair_ids": [1, 2, 3]}
    reviewer.call_api("POST", "/review/occurrences", 202, json=body)
    run_jobs()
    assert (reviewer.get_pair(2)["note"], reviewer.format_links(2), get_dog_count(reviewer)) == (
        "concurrent",
        "0x0 1-1",
        0,
    )
    assert [item["action"] for item in reviewer.call_api("GET", "/pairs/2/history")] == ["bulk", "note", "original"]


def test_accepting_all_occurrences_adds_no_link(make_review_client):
    reviewer = make_review_client()
    body = {"source": "kurī", "target": "dog", "decision": "accept", "all_occurrences": True}
    step = reviewer.call_api("POST", "/review/occurrences", json=body)
    assert (step["pair_count"], step["skipped"], reviewer.get_pair(2)["version"]) == (2, {"unlinked": 1}, 0)


def test_bulk_approval_applies_only_to_the_links_that_were_shown(make_review_client, realign):
    reviewer = make_review_client()
    form = load_form(reviewer, "pairs")
    realign(reviewer)
    assert submit_form(reviewer, form).status_code == 409
    form = load_form(reviewer, "pairs")
    reviewer.save_pair(3, "0-1")
    assert "1 pair that changed after" in submit_form(reviewer, form).text
    assert [pair["bulk"] for pair in reviewer.call_api("GET", "/pairs")] == [True, True, False, True]
