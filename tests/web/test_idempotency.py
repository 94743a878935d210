import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lexloom.services.access_control import idempotency
from lexloom.services.projects.management import create_project
from lexloom.web.idempotency import ResponseCache
from tests.fixtures.users import PASSWORD

PROJECT = {"source_lang": "mi", "target_lang": "en"}
KEY = {"Idempotency-Key": "first"}


def post_project(client, headers=KEY, **fields):
    return client.post("/api/projects", json=PROJECT | fields, headers=headers)


def count_projects(client):
    return len(client.get("/api/projects").json())


def clear_response_cache(application):
    """Simulate a restart of the server."""
    vars(application.state.response_cache).update(vars(ResponseCache()))


def test_repeat_gets_the_first_response(client):
    first, repeat = post_project(client), post_project(client)
    assert (repeat.status_code, repeat.content) == (201, first.content)
    assert [response.headers.get("idempotent-replayed") for response in (first, repeat)] == [None, "true"]
    assert repeat.headers.get_list("cache-control") == ["no-store"]
    assert count_projects(client) == 1


def test_other_keys_and_other_users_take_effect(client, make_user_client):
    responses = [post_project(client, headers) for headers in (KEY, {"Idempotency-Key": "second"}, {}, {})]
    responses.append(post_project(make_user_client("Guest")))
    assert [response.json()["id"] for response in responses] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("is_restarted", [False, True])
def test_key_reused_with_another_body_is_rejected(client, application, is_restarted):
    post_project(client)
    if is_restarted:
        clear_response_cache(application)
    response = post_project(client, name="Other")
    assert (response.status_code, count_projects(client)) == (400, 1)
    assert "already used with another URL or body" in response.json()["detail"]


@pytest.mark.parametrize("value", ["", "k" * 1001])
def test_empty_or_oversized_key_is_rejected(client, value):
    assert (post_project(client, {"Idempotency-Key": value}).status_code, count_projects(client)) == (400, 0)


def test_failed_request_leaves_its_key_unused(client):
    assert post_project(client, target_lang="mi").status_code == 400
    assert post_project(client, target_lang=None).status_code == 422
    assert post_project(client).status_code == 201


def test_repeat_after_a_restart_has_no_effect_until_the_key_expires(client, application, store, monkeypatch):
    post_project(client)
    clear_response_cache(application)
    idempotency.delete_expired_keys(store)
    response = post_project(client)
    assert (response.status_code, response.headers["idempotent-replayed"], count_projects(client)) == (409, "true", 1)

    expiry_time = time.time() + idempotency.KEY_LIFETIME_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: expiry_time)
    idempotency.delete_expired_keys(store)
    assert post_project(client).status_code == 201


def test_cache_evicts_the_oldest_response(client, monkeypatch):
    monkeypatch.setattr("lexloom.web.idempotency.MAX_CACHE_BYTES", 5000)
    status_codes = [post_project(client, {"Idempotency-Key": key}).status_code for key in "abccba"]
    assert (status_codes, count_projects(client)) == ([201] * 5 + [409], 3)


def test_concurrent_repeats_wait_for_the_first_response(client, monkeypatch):
    request_count, original_claim = 4, ResponseCache.claim_key
    arrivals = threading.Semaphore(0)

    async def claim_and_count(cache, key):
        arrivals.release()
        await original_claim(cache, key)

    def create_after_all_arrive(session, **fields):
        assert all(arrivals.acquire(timeout=20) for _ in range(request_count))
        return create_project(session, **fields)

    monkeypatch.setattr(ResponseCache, "claim_key", claim_and_count)
    monkeypatch.setattr("lexloom.web.api.projects.create_project", create_after_all_arrive)
    with client, ThreadPoolExecutor(request_count) as pool:
        responses = list(pool.map(post_project, [client] * request_count))
    assert [response.json()["id"] for response in responses] == [1] * request_count


def test_upload_is_identified_by_its_content(client, run_jobs):
    path = f"/api/projects/{post_project(client, {}).json()['id']}"
    first, repeat, other = (
        client.post(f"{path}/imports", files={"files": ("a.tsv", text)}, headers=KEY)
        for text in ("te rā\tthe sun\n", "te rā\tthe sun\n", "te rā\tthe day\n")
    )
    assert (repeat.status_code, repeat.json(), other.status_code) == (202, first.json(), 400)
    run_jobs()
    assert [pair["target"]["text"] for pair in client.get(f"{path}/pairs").json()] == ["the sun"]


def test_repeated_deletion_gets_the_first_response(client):
    path = f"/api/projects/{post_project(client, {}).json()['id']}"
    assert [client.delete(path, headers=headers).status_code for headers in (KEY, KEY, {})] == [204, 204, 404]


def test_repeated_sign_up_gets_the_session_and_stores_no_secret(client, store, make_anonymous_client):
    path = f"/api/projects/{post_project(client, {}).json()['id']}"
    url = client.post(f"{path}/invitations", json={"role": "viewer"}, headers=KEY).json()["url"]
    form = {"name": "Guest", "password": PASSWORD, "again": PASSWORD}
    first_client, second_client = make_anonymous_client(), make_anonymous_client()
    for guest in (first_client, second_client):
        assert guest.post(f"{url}?idempotency_key=first", data=form).status_code == 303
    assert second_client.get(path).status_code == 200
    assert make_anonymous_client().post(f"{url}?idempotency_key=first", data=form | {"name": "B"}).status_code == 404
    stored_bytes = b"".join(file.read_bytes() for file in store.data_directory.glob("lexloom.sqlite*"))
    assert not any(secret.encode() in stored_bytes for secret in (url.split("/")[-1], *second_client.cookies.values()))
