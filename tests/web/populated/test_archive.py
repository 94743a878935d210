import io
import json
import re
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import JSON, func, select, text, update

from lexloom.formats.records import RawPair
from lexloom.services.archives import importer as importing
from lexloom.services.archives import layout
from lexloom.services.corpus.imports import add_pairs
from lexloom.storage.project_scope import build_project_filter, list_project_tables
from lexloom.storage.tables.base import Base, get_utc_now
from lexloom.storage.tables.projects import Project
from lexloom.worker import runner
from lexloom.worker.maintenance import run_maintenance


@pytest.fixture
def archive(client, project_id):
    return client.get(f"/api/projects/{project_id}/archive").content


def read_archive_members(archive):
    with zipfile.ZipFile(io.BytesIO(archive)) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def replace_in_archive(archive, name, old, new):
    files, packed = read_archive_members(archive), io.BytesIO()
    assert old in files[name]
    with zipfile.ZipFile(packed, "w") as output:
        for member_name, content in (files | {name: files[name].replace(old, new, 1)}).items():
            output.writestr(member_name, content)
    return packed.getvalue()


def import_archive(browser, archive, run_jobs):
    response = browser.post("/api/archives", files={"file": ("project.lexloom", archive)})
    if response.status_code != 202:
        return {"error": response.json()["detail"]}
    run_jobs(may_fail=True)
    return browser.get(f"/api/archives/{response.json()['id']}").json()


def count_table_rows(store):
    with store.read() as session:
        names = [*Base.metadata.tables, "pair_search"]
        return {name: session.scalar(text(f"SELECT count(*) FROM {name}")) for name in names}


def test_every_table_is_archived_or_explicitly_excluded():
    """A new table of user data must be archived, and populated in tests/fixtures/populated_projects.py."""
    run_tables = {table.name for table in list_project_tables() if "run_id" in table.c} | {"runs"}
    groups = [
        layout.ARCHIVED_TABLES,
        layout.DERIVED_TABLES,
        layout.SERVER_LOCAL_TABLES,
        run_tables,
        {"projects", "users", "credentials", "idempotency_keys"},
    ]
    assert sorted(name for group in groups for name in group) == sorted(Base.metadata.tables)


def test_every_archived_id_column_is_remapped():
    for table in layout.list_archived_tables():
        for column in layout.list_stored_columns(table):
            if column.name.endswith(("_id", "_ids", "_by")) and (
                isinstance(column.type, JSON) or column.type.python_type is int
            ):
                parent = layout.get_foreign_keys(table)[column.name]
                assert parent is not table and parent in (layout.USERS, *layout.list_archived_tables())


def test_every_archive_field_is_documented():
    manual = (Path(__file__).parents[3] / "docs" / "backups.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|$", manual, re.M)
    assert {name: set(re.findall(r"`(\w+)`", fields)) for name, fields in rows} == {
        table.name: {column.name for column in layout.list_stored_columns(table)}
        for table in (layout.PROJECTS, layout.USERS, *layout.list_archived_tables())
    }


def test_archive_round_trip_is_identical(client, project_id, archive, run_jobs, make_user_client):
    empty_tables = [
        name for name, rows in json.loads(read_archive_members(archive)["manifest.json"])["rows"].items() if not rows
    ]
    assert empty_tables == [], "the fixture leaves these tables empty"
    importer = make_user_client("Importer")
    copy_id = import_archive(importer, archive, run_jobs)["result"]["project_id"]
    assert read_archive_members(importer.get(f"/api/projects/{copy_id}/archive").content) == read_archive_members(
        archive
    )

    def fetch_pairs_without_ids(browser, project_id, query=""):
        pairs = browser.get(f"/api/projects/{project_id}/pairs", params={"query": query}).json()
        return [
            pair
            | {"id": None, "links": [link for link in pair["links"] if link["by"] != "machine"]}
            | {"changed_by": (pair["changed_by"] or "").removesuffix(layout.IMPORTED_NAME_SUFFIX)}
            for pair in pairs
        ]

    assert fetch_pairs_without_ids(importer, copy_id) == fetch_pairs_without_ids(client, project_id)
    assert [pair["source"]["words"] for pair in fetch_pairs_without_ids(importer, copy_id, "kara")] == [
        ["ngā", "whare", "kara", "kia"]
    ]
    assert [member["name"] for member in importer.get(f"/api/projects/{copy_id}/members").json()] == ["Importer"]
    assert client.get(f"/api/projects/{copy_id}").status_code == 404


