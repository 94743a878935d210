"""Work that release 0.1.0 stored on a model-written Samoan and French text, whose words the profiles now change."""

import shutil
from contextlib import closing

import pytest

from lexloom.storage.data_directory import open_store
from tests.fixtures.lexicon_client import LexiconClient
from tests.storage.write_sample import SAMPLE_DIRECTORY

SAMPLE = SAMPLE_DIRECTORY / "0001"


@pytest.fixture
def store(tmp_path):
    shutil.unpack_archive(SAMPLE / "profiles-data-folder.zip", tmp_path / "data")
    with closing(open_store(tmp_path / "data")) as store:
        yield store


@pytest.fixture(params=["data directory", "archive", "archive written after the upgrade"])
def project(request, client, run_jobs, make_lexicon_client):
    run_jobs()
    if request.param == "data directory":
        return LexiconClient(client, run_jobs, 1)
    is_released = request.param == "archive"
    content = (
        (SAMPLE / "profiles.lexloom").read_bytes() if is_released else client.get("/api/projects/1/archive").content
    )
    job = client.post("/api/archives", files={"file": ("old", content)}).json()
    run_jobs()
    return LexiconClient(client, run_jobs, client.get(f"/api/archives/{job['id']}").json()["result"]["project_id"])


def list_linked_words(pair):
    source, target = pair["source"]["words"], pair["target"]["words"]
    return [
        (source[link["source"]], None if link["target"] is None else target[link["target"]])
        for link in pair["links"]
        if link["by"] == "person"
    ]


def summarize_collisions(project):
    return {
        collision["key"]: [
            (collision[name]["kind"], collision[name]["text"], collision[name]["related_text"])
            for name in ("current", "overridden")
        ]
        for collision in project.call_api("GET", "/lexicon/collisions")["lexicon"]
    }


def test_released_tokens_and_keys_agree_until_the_job_runs(client):
    project = LexiconClient(client, None, 1)
    assert project.call_api("GET", "/pairs/1")["source"]["words"] == ["'", "O", "le", "va'a"]
    assert project.get_translations("va'a")["pirogue"] == "approved"
    assert [pair["id"] for pair in project.call_api("GET", "/pairs", params={"query": "Samoa"})] == [2]


def test_links_splits_and_joins_hold(project):
    approved, _, split, joined, unreviewed, *_ = project.call_api("GET", "/pairs")
    assert list_linked_words(approved) == [("'O", "C'"), ("'O", "est"), ("le", "la"), ("va'a", "pirogue")]
    assert list_linked_words(split) == [("le", "le"), ("fetai", "merci")]
    assert list_linked_words(joined) == [("tama-tane", "garçon")]
    assert [pair["status"] for pair in (approved, split, joined)] == ["approved", "in_progress", "approved"]
    assert [link["by"] for link in unreviewed["links"]] == ["machine"]
    assert [pair["id"] for pair in project.call_api("GET", "/pairs", params={"query": "faʻa-samoa"})] == [
        approved["id"] + 1
    ]


def test_verdicts_entries_families_and_bans_hold(project):
    assert project.get_translations("va‘a")["bateau"] == "approved"
    # Both were verdicts on the key `ai`. Their translations tell which word each was about.
    assert project.get_translations("'ai") == {"manger": "approved"}
    assert project.get_translations("ai") == {"y": "approved"}
    assert project.get_translations("tagata")["l'homme"] == "approved"
    assert project.get_headword("l' homme", "target")["translations"][0]["status"] == "approved"
    assert project.get_translations("tama-tane") == {"garçon": "approved"}
    assert sorted(entry["headword"] for entry in project.list_entries("i‘a")) == ["i'a", "iʻa"]
    assert [entry["headword"] for entry in project.list_entries("ʻāiga")] == ["'āiga"]
    assert project.get_headword("ʻāiga")["frequency"] == 2
    assert [entry["headword"] for entry in project.list_entries("maʻa-afu")] == ["ma'a-afu"]
    assert project.get_headword("'ofu")["key"] == "lāvalava"
    assert "l&#39;usage" in project.client.get(f"{project.project_path}/lexicon?q=faʻa-Samoa").text
    bans = {(ban["source_key"], ban["target_key"]) for ban in project.call_api("GET", "/phrases/bans")}
    assert bans == {("ʻo le", "c' est la"), ("vaʻa", "bateau")}


def test_colliding_decisions_are_shown_and_settled(project):
    assert summarize_collisions(project) == {
        "vaʻa": [("rejected", "vaʻa", "pirogue"), ("approved", "va'a", "pirogue")],
        "iʻa": [("rejected", "iʻa", "poisson"), ("entry", "i'a", "poisson")],
        "aʻoga": [("family", "aʻoga", "faiaʻoga"), ("family", "a'oga", "a'o")],
    }
    assert "in 4 cases" in project.client.get(f"{project.project_path}/lexicon").text
    collision_ids = {item["key"]: item["id"] for item in project.call_api("GET", "/lexicon/collisions")["lexicon"]}
    changes = [
        project.call_api("POST", "/lexicon/collisions", json={"id": collision_ids[key], "keep": keep})
        for key, keep in {"vaʻa": "overridden", "iʻa": "current", "aʻoga": "overridden"}.items()
    ]
    assert summarize_collisions(project) == {}
    assert project.get_translations("vaʻa")["pirogue"] == "approved"
    assert project.get_translations("iʻa")["poisson"] == "rejected"
    assert project.get_headword("aʻoga")["key"] == "aʻo"
    project.call_api("POST", "/lexicon/collisions", [409], json={"id": collision_ids["vaʻa"], "keep": "current"})
    project.undo_change(changes[0]["id"])
    assert list(summarize_collisions(project)) == ["vaʻa"]


@pytest.mark.parametrize(
    ("keep", "expected_links"),
    [
        ("current", [("fa'a-Samoa", "l'"), ("fa'a-Samoa", "usage"), ("lelei", "convient")]),
        ("both", [("fa'a", "l'"), ("fa'a", "usage"), ("Samoa", None), ("lelei", "convient")]),
    ],
)
def test_colliding_links_are_shown_and_settled(project, keep, expected_links):
    (collision,) = project.call_api("GET", "/lexicon/collisions")["links"]
    assert (collision["linked_texts"], collision["overridden_texts"]) == (["fa'a", "l'usage"], ["Samoa", ""])
    page_path = f"{project.project_path}/lexicon/collisions"
    assert "has no counterpart" in project.client.get(page_path).text
    project.client.post(f"{page_path}/links", data={"pair_id": collision["pair_id"], "keep": keep}).raise_for_status()
    pair = project.call_api("GET", f"/pairs/{collision['pair_id']}")
    assert (list_linked_words(pair), pair["status"]) == (expected_links, "approved")
    assert project.call_api("GET", "/lexicon/collisions")["links"] == []


def test_old_changes_can_still_be_undone_and_redone(project):
    changes = project.call_api("GET", "/lexicon/changes")
    change_ids = {change["summary"]: change["id"] for change in changes}
    project.undo_change(change_ids["Rejected vaʻa → pirogue"])
    project.call_api("POST", f"/lexicon/changes/{change_ids['Rejected vaʻa → bateau']}/redo")
    assert project.get_translations("vaʻa") == {"pirogue": "approved", "bateau": "rejected"}
    assert summarize_collisions(project)["vaʻa"] == [("rejected", "vaʻa", "bateau"), ("approved", "va'a", "bateau")]
