"""The undo and redo entry point: its log, permissions, report, jobs and atomicity."""

import pytest

from lexloom.services.change_log.reversals import FieldOutcome, ReversalHandler, ReversalReport
from lexloom.services.history import reversal
from tests.fixtures.review import ReviewClient

EPOCH = "2020-01-01T00:00:00"


@pytest.fixture
def manager(make_review_client):
    return make_review_client()


@pytest.fixture
def ana(manager, make_second_client):
    return make_second_client(manager, "Ana")


@pytest.fixture
def ben(manager, make_second_client):
    return make_second_client(manager, "Ben")


@pytest.fixture
def undo_period(manager, run_jobs):
    def run_period_undo(user, since=EPOCH):
        job = manager.call_api("POST", "/activity/undo", 202, json={"user_id": user.client.user_id, "since": since})
        run_jobs()
        changeset_id = manager.call_api("GET", f"/jobs/{job['id']}")["result"]["changeset_id"]
        return manager.call_api("GET", f"/history/{changeset_id}")

    return run_period_undo


def get_latest_id(user):
    return user.call_api("GET", "/history")[0]["id"]


def save_pair(user, pair_id, **fields):
    user.save_pair(pair_id, **fields)
    return get_latest_id(user)


def reverse_changeset(user, changeset_id, action="undo", status=200):
    return user.call_api("POST", f"/history/{changeset_id}/{action}", status).get("changeset")


def add_handler(monkeypatch, *, needs_job=False, plan=lambda *_: None, apply=lambda *_: ReversalReport()):
    handler = ReversalHandler(lambda *_: needs_job, plan, apply)
    monkeypatch.setattr(reversal, "HANDLERS", (*reversal.HANDLERS, handler))


def test_report_lists_reverted_and_superseded_fields(manager, ana, ben):
    first_id = save_pair(ana, 1, note="first", flagged=True)
    second_id = save_pair(ben, 1, note="second")
    undo = reverse_changeset(manager, first_id)
    assert (undo["author"], undo["summary"]) == ("Owner", "Undid 1 change: 1 field reverted, 1 not reverted")
    assert [(row["field"], row["later_changeset_id"]) for row in undo["report"]["unchanged"]] == [("note", second_id)]
    assert (manager.get_pair(1)["note"], manager.get_pair(1)["flagged"]) == ("second", False)
    page = manager.client.get(f"/projects/{manager.project_id}/history/{undo['id']}").text
    assert "Changed since</a> by <bdi>Ben</bdi>" in page
    reverse_changeset(manager, first_id, status=409)
    reverse_changeset(manager, second_id, "redo", status=409)


def test_only_a_manager_reverses_another_users_change_or_undo(manager, ana, ben):
    changeset_id = save_pair(ana, 1, note="first")
    reverse_changeset(ben, changeset_id, status=403)
    reverse_changeset(ana, reverse_changeset(ana, changeset_id)["id"])
    undo = reverse_changeset(manager, changeset_id)
    reverse_changeset(ana, undo["id"], status=403)
    reverse_changeset(ana, changeset_id, "redo", status=403)
    assert "hx-post" not in ana.client.get(f"/projects/{ana.project_id}/history").text.partition("<main")[2]
    assert manager.get_pair(1)["note"] == ""


def test_period_undo_covers_every_subject_and_is_undone_as_one(manager, ana, ben, undo_period):
    def read_state():
        texts = manager.call_api("GET", "/language-model/texts")
        return (
            [manager.get_pair(pair_id)["note"] for pair_id in (1, 2)],
            len(manager.call_api("GET", "/phrases/bans")),
            sum(not text["is_removed"] for text in texts),
            manager.client.get(f"{manager.api}/entries/{entry['id']}").status_code,
        )

    ana.save_pair(1, note="Ana's")
    ben.save_pair(2, note="Ben's")
    ana.call_api("POST", "/phrases/bans", 201, json={"source": "te", "target": "big"})
    ana.call_api("POST", "/language-model/texts", 201, json={"text": "The moon is small."})
    entry = ana.call_api("POST", "/entries", 201, json={"headword": "waka", "senses": [{"translations": ["canoe"]}]})
    undo = undo_period(ana)
    assert undo["summary"].startswith("Undid 4 changes by Ana")
    assert read_state() == (["", "Ben's"], 0, 0, 404)
    reverse_changeset(manager, undo["id"])
    assert read_state() == (["Ana's", "Ben's"], 1, 1, 200)


def test_undo_of_period_undo_reports_changeset_reversed_since(manager, ana, undo_period):
    first_id, _ = save_pair(ana, 1, note="first"), save_pair(ana, 2, note="second")
    period_undo = undo_period(ana)
    reverse_changeset(manager, first_id, "redo")
    later_undo = reverse_changeset(manager, first_id)
    report = reverse_changeset(manager, period_undo["id"])["report"]
    assert [row["later_changeset_id"] for row in report["unchanged"]] == [later_undo["id"]]
    assert [manager.get_pair(pair_id)["note"] for pair_id in (1, 2)] == ["", "second"]


def test_period_undo_reports_text_imports_that_it_keeps(manager, make_second_client, run_jobs, undo_period):
    other_manager = make_second_client(manager, "Mere", "manager")
    other_manager.call_api("POST", "/imports", 202, files={"files": ("more.tsv", "marama\tmoon\n")})
    run_jobs()
    other_manager.save_pair(1, note="first")
    (kept,) = undo_period(other_manager)["report"]["unchanged"]
    assert "on its own" in kept["reason"] and len(manager.call_api("GET", "/pairs")) == 5


