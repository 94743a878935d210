"""A purged project's text is in no file of the data directory, and in no new backup."""

import random
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import update

from lexloom.formats.records import RawPair
from lexloom.services.corpus.imports import add_pairs
from lexloom.storage import database, erasure
from lexloom.storage.snapshots import copy_database
from lexloom.storage.tables.base import get_utc_now
from lexloom.storage.tables.projects import Project
from lexloom.worker.maintenance import run_maintenance

MARKER = "qzxmarkerxzq"


def find_marker(directory):
    return [path.name for path in directory.rglob("*") if path.is_file() and MARKER.encode() in path.read_bytes()]


@pytest.fixture
def live_project_id(store, client, owner_id, make_project, monkeypatch):
    """Its rows share pages with an expired project's, and were written without `secure_delete`, as release 0.1 did."""
    rng = random.Random(0)
    with monkeypatch.context() as patch:
        store.close()
        patch.setattr(database, "CONNECTION_PRAGMAS", ("secure_delete=OFF",))
        expired_id, live_id = make_project([]), make_project([])
        for project_id, word in [(expired_id, MARKER), (live_id, "whare")] * 10:
            # FTS5 omits a prefix shared with the previous term, so the marker is not at the start of its word.
            pairs = [RawPair(f"{rng.getrandbits(24):x}{word} te", f"the {word}") for _ in range(100)]
            with store.write() as session:
                add_pairs(session, project_id=project_id, author_id=owner_id, name=word, pairs=pairs)
        client.post(f"/api/projects/{expired_id}/uploads", files={"files": ("a.tsv", f"{MARKER}\tword\n")})
        client.post(f"/api/projects/{expired_id}/dictionaries", files={"file": ("a.tsv", f"{MARKER}\tword\n")})
        client.delete(f"/api/projects/{expired_id}")
        with store.write() as session:
            session.execute(
                update(Project).filter_by(id=expired_id).values(deleted_at=get_utc_now() - timedelta(days=31))
            )
        store.close()
    assert len(find_marker(store.data_directory)) == 3
    return live_id


def test_purge_leaves_no_marker(store, client, live_project_id):
    run_maintenance(store)
    assert len(list(store.data_directory.glob("backups/daily-*"))) == 1
    assert find_marker(store.data_directory) == []
    assert client.get(f"/api/projects/{live_project_id}/pairs", params={"query": "whare"}).json()
    with closing(sqlite3.connect(store.database_path)) as connection:
        connection.execute("INSERT INTO pair_search (pair_search) VALUES ('integrity-check')")


def test_large_database_is_vacuumed_only_when_idle(store, live_project_id, monkeypatch, tmp_path):
    monkeypatch.setattr(erasure, "MAX_IMMEDIATE_VACUUM_BYTES", 0)
    run_maintenance(store)
    with closing(sqlite3.connect(store.database_path)) as connection:
        assert connection.execute("PRAGMA freelist_count").fetchone() > (0,)
    assert find_marker(store.data_directory / "backups") == []
    monkeypatch.setattr(erasure, "MIN_IDLE_SECONDS", -1)
    erasure.run_pending_erasure(store)
    assert find_marker(store.data_directory) == []


def test_log_is_emptied_after_a_reader_ends(store, live_project_id):
    with store.read() as session:
        session.get(Project, live_project_id)
        run_maintenance(store)
        assert find_marker(store.data_directory)
    erasure.run_pending_erasure(store)
    assert find_marker(store.data_directory) == []


def test_backup_omits_rows_deleted_without_erasure(store, live_project_id, tmp_path):
    with closing(sqlite3.connect(store.database_path, isolation_level=None)) as connection:
        connection.executescript("PRAGMA secure_delete=OFF; PRAGMA foreign_keys=ON")
        connection.execute("DELETE FROM projects WHERE id != ?", (live_project_id,))
    (output_directory := tmp_path / "backups").mkdir()
    copy_database(store.database_path, output_directory / "new.sqlite")
    assert "lexloom.sqlite" in find_marker(store.data_directory) and find_marker(output_directory) == []
    assert [path.name for path in output_directory.iterdir()] == ["new.sqlite"]
