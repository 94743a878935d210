"""Correcting headwords on a word's page and in the queue."""

import pytest
from playwright.sync_api import expect

from tests.fixtures.lexicon_client import INFLECTED_CORPUS


@pytest.fixture
def project(make_lexicon_client):
    return make_lexicon_client(INFLECTED_CORPUS, "qaa")


def list_applied_changes(project):
    changes = project.call_api("GET", "/lexicon/changes")
    return [change["summary"] for change in reversed(changes) if change["state"] == "applied"]


def test_word_page_proposes_changes_and_accepts_the_ticked_ones(page, project, find_accessibility_violations):
    page.goto(f"{project.project_path}/lexicon/word?key=talossa")
    page.get_by_role("button", name="Change talossa").click()
    page.get_by_label("Headword", exact=True).fill("talo")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="4 more words change like this")).to_be_focused()
    expect(page.get_by_role("heading", level=1)).to_have_text("talo")
    expect(page.locator("#forms")).to_contain_text("filed it here")
    assert find_accessibility_violations(page) == []
    page.get_by_label("kukossa").uncheck()
    page.get_by_role("button", name="Accept 3").dblclick()
    expect(page.locator("#proposals")).to_be_hidden()
    assert list_applied_changes(project)[1:] == ["Accepted 3 and declined 1 change like that of talossa"]
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Accept none").click()
    expect(page.locator("#proposals")).to_be_hidden()
    assert list_applied_changes(project)[1:] == ["Declined 4 changes like that of talossa"]
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_queue_is_answered_skipped_and_undone_by_keyboard(page, project, find_accessibility_violations):
    page.goto(f"{project.project_path}/lexicon/questions")
    expect(page.get_by_label("Headword", exact=True)).to_be_focused()
    assert find_accessibility_violations(page) == []
    for key in ("Backspace", "Backspace", "Backspace", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#proposals-heading")).to_be_focused()
    for key in ("ArrowDown", "Space", "a", "a"):
        page.keyboard.press(key)
    expect(page.get_by_label("Headword", exact=True)).to_be_focused()
    assert list_applied_changes(project) == [
        "Filed talossa under talo",
        "Accepted 3 and declined 1 change like that of talossa",
    ]
    assert project.get_headword("autossa")["text"] == "autossa"
    word = page.locator(".question-word").inner_text()
    page.keyboard.press("Escape")
    expect(page.locator(".question-word")).not_to_have_text(word)
    page.keyboard.press("Alt+u")
    expect(page.get_by_role("button", name="Accept 4")).to_be_visible()