@pytest.mark.parametrize("needs_job", [False, True])
def test_failing_handler_leaves_everything_unchanged(manager, run_jobs, monkeypatch, needs_job):
    def raise_conflict(*_):
        raise reversal.ConflictError("The handler failed.")

    changeset_id = save_pair(manager, 1, note="first")
    history = manager.call_api("GET", "/history")
    add_handler(monkeypatch, needs_job=needs_job, apply=raise_conflict)
    reverse_changeset(manager, changeset_id, status=202 if needs_job else 409)
    run_jobs(may_fail=True)
    assert (manager.get_pair(1)["note"], manager.call_api("GET", "/history")) == ("first", history)


@pytest.mark.parametrize("needs_job", [False, True])
def test_save_between_plan_and_apply_is_accepted_and_kept(manager, ana, run_jobs, monkeypatch, needs_job):
    changeset_id = save_pair(manager, 1, note="first", flagged=True)
    add_handler(monkeypatch, needs_job=needs_job, plan=lambda *_: ana.save_pair(1, note="meanwhile"))
    reverse_changeset(manager, changeset_id, status=202 if needs_job else 200)
    run_jobs()
    assert (manager.get_pair(1)["note"], manager.get_pair(1)["flagged"]) == ("meanwhile", False)


def test_history_filters_by_person_subject_and_period(manager, ana, ben):
    def list_ids(**query):
        return [row["id"] for row in manager.call_api("GET", "/history", params=query)]

    ana_id, ben_id = save_pair(ana, 1, note="first"), save_pair(ben, 2, note="second")
    ben.call_api("POST", "/phrases/bans", 201, json={"source": "te", "target": "big"})
    ban = manager.call_api("GET", "/history")[0]
    assert list_ids(user_id=ben.client.user_id) == [ban["id"], ben_id]
    assert list_ids(subject="pairs") == [ben_id, ana_id]
    assert list_ids(since=ban["created_at"]) == [ban["id"]]


@pytest.mark.parametrize("path", ["/team/activity", "/lexicon/changes"])
def test_released_addresses_show_the_history(manager, path):
    assert "<h1>History</h1>" in manager.client.get(f"/projects/{manager.project_id}{path}").text


def test_archive_authors_are_matched_by_identity_and_not_by_name(manager, ana, make_user_client, run_jobs):
    def list_authors(client):
        job = client.post("/api/archives", files={"file": ("project.lexloom", archive)}).json()
        run_jobs()
        project = ReviewClient(client, client.get(f"/api/archives/{job['id']}").json()["result"]["project_id"])
        return [(row["author_id"], row["author"]) for row in project.call_api("GET", "/history?subject=pairs")]

    ana.save_pair(1, note="first")
    archive = manager.client.get(f"{manager.api}/archive").content
    ana.client.post("/account/name", data={"name": "Anahera"})
    assert list_authors(ana.client) == [(ana.client.user_id, "Anahera")]
    namesake = make_user_client("Ana")
    ((author_id, name),) = list_authors(namesake)
    assert author_id not in (namesake.user_id, ana.client.user_id) and name == "Ana (imported)"


def test_period_form_counts_only_changes_that_it_undoes(manager, ana, undo_period):
    url = f"/projects/{manager.project_id}/history?person={ana.client.user_id}"
    save_pair(ana, 1, note="first")
    reverse_changeset(ana, save_pair(ana, 2, note="second"))
    page = manager.client.get(url).text
    assert ("made 3 changes" in page, "1 change can be undone" in page, "Undo these" in page) == (True, True, True)
    undo_period(ana)
    assert "Undo these" not in manager.client.get(url).text


def test_truncated_report_counts_fields(manager, monkeypatch):
    monkeypatch.setattr("lexloom.services.history.reports.MAX_STORED_CHANGED_FIELDS", 1)
    outcomes = [FieldOutcome("Pair 2", "links", count=3), FieldOutcome("Pair 3", "links", count=2)]
    monkeypatch.setattr(reversal, "HANDLERS", ())
    add_handler(monkeypatch, apply=lambda *_: ReversalReport(outcomes))
    undo = reverse_changeset(manager, save_pair(manager, 1, note="first"))
    assert "the first 3 of 5 fields" in manager.client.get(f"/projects/{manager.project_id}/history/{undo['id']}").text


def test_report_gives_resulting_state_and_lists_removed_pair_once(manager, run_jobs):
    def reverse_latest_changeset():
        undo = reverse_changeset(manager, get_latest_id(manager))
        return [(outcome["subject"], outcome["field"]) for outcome in undo["report"]["changed"]]

    manager.call_api("POST", "/phrases/bans", 201, json={"source": "te", "target": "big"})
    assert [reverse_latest_changeset()[0][1] for _ in range(2)] == ["allowed", "banned"]
    manager.call_api("POST", "/review/links", 202, files={"file": ("new.tsv", b"he manu\ta bird\t0-0 1-1")})
    run_jobs()
    assert reverse_latest_changeset() == [("Import “new.tsv”", "removed"), ("A pair of removed text", "")]
    assert reverse_latest_changeset()[0] == ("Import “new.tsv”", "in the project")
