import pytest
from sqlalchemy import func, select, text

from lexloom.common.errors import ForbiddenError, InputError
from lexloom.formats.records import RawPair
from lexloom.services.access_control.commands import build_command
from lexloom.services.corpus.imports import add_pairs
from lexloom.services.profiles import updates
from lexloom.services.profiles.previews import list_profile_examples, preview_profile_change
from lexloom.services.profiles.requested_profiles import change_profile, load_requested_profile
from lexloom.services.projects.language_swap import request_swap
from lexloom.services.translation.phrases import apply_phrase_decision
from lexloom.storage.tables.accounts import Member
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.projects import Project
from tests.fixtures.language_samples import SAMPLES

# Model-written.
PAIRS = [("nag-aaral", "studying"), ("Irmak", "river"), ("irmak", "stream"), ("bahay", "house"), ("baxay", "house")] * 2
KEY_QUERIES = (
    "SELECT source_key, target_key FROM verdicts ORDER BY id",
    "SELECT key FROM entry_versions WHERE NOT is_reference ORDER BY id",
    "SELECT source_key, target_key, source_search, target_search, form_searches FROM entry_translations ORDER BY id",
    "SELECT key, head FROM family_choices ORDER BY id",
    "SELECT source_key, target_key FROM banned_phrases ORDER BY id",
    "SELECT * FROM pair_search ORDER BY rowid",
)
SETTINGS = frozendict(hyphens="divide", case="turkic", spellings={"x": "h"})


@pytest.fixture
def project(make_lexicon_client):
    return make_lexicon_client(PAIRS, "qaa")


@pytest.fixture
def run_command(store, owner_id):
    return lambda project, *arguments, **options: build_command(store, project.id, owner_id, "change_settings").run(
        *arguments, **options
    )


def load_keys(store):
    with store.read() as session:
        return [session.execute(text(query)).all() for query in KEY_QUERIES]


def get_latest_changeset_id(store):
    with store.read() as session:
        return session.scalar(select(func.max(Changeset.id)))


def list_first_words(project):
    return project.call_api("GET", "/pairs")[0]["source"]["words"]


def add_text(store, owner_id, project, sentences):
    with store.write() as session:
        pairs = [RawPair(sentence, "x") for sentence in sentences]
        add_pairs(session, project_id=project.id, author_id=owner_id, name="More", pairs=pairs)
    project.run_alignment()


def test_preview_shows_own_text_and_changes_nothing(store, project):
    with store.read() as session:
        row = session.get_one(Project, project.id)
        preview = preview_profile_change(session, row, "source", SETTINGS)
        assert list_profile_examples(session, row, "source") == {"hyphens": [["nag-aaral"]]}
        with pytest.raises(InputError, match="hyphens has the value"):
            preview_profile_change(session, row, "source", {"hyphens": "no"})
    assert (preview.changed_pair_count, preview.pair_count) == (6, 10)
    assert preview.boundary_changes == [(("nag-aaral",), ("nag", "-", "aaral"), "nag-aaral")]
    assert (preview.merged_spellings, preview.separated_spellings) == ([["bahay", "baxay"]], [["Irmak", "irmak"]])
    assert list_first_words(project) == ["nag-aaral"]


def test_change_converts_work_and_undo_restores_every_key(store, project, run_command):
    project.record_verdict("nag-aaral", "studying", "approved")
    project.record_verdict("irmak", "river", "approved")
    project.record_verdict("baxay", "house", "rejected")
    project.record_verdict("bahay", "house", "approved")
    project.create_entry("Baxay-kubo", "hut", forms=["Ixa"])
    project.call_api("POST", "/lexicon/families/merge", json={"key": "baxay", "into": "nag-aaral"})
    project.call_api("POST", "/phrases/bans", json={"source": "baxay", "target": "house"})
    project.import_dictionary("words.tsv", b"xa-xa\tlaugh\n", is_reference=True, licence="CC0")
    original_keys = load_keys(store)

    run_command(project, change_profile, "source", SETTINGS)
    changeset_id = get_latest_changeset_id(store)
    project.run_jobs()
    changed_keys = load_keys(store)
    assert list_first_words(project) == ["nag", "-", "aaral"]
    assert {key for key, _ in changed_keys[0]} == {"nag - aaral", "ırmak", "bahay"}
    assert changed_keys[1:3] == [
        [("bahay - kubo",)],
        [("bahay - kubo", "hut", "bahay - kubo", "hut", "ıha"), ("ha - ha", "laugh", "ha - ha", "laugh", "")],
    ]
    assert len(project.call_api("GET", "/pairs", params={"query": "baxay"})) == 4
    assert len(project.call_api("GET", "/lexicon/collisions")["lexicon"]) == 1

    for action, expected_keys in (("undo", original_keys), ("redo", changed_keys), ("undo", original_keys)):
        project.call_api("POST", f"/history/{changeset_id}/{action}")
        project.run_jobs()
        assert load_keys(store) == expected_keys
    assert project.call_api("GET", "/lexicon/collisions")["lexicon"] == []


