"""The documented nginx configuration, in a real nginx on loopback."""

import random
import re
import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
import typer

from benchmarks.fault_injection import write_random_corpus
from benchmarks.server import run_server, wait_until
from lexloom.cli.main import cli

MANUAL = (Path(__file__).parents[2] / "docs" / "running-for-a-team.md").read_text(encoding="utf-8")
NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")


@contextmanager
def run_nginx(directory, port, upstream):
    openssl_arguments = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost"
    files = ["-keyout", directory / "privkey.pem", "-out", directory / "fullchain.pem"]
    subprocess.run(["openssl", *openssl_arguments.split(), *files], check=True, capture_output=True)
    server_block = re.search(r"```nginx\n(.*?)```", MANUAL, re.S)[1].replace(
        "/etc/ssl/words.example.org", str(directory)
    )
    server_block = server_block.replace("listen 443", f"listen 127.0.0.1:{port}").replace(
        "http://127.0.0.1:8421", upstream
    )
    temp_path_directives = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    http_block = f"http {{ access_log off; {temp_path_directives} {server_block} }}"
    configuration = f"daemon off; master_process off; pid nginx.pid; events {{}} {http_block}"
    (directory / "nginx.conf").write_text(configuration)
    with subprocess.Popen([NGINX, "-p", directory, "-c", directory / "nginx.conf", "-e", "stderr"]) as process:
        try:
            wait_until(lambda: (directory / "nginx.pid").exists() or process.poll() is not None)
            yield ssl.create_default_context(cafile=directory / "fullchain.pem")
        finally:
            process.terminate()


@pytest.mark.skipif(not NGINX or not shutil.which("openssl"), reason="needs nginx and openssl")
def test_invitation_and_upload_work_through_documented_proxy(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    public_url = f"https://localhost:{port}"
    with (
        run_server(tmp_path / "data", "--public-url", public_url) as server,
        run_nginx(tmp_path, port, server.address) as ssl_context,
        httpx.Client(
            base_url=public_url, verify=ssl_context, headers={"Origin": public_url}, trust_env=False, timeout=60
        ) as guest,
    ):
        assert server.link.startswith(public_url)
        assert guest.get("/health").status_code == 200
        assert guest.get("/health", headers={"Host": "other.invalid"}).status_code == 400

        corpus_path = write_random_corpus(tmp_path / "a", 9, random.Random(0))
        project_path = f"/api/projects/{server.create_aligned_project(corpus_path, 'mi', 'en')}"
        invitation = server.client.post(f"{project_path}/invitations", json={"role": "manager"}).json()["url"]
        assert invitation.startswith(public_url)
        response = guest.post(invitation, data={"name": "Guest", "password": "12345678", "again": "12345678"})
        assert "Secure" in response.headers["set-cookie"]

        corpus_path = write_random_corpus(
            tmp_path / "larger-than-nginx-allows-by-default.tsv", 20_000, random.Random(0)
        )
        assert (
            guest.post(
                f"{project_path}/uploads", files={"files": (corpus_path.name, corpus_path.read_bytes())}
            ).status_code
            == 201
        )
        assert guest.delete(project_path, headers={"Origin": "https://other.invalid"}).status_code == 403
        assert guest.get(f"{project_path}/archive").content.startswith(b"PK")


def test_every_serve_option_is_documented():
    for option in typer.main.get_command(cli).commands["serve"].params:
        assert f"`{(option.secondary_opts or option.opts)[0]}` | `{option.envvar}" in MANUAL
