"""A double click, a held key, a retry or Back causes no second effect, while a deliberate second action does."""

import time

import pytest
from playwright.sync_api import expect
from sqlalchemy import func, select

from lexloom.storage.tables.accounts import Credential, Invitation
from lexloom.storage.tables.batches import ReviewBatch
from lexloom.storage.tables.jobs import Job
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.uploads import Upload
from tests.fixtures.navigation import traverse_history
from tests.fixtures.users import PASSWORD

PAIRS = [(f"te whare {index}", f"the house {index}") for index in range(12)]
DELIBERATE_PAUSE_MS = 450


@pytest.fixture
def count_rows(store):
    def count_matching_rows(table, **values):
        with store.read() as session:
            return session.scalar(select(func.count()).select_from(table).filter_by(**values))

    return count_matching_rows


@pytest.fixture
def team_url(make_project):
    return f"/projects/{make_project(PAIRS, aligned=False)}/team"


def set_latency(page, latency_ms):
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    conditions = {"offline": False, "latency": latency_ms, "downloadThroughput": -1, "uploadThroughput": -1}
    session.send("Network.emulateNetworkConditions", conditions)


def click_repeatedly(page, button, click_counts, pause_seconds):
    """Click the position of `button`, whatever is there by then. Each of `click_counts` is an event's `detail`."""
    button.hover()
    for click_count in click_counts:
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        time.sleep(pause_seconds)


def fill_languages(page, source_lang="Māori"):
    page.locator("[name=source_lang]").fill(source_lang)
    page.locator("[name=target_lang]").fill("English")
    return page.locator("[hx-post='/projects'] button")


@pytest.mark.parametrize(
    ("latency_ms", "click_counts", "pause_seconds"),
    [(0, [1, 2], 0), (0, [1, 2], 0.2), (400, [1] * 5, 0.15)],
    ids=["double click", "slow double click", "slow link"],
)
def test_repeated_clicks_create_one_project(page, count_rows, latency_ms, click_counts, pause_seconds):
    button = fill_languages(page)
    set_latency(page, latency_ms)
    click_repeatedly(page, button, click_counts, pause_seconds)
    page.wait_for_url("**/projects/*/add")
    assert (page.url.split("/")[-2], count_rows(Project)) == ("1", 1)


def test_resubmission_after_back_repeats_the_result_unless_the_form_changed(page, count_rows):
    for source_lang, project_id in [("Māori", 1), ("Māori", 1), ("Samoan", 2)]:
        fill_languages(page, source_lang).click()
        page.wait_for_url(f"**/projects/{project_id}/add")
        traverse_history(page, -1)
    page.goto("/")
    fill_languages(page, "Samoan").click()
    page.wait_for_url("**/projects/3/add")
    assert count_rows(Project) == 3


def test_double_click_and_held_enter_create_one_invitation_each(page, team_url, count_rows):
    page.goto(team_url)
    invitations = page.get_by_role("button", name="Withdraw")
    click_repeatedly(page, page.get_by_role("button", name="Make a link"), [1, 2], 0.45)
    expect(invitations).to_have_count(1)
    page.get_by_label("Who it is for").focus()
    for _ in range(6):
        page.keyboard.down("Enter")
        time.sleep(0.1)
    page.keyboard.up("Enter")
    expect(invitations).to_have_count(2)
    assert count_rows(Invitation) == 2

    # The next invitation's button moves under the pointer.
    click_repeatedly(page, invitations.first, [1, 2], 0.3)
    expect(invitations).to_have_count(1)
    assert count_rows(Invitation) == 1


def test_retry_after_a_lost_response_shows_the_first_invitation(page, team_url, count_rows):
    def drop_response(route):
        route.fetch()
        route.abort()

    page.goto(team_url)
    page.route("**/invitations", drop_response, times=1)
    page.get_by_role("button", name="Make a link").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.wait_for_timeout(DELIBERATE_PAUSE_MS)
    page.get_by_role("button", name="Make a link").click()
    expect(page.get_by_label("Invitation link")).to_be_visible()
    assert count_rows(Invitation) == 1


def test_identical_batch_can_be_assigned_again_after_reload_and_back(page, team_url, count_rows):
    page.goto(f"{team_url}/batches")
    for batch_count in (1, 2, 3):
        if batch_count == 3:
            page.goto(team_url)
            traverse_history(page, -1)
        page.locator("[name=size]").fill("2")
        page.locator("[name=queue]").select_option("order")
        click_repeatedly(page, page.locator(".hand-out button"), [1, 2], 0.2)
        expect(page.get_by_role("button", name="Take back")).to_have_count(batch_count)
    assert count_rows(ReviewBatch) == 3


def test_repeated_upload_on_a_slow_link_imports_one_archive(page, client, make_project, count_rows):
    archive = client.get(f"/api/projects/{make_project(PAIRS, aligned=False)}/archive").content
    page.goto("/archives")
    page.locator("[type=file]").set_input_files({"name": "a.lexloom", "mimeType": "application/zip", "buffer": archive})
    set_latency(page, 400)
    with page.expect_event("load"):
        click_repeatedly(page, page.locator("[hx-post='/archives'] button"), [1] * 5, 0.15)
    assert count_rows(Job, kind="import_archive") == 1


def test_pasted_text_is_uploaded_and_imported_once(page, make_project, count_rows):
    page.goto(f"/projects/{make_project([], aligned=False)}/add")
    for _ in range(2):
        page.locator("textarea[name=text]").fill("te whare\tthe house\nte rā\tthe sun")
        page.locator("form:has(textarea[name=text]) button").dblclick()
        page.wait_for_url("**/add/1")
        traverse_history(page, -1)
    traverse_history(page, 1)
    set_latency(page, 400)
    with page.expect_event("load"):
        click_repeatedly(page, page.locator("form[action$=confirm] button"), [1] * 5, 0.15)
    assert (count_rows(Upload), count_rows(Job, kind="import_text")) == (1, 1)


def test_plain_form_submitted_twice_starts_one_session(page, make_user_client, count_rows):
    user_id = make_user_client("Guest").user_id
    page.context.clear_cookies()
    page.goto("/sign-in")
    page.get_by_label("Your name").fill("Guest")
    page.get_by_label("Password").fill(PASSWORD)
    set_latency(page, 400)
    page.evaluate("for (const delay of [0, 150]) setTimeout(() => document.forms[0].requestSubmit(), delay)")
    expect(page.get_by_role("link", name="Guest")).to_be_visible()
    assert count_rows(Credential, user_id=user_id) == 2  # `make_user_client` started the first.


def test_settings_form_keeps_a_change_that_it_never_showed(page, client, make_project):
    project_id = make_project(PAIRS, aligned=False)
    page.goto(f"/projects/{project_id}/settings")
    page.get_by_label("Project name").fill("Mine")
    page.get_by_role("button", name="Save", exact=True).click()
    page.wait_for_url(f"**/projects/{project_id}")
    details = {"name": "Theirs", "source_lang": "Māori", "target_lang": "English"}
    client.put(f"/api/projects/{project_id}", json=details).raise_for_status()
    traverse_history(page, -1)
    page.locator("[name=target_lang]").fill("French")
    page.get_by_role("button", name="Save", exact=True).click()
    page.wait_for_url(f"**/projects/{project_id}")
    project = client.get(f"/api/projects/{project_id}").json()
    assert (project["name"], project["target"]["name"]) == ("Theirs", "French")