def test_archive_omits_secrets_and_hidden_imports(client, project_id, store, owner_id):
    with store.write() as session:
        pairs = [RawPair("huna", "unpublished")]
        add_pairs(session, project_id=project_id, author_id=owner_id, name="Half done", pairs=pairs).state = "hidden"
        session.get_one(Project, project_id).public_key = "the-public-key"
    archive_bytes = b"".join(read_archive_members(client.get(f"/api/projects/{project_id}/archive").content).values())
    assert not any(secret in archive_bytes for secret in (b"unpublished", b"argon2", b"the-public-key"))


def test_corrupt_archive_is_rejected_without_leftover_rows(client, archive, run_jobs, store):
    before = count_table_rows(store)
    for damaged, message in [
        (b"whare\thouse\n", "not a Lexloom project archive"),
        (archive[:-200], "incomplete"),
        (replace_in_archive(archive, "manifest.json", b'"version": 2', b'"version": 99'), "newer release"),
        (replace_in_archive(archive, "reviews.jsonl", b'"pair_id":1,', b'"pair_id":999,'), "line 1 of reviews.jsonl"),
        (replace_in_archive(archive, "reviews.jsonl", b'"pair_id":2,', b'"pair_id":1,'), "same row twice"),
        (replace_in_archive(archive, "reviews.jsonl", b'"approved"', b'"adored"'), "status"),
        (replace_in_archive(archive, "pairs.jsonl", b'"source_spans":null', b'"source_spans":[1]'), "word boundaries"),
        (replace_in_archive(archive, "field_changes.jsonl", b'"state"', b'"project_id"'), "change of 'project_id'"),
        (replace_in_archive(archive, "field_changes.jsonl", b'"published"', b'"hidden"'), "change of 'state'"),
    ]:
        assert message in import_archive(client, damaged, run_jobs)["error"]
    assert len(client.get("/api/projects").json()) == 1
    assert all(count_table_rows(store)[name] == before[name] for name in (*layout.ARCHIVED_TABLES, "pair_search"))


def test_archive_import_ignores_encoder_path(client, archive, run_jobs):
    modified_archive = replace_in_archive(
        archive, "projects.jsonl", b'"encoder":null', b'"encoder":"/some/folder","threads":9999'
    )
    copy_id = import_archive(client, modified_archive, run_jobs)["result"]["project_id"]
    assert client.get(f"/api/projects/{copy_id}/alignment/settings").json()["encoder"] is None


def test_interrupted_import_is_hidden_and_restarts(client, archive, run_jobs, store, monkeypatch):
    def raise_system_exit(*_):
        raise SystemExit

    with monkeypatch.context() as patched, pytest.raises(SystemExit):
        patched.setattr(importing, "count_pairs", raise_system_exit)
        import_archive(client, archive, run_jobs)
    assert len(client.get("/api/projects").json()) == 1
    runner.recover_interrupted_jobs(store)
    run_jobs()
    copy_id = client.get("/api/projects").json()[0]["id"]
    assert read_archive_members(client.get(f"/api/projects/{copy_id}/archive").content) == read_archive_members(archive)


def test_deleted_project_is_restorable_for_30_days_then_purged(client, project_id, archive, store, non_member):
    def delete_project(days_ago):
        assert client.delete(f"/api/projects/{project_id}").status_code == 204
        with store.write() as session:
            session.execute(
                update(Project).filter_by(id=project_id).values(deleted_at=get_utc_now() - timedelta(days=days_ago))
            )
        run_maintenance(store)

    other_project_id, other_archive = 2, non_member.get("/api/projects/2/archive").content
    delete_project(29.9)
    assert client.get(f"/api/projects/{project_id}").status_code == 404
    client.post(f"/api/projects/{project_id}/restore")
    assert read_archive_members(client.get(f"/api/projects/{project_id}/archive").content) == read_archive_members(
        archive
    )

    delete_project(30.1)
    assert client.post(f"/api/projects/{project_id}/restore").status_code == 404
    assert not store.get_project_directory(project_id).exists()
    counts = count_table_rows(store)
    with store.read() as session:
        for table in list_project_tables():
            assert counts[table.name] == session.scalar(
                select(func.count()).select_from(table).where(build_project_filter(table, other_project_id))
            )
    assert counts["pair_search"] == counts["pairs"]
    assert read_archive_members(non_member.get("/api/projects/2/archive").content) == read_archive_members(
        other_archive
    )
