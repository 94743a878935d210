import re

import pytest
from sqlalchemy import update

from lexloom.services.lexicon.queries.published_view import load_published_view
from lexloom.storage.tables.accounts import User
from lexloom.storage.tables.projects import Project
from tests.web.populated.test_route_permissions import PUBLIC_PATHS

API = "/api/projects/1"
MARKER = "zebrq"


@pytest.fixture
def public_url(client):
    return client.put(f"{API}/publishing", json={"published": True}).json()["url"]


def post_json(client, path, **body):
    response = client.post(API + path, json=body)
    assert response.is_success, response.text
    return response.json()


def list_headwords(response):
    return re.findall(r"<dfn[^>]*>(.*?)</dfn>", response.text)


def test_private_fields_change_no_public_response(client, make_anonymous_client, public_url, run_jobs, store):
    def fetch_public_responses():
        queries = ("", MARKER, "zebr", "z", "whare", "house", "waka", "canoe", "the", "dwelling")
        paths = [re.sub(r"{\w+}", "1", path) for path in sorted(PUBLIC_PATHS)]
        return [reader.get(public_url, params={"q": query}).text for query in queries] + [
            reader.get(path).text for path in paths
        ]

    def add_entry(headword, **sense):
        return post_json(client, "/entries", headword=headword, senses=[sense])

    def reject_translation(key, translation):
        post_json(client, "/lexicon/verdicts", key=key, translation=translation, status="rejected")

    reader = make_anonymous_client()
    example = {"source": "he marama", "target": "a moon"}
    rejected_homograph = add_entry("marama", translations=["month"])
    reject_translation("marama", "month")
    entry = add_entry("marama", translations=["moon"], examples=[example])
    expected = fetch_public_responses()
    assert "a moon" in expected[0]
    assert "<sup>" not in expected[0]

    entry["forms"] = [f"{MARKER}form"]
    entry["senses"] = [
        {"translations": ["moon", f"{MARKER}rejected"], "note": MARKER, "examples": [example | {"origin": MARKER}]},
        {"translations": [f"{MARKER}sense"], "part_of_speech": MARKER, "definition": MARKER},
    ]
    assert client.put(f"{API}/entries/{entry['id']}", json=entry).is_success
    reject_translation("marama", f"{MARKER}rejected")
    reject_translation("marama", f"{MARKER}sense")
    client.delete(f"{API}/entries/{rejected_homograph['id']}")
    client.delete(f"{API}/entries/{add_entry(f'{MARKER}deleted', translations=['house'])['id']}")
    corpus = f"whare\t{MARKER}suggested\n{MARKER}word\thouse\n" * 20
    client.post(f"{API}/imports", files={"files": (f"{MARKER}.tsv", corpus)})
    reference = {"name": MARKER, "is_reference": True, "licence": MARKER}
    client.post(f"{API}/dictionaries", files={"file": ("a.tsv", f"whare\t{MARKER}\n{MARKER}\tcanoe\n")}, data=reference)
    suggestions = f"source,target,status,definition\nwaka,{MARKER}imported,suggested,{MARKER}\n"
    client.post(f"{API}/dictionaries", files={"file": ("b.csv", suggestions)}, data={"is_reference": False})
    run_jobs()
    with store.write() as session:
        session.execute(update(User).values(name=User.name + MARKER))

    assert f"{MARKER}imported" in client.get(f"{API}/lexicon/export").text
    assert fetch_public_responses() == expected
    with store.read() as session:
        assert MARKER not in repr(load_published_view(session, session.get_one(Project, 1)))


def test_public_search_ranks_matches_and_follows_undo(client, make_anonymous_client, public_url):
    reader = make_anonymous_client()
    for headword, translation in [("papa", "floor"), ("pāpā", "father"), ("papakāinga", "home"), ("matua", "papa")]:
        post_json(client, "/entries", headword=headword, senses=[{"translations": [translation]}])
    assert list_headwords(reader.get(public_url)) == ["matua", "papa", "pāpā", "papakāinga", "whare", "waka"]
    assert list_headwords(reader.get(public_url, params={"q": "Pāpā"})) == ["pāpā", "papa", "matua", "papakāinga"]
    assert list_headwords(reader.get(public_url, params={"q": "ho"})) == ["papakāinga", "whare"]

    change = post_json(client, "/lexicon/verdicts", key="whare", translation="house", status="rejected")
    assert list_headwords(reader.get(public_url, params={"q": "ho"})) == ["papakāinga"]
    post_json(client, f"/lexicon/changes/{change['id']}/undo")
    assert list_headwords(reader.get(public_url, params={"q": "ho"})) == ["papakāinga", "whare"]

    post_json(client, "/entries", headword="papa", senses=[{"translations": ["board"]}])
    assert re.findall(r"papa</dfn><sup>(\d)", reader.get(public_url).text) == ["1", "2"]


def test_public_page_shows_only_approved_entries_while_published(client, make_anonymous_client):
    project_path = "/api/projects/1"

    def set_published(published):
        return client.put(f"{project_path}/publishing", json={"published": published}).json()["url"]

    url, reader = set_published(True), make_anonymous_client()
    assert set_published(True) == url
    html = reader.get(url).text
    assert all(public in html for public in ("whare", "house", "A boat.", "the canoes"))
    private = ("dwelling", "kurī", "karakia", "nui", "the big house", "Ask about", "Annotator", "/projects/")
    assert [text for text in private if text in html] == []
    assert "A boat." not in reader.get(url, params={"q": "house"}).text
    assert reader.post(url).status_code == 405

    assert set_published(False) is None
    second_url = set_published(True)
    assert (reader.get(url).status_code, reader.get(second_url).status_code) == (404, 200)
    client.delete(project_path)
    assert reader.get(second_url).status_code == 404
