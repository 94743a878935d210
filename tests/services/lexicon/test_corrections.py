"""Corrections of headwords and parts of speech, their proposals, and the queue."""

import pytest

from lexloom.services.lexicon.queries.published_view import load_published_view
from lexloom.services.lexicon.queries.supervision import load_morphology_supervision
from lexloom.storage.tables.projects import Project
from tests.fixtures.lexicon_client import INFLECTED_CORPUS


@pytest.fixture
def project(make_lexicon_client):
    return make_lexicon_client(INFLECTED_CORPUS, "qaa")


def correct_form(project, key, headword=None, expected_statuses=(200,), **fields):
    body = {"key": key, "headword": headword, **fields}
    return project.call_api("POST", "/lexicon/corrections", expected_statuses, json=body)


def list_proposals(project, change, field="headword"):
    return {
        item["key"]: item[field] for item in project.call_api("GET", f"/lexicon/corrections/{change['id']}/proposals")
    }


def answer_proposals(project, change, accepted, declined=(), expected_statuses=(200,)):
    body = {"accepted": [{"key": key, "headword_key": value} for key, value in accepted.items()], "declined": declined}
    return project.call_api("POST", f"/lexicon/corrections/{change['id']}/answers", expected_statuses, json=body)


def list_filed_headwords(project, *keys):
    return [project.get_headword(key)["text"] for key in keys]


def map_reasons(project, key):
    return {form["key"]: form["reason"] for form in project.call_api("GET", "/lexicon/forms", params={"key": key})}


def test_headword_outside_the_text_is_listed_found_and_kept_by_new_runs(project):
    part_of_speech = project.get_headword("talossa")["part_of_speech"]
    project.list_headwords(sort="alphabet")
    change = correct_form(project, "Talossa", " talo ")
    assert change["summary"] == "Filed talossa under talo"
    for _ in range(2):
        headword = project.get_headword("talossa")
        assert (headword["text"], headword["frequency"], headword["part_of_speech"]) == ("talo", 4, part_of_speech)
        assert project.list_headwords(q="talossa", sort="alphabet") == ["talo"]
        assert map_reasons(project, "talo") == {"talossa": "correction"}
        assert set(project.get_translations("house", side="target")) == {"talo", "koti"}
        project.run_alignment()
    assert correct_form(project, "talossa", "talo") is None
    project.undo_change(change["id"])
    assert list_filed_headwords(project, "talossa") == ["talossa"]


def test_accepting_some_proposals_is_one_changeset_and_no_evidence(project, store):
    change = correct_form(project, "talossa", "talo")
    assert list_proposals(project, change) == {
        "autossa": "auto",
        "pallossa": "pallo",
        "pellossa": "pello",
        "kukossa": "kuko",
    }
    answer = answer_proposals(project, change, {"autossa": "auto", "pallossa": "pallo"}, ["kukossa"])
    assert answer["summary"] == "Accepted 2 and declined 1 change like that of talossa"
    assert list_filed_headwords(project, "autossa", "pallossa", "kukossa") == ["auto", "pallo", "kukossa"]
    assert list_proposals(project, change) == {"pellossa": "pello"}
    with store.read() as session:
        assert list(load_morphology_supervision(session, project.id)[0].corrections) == ["talossa"]
    project.undo_change(answer["id"])
    assert list_filed_headwords(project, "talossa", "autossa", "pallossa") == ["talo", "autossa", "pallossa"]
    assert len(list_proposals(project, change)) == 4


def test_new_run_applies_the_rule_except_to_declined_forms(project):
    change = correct_form(project, "talossa", "talo")
    answer_proposals(project, change, {"autossa": "auto"}, ["kukossa"])
    project.run_alignment()
    assert list_filed_headwords(project, "autossa", "kukossa", "pallossa") == ["auto", "kukossa", "pallo"]
    reasons = [map_reasons(project, key)[key] for key in ("autossa", "kukossa", "pallossa")]
    assert reasons == ["accepted", "declined", "taught"]


def test_only_standing_proposals_are_accepted(project):
    change = correct_form(project, "talossa", "talo")
    correct_form(project, "pellossa", "pelto")
    answer_proposals(project, change, {"pellossa": "pello", "autossa": "bus", "kissa": "ki"}, expected_statuses=(409,))
    assert list_filed_headwords(project, "pellossa", "autossa") == ["pelto", "autossa"]
    project.undo_change(change["id"])
    answer_proposals(project, change, {"autossa": "auto"}, expected_statuses=(404,))


def test_headword_takes_its_forms_verdicts_and_entry_along(project):
    correct_form(project, "talossa", "tal")
    correct_form(project, "autossa", "tal")
    project.record_verdict("tal", "house", "approved")
    entry = project.create_entry("tal", "building")
    correct_form(project, "tal", "talo")
    assert map_reasons(project, "talo") == {"talossa": "follower", "autossa": "follower"}
    assert project.get_translations("talo")["house"] == "approved"
    assert project.get_headword("talo")["entry_ids"] == [entry["id"]]
    assert project.list_headwords(q="tal") == ["talo"]


