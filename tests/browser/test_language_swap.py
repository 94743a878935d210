from playwright.sync_api import expect


def test_languages_are_swapped_and_an_older_page_cannot_save(
    page, make_project, run_jobs, find_accessibility_violations
):
    project_url = f"/projects/{make_project()}"
    older_page = page.context.new_page()
    older_page.goto(f"{project_url}/lexicon/entry?key=whare")
    page.goto(f"{project_url}/settings")
    page.get_by_role("link", name="Swap the languages").click()
    page.get_by_label("the dictionary should run from English to Māori").check()
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Swap", exact=True).dblclick()
    expect(page.get_by_text("Swapping the languages")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("heading", name="English and Māori")).to_be_visible()

    older_page.get_by_role("button", name="Save the entry").click()
    expect(older_page.locator("#toast")).to_contain_text("languages have been swapped")

    page.goto(f"{project_url}/history")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Undo").first.click()
    expect(page.get_by_text("order of the languages")).to_be_visible()
    run_jobs()
    page.goto(project_url)
    expect(page.get_by_role("heading", name="Māori and English")).to_be_visible()
