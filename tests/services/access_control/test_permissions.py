import re
from pathlib import Path
from typing import get_args

import pytest

from lexloom.common.assets import TEMPLATE_DIRECTORY
from lexloom.common.errors import ForbiddenError, NotFoundError
from lexloom.services.access_control.commands import AccountCommand, build_command
from lexloom.services.access_control.permissions import PERMISSIONS, ROLES, Action, is_permitted
from lexloom.storage.tables.accounts import User
from lexloom.worker.registry import TASKS

VIEWER_ACTIONS = {"read_project", "translate", "cancel_own_jobs"}
ANNOTATOR_ACTIONS = VIEWER_ACTIONS | {
    *("edit_pairs", "import_links", "edit_lexicon", "import_dictionaries", "edit_translator", "save_translations"),
    *("run_alignment", "compare_methods", "undo_own_changes"),
}
MANAGER_ACTIONS = ANNOTATOR_ACTIONS | {
    *("undo_others_changes", "cancel_others_jobs", "manage_text", "remove_gold_files", "change_settings"),
    *("manage_team", "read_activity", "publish_lexicon", "export_archive", "delete_project"),
}
EXPECTED_ACTIONS = {"viewer": VIEWER_ACTIONS, "annotator": ANNOTATOR_ACTIONS, "manager": MANAGER_ACTIONS}


@pytest.fixture
def project_id(make_project):
    return make_project([("te whare", "the house")], aligned=False)


@pytest.mark.parametrize("role", ROLES)
def test_command_runs_exactly_the_actions_of_the_role(store, project_id, make_user_client, role):
    user_id, completed_actions = make_user_client("Member", project_id, role).user_id, set()
    for action in get_args(Action):
        try:
            build_command(store, project_id, user_id, action).run(lambda _, name: completed_actions.add(name), action)
        except ForbiddenError as error:
            assert str(error).endswith(f"can {PERMISSIONS[action].description}. Your role is {role}.")
    assert completed_actions == EXPECTED_ACTIONS[role]


def test_manual_has_the_matrix():
    rows = [
        " | ".join([permission.description.capitalize(), *("✓" * is_permitted(role, action) for role in ROLES)])
        for action, permission in PERMISSIONS.items()
    ]
    table = "".join(f"| {row} |\n".replace("  ", " ") for row in rows)
    manual = (Path(__file__).parents[3] / "docs" / "running-for-a-team.md").read_text(encoding="utf-8")
    assert f"|---|---|---|---|\n{table}\n" in manual, f"The table of roles must have these rows:\n{table}"


def test_templates_and_jobs_name_only_actions_of_the_matrix():
    sources = "".join(path.read_text(encoding="utf-8") for path in TEMPLATE_DIRECTORY.rglob("*.html"))
    actions = set(re.findall(r'\.can\("(\w+)"\)', sources)) | {task.action for task in TASKS.values() if task.action}
    assert "edit_pairs" in actions
    assert actions <= set(PERMISSIONS)


@pytest.mark.parametrize(
    ("method", "path", "body", "error_type"),
    [
        ("PUT", "/api/projects/{project_id}/members/{user_id}", {"role": "viewer"}, ForbiddenError),
        ("DELETE", "/api/projects/{project_id}/members/{user_id}", None, NotFoundError),
        ("POST", "/account/people/{user_id}", None, NotFoundError),
        ("DELETE", "/api/projects/{project_id}", None, NotFoundError),
    ],
    ids=["demoted", "removed", "suspended", "project deleted"],
)
def test_permission_is_checked_inside_the_transaction(
    store, client, project_id, make_user_client, method, path, body, error_type
):
    user_id = make_user_client("Annotator", project_id).user_id
    command = build_command(store, project_id, user_id, "edit_pairs")
    client.request(method, path.format(project_id=project_id, user_id=user_id), json=body).raise_for_status()
    with pytest.raises(error_type):
        command.run(lambda _: pytest.fail("the function ran"))


def test_account_command_rejects_a_user_who_was_suspended_meanwhile(store, client, make_user_client):
    with store.read() as session:
        command = AccountCommand(store, session.get_one(User, make_user_client("Guest").user_id))
    client.post(f"/account/people/{command.user.id}").raise_for_status()
    with pytest.raises(ForbiddenError):
        command.run(lambda _: pytest.fail("the function ran"))


@pytest.mark.parametrize("prefix", ["", "/api"])
def test_only_its_author_or_a_manager_cancels_a_job(client, project_id, make_user_client, prefix):
    annotator, api_path = make_user_client("Annotator", project_id), f"/api/projects/{project_id}"

    def cancel_job(user_client, job_id):
        status_bar = user_client.get(f"/projects/{project_id}/jobs/strip?ended=0").text
        response = user_client.post(f"{prefix}/projects/{project_id}/jobs/{job_id}/cancel")
        state = client.get(f"{api_path}/jobs/{job_id}").json()["state"]
        return f"/jobs/{job_id}/cancel" in status_bar, response.status_code == 403, state

    job_id = client.post(f"{api_path}/alignment").json()["id"]
    assert cancel_job(annotator, job_id) == (False, True, "queued")
    assert cancel_job(client, job_id) == (True, False, "cancelled")
    for user_client in (annotator, client):
        assert cancel_job(user_client, annotator.post(f"{api_path}/alignment").json()["id"]) == (
            True,
            False,
            "cancelled",
        )


def test_queued_job_that_a_manager_also_requests_becomes_the_managers(client, project_id, make_user_client):
    annotator, api_path = make_user_client("Annotator", project_id), f"/api/projects/{project_id}"
    (job_id,) = {
        user_client.post(f"{api_path}/alignment").json()["id"] for user_client in (annotator, client, annotator)
    }
    assert annotator.post(f"{api_path}/jobs/{job_id}/cancel").status_code == 403


@pytest.mark.parametrize("is_running", [False, True])
def test_job_changes_nothing_once_its_author_loses_the_permission(
    client, project_id, make_user_client, run_jobs, monkeypatch, is_running
):
    manager, api_path = make_user_client("Second", project_id, "manager"), f"/api/projects/{project_id}"
    job_id = manager.post(f"{api_path}/imports", files={"files": ("a.tsv", "te rā\tthe sun\n")}).json()["id"]

    def demote_author(*_):
        client.put(f"{api_path}/members/{manager.user_id}", json={"role": "annotator"}).raise_for_status()

    if is_running:
        monkeypatch.setattr("lexloom.worker.job_context.JobContext.report_progress", demote_author)
    else:
        demote_author()
    run_jobs(may_fail=True)
    error = client.get(f"{api_path}/jobs/{job_id}").json()["error"]
    assert error == "Second, who started this job, may no longer add, remove and restore text."
    assert client.get(api_path).json()["pairs"] == 1
