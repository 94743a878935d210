"""A marker is planted in an upload, the upload is removed, and every read route is searched for the marker."""

import io
import itertools
import re
import zipfile

import pytest
from fastapi.routing import iter_route_contexts
from sqlalchemy import select, update

from lexloom.storage.project_scope import build_project_filter
from lexloom.storage.tables.base import Base
from lexloom.storage.tables.translation import TranslationModel
from tests.web.populated.test_archive import import_archive, read_archive_members
from tests.web.populated.test_route_permissions import ID_COLUMNS

API = "/api/projects/1"
MARKER = "zebrq"
"""No request contains it, so an echoed query is not a false positive."""
MARKED_TEXT = (
    "".join(f"te whare {MARKER}a {n}\tthe {MARKER}b house {n}\n" for n in range(30))
    + f"puru\t{MARKER}c\n" * 3
    + f"{MARKER}d anake\t\n"
)
QUERY_VALUES = {
    "q": ["", "zebr"],
    "query": ["", "zebr"],
    "key": ["whare", "waka", "puru"],
    "words": ["puru"],
    "word": ["whare"],
    "phrase": ["whare"],
    "source": ["whare"],
    "target": ["house"],
    "translation": ["house"],
    "first": [0, "auto"],
    "end": [1],
    "ended": [0],
    "position": [1],
    "side": ["source", "target"],
    "part": ["csv", "moses", "arpa"],
    "format": ["csv", "tsv", "lift", "html"],
}


def read_response_text(response):
    if response.content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
            return b"".join(map(archive.read, archive.namelist())).decode(errors="replace")
    return response.text


def list_query_names(dependant):
    for field in dependant.query_params:
        yield from getattr(field.field_info.annotation, "model_fields", [field.alias])
    for dependency in dependant.dependencies:
        yield from list_query_names(dependency)


@pytest.fixture
def find_marker(application, client, store):
    """Return a function that gives the path templates of the routes whose response contains the marker."""

    def list_ids(name):
        table_name, column_name = ID_COLUMNS[name].split(".")
        table = Base.metadata.tables[table_name]
        with store.read() as session:
            ids = session.scalars(select(table.c[column_name]).where(build_project_filter(table, 1)).distinct()).all()
        if name == "pair_id":
            return [ids[0], marked_pair_ids[0], marked_pair_ids[-1]] if marked_pair_ids else ids[:1]
        return ids

    def request_routes():
        values = QUERY_VALUES | {name: list_ids(name) for name in ID_COLUMNS} | {"project_id": [1], "number": [1, 2]}
        for route in iter_route_contexts(application.routes):
            if "GET" not in (route.methods or ()) or "{project_id}" not in route.path_format:
                continue
            path_names = re.findall(r"{(\w+)}", route.path_format)
            names = [name for name in {*path_names, *list_query_names(route.dependant)} if name in values]
            for combination in itertools.product(*(values[name] for name in names)):
                parameters = dict(zip(names, combination, strict=True))
                path = route.path_format.format(**{name: parameters.pop(name, 1) for name in path_names})
                yield route.path_format, client.get(path, params=parameters)
        for text in ("puru", "te whare 1"):
            yield "translate", client.post(f"{API}/translate", json={"text": text, "n_best": 3})
            yield "translate", client.post("/projects/1/translate", data={"text": text})
        yield "public", client.get(client.put(f"{API}/publishing", json={"published": True}).json()["url"])

    def find_routes_with_marker():
        if not marked_pair_ids:
            pairs = client.get(f"{API}/pairs", params={"query": MARKER}).json()
            marked_pair_ids.extend(pair["id"] for pair in pairs)
        responses = list(request_routes())
        assert [response.url for _, response in responses if response.status_code >= 500] == []
        # A route that rejects every request here needs its parameters in QUERY_VALUES.
        accepted = {path for path, response in responses if response.status_code not in (400, 422)}
        assert {path for path, _ in responses} - accepted == set()
        return {
            path.replace("/projects/{project_id}", "")
            for path, response in responses
            if MARKER in read_response_text(response).lower()
        }

    marked_pair_ids = []
    return find_routes_with_marker


