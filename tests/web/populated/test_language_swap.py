"""Swapping the two sides of a project that has every kind of hand work."""

import json
import re

import pytest

from lexloom.services.projects import language_swap
from tests.web.populated.test_archive import read_archive_members

API = "/api/projects/1"
HISTORY_FILES = ("changesets.jsonl", "field_changes.jsonl", "reversal_targets.jsonl", "manifest.json")


@pytest.fixture
def get_json(client):
    return lambda path, **query: client.get(API + path, params=query).raise_for_status().json()


@pytest.fixture
def request_swap(client):
    def send_request(keep_languages=False):
        return client.post(f"{API}/swap", json={"keep_languages": keep_languages}).raise_for_status().json()

    return send_request


def read_user_data(client):
    members = read_archive_members(client.get(f"{API}/archive", params={"include_removed": True}).content)
    return {
        name: list(map(json.loads, data.splitlines())) for name, data in members.items() if name not in HISTORY_FILES
    }


def list_links(pair):
    return sorted(
        (link["source"], link["target"], link["kind"]) for link in pair["links"] if link["kind"] != "rejected"
    )


@pytest.mark.parametrize("keep_languages", [False, True])
def test_swap_keeps_hand_work_and_undo_restores_every_row(client, get_json, request_swap, run_jobs, keep_languages):
    original = read_user_data(client)
    request_swap(keep_languages)
    run_jobs()

    project = get_json("")
    assert [project[side]["tag"] for side in ("source", "target")] == (["mi", "en"] if keep_languages else ["en", "mi"])
    assert project["name"] == "Private words"
    approved, edited, split, *_ = get_json("/pairs")
    assert (approved["source"]["text"], approved["status"]) == ("the big house", "approved")
    assert list_links(approved) == [(0, 0, "sure"), (1, 2, "sure"), (2, 0, "possible"), (2, 1, "sure")]
    versions = get_json(f"/pairs/{edited['id']}/history")
    assert [versions[index]["source"]["text"] for index in (0, -1)] == ["the little house", "the small house"]
    assert split["target"]["words"] == ["ngā", "whare", "kara", "kia"]
    assert get_json("/pairs", query="kara", side="target") == [split]
    assert [word["text"] for word in get_json("/lexicon", status="rejected", side="target")["headwords"]] == ["te"]
    assert get_json("/lexicon/word", key="big")["text"] == "the"
    assert [(ban["source_key"], ban["target_key"]) for ban in get_json("/phrases/bans")] == [("the big", "te")]
    assert get_json("/alignment/settings")["stop_words"] == [["the"], ["te"]]
    maori_side, english_side = ("source", "target") if keep_languages else ("target", "source")
    assert get_json("/lexicon/alphabet", side=maori_side)["letters"].endswith("u wh w")
    assert len(get_json("/language-model/texts", language=english_side)) == 1
    assert read_user_data(client)["gold_files.jsonl"][0]["text"].startswith("the house\tte whare\t0-0 1-1")

    swap_id = get_json("/history")[0]["id"]
    client.post(f"{API}/history/{swap_id}/undo").raise_for_status()
    run_jobs()
    assert read_user_data(client) == original


def test_swapped_text_is_recognized_as_duplicate(client, get_json, request_swap, run_jobs):
    request_swap()
    run_jobs()
    text = "English\tMāori\nthe small house\tte whare iti\nthe sun\tte rā\n"
    client.post(f"{API}/imports", files={"files": ("again.tsv", text)})
    run_jobs()
    assert (get_json("/imports")[0]["added"], get_json("/imports")[0]["duplicate"]) == (0, 2)


def test_earlier_changes_are_undone_in_the_new_orientation(client, get_json, request_swap, run_jobs):
    client.put(API, json={"name": "", "source_lang": "sm", "target_lang": "en"})
    rename_id = get_json("/history")[0]["id"]
    version = get_json("/pairs/6")["version"]
    client.patch(f"{API}/pairs/6/text", json={"version": version, "target": {"text": "the boats"}}).raise_for_status()
    edit_id = get_json("/history")[0]["id"]
    request_swap()
    run_jobs()
    assert get_json("")["name"] == "English and Samoan"
    for changeset_id in (rename_id, edit_id):
        client.post(f"{API}/history/{changeset_id}/undo").raise_for_status()
    assert (get_json("")["target"]["tag"], get_json("/pairs/6")["source"]["text"]) == ("mi", "the canoes")


