"""Behaviour of Windows and macOS, simulated."""

import errno
import mimetypes
import os
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from fastapi.testclient import TestClient

from lexloom.common.assets import STATIC_DIRECTORY
from lexloom.storage.database import build_file_uri, connect_database
from lexloom.web import server
from lexloom.web.application import create_app
from lexloom.web.security_middleware import LOOPBACK_HOSTS
from lexloom.worker.child_process import start_child


@pytest.mark.parametrize(
    ("suffix", "expected"),
    [(".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml"), (".woff2", "font/woff2")],
)
def test_static_media_type_ignores_the_registry(store, suffix, expected):
    mimetypes.add_type("text/plain", suffix)
    client = TestClient(create_app(store, LOOPBACK_HOSTS), base_url="http://localhost")
    path = next(STATIC_DIRECTORY.rglob(f"*{suffix}")).relative_to(STATIC_DIRECTORY).as_posix()
    assert client.get(f"/static/{path}").headers["content-type"].split(";")[0] == expected


@pytest.mark.skipif(os.name == "nt", reason="needs a file system on which these are plain file names")
@pytest.mark.parametrize("name", [r"\\server\share\ā b.sqlite", r"C:\data\50%41 #1?.sqlite"])
def test_file_uri_reaches_sqlite_unchanged(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with closing(sqlite3.connect(build_file_uri(name), uri=True)) as connection:
        connection.execute("CREATE TABLE words (text)")
    assert list(tmp_path.iterdir()) == [tmp_path / name]


def test_file_uri_has_no_authority(store):
    with closing(sqlite3.connect(f"{build_file_uri(f'/{store.database_path}')}?mode=rw", uri=True)) as connection:
        assert connection.execute("SELECT count(*) FROM projects").fetchone() == (0,)


def test_every_connection_uses_fullfsync(store):
    with store.read() as reader, store.write() as writer:
        values = [session.connection().exec_driver_sql("PRAGMA fullfsync").scalar() for session in (reader, writer)]
    with store.write_batch() as batch, closing(connect_database(store.database_path)) as connection:
        values += [
            batch.exec_driver_sql("PRAGMA fullfsync").scalar(),
            *connection.execute("PRAGMA fullfsync").fetchone(),
        ]
    assert values == [1, 1, 1, 1]


def test_child_exits_with_parent_and_leaves_stdin_unread(tmp_path):
    (tmp_path / "child.py").write_text(
        "import os, sys, threading\n"
        "from lexloom.worker.child_process import exit_with_parent\n"
        "checked = threading.Event()\n"
        "exit_with_parent(checked.wait)\n"
        "if not os.path.samestat(os.fstat(0), os.stat(os.devnull)): os._exit(1)\n"
        "checked.set()\n"
        "threading.Event().wait(60)\n"
        "os._exit(2)\n"
    )
    with start_child("child", environment=os.environ | {"PYTHONPATH": str(tmp_path)}) as child:
        pass
    assert child.returncode == 0


def test_reserved_port_is_skipped(monkeypatch):
    create_server = socket.create_server

    def deny_first_port(address, **options):
        if address[1] == server.DEFAULT_PORTS[0]:
            raise PermissionError(errno.EACCES, "Permission denied")
        return create_server((address[0], 0), **options)

    monkeypatch.setattr(socket, "create_server", deny_first_port)
    server._open_listener("127.0.0.1", None).close()


@pytest.mark.parametrize("route", ["imports", "dictionaries", "review/links", "quality/gold-files"])
@pytest.mark.parametrize(
    "content", [b"te whare\tthe house\t0-0 1-1\n", b"te\tthe\t9-x\n" + b"\xff\x00" * 9, b"te\tthe\t9-x\nb\n"]
)
def test_upload_is_deleted_where_open_files_cannot_be(
    store, client, make_project, run_jobs, monkeypatch, route, content
):
    def wrap_with_open_file_check(function):
        def call_unless_open(path, *arguments, **options):
            if Path(path).name in {Path(file.path).name for file in psutil.Process().open_files()}:
                raise PermissionError(errno.EACCES, "The file is being used by another process", str(path))
            return function(path, *arguments, **options)

        return call_unless_open

    project_id = make_project([("whare", "house")], aligned=False)
    for name in ("unlink", "rename", "replace"):
        monkeypatch.setattr(os, name, wrap_with_open_file_check(getattr(os, name)))
    monkeypatch.setattr("lexloom.worker.tasks.align.run_alignment", lambda job: None)
    files = {"files" if route == "imports" else "file": ("a.tsv", content)}
    assert client.post(f"/api/projects/{project_id}/{route}", files=files).status_code in (201, 202, 400)
    run_jobs(may_fail=True)
    assert not any(
        "unexpected" in (job["error"] or "") for job in client.get(f"/api/projects/{project_id}/jobs").json()
    )
    assert [path for path in store.data_directory.glob("projects/**/*") if path.is_file()] == []
