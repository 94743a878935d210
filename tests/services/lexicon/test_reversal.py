import json

import pytest
from sqlalchemy import select

from lexloom.services.history import reversal as history_reversal
from lexloom.services.history.reports import load_report
from lexloom.services.lexicon.editing.reversal import REVERSAL_HANDLER
from lexloom.services.lexicon.exchange import importing
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.entries import EntryVersion, LexiconChange
from tests.fixtures.lexicon_client import LexiconClient

HOUSE = {"translations": ["house"], "definition": "A building.", "note": "Old"}


@pytest.fixture
def make_annotator(lexicon_client, make_user_client):
    return lambda name: LexiconClient(
        make_user_client(name, lexicon_client.id), lexicon_client.run_jobs, lexicon_client.id
    )


@pytest.fixture
def load_last_report(store):
    """Return the changed, unchanged and orphaned fields. The last two have the later change's summary."""

    def load_fields():
        with store.read() as session:
            report = load_report(session, session.scalar(select(Changeset).order_by(Changeset.id.desc())))
            later = [
                [(item.field, session.get_one(Changeset, item.later_changeset_id).summary) for item in group]
                for group in (report.unchanged, report.orphaned)
            ]
        return [item.field for item in report.changed], *later

    return load_fields


def edit_sense(client, key, index=0, **fields):
    entry = client.list_entries(key)[0]
    entry["senses"][index] |= fields
    return client.call_api("PUT", f"/entries/{entry['id']}", json=entry)["version"]


def list_sense_values(client, key, *names):
    return [[sense[name] for name in names] for entry in client.list_entries(key) for sense in entry["senses"]]


def redo_change(client, change_id):
    client.call_api("POST", f"/lexicon/changes/{change_id}/redo")


def convert_to_format_0001(store):
    with store.write() as session:
        for version in session.scalars(select(EntryVersion)):
            content = json.loads(json.dumps(version.content))
            del content["writes"]
            for sense in content["senses"]:
                del sense["id"]
            version.content = content


@pytest.mark.parametrize("is_released_format", [False, True])
def test_undo_reverts_definition_and_keeps_later_note_and_order(
    lexicon_client, make_annotator, load_last_report, store, is_released_format
):
    lexicon_client.create_entry("whare", HOUSE, "shed")
    spoilt = edit_sense(make_annotator("First"), "whare", definition="Spoilt")
    second = make_annotator("Second")
    (entry,) = second.list_entries("whare")
    second.call_api("PUT", f"/entries/{entry['id']}", json=entry | {"senses": entry["senses"][::-1]})
    noted = edit_sense(second, "whare", 1, note="New")
    if is_released_format:
        convert_to_format_0001(store)
    lexicon_client.undo_change(spoilt)
    assert list_sense_values(lexicon_client, "whare", "definition", "note") == [["", ""], ["A building.", "New"]]
    assert load_last_report() == (["definition of sense 2"], [], [])
    lexicon_client.undo_change(noted)
    redo_change(lexicon_client, spoilt)
    assert list_sense_values(lexicon_client, "whare", "definition", "note") == [["", ""], ["Spoilt", "Old"]]
    assert len(lexicon_client.call_api("GET", "/lexicon/changes")) == 4


def test_released_entry_that_outlived_an_undo_keeps_its_fields(lexicon_client, store):
    created = lexicon_client.create_entry("whare", HOUSE)["version"]
    edit_sense(lexicon_client, "whare", note="New")
    latest = edit_sense(lexicon_client, "whare", definition="Spoilt")
    convert_to_format_0001(store)
    with store.write() as session:
        change = session.get_one(LexiconChange, created)
        change.state = session.get_one(Changeset, change.changeset_id).state = "undone"
    lexicon_client.undo_change(latest)
    assert list_sense_values(lexicon_client, "whare", *HOUSE) == [[["house"], "A building.", "New"]]


