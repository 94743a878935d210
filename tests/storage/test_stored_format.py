"""The migrations make the schema that the tables describe, and data of every released format still opens."""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
from sqlalchemy import create_engine

from lexloom.storage.data_directory import open_store
from lexloom.storage.schema_versions import list_schema_versions
from lexloom.storage.tables.base import Base
from tests.fixtures.users import PASSWORD
from tests.storage.write_sample import SAMPLE_DIRECTORY


def read_schema(database_path):
    """Return the schema as a set of tuples, since a migrated table has its columns in another order."""
    facts = set()
    with closing(sqlite3.connect(database_path)) as connection:

        def query_pragma(pragma, name):
            return connection.execute(f"SELECT * FROM pragma_{pragma}(?)", (name,)).fetchall()

        listing = "SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL AND tbl_name != 'alembic_version'"
        for kind, name, sql in connection.execute(listing).fetchall():
            if kind != "table" or "VIRTUAL" in sql:
                facts.add((name, " ".join(sql.replace('"', "").split())))
                continue
            facts.add((name, "AUTOINCREMENT" in sql, "WITHOUT ROWID" in sql))
            facts |= {(name, *column[1:]) for column in query_pragma("table_info", name)}
            facts |= {(name, *key[2:]) for key in query_pragma("foreign_key_list", name)}
            unique = (index[1] for index in query_pragma("index_list", name) if index[2])
            facts |= {(name, "unique", *(part[2] for part in query_pragma("index_info", index))) for index in unique}
    return facts


@pytest.fixture(params=[version for version in list_schema_versions() if (SAMPLE_DIRECTORY / version).exists()])
def sample(request):
    return SAMPLE_DIRECTORY / request.param


@pytest.fixture
def store(sample, tmp_path):
    shutil.unpack_archive(sample / "data-folder.zip", tmp_path / "data")
    with closing(open_store(tmp_path / "data")) as store:
        yield store


def test_new_and_migrated_schemas_match_orm_metadata(store, empty_data_directory, tmp_path):
    Base.metadata.create_all(engine := create_engine(f"sqlite:///{tmp_path / 'described'}"))
    engine.dispose()
    assert read_schema(empty_data_directory / store.database_path.name) == read_schema(tmp_path / "described")
    assert read_schema(store.database_path) == read_schema(tmp_path / "described")


def assert_user_data_intact(browser, project_id):
    def get_json(path, **query):
        return browser.get(f"/api/projects/{project_id}{path}", params=query).raise_for_status().json()

    approved, edited, split, excluded, bulk_approved, *_ = get_json("/pairs")
    links = [(link["source"], link["target"], link["kind"]) for link in approved["links"] if link["kind"] != "rejected"]
    assert links == [(0, 0, "sure"), (0, 2, "possible"), (1, 2, "sure"), (2, 1, "sure")]
    assert (approved["status"], approved["changed_by"].removesuffix(" (imported)")) == ("approved", "Annotator")
    assert (edited["note"], edited["flagged"]) == ("Ask about “iti”", True)
    versions = get_json(f"/pairs/{edited['id']}/history", every=True)
    assert [version["target"]["text"] for version in versions] == ["the little house", *["the small house"] * 2]
    assert split["source"]["words"] == ["ngā", "whare", "kara", "kia"] and get_json("/pairs", query="kara") == [split]
    assert excluded["excluded"] and bulk_approved["bulk"] and bulk_approved["source"]["text"] == "te waka iti 🛶"

    assert {word["text"] for word in get_json("/lexicon", status="approved")["headwords"]} == {"whare", "waka"}
    assert [word["text"] for word in get_json("/lexicon", status="rejected")["headwords"]] == ["te"]
    (entry_id,) = get_json("/lexicon/word", key="waka")["entry_ids"]
    assert get_json(f"/entries/{entry_id}")["senses"][0]["definition"] == "A boat."
    assert get_json("/lexicon/word", key="big", side="target")["text"] == "the"
    assert get_json("/lexicon/alphabet")["letters"].endswith("u wh w")
    assert [(dictionary["name"], dictionary["is_reference"]) for dictionary in get_json("/dictionaries")] == [
        ("Borrowed", True)
    ]
    assert [len(get_json(path)) for path in ("/quality/gold-files", "/phrases/bans", "/language-model/texts")] == [
        1,
        1,
        1,
    ]


def test_released_data_directory_opens_and_realigns(make_anonymous_client, run_jobs):
    browser = make_anonymous_client()
    browser.post("/sign-in", data={"name": "Stranger", "password": PASSWORD})
    assert browser.get("/api/projects/1").status_code == 404
    browser.post("/sign-in", data={"name": "Annotator", "password": PASSWORD})
    assert_user_data_intact(browser, 1)
    assert browser.post("/api/projects/1/alignment").status_code == 202
    run_jobs()
    assert_user_data_intact(browser, 1)
    assert browser.get("/api/projects/1/pairs?query=karakia").json()[0]["source"]["words"][2:] == ["kara", "kia"]


def test_released_archive_imports(sample, client, run_jobs):
    job = client.post("/api/archives", files={"file": ("old", (sample / "project.lexloom").read_bytes())}).json()
    run_jobs()
    assert_user_data_intact(client, client.get(f"/api/archives/{job['id']}").json()["result"]["project_id"])
    with zipfile.ZipFile(sample / "project.lexloom") as archive:
        assert all(json.loads(archive.read("manifest.json"))["rows"].values())