@pytest.fixture
def call_api(client):
    def send_request(method, path, **request):
        response = client.request(method, API + path, **request)
        assert response.is_success, response.text
        return response.json()

    return send_request


@pytest.fixture
def marked_import(client, call_api, run_jobs):
    """Import the marked text, edit and pin one pair, and return the import's path and that pair's id."""
    call_api("POST", "/imports", files={"files": ("interview.tsv", MARKED_TEXT)})
    run_jobs()
    pair_id, other_pair_id, *_ = (pair["id"] for pair in call_api("GET", "/pairs", params={"query": MARKER}))
    pin = {"key": "waka", "translation": "canoe", "pair_id": pair_id}
    assert client.post("/projects/1/lexicon/translations", data=pin).is_success
    call_api("PATCH", f"/pairs/{pair_id}/text", json={"version": 0, "target": {"text": f"the {MARKER}e house"}})
    links = [{"source": 0, "target": 0}]
    call_api("PATCH", f"/pairs/{pair_id}", json={"version": 1, "links": links, "approved": True})
    decision = {"source": f"{MARKER}a", "target": f"{MARKER}b", "decision": "reject", "pair_ids": [other_pair_id]}
    call_api("POST", "/review/occurrences", json=decision)
    return f"/imports/{call_api('GET', '/imports')[0]['id']}", pair_id


def get_waka_entry(call_api):
    (entry_id,) = call_api("GET", "/lexicon/word", params={"key": "waka"})["entry_ids"]
    return call_api("GET", f"/entries/{entry_id}")


def list_example_targets(entry):
    return [example["target"] for sense in entry["senses"] for example in sense["examples"]]


def test_removed_import_is_served_nowhere_until_restored(marked_import, call_api, run_jobs, find_marker):
    import_path, _ = marked_import
    call_api("POST", "/translation/train")
    call_api("POST", "/translation/tune")
    call_api("POST", "/quality/comparisons", json={"methods": ["auto"], "curve": False})
    run_jobs()
    call_api("POST", "/translation/files", files={"file": ("story.txt", "puru\n")})
    run_jobs()
    routes_before = find_marker()
    assert routes_before >= {
        *("translate", "public", "/phrases", "/phrases/download", "/lexicon", "/lexicon/word", "/team/activity"),
        *("/api/archive", "/api/entries/{entry_id}", "/api/translation/files/{job_id}", "/api/translation/quality"),
        *("/api/imports/{import_id}/report.csv", "/api/review/steps", "/quality/{comparison_id}/pairs/{number}"),
    }

    call_api("DELETE", import_path, params={"with_corrections": True})
    assert find_marker() == set()
    run_jobs()
    assert find_marker() == set()
    assert "house" in call_api("POST", "/translate", json={"text": "whare"})["translation"]
    assert call_api("GET", "/lexicon/word", params={"key": "whare"})["frequency"] == 3

    call_api("POST", f"{import_path}/restore")
    run_jobs()
    assert find_marker() >= routes_before


def test_hidden_example_survives_entry_edit(marked_import, call_api):
    import_path, _ = marked_import
    call_api("DELETE", import_path, params={"with_corrections": True})
    entry = get_waka_entry(call_api)
    assert call_api("PUT", f"/entries/{entry['id']}", json=entry)["version"] == entry["version"]
    entry["senses"].insert(0, {"translations": ["vehicle"]})
    assert list_example_targets(call_api("PUT", f"/entries/{entry['id']}", json=entry)) == ["the canoes"]

    call_api("POST", f"{import_path}/restore")
    vehicle, canoe = get_waka_entry(call_api)["senses"]
    assert vehicle["examples"] == []
    assert [example["target"] for example in canoe["examples"]] == ["the canoes", f"the {MARKER}b house 0"]