def test_headword_with_only_a_verdict_left_follows_its_last_form(project):
    correct_form(project, "talossa", "tal")
    project.record_verdict("tal", "house", "approved")
    correct_form(project, "talossa", "talo")
    assert project.list_headwords(status="approved") == ["talo"]


def test_approved_word_is_published_under_its_corrected_headword(project, store):
    project.record_verdict("talossa", "house", "approved")
    for expected_headword in ("talossa", "talo"):
        with store.read() as session:
            view, _ = load_published_view(session, session.get_one(Project, project.id))
        assert [entry.headword for entry in view.entries] == [expected_headword]
        correct_form(project, "talossa", "talo")


def test_swap_mirrors_corrections(project):
    change = correct_form(project, "talossa", "talo", part_of_speech="locative")
    project.call_api("POST", "/swap", json={"keep_languages": False})
    project.run_jobs()
    headword = project.get_headword("talossa", "target")
    assert (headword["text"], headword["part_of_speech"]) == ("talo", "locative")
    project.undo_change(change["id"])
    assert project.get_headword("talossa", "target")["text"] == "talossa"


def test_two_forms_can_exchange_their_roles(project):
    correct_form(project, "talossa", "autossa")
    correct_form(project, "autossa", "talossa")
    assert list_filed_headwords(project, "talossa", "autossa") == ["talossa", "talossa"]


def test_part_of_speech_outranks_an_entry_and_outlives_runs_and_headwords(project):
    project.create_entry("talossa", {"translations": ["house"], "part_of_speech": "verb"})
    change = correct_form(project, "talossa", part_of_speech="locative  noun")
    assert project.get_headword("talossa")["part_of_speech"] == "locative noun"
    correct_form(project, "talossa", "talo")
    project.run_alignment()
    assert project.get_headword("talo")["part_of_speech"] == "locative noun"
    assert {row["part_of_speech"] for row in project.export_csv_rows(q="talo") if row["count"]} == {"locative noun"}
    project.undo_change(change["id"])
    assert project.get_headword("talossa")["text"] == "talo"
    assert project.get_headword("talossa")["part_of_speech"] != "locative noun"


def test_form_that_leaves_a_family_leaves_its_part_of_speech(project):
    correct_form(project, "autossa", "talossa")
    correct_form(project, "talossa", part_of_speech="particle")
    correct_form(project, "autossa", "auto")
    assert [project.get_headword(key)["part_of_speech"] for key in ("talossa", "auto")] == ["particle", "noun"]


def test_part_of_speech_is_proposed_for_words_that_end_alike(project):
    change = correct_form(project, "talossa", part_of_speech="adverb")
    assert list_proposals(project, change, "part_of_speech") == {"pallossa": "adverb", "pellossa": "adverb"}
    answer_proposals(project, change, {"pallossa": "pallossa"}, ["pellossa"])
    assert [project.get_headword(key)["part_of_speech"] for key in ("pallossa", "pellossa")] == ["adverb", "noun"]
    assert list_proposals(project, change) == {}


def test_queue_asks_first_about_the_commonest_word_of_the_largest_group(project):
    first, *_ = project.call_api("GET", "/lexicon/questions")
    assert (first["key"], first["similar_count"]) == ("talossa", 5)
    correct_form(project, "talossa", "talossa")
    assert "talossa" not in [question["key"] for question in project.call_api("GET", "/lexicon/questions")]


@pytest.mark.parametrize(
    ("fields", "status", "message"),
    [
        ({"key": "nowhere", "headword": "talo"}, 404, "does not have the word “nowhere”"),
        ({"key": "autossa"}, 400, "Give a headword"),
        ({"key": "autossa", "headword": " … "}, 400, "needs a letter or a digit"),
        ({"key": "autossa", "headword": "talossa"}, 400, "a person has filed it under “talo”"),
        ({"key": "talossa", "headword": "tal", "revision": 0}, 409, "It is now under “talo”"),
    ],
)
def test_bad_correction_names_its_cause(project, fields, status, message):
    correct_form(project, "talossa", "talo")
    assert message in correct_form(project, **fields, expected_statuses=(status, 422))["detail"]


def test_opposite_verdicts_that_a_correction_joins_are_shown_until_settled(project, client):
    project.record_verdict("koti", "house", "approved")
    project.record_verdict("talossa", "house", "rejected")
    correct_form(project, "talossa", "koti")
    for side, key in (("source", "koti"), ("target", "house")):
        page = client.get(f"{project.project_path}/lexicon/word", params={"key": key, "side": side})
        assert "Two decisions disagree" in page.text
    project.record_verdict("koti", "house", "rejected")
    assert "Two decisions disagree" not in client.get(f"{project.project_path}/lexicon/word?key=koti").text