def test_superseded_field_is_reported_with_the_later_change(lexicon_client, load_last_report):
    lexicon_client.create_entry("whare", HOUSE)
    spoilt = edit_sense(lexicon_client, "whare", definition="Spoilt", translations=["spam"])
    edit_sense(lexicon_client, "whare", definition="A dwelling.", translations=["spam", "home"])
    lexicon_client.undo_change(spoilt)
    assert list_sense_values(lexicon_client, "whare", "translations", "definition") == [
        [["house", "home"], "A dwelling."]
    ]
    assert load_last_report()[1:] == ([("definition of sense 1", "Edited the entry whare")], [])
    assert lexicon_client.list_headwords(q="spam", side="target") == []


def test_undone_entry_goes_despite_homograph_and_pinned_example(lexicon_client, make_annotator, load_last_report):
    created = make_annotator("First").create_entry("whare", {"translations": ["house"], "definition": "Spoilt"})
    pin = {"key": "whare", "translation": "house", "pair_id": 5}
    lexicon_client.client.post(f"{lexicon_client.project_path}/lexicon/translations", data=pin).raise_for_status()
    lexicon_client.create_entry("whare", "school")
    lexicon_client.undo_change(created["version"])
    assert list_sense_values(lexicon_client, "whare", "translations") == [[["school"]]]
    assert lexicon_client.get_translations("whare")["house"] == "suggested"
    assert load_last_report() == (["whole entry"], [], [("example 1 of sense 1", "Pinned an example to whare")])
    redo_change(lexicon_client, created["version"])
    restored = lexicon_client.call_api("GET", f"/entries/{created['id']}")
    assert (restored["homograph"], restored["senses"][0]["examples"][0]["target"]) == (1, "houses")


def test_undone_entry_keeps_a_sense_that_was_added_since(lexicon_client, load_last_report):
    entry = lexicon_client.create_entry("waka", "spam")
    entry["senses"].append({"translations": ["canoe"]})
    lexicon_client.call_api("PUT", f"/entries/{entry['id']}", json=entry)
    lexicon_client.undo_change(entry["version"])
    assert list_sense_values(lexicon_client, "waka", "translations") == [[["canoe"]]]
    assert load_last_report() == (["sense 1"], [("sense 1", "Edited the entry waka")], [])


def test_undone_import_keeps_only_later_edits(lexicon_client, load_last_report):
    lexicon_client.create_entry("whare", HOUSE)
    dictionary = lexicon_client.import_dictionary("ours.tsv", "whare\tshed\nwaka\tcanoe\nmanu\tbird\n")
    edit_sense(lexicon_client, "whare", note="New")
    edit_sense(lexicon_client, "waka", definition="A boat.")
    lexicon_client.undo_change(dictionary["id"])
    assert list_sense_values(lexicon_client, "whare", "translations", "note") == [[["house"], "New"]]
    assert list_sense_values(lexicon_client, "waka", "translations", "definition") == [[[], "A boat."]]
    assert lexicon_client.list_headwords(q="manu") == []
    assert load_last_report() == (["3 entries"], [("definition of sense 1", "Edited the entry waka")], [])
    redo_change(lexicon_client, dictionary["id"])
    assert list_sense_values(lexicon_client, "waka", "translations", "definition") == [[["canoe"], "A boat."]]


def test_import_merges_with_an_edit_made_while_it_is_staged(lexicon_client, monkeypatch):
    lexicon_client.create_entry("whare", HOUSE)
    store_rows = importing._store_rows

    def edit_and_store_rows(*arguments):
        edit_sense(lexicon_client, "whare", note="New")
        store_rows(*arguments)

    monkeypatch.setattr(importing, "_store_rows", edit_and_store_rows)
    lexicon_client.import_dictionary("ours.tsv", "whare\tshed\n")
    assert list_sense_values(lexicon_client, "whare", "translations", "note") == [[["house"], "New"], [["shed"], ""]]


