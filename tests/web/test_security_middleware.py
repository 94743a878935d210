import logging

import pytest
from fastapi import UploadFile
from fastapi.testclient import TestClient

from lexloom.common.errors import InputError
from lexloom.services.access_control import accounts
from lexloom.web import body_limit
from lexloom.web.application import create_app
from lexloom.web.security_middleware import LOOPBACK_HOSTS
from lexloom.web.site import Site, parse_public_url

NEW_PROJECT = {"source_lang": "mi", "target_lang": "en"}


@pytest.mark.parametrize(
    ("host", "expected_status"),
    [("localhost:9", 200), ("[::1]:9", 200), ("other.invalid", 400), ("localhost.other.invalid", 400), ("[", 400)],
)
def test_unknown_host_header_is_rejected(client, host, expected_status):
    assert client.get("/api/projects", headers={"Host": host}).status_code == expected_status


@pytest.mark.parametrize(
    ("headers", "expected_status"),
    [
        ({"Sec-Fetch-Site": "same-origin"}, 201),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Origin": "http://localhost"}, 201),
        ({"Origin": "http://localhost:9"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_cross_site_writes_are_rejected(client, headers, expected_status):
    assert client.post("/api/projects", json=NEW_PROJECT, headers=headers).status_code == expected_status


def test_public_url_sets_allowed_host_link_base_and_secure_cookie(store, owner_id, make_project):
    application = create_app(store, LOOPBACK_HOSTS, "https://words.invalid")
    with store.write() as session:
        link = "/sign-in/" + accounts.issue_credential(session, owner_id, "link")
    proxied_client = TestClient(application, base_url="http://words.invalid", follow_redirects=False)
    cookie = proxied_client.get(link).headers["set-cookie"]
    assert "Secure" in cookie
    response = proxied_client.post(
        f"/projects/{make_project([])}/team/invitations",
        data={"role": "viewer"},
        headers={"Cookie": cookie.partition(";")[0], "Origin": "https://words.invalid"},
    )
    assert "https://words.invalid/invitations/" in response.text


def test_public_url_is_normalized_to_an_origin():
    assert parse_public_url("HTTPS://Words.Example:443/") == "https://words.example"
    assert parse_public_url("http://māori.example:8080") == "http://xn--mori-qsa.example:8080"
    for invalid_url in ("words.example", "https://words.example/lexloom", "ftp://words.example", "https://a:b"):
        with pytest.raises(InputError):
            parse_public_url(invalid_url)


def test_cookie_name_differs_between_data_directories(tmp_path):
    assert len({Site.from_settings(tmp_path / name, LOOPBACK_HOSTS, None).cookie_name for name in "ab"}) == 2


def test_body_limit_exempts_only_upload_routes(application, client, make_anonymous_client, monkeypatch):
    @application.post("/upload")
    def get_upload_size(file: UploadFile):
        return file.size

    monkeypatch.setattr(body_limit, "MAX_REQUEST_BYTES", 1000)
    large_files = {"file": ("text", b"x" * 2_000_000)}
    assert client.post("/upload", files=large_files).json() == 2_000_000
    assert client.post("/api/projects", files=large_files).status_code == 413
    assert client.post("/api/projects", content=iter([b" " * 600] * 2)).status_code == 413
    assert make_anonymous_client().post("/sign-in", files=large_files).status_code == 413


def test_lone_surrogate_is_rejected(client):
    body = '{"name": "\\ud800", "source_lang": "mi", "target_lang": "en"}'
    assert client.post("/api/projects", content=body, headers={"Content-Type": "application/json"}).status_code == 400


def test_server_error_has_csp_header_and_log_redacts_secrets(application, caplog):
    @application.get("/invitations/{secret}")
    def raise_error():
        raise RuntimeError

    application.router.routes.reverse()
    caplog.set_level(logging.DEBUG, "lexloom.requests")
    secret = accounts.generate_secret()
    browser = TestClient(application, base_url="http://localhost", raise_server_exceptions=False)
    response = browser.get(f"/invitations/{secret}?q=whare")
    assert response.status_code == 500 and "default-src 'self'" in response.headers["content-security-policy"]
    assert "'/invitations/SECRET' 500" in caplog.text
    assert secret not in caplog.text and "whare" not in caplog.text


def test_health_check_needs_no_authentication(make_anonymous_client):
    assert make_anonymous_client().get("/health").json() == {"status": "ok"}
