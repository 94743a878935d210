"""A restore is atomic, deletes only computed files, and grants no access that was withdrawn."""

import itertools
import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import delete, update
from typer.testing import CliRunner

from lexloom.cli.main import cli
from lexloom.common.errors import InputError
from lexloom.services.access_control import accounts, members
from lexloom.services.access_control.commands import build_command
from lexloom.services.access_control.public_access import set_published
from lexloom.storage.data_directory import open_store
from lexloom.storage.database import Store
from lexloom.storage.restore import restore_backup
from lexloom.storage.snapshots import copy_database
from lexloom.storage.tables.accounts import Credential, Invitation, Member, User
from lexloom.storage.tables.pairs import Pair
from lexloom.web.application import create_app
from lexloom.web.security_middleware import LOOPBACK_HOSTS
from tests.fixtures.populated_projects import create_user_client

ONE_PAIR = [("whare", "house")]


class SimulatedKill(BaseException):
    """Stands for SIGKILL: no `except Exception` handles it."""


def query_column(data_directory, statement):
    with closing(sqlite3.connect(data_directory / "lexloom.sqlite")) as connection:
        return [value for (value,) in connection.execute(statement)]


def start_upload(client, project_id, text):
    return client.post(f"/api/projects/{project_id}/uploads", files={"files": ("a.tsv", text)}).json()["id"]


def find_text(data_directory, text):
    return [path for path in data_directory.rglob("*") if path.is_file() and path.read_bytes() == text.encode()]


@pytest.fixture
def create_backup(store, tmp_path):
    def copy_current_database():
        copy_database(store.database_path, backup := tmp_path / "backup.sqlite")
        return backup

    return copy_current_database


def test_restore_keeps_user_files_and_uploads(store, client, make_project, create_backup):
    project_id = make_project(ONE_PAIR, aligned=False)
    pending, discarded = (start_upload(client, project_id, text) for text in ("rā\tsun\n", "wai\twater\n"))
    backup = create_backup()
    client.delete(f"/api/projects/{project_id}/uploads/{discarded}")
    later = start_upload(client, project_id, "kai\tfood\n")
    user_files = [
        store.data_directory / "projects" / path for path in ("notes.txt", "2024/a.tsv", "1/uploads/1/mine.txt")
    ]
    run_file = store.get_run_directory(project_id, 1) / "alignment" / "model.json"
    for path in (*user_files, run_file):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("text")
    store.close()

    def get_statuses():
        statuses = [client.get(f"/projects/{project_id}/add/{id_}").status_code for id_ in (pending, discarded, later)]
        store.close()
        return statuses

    report = "\n".join(restore_backup(backup, store.data_directory))
    (replaced_path,) = store.data_directory.glob("backups/before-restore-*.sqlite")
    assert all(path.exists() for path in user_files) and not run_file.exists()
    assert get_statuses() == [200, 404, 404]
    assert len(find_text(replaced_path.with_suffix(""), "kai\tfood\n")) == 1
    assert f"are in {replaced_path.with_suffix('')}." in report and "files are missing: 1." in report

    restore_backup(replaced_path, store.data_directory)
    assert get_statuses() == [200, 404, 200]


@pytest.fixture
def team(store, owner_id, make_project, make_user_client):
    """A published project with two more members, a token and an invitation."""
    project_id = make_project(ONE_PAIR, aligned=False)
    user_ids = [make_user_client(name, project_id, "manager").user_id for name in ("One", "Two")]
    with store.write() as session:
        accounts.issue_credential(session, owner_id, "token", "kept")
    command = build_command(store, project_id, owner_id, "manage_team")
    command.run(members.create_invitation, role="viewer", label="")
    command.run(set_published, True)
    return project_id, *user_ids


def test_restore_keeps_withdrawn_access_closed(store, owner_id, team, create_backup):
    project_id, first_user_id, second_user_id = team
    with store.write() as session:
        accounts.issue_credential(session, owner_id, "token", "revoked")
    backup = create_backup()
    with store.write() as session:
        session.execute(delete(Credential).filter_by(label="revoked"))
        session.execute(delete(Invitation))
        accounts.set_password(session, session.get_one(User, first_user_id), "new hash")
        accounts.set_suspended(session, actor=accounts.ensure_owner(session), user_id=second_user_id, suspended=True)
    command = build_command(store, project_id, owner_id, "manage_team")
    command.run(members.change_role, first_user_id, "viewer")
    command.run(members.remove_member, second_user_id)
    command.run(set_published, False)
    store.close()
    assert restore_backup(backup, store.data_directory)[2:] == [
        "Newer passwords kept (1): One.",
        "Suspensions kept (1): Two.",
        "Browser sessions revoked (2): One, Two.",
        "API tokens revoked (1): Owner.",
        "Public pages closed (1): Māori and English.",
        "Invitations withdrawn (1): Māori and English.",
        "Lowered roles kept (1): One in Māori and English.",
        "Removed members kept out (1): Two in Māori and English.",
    ]
    assert query_column(store.data_directory, "SELECT label FROM credentials UNION ALL SELECT id FROM invitations") == [
        "kept"
    ]
    assert query_column(store.data_directory, "SELECT public_key FROM projects") == [None]
    assert query_column(store.data_directory, "SELECT role FROM members ORDER BY user_id") == ["manager", "viewer"]
    assert query_column(store.data_directory, "SELECT password_hash FROM users WHERE sign_in_key = 'one'") == [
        "new hash"
    ]
    assert query_column(store.data_directory, "SELECT name FROM users WHERE is_suspended") == ["Two"]