def test_shortened_example_is_hidden_by_origin(marked_import, call_api):
    entry = get_waka_entry(call_api)
    entry["senses"][0]["examples"][1]["target"] = f"{MARKER}b house"
    call_api("PUT", f"/entries/{entry['id']}", json=entry)
    call_api("DELETE", marked_import[0], params={"with_corrections": True})
    assert list_example_targets(get_waka_entry(call_api)) == ["the canoes"]


def test_example_is_shown_when_its_text_is_imported_again(marked_import, call_api, run_jobs):
    call_api("DELETE", marked_import[0], params={"with_corrections": True})
    call_api("POST", "/imports", files={"files": ("second edition.tsv", MARKED_TEXT)})
    run_jobs()
    assert list_example_targets(get_waka_entry(call_api)) == ["the canoes", f"the {MARKER}b house 0"]


def test_removed_text_and_dictionaries_are_served_nowhere(call_api, run_jobs, find_marker):
    text = call_api("POST", "/language-model/texts", json={"text": f"The {MARKER}a is small."})
    for name, is_reference in (("own", False), ("reference", True)):
        rows = f"puru\t{MARKER}{name}\nwhare\t{MARKER}b\n\t{MARKER}c\n"
        form = {"is_reference": is_reference, "licence": "unknown"}
        call_api("POST", "/dictionaries", files={"file": (f"{name}.tsv", rows)}, data=form)
    call_api("POST", "/translation/train")
    run_jobs()
    call_api("POST", "/translation/files", files={"file": ("story.txt", "puru\n")})
    run_jobs()
    assert find_marker() >= {"public", "/phrases/download", "/api/translation/files/{job_id}", "/api/archive"}

    for dictionary in call_api("GET", "/dictionaries")[:2]:
        call_api("POST", f"/lexicon/changes/{dictionary['id']}/undo")
    assert find_marker() == {"/phrases/download", "/api/translation/export", "/api/archive", "/data/archive"}
    call_api("PATCH", f"/language-model/texts/{text['id']}", json={"is_removed": True})
    assert find_marker() == set()


def test_model_without_recorded_inputs_is_withheld(marked_import, client, call_api, run_jobs, store):
    def train_as_release_0_1_0():
        call_api("POST", "/translation/train")
        run_jobs()
        with store.write() as session:
            text_state = dict(session.get_one(TranslationModel, (1, "source")).text_state)
            del text_state["input_ids"]
            session.execute(update(TranslationModel).filter_by(project_id=1).values(text_state=text_state))

    train_as_release_0_1_0()
    assert not call_api("GET", "/translation/models")[0]["is_outdated"]
    call_api("DELETE", marked_import[0], params={"with_corrections": True})
    assert client.get(f"{API}/phrases").status_code == 409
    train_as_release_0_1_0()
    assert client.get(f"{API}/phrases").status_code == 200


@pytest.mark.parametrize("include_removed", [False, True])
def test_archive_imports_whole(marked_import, client, call_api, run_jobs, include_removed):
    call_api("DELETE", marked_import[0], params={"with_corrections": True})
    query = {"include_removed": include_removed}
    archive = client.get(f"{API}/archive", params=query).content
    assert (MARKER.encode() in b"".join(read_archive_members(archive).values())) == include_removed

    copy_api = f"/api/projects/{import_archive(client, archive, run_jobs)['result']['project_id']}"
    assert read_archive_members(client.get(f"{copy_api}/archive", params=query).content) == read_archive_members(
        archive
    )
    assert MARKER not in read_response_text(client.get(f"{copy_api}/archive"))
    if include_removed:
        client.post(f"{copy_api}/imports/{client.get(f'{copy_api}/imports').json()[0]['id']}/restore")
        assert f"the {MARKER}e house" in client.get(f"{copy_api}/export").text
        assert f"the {MARKER}b house 0" in client.get(f"{copy_api}/lexicon/export", params={"format": "lift"}).text
