from playwright.sync_api import expect

from tests.fixtures.navigation import traverse_history

PASSWORD = "a few plain words"


def fill_password_fields(page, label):
    page.get_by_label(label).fill(PASSWORD)
    page.get_by_label("The same again").fill(PASSWORD)


def test_invited_user_joins_signs_out_and_signs_in(page, browser, make_project, find_accessibility_violations):
    project_id = make_project([("te whare", "the house")], aligned=False)
    page.goto("/account")
    fill_password_fields(page, "New password")
    page.get_by_role("button", name="Set password").click()
    expect(page.get_by_role("status")).to_contain_text("Your password is saved")
    assert find_accessibility_violations(page) == []
    page.goto(f"/projects/{project_id}/team")
    page.get_by_role("button", name="Make a link").click()
    invitation_url = page.get_by_label("Invitation link").input_value()
    assert find_accessibility_violations(page) == []

    with browser.new_context() as context:
        guest = context.new_page()
        guest.goto(invitation_url)
        guest.get_by_label("Your name").fill("Guest")
        fill_password_fields(guest, "Choose a password")
        guest.get_by_role("button", name="Join").click()
        guest.get_by_role("link", name="Guest").click()
        guest.get_by_role("button", name="Sign out").click()
        guest.wait_for_url("**/sign-in")
        guest.goto(page.url)
        assert find_accessibility_violations(guest) == []
        guest.get_by_label("Your name").fill("guest")
        guest.get_by_label("Password").fill(PASSWORD)
        guest.keyboard.press("Enter")
        expect(guest.get_by_role("heading", name="Members")).to_be_visible()
        expect(guest.get_by_role("button", name="Make a link")).to_have_count(0)


def test_manager_assigns_batch_and_undoes_period_in_local_time_zone(
    page, make_project, make_user_client, run_jobs, find_accessibility_violations
):
    project_id = make_project([("te whare", "the house")], aligned=False)
    make_user_client("Annotator", project_id).patch(
        f"/api/projects/{project_id}/pairs/1", json={"version": 0, "note": "A note"}
    )
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Kolkata"})
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"/projects/{project_id}/team/batches")
    page.get_by_role("button", name="Hand out").click()
    expect(page.get_by_role("row", name="Annotator")).to_contain_text("0 of 1")
    assert find_accessibility_violations(page) == []

    page.get_by_role("link", name="History").click()
    page.get_by_label("From").fill("2020-01-01T12:00")
    page.get_by_role("button", name="Show").click()
    page.wait_for_url("**since=2020-01-01T06%3A30*")
    page.get_by_role("link", name="Annotator").click()
    expect(page.get_by_label("From")).to_have_value("2020-01-01T12:00")
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Undo these changes").click()
    expect(page.get_by_role("progressbar", name="Undoing")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("heading", level=1)).to_have_text("Undid 1 change by Annotator: 1 field reverted")
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Bring back").dblclick()
    expect(page.get_by_role("heading", level=1)).to_have_text("Redid 1 change: 1 field restored")
    page.wait_for_load_state()
    traverse_history(page, -1)
    traverse_history(page, -1)
    expect(page.get_by_role("heading", level=1)).to_have_text("History")


def test_a_project_is_archived_deleted_restored_and_imported(
    page, make_project, run_jobs, find_accessibility_violations
):
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"/projects/{make_project([])}/data")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the archive").click()
    assert download.value.suggested_filename == "Māori and English.lexloom"
    page.get_by_role("button", name="Delete the project").click()
    page.get_by_label("becomes a new project").set_input_files(download.value.path())
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("progressbar")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("link", name="Open the project")).to_be_visible()
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Restore").click()
    page.wait_for_url("**/projects/1")
