"""`lexloom serve` and the data directory commands, as processes on loopback."""

import os
import random
import re
import resource
import socket
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import httpx
import pytest

from benchmarks.fault_injection import run_fault_injection, write_random_corpus
from benchmarks.measurement import LEXLOOM_COMMAND
from benchmarks.server import run_server, wait_until


def run_lexloom(*arguments, **options):
    return subprocess.run(
        [*LEXLOOM_COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120, **options
    )


def test_second_start_and_commands_work_while_server_runs(tmp_path):
    data_directory = tmp_path / "data"
    with run_server(data_directory, "--log-requests") as server, httpx.Client(trust_env=False) as anonymous_client:
        project_id = server.create_project("mi", "en")
        assert anonymous_client.get(f"{server.address}/api/projects").status_code == 401

        opened_url_path = tmp_path / "opened"
        browser_command = (
            f"{sys.executable} -c \"import sys; open(sys.argv[1], 'w').write(sys.argv[2])\" {opened_url_path} %s"
        )
        second_start = run_lexloom(
            "serve", "--port", 0, env=os.environ | {"LEXLOOM_DATA_DIR": str(data_directory), "BROWSER": browser_command}
        )
        link = re.search(r"http\S+", second_start.stdout)[0]
        assert second_start.returncode == 0 and "already running" in second_start.stdout
        assert link.startswith(server.address) and link != server.link and opened_url_path.read_text() == link
        assert "Māori and English" in anonymous_client.get(link, follow_redirects=True).text

        token = run_lexloom("token", "--data-dir", data_directory).stdout.strip()
        token_headers = {"Authorization": f"Bearer {token}"}
        assert server.call_api("GET", "/projects", headers=token_headers)[0]["id"] == project_id

        backup = run_lexloom("backup", tmp_path, "--data-dir", data_directory).stdout.strip()
        assert "Stop it first" in run_lexloom("restore", backup, "--data-dir", data_directory).stderr

        assert run_lexloom("reset-password", "--data-dir", data_directory, input="a new password\n").returncode == 0
        assert anonymous_client.get(f"{server.address}/api/projects").status_code == 401
        assert anonymous_client.get(f"{server.address}/api/projects", headers=token_headers).status_code == 401
        sign_in = anonymous_client.post(
            f"{server.address}/sign-in", data={"name": "Owner", "password": "a new password"}
        )
        assert sign_in.status_code == 303

        worker_pid = server.get_worker_pid()
        assert [
            path for path in (data_directory, *data_directory.rglob("*")) if stat.S_IMODE(path.stat().st_mode) & 0o077
        ] == []
    assert server.process.returncode == 0
    with pytest.raises(ProcessLookupError):
        os.kill(worker_pid, 0)
    assert "'/sign-in/SECRET' 303" in server.read_log()
    assert not any(secret in server.read_log() for secret in (link[-20:], token, "a new password"))


def test_port_in_use_is_reported(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        result = run_lexloom("serve", "--no-browser", "--port", listener.getsockname()[1], "--data-dir", tmp_path)
    assert result.returncode == 1 and "in use by another program" in result.stderr


def test_acknowledged_saves_survive_killed_server_or_worker():
    kills, save_count = run_fault_injection(3)
    assert {kill_target for kill_target, _ in kills} == {"server", "worker", "both"} and save_count > 0


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")
def test_full_disk_returns_error_and_preserves_integrity(tmp_path):
    """A limit on the size of a process's files makes its writes fail as they do on a full disk."""

    def limit_file_size(pid, size):
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))

    data_directory, original_limit = tmp_path / "data", resource.getrlimit(resource.RLIMIT_FSIZE)[0]
    with run_server(data_directory) as server:
        project_id, wal_path = server.create_project("mi", "en"), data_directory / "lexloom.sqlite-wal"
        limit_file_size(server.get_worker_pid(), wal_path.stat().st_size + 500_000)
        server.start_import(project_id, write_random_corpus(tmp_path / "large.tsv", 20_000, random.Random(0)))
        assert "disk" in server.wait_for_jobs(project_id, may_fail=True)[0]["error"]

        server.create_project("ml", "en")
        limit_file_size(server.process.pid, 10_000)
        result = server.client.post("/api/projects", json={"source_lang": "kn", "target_lang": "en"})
        assert result.status_code == 507 and "disk" in result.json()["detail"]
        assert [project["pairs"] for project in server.call_api("GET", "/projects")] == [0, 0]

        for pid in (server.process.pid, server.get_worker_pid()):
            limit_file_size(pid, original_limit)
        server.start_import(project_id, write_random_corpus(tmp_path / "small.tsv", 50, random.Random(0)))
        wait_until(lambda: server.call_api("GET", f"/projects/{project_id}")["pairs"] == 50)
    with closing(sqlite3.connect(data_directory / "lexloom.sqlite")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