@pytest.mark.parametrize("is_job", [False, True])
def test_edit_between_plan_and_apply_is_kept(lexicon_client, monkeypatch, is_job):
    lexicon_client.create_entry("whare", HOUSE)
    spoilt = edit_sense(lexicon_client, "whare", definition="Spoilt")
    edit_sense(lexicon_client, "whare", note="New")

    def plan_and_edit(*arguments):
        plan = REVERSAL_HANDLER.plan(*arguments)
        assert list_sense_values(lexicon_client, "whare", "definition") == [["Spoilt"]]
        edit_sense(lexicon_client, "whare", note="Newer")
        return plan

    handler = REVERSAL_HANDLER._replace(needs_job=lambda *_: is_job, plan=plan_and_edit)
    monkeypatch.setattr(history_reversal, "HANDLERS", (handler,))
    lexicon_client.client.post(f"{lexicon_client.project_path}/lexicon/changes/{spoilt}/undo").raise_for_status()
    lexicon_client.run_jobs()
    assert list_sense_values(lexicon_client, "whare", "definition", "note") == [["A building.", "Newer"]]


def test_undo_of_a_period_keeps_and_reports_later_verdicts(lexicon_client, make_annotator, load_last_report):
    annotator = make_annotator("Annotator")
    lexicon_client.record_verdict("nui", "big", "approved")
    lexicon_client.create_entry("whare", HOUSE)
    for key, translation in [("nui", "big"), ("ngeru", "cat"), ("kurī", "dog")]:
        annotator.record_verdict(key, translation, "rejected")
    edit_sense(annotator, "whare", definition="Spoilt")
    edit_sense(lexicon_client, "whare", note="New")
    lexicon_client.record_verdict("kurī", "dog", "approved")
    period = {"person": annotator.client.user_id, "since": "2000-01-01T00:00", "until": "2999-01-01T00:00"}
    lexicon_client.client.post(f"{lexicon_client.project_path}/team/activity/undo", data=period).raise_for_status()
    lexicon_client.run_jobs()
    assert lexicon_client.list_headwords(status="approved") == ["whare", "kurī", "nui"]
    assert lexicon_client.list_headwords(status="rejected") == []
    assert list_sense_values(lexicon_client, "whare", "definition", "note") == [["A building.", "New"]]
    assert load_last_report() == (
        ["verdict", "verdict", "definition of sense 1"],
        [("verdict", "Approved kurī → dog")],
        [],
    )


def test_undone_merge_is_not_kept_by_a_later_merge_into_the_same_family(lexicon_client):
    first = lexicon_client.call_api("POST", "/lexicon/families/merge", json={"key": "ngeru", "into": "keke"})
    lexicon_client.call_api("POST", "/lexicon/families/merge", json={"key": "kēkē", "into": "keke"})
    lexicon_client.undo_change(first["id"])
    assert sorted(form["key"] for form in lexicon_client.get_headword("keke")["forms"]) == ["keke", "kēkē"]


def test_superseded_alphabet_is_reported(lexicon_client, load_last_report):
    for letters in ("b a", "c a"):
        lexicon_client.call_api("PUT", "/lexicon/alphabet", json={"letters": letters})
    lexicon_client.undo_change(lexicon_client.call_api("GET", "/lexicon/changes")[1]["id"])
    assert lexicon_client.call_api("GET", "/lexicon/alphabet")["letters"] == "c a"
    assert load_last_report() == ([], [("letters", "Changed the Māori alphabet")], [])


def test_fields_are_undone_separately_in_an_imported_archive(lexicon_client, client):
    lexicon_client.create_entry("whare", HOUSE)
    spoilt = edit_sense(lexicon_client, "whare", definition="Spoilt")
    edit_sense(lexicon_client, "whare", note="New")
    lexicon_client.undo_change(spoilt)
    archive = client.get(f"/api{lexicon_client.project_path}/archive").content
    client.post("/api/archives", files={"file": ("project.lexloom", archive)}).raise_for_status()
    lexicon_client.run_jobs()
    copy = LexiconClient(client, lexicon_client.run_jobs, lexicon_client.id + 1)
    assert list_sense_values(copy, "whare", "definition", "note") == [["A building.", "New"]]
    copy.undo_change(copy.call_api("GET", "/lexicon/changes")[0]["id"])
    assert list_sense_values(copy, "whare", "definition", "note") == [["A building.", "Old"]]
