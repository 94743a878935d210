"""Every input has a limit, the error message names it, and stored data above the limit stays usable."""

import re
from pathlib import Path

import pytest
from fastapi import FastAPI

from lexloom.common import limits
from lexloom.common.discovery import import_submodules
from lexloom.common.errors import InputError
from lexloom.formats.dictionary.records import Entry, Example, Sense
from lexloom.formats.dictionary.validation import validate_entry
from lexloom.formats.dictionary.word_pairs import read_dictionary_rows
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.options import ReadOptions

BOUNDING_KEYWORDS = {"maxLength", "enum", "const", "format", "contentMediaType"}
DEFINITION_MESSAGE = "definition has 1,200,000 characters; the maximum is 20,000."


def find_unbounded_fields(schema, components, name):
    if "$ref" in schema:
        schema = components[schema["$ref"].rpartition("/")[2]]
    match schema.get("type"):
        case "string" if not BOUNDING_KEYWORDS & schema.keys() and not is_bounded_pattern(schema.get("pattern", "")):
            yield name
        case "array" if "maxItems" not in schema:
            yield f"{name}[]"
        case "object" if schema.get("additionalProperties"):
            yield f"{name}{{}}"
        case None if not {"anyOf", "enum", "const"} & schema.keys():
            yield name
    for child in [*schema.get("anyOf", []), *schema.get("prefixItems", []), *filter(None, [schema.get("items")])]:
        yield from find_unbounded_fields(child, components, name)
    for key, child in schema.get("properties", {}).items():
        yield from find_unbounded_fields(child, components, f"{name}.{key}")


def is_bounded_pattern(pattern):
    return pattern.startswith("^") and pattern.endswith("$") and not re.search(r"[*+]|,\}", pattern)


def list_unbounded_inputs(document):
    components, names = document.get("components", {}).get("schemas", {}), []
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            inputs = {parameter["name"]: parameter for parameter in operation.get("parameters", [])}
            inputs |= operation.get("requestBody", {}).get("content", {})
            for name, value in inputs.items():
                names += find_unbounded_fields(value["schema"], components, f"{method} {path} {name}")
    return names


def test_every_api_input_is_bounded(application):
    assert list_unbounded_inputs(application.openapi()) == []


def test_every_page_input_is_bounded():
    pages = FastAPI()
    for module in import_submodules("lexloom.web.pages"):
        pages.include_router(module.router)
    assert list_unbounded_inputs(pages.openapi()) == []


def test_unbounded_input_is_detected():
    application = FastAPI()

    @application.post("/")
    def add_words(query: str, words: list[str]): ...

    assert list_unbounded_inputs(application.openapi()) == [
        "post / query",
        "post / application/json[]",
        "post / application/json",
    ]


def test_documented_limits_match_the_module():
    text = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")
    documented = {
        name: int(number.replace(",", "")) * (limits.MEGABYTE if unit == " MB" else 1)
        for number, unit, name in re.findall(r"\| ([\d,]+)([^|]*) \| `(\w+)` \|", text)
    }
    assert documented == {name: value for name, value in vars(limits).items() if name.startswith("MAX_")}


@pytest.fixture
def project_id(make_project):
    return make_project([("te whare", "the house"), ("te " * 1500, "the")], aligned=False)


def build_entry_form(**fields):
    form = {"headword": "whare", "sense": "0", "translations": "house"}
    return form | {"part_of_speech": "", "definition": "", "note": ""} | fields


def test_error_message_names_parameter_size_and_limit(client, project_id):
    page_url, api_url, text = f"/projects/{project_id}", f"/api/projects/{project_id}", "x" * 1_200_000

    def format_expected(parameter, maximum):
        return f"{parameter} has 1,200,000 characters; the maximum is {maximum}."

    sense_cases = [
        ({"definition": text}, DEFINITION_MESSAGE),
        ({"translations": [text]}, format_expected("translation", "1,000")),
        ({"examples": [{"source": "a", "target": text}]}, format_expected("example.target", "20,000")),
        ({"translations": list(map(str, range(1001)))}, "translations has 1,001 items; the maximum is 1,000."),
    ]
    json_cases = [
        *(
            ("POST", f"{api_url}/entries", {"headword": "a", "senses": [sense]}, message)
            for sense, message in sense_cases
        ),
        ("POST", f"{api_url}/entries", {"headword": "a", "key": text}, format_expected("key", "1,000")),
        ("POST", "/api/projects", {"source_lang": text, "target_lang": "en"}, format_expected("source_lang", "120")),
        ("PATCH", f"{api_url}/pairs/1", {"version": 0, "note": text}, format_expected("note", "20,000")),
        (
            "PATCH",
            f"{api_url}/pairs/1/text",
            {"version": 0, "source": {"text": text}},
            format_expected("source.text", "20,000"),
        ),
        ("POST", f"{api_url}/review/approvals", {"pair_ids": [1] * 101}, "pair_ids has 101 items; the maximum is 100."),
        ("GET", f"{api_url}/pairs?query={'x' * 1001}", None, "query has 1,001 characters; the maximum is 1,000."),
        ("GET", f"{api_url}/pairs?size=501", None, "size is 501; the maximum is 500."),
    ]
    for method, url, body, expected in json_cases:
        assert client.request(method, url, json=body).json() == {"detail": expected}

    alignment = {"method": "auto", "symmetrisation": "grow-diag-final-and"}
    form_cases = [
        (f"{page_url}/lexicon/entry", build_entry_form(definition=text), DEFINITION_MESSAGE),
        (
            f"{page_url}/lexicon/translations",
            {"key": "whare", "translation": text},
            format_expected("translation", "1,000"),
        ),
        (f"{page_url}/add/1/swap", {"swap": "true", "part": text}, format_expected("part", "1,000")),
        (
            f"{page_url}/settings/alignment",
            alignment | {"source_stop_words": text},
            format_expected("A stop word", "1,000"),
        ),
        ("/account/name", {"name": text}, format_expected("name", "80")),
    ]
    for url, form, expected in form_cases:
        assert client.post(url, data=form, headers={"HX-Request": "true"}).json() == {"detail": expected}


