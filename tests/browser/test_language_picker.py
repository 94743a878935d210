from playwright.sync_api import expect


def test_language_is_suggested_by_name_and_code(page, find_accessibility_violations):
    page.goto("/")
    page.get_by_label("Language of the translations").fill("kaa")
    expect(page.locator("#target_lang-options option").first).to_have_attribute("value", "Kara-Kalpak")
    page.get_by_label("Language of the headwords").fill("daak")
    expect(page.locator("#source_lang-options option").first).to_have_attribute("value", "Daakaka")
    assert find_accessibility_violations(page) == []
    page.get_by_label("Language of the headwords").fill("Daakaka")
    page.get_by_role("button", name="Create project").click()
    page.wait_for_url("**/add")
    (project,) = page.request.get("/api/projects").json()
    assert (project["source"]["tag"], project["target"]["tag"]) == ("bpa", "kaa")

    page.goto(f"/projects/{project['id']}/settings")
    page.get_by_label("Language of the translations").fill("bisl")
    expect(page.locator("#target_lang-options option").first).to_have_attribute("value", "Bislama")
