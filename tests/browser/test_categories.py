"""The word pairs here are model-written."""

from playwright.sync_api import expect

from tests.services.lexicon.test_categories import PAIRS


def test_name_is_one_click_away_and_can_be_made_an_ordinary_word(page, make_lexicon_client):
    page.goto(f"{make_lexicon_client(PAIRS).project_path}/lexicon")
    expect(page.get_by_role("link", name="Hamilton", exact=True)).to_have_count(0)
    page.get_by_role("link", name="Names 1").click()
    page.get_by_role("link", name="Hamilton", exact=True).click()
    page.get_by_label("Category").select_option("word")
    page.locator("#category").get_by_role("button").dblclick()
    expect(page.locator("#last-change")).to_contain_text("Marked Hamilton as an ordinary word")


def test_variant_queue_takes_one_key_per_answer(page, make_lexicon_client, find_accessibility_violations):
    project = make_lexicon_client(PAIRS)
    page.goto(f"{project.project_path}/lexicon/variants")
    assert find_accessibility_violations(page) == []
    for key, expected_text in (("y", "1 question left"), ("u", "2 questions left"), ("n", "1 question left")):
        page.keyboard.press(key)
        expect(page.locator("#question")).to_contain_text(expected_text)
        expect(page.locator(".htmx-added, .htmx-settling")).to_have_count(0)
    page.keyboard.press("o")
    expect(page.locator("#question")).to_contain_text("No spellings to ask about")
    assert [project.get_headword(key)["key"] for key in ("korero", "pōti")] == ["korero", "poti"]