def test_entry_at_every_limit_is_valid():
    sense = Sense(("t" * 1000,), "p" * 1000, "d" * 20_000, "n" * 20_000, (Example("s" * 20_000, "t" * 20_000),))
    validate_entry(Entry("h" * 1000, (sense,), forms=("f" * 1000,) * 20))
    with pytest.raises(InputError, match=r"entry has 246,001 characters; the maximum is 200,000\."):
        validate_entry(Entry("h", (sense,) * 3))


def test_entry_form_takes_the_maximum_sense_count(client, project_id):
    form = {name: [value] * 1000 for name, value in build_entry_form().items()} | {"headword": "whare"}
    assert client.post(f"/projects/{project_id}/lexicon/entry", data=form, follow_redirects=False).status_code == 303


@pytest.mark.parametrize("header", ["", "source\ttarget\tdefinition\n"])
def test_dictionary_file_skips_and_reports_oversized_entry(tmp_path, header):
    suffix = "\t\n" if header else "\n"
    rows = ["tahi\tone", f"rua\t{'x' * 200_000}", "toru\tthree"]
    (path := tmp_path / "words.tsv").write_text(header + "".join(row + suffix for row in rows), encoding="utf-8")
    skipped = []
    dictionary = read_dictionary_rows(InputFile(path, path.name), ReadOptions(), skipped.append)
    assert [row.source for row in dictionary] == ["tahi", "toru"]
    assert [row.reason for row in skipped] == ["translation has 200,000 characters; the maximum is 1,000"]


def test_stored_oversized_entry_is_editable_and_survives_an_archive(client, project_id, monkeypatch, run_jobs):
    definition, api_url = "line\n" * 300_000 + "end", f"/api/projects/{project_id}"
    with monkeypatch.context() as patch:
        patch.setattr("lexloom.services.lexicon.editing.entries.validate_entry", lambda *entries: None)
        senses = [{"translations": ["house"], "definition": definition}]
        entry = client.post(f"{api_url}/entries", json={"headword": "whare", "senses": senses}).json()

    entry["senses"][0]["note"] = "From the API"
    version = client.put(f"{api_url}/entries/{entry['id']}", json=entry).json()["version"]
    form = build_entry_form(
        entry_id=entry["id"], version=version, definition=definition.replace("\n", "\r\n"), note="n"
    )
    assert client.post(f"/projects/{project_id}/lexicon/entry", data=form).status_code == 200

    archive = client.get(f"{api_url}/archive").content
    client.post("/api/archives", files={"file": ("project.lexloom", archive)}).raise_for_status()
    run_jobs()
    url = f"/api/projects/{project_id + 1}/entries/{entry['id']}"
    copy = client.get(url).json()
    assert (copy["senses"][0]["definition"], copy["senses"][0]["note"]) == (definition, "n")
    copy["senses"][0]["definition"] = "x" * 1_200_000
    assert client.put(url, json=copy).json() == {"detail": DEFINITION_MESSAGE}


def test_other_side_of_oversized_sentence_is_editable(client, project_id):
    url = f"/api/projects/{project_id}/pairs/2/text"
    body = {"version": 0, "source": {"text": "te " * 1500}, "target": {"text": "those"}}
    assert client.patch(url, json=body).json()["target"]["text"] == "those"
    response = client.patch(url, json={"version": 1, "source": {"text": "te " * 1001}})
    assert response.json() == {"detail": "source.text has 1,001 words; the maximum is 1,000."}
