"""Undo and redo of imports, bans, language-model texts, saved translations and the project's settings."""

import pytest

API = "/api/projects/1"


def get_latest_change(client):
    return client.get(f"{API}/history").json()[0]


def read_state(client):
    paths = ("", "/export", "/phrases/bans")
    texts = client.get(f"{API}/language-model/texts").json()
    return [client.get(API + path).text for path in paths], [text for text in texts if not text["is_removed"]]


@pytest.mark.parametrize(
    ("method", "path", "request_fields", "expected_summary"),
    [
        ("POST", "/imports", {"files": {"files": ("new.tsv", "wai\twater\nahi\tfire\n")}}, "Added the text new.tsv"),
        ("DELETE", "/imports/2", {}, "Removed the text more.tsv"),
        ("POST", "/phrases/bans", {"json": {"source": "nui", "target": "the"}}, "Banned “nui” as “the”"),
        ("DELETE", "/phrases/bans/1", {}, "Lifted the ban on “te” as “the big”"),
        ("POST", "/language-model/texts", {"json": {"text": "Rain."}}, "Added the language-model text Text"),
        ("PATCH", "/language-model/texts/1", {"json": {"is_removed": True}}, "Removed the language-model text Text"),
        (
            "POST",
            "/translation/pairs",
            {"json": {"text": "wai", "translation": "water"}},
            "Saved a corrected translation",
        ),
        ("PUT", "", {"json": {"source_lang": "sm", "target_lang": "en"}}, "Changed the project's name and languages"),
    ],
)
def test_change_is_listed_undone_and_redone(client, run_jobs, method, path, request_fields, expected_summary):
    before = read_state(client)
    client.request(method, API + path, **request_fields).raise_for_status()
    run_jobs()
    after, change = read_state(client), get_latest_change(client)
    assert (after != before, change["summary"]) == (True, expected_summary)
    client.post(f"{API}/history/{change['id']}/undo").raise_for_status()
    assert read_state(client) == before
    client.post(f"{API}/history/{change['id']}/redo").raise_for_status()
    assert read_state(client) == after


def test_undoing_a_lift_after_a_second_ban_leaves_one_ban(client):
    client.delete(f"{API}/phrases/bans/1")
    lift = get_latest_change(client)
    client.post(f"{API}/phrases/bans", json={"source": "te", "target": "the big"})
    client.post(f"{API}/history/{lift['id']}/undo").raise_for_status()
    assert len(client.get(f"{API}/phrases/bans").json()) == 1


def test_automatic_name_follows_languages_and_typed_name_stays(client):
    def update_name(name, source_lang):
        return client.put(API, json={"name": name, "source_lang": source_lang, "target_lang": "en"}).json()["name"]

    assert update_name("Private words", "sm") == "Private words"
    assert update_name("", "sm") == "Samoan and English"
    assert update_name("Samoan and English", "fr") == "French and English"
    client.post(f"{API}/history/{get_latest_change(client)['id']}/undo")
    assert client.get(API).json()["name"] == "Samoan and English"