def test_job_queued_behind_the_swap_runs_before_it(client, request_swap, run_jobs):
    job = request_swap()
    assert client.post(f"{API}/swap", json={"keep_languages": False}).status_code == 409
    assert client.post(f"{API}/jobs/{job['id']}/cancel").status_code == 409
    client.post(f"{API}/imports", files={"files": ("new.tsv", "wai\twater\nahi\tfire\n")}).raise_for_status()
    run_jobs()
    assert client.get(f"{API}/export").text.endswith("water\twai\nfire\tahi\n")


def test_write_from_a_page_opened_before_the_swap_is_rejected(client, request_swap, run_jobs):
    def ban_phrase(key):
        return client.post(f"{API}/phrases/bans", json={"source": "a", "target": "b"}, headers={"Idempotency-Key": key})

    request_swap()
    run_jobs()
    assert "have been swapped" in ban_phrase("page:0:1").json()["detail"]
    assert '<meta name="swap-count" content="2">' in client.get("/projects/1").text
    assert ban_phrase("page:2:1").status_code == 201


@pytest.mark.parametrize("failing_batch", [1, 4, 9])
def test_interrupted_swap_is_never_visible_and_resumes(client, request_swap, run_jobs, monkeypatch, failing_batch):
    public_url = client.put(f"{API}/publishing", json={"published": True}).json()["url"]
    original, update_rows, batch_numbers = read_user_data(client), language_swap._update_rows, iter(range(1000))

    def update_or_fail(*arguments):
        update_rows(*arguments)
        if next(batch_numbers) == failing_batch:
            raise MemoryError

    monkeypatch.setattr(language_swap, "_ROWS_PER_BATCH", 3)
    monkeypatch.setattr(language_swap, "_update_rows", update_or_fail)
    job = request_swap()
    run_jobs(may_fail=True)
    assert client.get(f"{API}/jobs/{job['id']}").json()["state"] == "failed"
    assert [client.get(url).status_code for url in (f"{API}/pairs", f"{API}/archive", public_url)] == [503] * 3
    assert client.patch(f"{API}/pairs/6", json={"version": 0, "note": "x"}).status_code == 503
    assert "Continue the swap" in client.get("/projects/1/lexicon").text

    client.post("/projects/1/settings/swap/resume")
    run_jobs()
    assert client.get(f"{API}/export").text.startswith("the big house\tte whare nui\n")
    request_swap()
    run_jobs()
    assert read_user_data(client) == original


def test_entry_keeps_its_headword_and_is_listed_under_its_translations(client, get_json, request_swap, run_jobs):
    public_url = client.put(f"{API}/publishing", json={"published": True}).json()["url"]
    client.post(f"{API}/entries", json={"headword": "mana", "senses": [{"definition": "Standing."}]})
    (entry_id,) = get_json("/lexicon/word", key="waka")["entry_ids"]
    entry = get_json(f"/entries/{entry_id}")
    client.get(public_url)
    request_swap()
    run_jobs()

    assert get_json(f"/entries/{entry_id}") == entry | {"is_reversed": True}
    assert get_json("/lexicon/word", key="canoe")["entry_ids"] == [entry_id]
    assert get_json("/lexicon/word", key="mana", side="target")["translations"] == []
    public_page = client.get(public_url).text
    assert re.findall(r"<dfn[^>]*>(\w+)", public_page) == ["canoe", "house"] and "A boat." in public_page
    assert "canoe,waka" in client.get(f"{API}/lexicon/export").text
    assert "Standing." in client.get(f"{API}/lexicon/export", params={"side": "target", "format": "lift"}).text
    assert "Māori headword" in client.get("/projects/1/lexicon/entry", params={"entry_id": entry_id}).text

    entry["senses"][0]["translations"].append("vessel")
    client.put(f"{API}/entries/{entry_id}", json=entry).raise_for_status()
    edit_id = get_json("/history")[0]["id"]
    client.post(f"{API}/entries", json={"headword": "sun", "senses": [{"translations": ["rā"]}]}).raise_for_status()
    assert "vessel" in [word["text"] for word in get_json("/lexicon", status="approved")["headwords"]]
    request_swap()
    run_jobs()
    assert {"waka", "rā"} <= {word["text"] for word in get_json("/lexicon", status="approved")["headwords"]}
    client.post(f"{API}/history/{edit_id}/undo").raise_for_status()
    assert get_json(f"/entries/{entry_id}")["senses"][0]["translations"] == ["canoe"]
