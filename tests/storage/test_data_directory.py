import os
import shutil
import sqlite3
import time
from contextlib import closing

import pytest
from sqlalchemy import event, update

from lexloom.common.errors import InputError
from lexloom.services.jobs.job_queue import submit_job
from lexloom.storage import schema_versions
from lexloom.storage.daily_backups import MAX_DAILY_BACKUPS, create_daily_backup
from lexloom.storage.data_directory import DataDirectoryInUseError, acquire_server_lock, open_store
from lexloom.storage.restore import restore_backup
from lexloom.storage.snapshots import copy_database
from lexloom.storage.tables.jobs import Job
from lexloom.storage.tables.pairs import Pair
from lexloom.worker import runner

ONE_PAIR = [("whare", "house")]


def execute_sql(database_path, statement):
    with closing(sqlite3.connect(database_path)) as connection, connection:
        return connection.execute(statement).fetchall()


def read_directory(directory):
    return {path: path.read_bytes() for path in directory.rglob("*")}


@pytest.fixture
def add_migration(tmp_path, monkeypatch):
    """Return a function that simulates a later release, whose extra migration executes `statement`."""

    def write_migration(statement):
        scripts, latest = (
            shutil.copytree(schema_versions.MIGRATION_DIRECTORY, tmp_path / "migrations"),
            schema_versions.list_schema_versions()[-1],
        )
        (scripts / "versions" / "9998_next.py").write_text(
            f"from alembic import op\nrevision, down_revision = '9998', {latest!r}\n"
            f"def upgrade():\n    op.execute('CREATE TABLE added (id)')\n    op.execute({statement!r})\n"
        )
        monkeypatch.setattr(schema_versions, "MIGRATION_DIRECTORY", scripts)

    return write_migration


def test_newer_format_is_rejected_without_writes(store):
    execute_sql(store.database_path, "UPDATE alembic_version SET version_num = '9999'")
    before = read_directory(store.data_directory)
    with pytest.raises(InputError, match="newer release"):
        open_store(store.data_directory)
    with pytest.raises(InputError, match="newer release"):
        restore_backup(store.database_path, store.data_directory / "other")
    assert read_directory(store.data_directory) == before


def test_migration_creates_backup_first(store, make_project, add_migration):
    make_project(ONE_PAIR, aligned=False)
    add_migration("UPDATE pairs SET target = 'changed'")
    with acquire_server_lock(store.data_directory), pytest.raises(DataDirectoryInUseError):
        open_store(store.data_directory)
    open_store(store.data_directory).close()
    (backup_path,) = store.data_directory.glob("backups/before-upgrade-*")
    assert execute_sql(backup_path, "SELECT target FROM pairs") == [("house",)]
    assert execute_sql(store.database_path, "SELECT target FROM pairs") == [("changed",)]


def test_failed_migration_is_rolled_back(store, make_project, add_migration):
    make_project(ONE_PAIR, aligned=False)
    before = execute_sql(store.database_path, "SELECT * FROM sqlite_master")
    add_migration("DELETE FROM imports")
    with pytest.raises(InputError, match="undone"):
        open_store(store.data_directory)
    assert execute_sql(store.database_path, "SELECT * FROM sqlite_master") == before
    assert execute_sql(store.database_path, "SELECT count(*) FROM imports") == [(1,)]


def test_backup_omits_uncommitted_writes_and_restore_keeps_replaced_database(store, make_project, tmp_path):
    make_project(ONE_PAIR, aligned=False)
    with store.write() as session:
        session.execute(update(Pair).values(target="home"))
        copy_database(store.database_path, backup := tmp_path / "backup")
    store.close()
    restore_backup(backup, store.data_directory)
    (replaced_path,) = store.data_directory.glob("backups/before-restore-*.sqlite")
    assert execute_sql(store.database_path, "SELECT target FROM pairs") == [("house",)]
    assert execute_sql(store.database_path, "PRAGMA journal_mode") == [("wal",)]
    restore_backup(replaced_path, store.data_directory)
    assert execute_sql(store.database_path, "SELECT target FROM pairs") == [("home",)]


def test_restore_replaces_corrupt_database(store, tmp_path):
    copy_database(store.database_path, backup := tmp_path / "backup")
    store.database_path.write_bytes(b"ruined" * 1000)
    with pytest.raises(InputError, match="cannot be read"):
        open_store(store.data_directory)
    restore_backup(backup, store.data_directory)
    (replaced_path,) = store.data_directory.glob("backups/before-restore-*.sqlite")
    assert replaced_path.read_bytes() == b"ruined" * 1000
    open_store(store.data_directory).close()


@pytest.mark.parametrize(
    "corrupt_bytes", [lambda data: b"", lambda data: b"whare\thouse\n" * 99, lambda data: data[:-9000]]
)
def test_corrupt_backup_is_rejected(store, tmp_path, corrupt_bytes):
    before = store.database_path.read_bytes()
    (backup := tmp_path / "backup").write_bytes(corrupt_bytes(before))
    with pytest.raises(InputError):
        restore_backup(backup, store.data_directory)
    assert store.database_path.read_bytes() == before


def test_daily_backups_are_created_once_per_day_and_rotated(store):
    backup_paths = []
    for _ in range(MAX_DAILY_BACKUPS + 2):
        create_daily_backup(store)
        create_daily_backup(store)
        (new_path,) = set(store.data_directory.glob("backups/*")) - set(backup_paths)
        os.utime(new_path, (0, time.time() - 25 * 3600))
        backup_paths.append(new_path)
    assert sorted(store.data_directory.glob("backups/*")) == backup_paths[2:]


def test_full_database_returns_507(store, client, make_project):
    project_id = make_project(ONE_PAIR, aligned=False)
    with store.write() as session:
        event.listen(
            session.get_bind(), "begin", lambda connection: connection.exec_driver_sql("PRAGMA max_page_count=1")
        )
    response = client.patch(f"/api/projects/{project_id}/pairs/1", json={"version": 0, "note": "ā" * 10_000})
    assert response.status_code == 507 and "is full" in response.json()["detail"]
    assert client.get(f"/api/projects/{project_id}/pairs/1").json()["version"] == 0


def test_job_fails_after_max_attempts(store, make_project, owner_id, monkeypatch):
    project_id = make_project([])
    with store.write() as session:
        job = submit_job(session, project_id=project_id, author_id=owner_id, kind="align", title="Aligning")

    def raise_system_exit(*_):
        raise SystemExit

    def interrupt_job(counts_as_attempt):
        with pytest.raises(SystemExit):
            runner.process_job_queue(store)
        if not counts_as_attempt:
            runner.decrement_attempts(store)
        runner.recover_interrupted_jobs(store)
        with store.read() as session:
            return session.get_one(Job, job.id)

    monkeypatch.setattr("lexloom.worker.tasks.align.run_alignment", raise_system_exit)
    assert {interrupt_job(False).state for _ in range(runner.MAX_ATTEMPTS)} == {"queued"}
    assert {interrupt_job(True).state for _ in range(runner.MAX_ATTEMPTS - 1)} == {"queued"}
    assert "stopped the background worker 5 times" in interrupt_job(True).error
