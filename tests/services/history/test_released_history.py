"""History that release 0.1.0 wrote, in a data directory and in an archive.

In both samples, Ana accepted a link in pairs 1 and 2 (step 1), which Owner undid, and in pairs 4 and 5 (step 3). Ben
set the note of pair 3, which Owner undid with Ben's period, and then that of pair 6. The data directory also has
queued jobs: Ben's undo of step 3, and a second undo of Ben's period.
"""

import shutil
from contextlib import closing

import pytest
from sqlalchemy import select

from lexloom.storage.data_directory import open_store
from lexloom.storage.tables.accounts import User
from tests.fixtures.review import ReviewClient
from tests.storage.write_sample import SAMPLE_DIRECTORY

SAMPLE = SAMPLE_DIRECTORY / "0001"
EXPECTED_HISTORY = [
    ("Ben", "Changed the note or flag of a pair", "applied"),
    ("Ana", "Added the language-model text moon.txt", "applied"),
    ("Owner", "Lifted the ban on “te” as “big”", "applied"),
    ("Ana", "Banned “te” as “big”", "applied"),
    ("Owner", "Undid 1 change", "applied"),
    ("Ana", "Added the entry waka", "undone"),
    ("Ana", "Accepted “kurī” as “dog”", "applied"),
    ("Owner", "Undid changes by Ben", "applied"),
    ("Ben", "Changed the note or flag of a pair", "applied"),
    ("Owner", "Undid 1 change", "applied"),
    ("Ana", "Accepted “kurī” as “dog”", "undone"),
    ("Owner", "Added the text second.tsv", "applied"),
    ("Owner", "Added the text first.tsv", "applied"),
    (None, "Removed the language-model text moon.txt", "applied"),
    (None, "Removed the text second.tsv", "applied"),
]


@pytest.fixture
def store(tmp_path):
    shutil.unpack_archive(SAMPLE / "history-data-folder.zip", tmp_path / "data")
    with closing(open_store(tmp_path / "data")) as store:
        yield store


@pytest.fixture
def owner(client, stub_aligner):
    return ReviewClient(client, 1)


@pytest.fixture
def imported_project(client, run_jobs, stub_aligner):
    job = client.post("/api/archives", files={"file": ("old", (SAMPLE / "history.lexloom").read_bytes())}).json()
    run_jobs()
    return ReviewClient(client, client.get(f"/api/archives/{job['id']}").json()["result"]["project_id"])


def list_history(project):
    return [(row["author"], row["summary"], row["state"]) for row in project.call_api("GET", "/history")]


def test_migration_keeps_all_history(owner):
    assert list_history(owner) == EXPECTED_HISTORY
    assert owner.call_api("GET", "/history")[-1]["created_at"] is None
    assert "by an unknown person, at an unknown time" in owner.client.get("/projects/1/history").text
    assert len(owner.call_api("GET", "/history", params={"since": "2020-01-01T00:00:00"})) == len(EXPECTED_HISTORY) - 2


def test_migrated_changesets_can_be_undone_and_redone(owner):
    owner.call_api("POST", "/history/1/redo")
    assert [owner.format_links(pair_id, kind="sure", by="bulk") for pair_id in (1, 2, 3)] == ["0-0", "0-0", ""]
    changeset_ids = {row["summary"]: row["id"] for row in owner.call_api("GET", "/history")}
    for summary, action in [
        ("Removed the text second.tsv", "undo"),
        ("Removed the language-model text moon.txt", "undo"),
        ("Lifted the ban on “te” as “big”", "undo"),
        ("Undid changes by Ben", "undo"),
        ("Added the entry waka", "redo"),
    ]:
        owner.call_api("POST", f"/history/{changeset_ids[summary]}/{action}")
    assert [pair["note"] for pair in owner.call_api("GET", "/pairs")] == ["", "", "spoilt", "", "", "spoilt again", ""]
    assert not owner.call_api("GET", "/language-model/texts")[0]["is_removed"]
    assert len(owner.call_api("GET", "/phrases/bans")) == 1
    assert owner.call_api("GET", "/lexicon/word", params={"key": "waka"})["entry_ids"]


def test_queued_undo_jobs_run(owner, run_jobs):
    assert owner.format_links(4) == "0-0"
    run_jobs()
    assert [owner.format_links(pair_id, by="bulk") for pair_id in (4, 5)] == ["", ""]
    assert [owner.get_pair(pair_id)["note"] for pair_id in (3, 6)] == ["", ""]
    person_job = next(job for job in owner.call_api("GET", "/jobs") if job["kind"] == "undo_person")
    assert (person_job["result"]["pairs_changed"], person_job["result"]["lexicon_changes"]) == (1, 0)


def test_version_1_archive_has_the_same_history_under_other_identities(imported_project, store):
    assert list_history(imported_project) == [
        (author and f"{author} (imported)", summary, state) for author, summary, state in EXPECTED_HISTORY
    ]
    with store.read() as session:
        account_ids = set(session.scalars(select(User.id).where(User.is_owner | User.password_hash.is_not(None))))
    assert account_ids.isdisjoint(row["author_id"] for row in imported_project.call_api("GET", "/history"))
