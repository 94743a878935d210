import re
import unicodedata
from datetime import timedelta

import pytest
from sqlalchemy import update

from lexloom.services.access_control import accounts, passwords
from lexloom.storage.tables.accounts import Credential
from lexloom.storage.tables.base import get_utc_now
from tests.fixtures.users import PASSWORD

NEW_PASSWORD = {"password": "a new password", "again": "a new password"}


def sign_in(browser, name, password=PASSWORD, **extra_fields):
    return browser.post("/sign-in", data={"name": name, "password": password, **extra_fields})


def is_signed_in(browser):
    return browser.get("/api/projects").status_code == 200


def issue_owner_link(store, owner_id):
    with store.write() as session:
        return "/sign-in/" + accounts.issue_credential(session, owner_id, "link")


def test_owner_link_is_single_use_and_sets_persistent_cookie(store, owner_id, make_anonymous_client):
    link, first, second = issue_owner_link(store, owner_id), make_anonymous_client(), make_anonymous_client()
    cookie = first.get(link).headers["set-cookie"]
    assert "HttpOnly" in cookie and "Max-Age=31536000" in cookie and "Secure" not in cookie
    assert is_signed_in(first)
    assert "lexloom serve" in second.get(link).text
    assert not is_signed_in(second)


def test_expired_link_is_rejected(store, owner_id, make_anonymous_client):
    link = issue_owner_link(store, owner_id)
    with store.write() as session:
        session.execute(update(Credential).values(expires_at=get_utc_now() - timedelta(seconds=1)))
    assert make_anonymous_client().get(link).status_code == 401


def test_owner_signs_in_with_new_name_and_password(client, make_anonymous_client):
    client.post("/account/name", data={"name": " Kaitiaki  Reo "})
    client.post("/account/password", data=NEW_PASSWORD)
    sign_in(second_browser := make_anonymous_client(), "kaitiaki reo", NEW_PASSWORD["password"])
    assert "Kaitiaki Reo" in second_browser.get("/account").text


def test_sign_in_accepts_nfd_name_and_password(make_user_client, make_anonymous_client):
    make_user_client("Kaiwhakamāori")
    name, password = (unicodedata.normalize("NFD", text) for text in ("KAIWHAKAMĀORI", PASSWORD))
    assert sign_in(make_anonymous_client(), name, password).status_code == 303


def test_wrong_name_and_wrong_password_return_same_response(make_user_client, make_anonymous_client):
    make_user_client("One")
    wrong_password, wrong_name = (
        sign_in(make_anonymous_client(), "One", "not the password"),
        sign_in(make_anonymous_client(), "Two"),
    )
    assert wrong_password.status_code == wrong_name.status_code == 401
    assert wrong_password.text.replace('"One"', '"Two"') == wrong_name.text


@pytest.mark.parametrize(
    ("redirect_path", "expected"),
    [("/account?a=1", "/account?a=1"), ("//other.invalid", "/"), ("/\\other.invalid", "/"), ("/\t/other.invalid", "/")],
)
def test_sign_in_redirects_only_to_same_origin(make_user_client, make_anonymous_client, redirect_path, expected):
    make_user_client("One")
    assert sign_in(make_anonymous_client(), "One", then=redirect_path).headers["location"] == expected


def test_failed_sign_ins_are_rate_limited_per_name(make_user_client, make_anonymous_client, monkeypatch):
    monkeypatch.setattr(passwords, "MAX_FAILURES_PER_NAME", 2)
    make_user_client("One"), make_user_client("Two")
    assert [sign_in(make_anonymous_client(), "one", "a guess").status_code for _ in range(3)] == [401, 401, 429]
    assert sign_in(make_anonymous_client(), "One").status_code == 429
    assert sign_in(make_anonymous_client(), "Two").status_code == 303
    monkeypatch.setattr(passwords, "WINDOW_SECONDS", 0)
    assert sign_in(make_anonymous_client(), "One").status_code == 303


def test_failed_sign_ins_are_rate_limited_per_address(make_anonymous_client, monkeypatch):
    monkeypatch.setattr(passwords, "MAX_FAILURES_PER_ADDRESS", 2)
    assert [sign_in(make_anonymous_client(), name).status_code for name in "abc"] == [401, 401, 429]


def test_sign_out_revokes_server_side_session(make_user_client, make_anonymous_client):
    first_user, cookie_copy = make_user_client("One"), make_anonymous_client()
    cookie_copy.cookies.update(first_user.cookies)
    assert is_signed_in(cookie_copy)
    first_user.post("/sign-out")
    assert not is_signed_in(first_user) and not is_signed_in(cookie_copy)


def test_password_change_requires_current_password_and_revokes_other_sessions(make_user_client, make_anonymous_client):
    first_user, second_browser = make_user_client("One"), make_anonymous_client()
    sign_in(second_browser, "One")
    assert first_user.post("/account/password", data=NEW_PASSWORD | {"current": "a guess"}).status_code == 400
    assert (
        first_user.post("/account/password", data={"current": PASSWORD, "password": "a", "again": "a"}).status_code
        == 400
    )
    assert is_signed_in(second_browser)
    first_user.post("/account/password", data=NEW_PASSWORD | {"current": PASSWORD})
    assert is_signed_in(first_user) and not is_signed_in(second_browser)
    assert sign_in(second_browser, "One").status_code == 401


def test_password_change_revokes_only_that_users_tokens(store, client, make_user_client, make_anonymous_client):
    first_user = make_user_client("One")
    with store.write() as session:
        headers = {"Authorization": f"Bearer {accounts.issue_credential(session, first_user.user_id, 'token')}"}
    assert make_anonymous_client().get("/api/projects", headers=headers).status_code == 200
    first_user.post("/account/password", data=NEW_PASSWORD | {"current": PASSWORD})
    assert make_anonymous_client().get("/api/projects", headers=headers).status_code == 401
    assert client.get("/api/projects").status_code == 200


def test_duplicate_user_name_is_rejected(make_user_client):
    first_user, _ = make_user_client("One"), make_user_client("Two")
    for name in ("two", "OWNER"):
        assert first_user.post("/account/name", data={"name": name}).status_code == 409


def test_token_is_valid_until_its_owner_revokes_it(make_user_client, make_anonymous_client, store):
    first_user, second_user, api_client = make_user_client("One"), make_user_client("Two"), make_anonymous_client()
    html = first_user.post("/account/tokens", data={"label": "A script"}).text
    secret, revoke_url = re.search(r'value="(\w{48})".*hx-delete="(.*?)"', html, re.S).groups()
    api_client.headers["Authorization"] = f"Bearer {secret}"
    assert secret not in first_user.get("/account").text
    assert not any(secret.encode() in path.read_bytes() for path in store.data_directory.glob("*.sqlite*"))
    assert second_user.delete(revoke_url).status_code == 404
    assert is_signed_in(api_client)
    first_user.delete(revoke_url)
    assert not is_signed_in(api_client)


def test_only_the_owner_suspends_an_account(client, make_user_client):
    first_user, second_user = make_user_client("One"), make_user_client("Two")
    assert second_user.post(f"/account/people/{first_user.user_id}").status_code == 403
    client.post(f"/account/people/{first_user.user_id}")
    assert not is_signed_in(first_user) and sign_in(first_user, "One").status_code == 401
    client.post(f"/account/people/{first_user.user_id}", data={"suspended": "False"})
    assert sign_in(first_user, "One").status_code == 303
