import pytest
from playwright.sync_api import expect


@pytest.fixture
def translator_page(page, make_project, run_jobs):
    """The translation page of the sample project, after the training that its first visit requests."""
    project_id = make_project(aligned=False)
    with page.expect_response("**/translate/train"):
        page.goto(f"/projects/{project_id}/translate")
    expect(page.get_by_role("progressbar", name="Building the translator")).to_be_visible()
    run_jobs()
    expect(page.locator("#text")).to_be_visible()
    return page


def test_translation_is_highlighted_corrected_saved_and_reversed(translator_page, find_accessibility_violations):
    translator_page.locator("#text").fill("🙂 Zorba kurī")
    expect(translator_page.locator("#output")).to_contain_text("dog")
    expect(translator_page.locator("#output .unknown")).to_have_text("Zorba")
    dog_segment = translator_page.locator(".segment", has_text="dog")
    dog_segment.hover()
    expect(translator_page.locator("#highlights mark")).to_have_text("kurī")

    dog_segment.focus()
    translator_page.keyboard.press("Enter")
    expect(translator_page.locator(".choice mark").first).to_have_text("kurī")
    assert find_accessibility_violations(translator_page) == []
    alternative = translator_page.locator("[data-choice]").nth(1)
    alternative_text = alternative.text_content()
    alternative.click()
    expect(translator_page.locator("#output")).to_contain_text(alternative_text)

    translator_page.get_by_text("Correct this and save it").click()
    assert alternative_text in translator_page.get_by_label("Corrected translation").input_value()
    translator_page.get_by_label("Corrected translation").fill("Zorba's dog")
    translator_page.locator("#text").fill("Te kurī a Zorba")
    expect(translator_page.locator("#output")).not_to_contain_text("🙂")
    expect(translator_page.get_by_label("Corrected translation")).to_have_value("Zorba's dog")
    translator_page.get_by_role("button", name="Save the pair").click()
    expect(translator_page.get_by_text("The text has changed")).to_be_visible()

    translator_page.reload()
    expect(translator_page.locator("#output")).to_have_text("Zorba's dog")
    translator_page.get_by_role("button", name="English to Māori").click()
    expect(translator_page.locator("#text")).to_have_value("Zorba's dog")
    expect(translator_page.locator("#output")).to_have_text("Te kurī a Zorba")


def test_phrase_is_searched_expanded_banned_and_unbanned(translator_page, find_accessibility_violations):
    translator_page.get_by_role("link", name="Phrases").click()
    translator_page.wait_for_url("**/phrases")
    translator_page.get_by_label("Search the phrases").fill("ngeru")
    first_row = translator_page.locator(".phrase").first
    expect(first_row.locator("summary span").first).to_have_text("ngeru")
    first_row.locator("summary").click()
    expect(first_row.locator(".example mark").nth(1)).to_have_text("cat")
    assert find_accessibility_violations(translator_page) == []
    first_row.get_by_role("button", name="Ban").click()
    expect(first_row.get_by_text("Banned")).to_be_visible()
    translator_page.get_by_role("link", name="Banned").click()
    translator_page.get_by_role("button", name="Allow again").click()
    expect(translator_page.get_by_text("No phrase is banned")).to_be_visible()