def test_restore_leaves_unchanged_access_open(store, team, create_backup):
    statement = (
        "SELECT digest FROM credentials UNION SELECT digest FROM invitations UNION SELECT public_key FROM projects"
    )
    expected, backup = query_column(store.data_directory, statement), create_backup()
    store.close()
    assert restore_backup(backup, store.data_directory)[2:] == []
    assert query_column(store.data_directory, statement) == expected and len(expected) == 5


def test_restored_project_keeps_a_manager(store, owner_id, team, create_backup, make_user_client):
    backup, new_manager = create_backup(), make_user_client("Three", team[0], "manager")
    with store.write() as session:
        session.execute(delete(Member).where(Member.user_id != new_manager.user_id))
    store.close()
    assert restore_backup(backup, store.data_directory)[-1].startswith(
        "Made manager, since no other is left (1): Owner"
    )
    assert query_column(store.data_directory, "SELECT user_id FROM members") == [owner_id]


def test_restore_into_new_directory_revokes_every_secret(store, client, team, create_backup, tmp_path):
    upload_id, data_directory = start_upload(client, team[0], "rā\tsun\n"), tmp_path / "new"
    report = "\n".join(restore_backup(create_backup(), data_directory))
    assert "replaced database" not in report and "Passwords as in the backup" in report
    assert query_column(data_directory, "SELECT id FROM credentials UNION SELECT id FROM invitations") == []
    assert query_column(data_directory, "SELECT public_key FROM projects") == [None]
    assert query_column(data_directory, "SELECT count(password_hash) FROM users") == [2]
    with closing(Store(data_directory)) as restored:
        owner = create_user_client(create_app(restored, LOOPBACK_HOSTS), "Owner")
        assert owner.get(f"/projects/{team[0]}/add/{upload_id}").status_code == 404


@pytest.mark.parametrize("failure", [SimulatedKill, PermissionError])
@pytest.mark.parametrize("is_new_directory", [False, True])
def test_restore_is_atomic_at_every_step(
    store, client, make_project, create_backup, tmp_path, monkeypatch, caplog, failure, is_new_directory
):
    project_id, backup = make_project(ONE_PAIR, aligned=False), create_backup()
    start_upload(client, project_id, "kai\tfood\n")
    with store.write() as session:
        session.execute(update(Pair).values(target="home"))
    outcomes = []
    for failing_step in itertools.count():
        data_directory, steps = tmp_path / f"step{failing_step}", itertools.count()
        if not is_new_directory:
            shutil.copytree(
                store.data_directory, data_directory
            )  # The store is open, so the last save is only in the copied log.

        def fail_from_step(function, steps=steps, failing_step=failing_step):
            def call_or_fail(path, *arguments, **options):
                if not str(path).endswith(".lock"):
                    step = next(steps)
                    if step == failing_step or (step > failing_step and failure is SimulatedKill):
                        raise failure
                return function(path, *arguments, **options)

            return call_or_fail

        with monkeypatch.context() as patch:
            for name in ("rename", "replace", "unlink"):
                patch.setattr(os, name, fail_from_step(getattr(os, name)))
            try:
                restore_backup(backup, data_directory)
            except SimulatedKill, OSError, InputError:
                pass
            else:
                if next(steps) <= failing_step:
                    break
                continue
        caplog.clear()
        try:
            open_store(data_directory).close()
        except InputError as error:
            assert is_new_directory and "was interrupted" in str(error)
            restore_backup(backup, data_directory)
            assert query_column(data_directory, "SELECT target FROM pairs") == ["house"]
            continue
        outcomes.append(targets := query_column(data_directory, "SELECT target FROM pairs"))
        assert ("has now been completed" in caplog.text) == (targets == ["house"])
        if failure is SimulatedKill and failing_step > 0:  # The first step writes the journal.
            assert targets == ["house"] or (targets == ["home"] and "changed nothing" in caplog.text)
        if not is_new_directory:
            assert targets in (["house"], ["home"]) and len(find_text(data_directory, "kai\tfood\n")) == 1
        if not is_new_directory and targets == ["house"]:
            restore_backup(next(data_directory.glob("backups/*.sqlite")), data_directory)
            assert query_column(data_directory, "SELECT target FROM pairs") == ["home"]
    assert ["house"] in outcomes and (is_new_directory or ["home"] in outcomes)


@pytest.mark.parametrize("command", ["token", "reset-password", "backup"])
def test_mistyped_data_directory_is_not_created(tmp_path, command):
    for data_directory in (tmp_path / "mistyped", tmp_path):
        result = CliRunner().invoke(cli, [command, "--data-dir", str(data_directory)], input="a new password\n")
        assert "is not a Lexloom data directory" in str(result.exception)
    assert list(tmp_path.iterdir()) == []