def test_work_saved_during_the_job_is_converted(project, run_command, monkeypatch):
    def plan_and_save(*arguments):
        rekeying = updates.plan_rekeying(*arguments)
        project.record_verdict("baxay", "house", "approved")
        project.create_entry("xa", "laugh")
        return rekeying

    monkeypatch.setattr("lexloom.worker.tasks.align.plan_rekeying", plan_and_save)
    run_command(project, change_profile, "source", SETTINGS)
    project.run_jobs()
    assert (project.get_translations("bahay"), project.get_translations("ha")) == (
        {"house": "approved"},
        {"laugh": "approved"},
    )


def test_cancelled_change_waits_for_the_next_alignment(project, run_command):
    job = run_command(project, change_profile, "source", SETTINGS)
    project.call_api("POST", f"/jobs/{job.id}/cancel")
    project.run_jobs()
    assert list_first_words(project) == ["nag-aaral"]
    assert "take effect when the text is aligned again" in project.client.get(project.project_path).text
    project.run_alignment()
    assert list_first_words(project) == ["nag", "-", "aaral"]


def test_alphabet_alone_needs_no_job_and_only_a_manager_changes_a_profile(store, owner_id, project, run_command):
    assert run_command(project, change_profile, "source", {"alphabet": "b a"}) is None
    assert project.call_api("GET", "/lexicon/alphabet")["letters"] == "b a"
    with store.write() as session:
        session.get_one(Member, (project.id, owner_id)).role = "annotator"
    with pytest.raises(ForbiddenError):
        build_command(store, project.id, owner_id, "edit_lexicon").run(change_profile, "source", SETTINGS)


@pytest.mark.parametrize(("has_verdict", "expected_marks"), [(False, ("'",)), (True, ())])
def test_new_text_changes_the_inference_only_until_people_have_worked(
    store, owner_id, project, has_verdict, expected_marks
):
    if has_verdict:
        project.record_verdict("bahay", "house", "approved")
    add_text(store, owner_id, project, SAMPLES["samoan"])
    with store.read() as session:
        assert session.get_one(Project, project.id).get_profile("source").letter_marks == expected_marks


def test_entries_written_before_any_text_follow_the_first_inference(store, owner_id, make_lexicon_client):
    project = make_lexicon_client([], "qaa")
    project.create_entry("'āiga", "family")
    add_text(store, owner_id, project, SAMPLES["samoan"])
    assert (project.get_headword("ʻāiga")["frequency"], len(project.list_entries("ʻāiga"))) == (1, 1)


def test_profiles_follow_their_text_in_a_swap(store, project, run_command):
    project.record_verdict("baxay", "house", "approved")
    run_command(project, change_profile, "source", SETTINGS)
    changeset_id = get_latest_changeset_id(store)
    project.run_jobs()
    run_command(project, request_swap, keep_languages=False)
    project.run_jobs()
    with store.read() as session:
        assert load_requested_profile(session, session.get_one(Project, project.id), "target").case == "turkic"
    project.call_api("POST", f"/history/{changeset_id}/undo")
    project.run_jobs()
    assert load_keys(store)[0] == [("house", "baxay")]


def test_search_and_export_use_the_profile(make_lexicon_client):
    project = make_lexicon_client(
        [("中华人民共和国成立了", "China was founded"), ('<a href="x">保存</a>', "Save")], "zh"
    )
    for query in ("人民共和国", "华人"):
        assert len(project.call_api("GET", "/pairs", params={"query": query})) == 1
    rows = project.client.get(f"/api{project.project_path}/review/links").text.splitlines()
    assert rows[1].split("\t")[0].split(" ") == ['<a\u00a0href="x">', "保存", "</a>"]


def test_phrase_pages_and_kept_phrases_have_no_added_space(make_lexicon_client, owner_id, store):
    project = make_lexicon_client([("人民银行", "Central Bank")], "zh")
    command = build_command(store, project.id, owner_id, "edit_translator")
    for decision in ("keep", "ban"):
        command.run(apply_phrase_decision, "source", ("人民 银行", "central bank"), decision)
    assert [entry["headword"] for entry in project.list_entries("人民银行")] == ["人民银行"]
    assert project.list_headwords(q="人民银行") == ["人民银行"]
    assert ">人民银行<" in project.client.get(f"{project.project_path}/phrases/banned").text
