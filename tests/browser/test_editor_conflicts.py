"""The editor merges concurrent changes, and asks only about conflicts."""

import pytest
from playwright.sync_api import expect

from tests.fixtures.editor_page import locate_word, open_pair, press_keys, wait_until_saved


@pytest.fixture
def reviewer(make_review_client):
    return make_review_client()


@pytest.fixture
def colleague(page, reviewer, make_second_client):
    """A second client, whose changes follow the opening of pair 2: "te kurī nui", "the big dog"."""
    open_pair(page, reviewer, 2)
    return make_second_client(reviewer)


def fill_text_dialog(page, text):
    press_keys(page, "e")
    page.get_by_role("dialog").get_by_label("English").fill(text)
    press_keys(page, "Enter")


def test_independent_changes_merge_and_undo_keeps_the_colleagues(page, reviewer, colleague):
    colleague.edit_text(2, target={"text": "see the big dog"})
    colleague.save_pair(2, colleague.get_pair(2)["links"] + [{"source": 2, "target": 2}], note="theirs", flagged=True)
    press_keys(page, "d x")
    expect(page.locator("#view .target")).to_have_text("see the big dog")
    wait_until_saved(page)
    assert reviewer.format_links(2, by="person") == "1x2 2-2"
    expect(page.get_by_role("dialog")).to_be_hidden()
    press_keys(page, "z z")
    wait_until_saved(page)
    pair = reviewer.get_pair(2)
    assert (reviewer.format_links(2, by="person"), pair["note"], pair["flagged"]) == ("2-2", "theirs", True)


@pytest.mark.parametrize(("choice", "links"), [("Keep mine", "1x1 2-1"), ("Keep theirs", "1p1 2-1")])
def test_choice_applies_only_to_the_conflict(page, reviewer, colleague, find_accessibility_violations, choice, links):
    colleague.save_pair(2, "1p1 2-1", note="theirs")
    page.route("**/api/**", lambda route: route.abort())
    press_keys(page, "d x f")
    page.unroute("**/api/**")
    expect(page.locator("#conflicts li")).to_have_text(["The link between “kurī” and “big”"])
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name=choice).dblclick()
    wait_until_saved(page)
    pair = reviewer.get_pair(2)
    assert (reviewer.format_links(2), pair["note"], pair["flagged"]) == (links, "theirs", True)


def test_approval_does_not_cover_links_that_were_not_seen(page, reviewer, colleague):
    colleague.save_pair(2, "1-2")
    press_keys(page, "Enter")
    page.get_by_role("button", name="Compare the two").click()
    expect(page.locator("#conflicts")).to_contain_text("Your approval")
    assert reviewer.get_pair(2)["status"] == "in_progress"
    page.get_by_role("button", name="Keep mine").click()
    wait_until_saved(page)
    assert reviewer.get_pair(2)["status"] == "approved"


def test_link_to_a_deleted_word_can_restore_it(page, reviewer, colleague):
    colleague.edit_text(2, source={"text": "te kurī nui !"}, target={"text": "the dog"})
    locate_word(page, "source", 2).click()
    locate_word(page, "target", 1).click()
    expect(page.locator("#conflicts li")).to_have_text(["The English words"])
    page.get_by_role("button", name="Keep mine").click()
    expect(page.locator("#view .source .word")).to_have_count(4)
    wait_until_saved(page)
    assert (reviewer.get_pair(2)["target"]["text"], reviewer.format_links(2, by="person")) == ("the big dog", "2-1")


def test_edits_of_different_words_merge(page, colleague):
    colleague.edit_text(2, target={"text": "the huge dog"})
    fill_text_dialog(page, "the big hound")
    expect(page.locator("#view .target")).to_have_text("the huge hound")


@pytest.mark.parametrize(("choice", "text"), [("Keep mine", "a large hound"), ("Keep theirs", "a huge hound")])
def test_edits_of_one_word_conflict(page, reviewer, colleague, choice, text):
    colleague.edit_text(2, target={"text": "a huge dog"})
    fill_text_dialog(page, "the large hound")
    page.get_by_role("button", name="Decide later").click()
    expect(page.locator("#target-text")).to_have_value("the large hound")
    page.get_by_role("button", name="Save text").click()
    page.get_by_role("button", name=choice).click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert reviewer.get_pair(2)["target"]["text"] == text


def test_join_keeps_the_colleagues_text(page, colleague):
    colleague.edit_text(2, source={"text": "ko te kurī nui"})
    locate_word(page, "source", 1).click()
    press_keys(page, "j")
    expect(page.locator("#view .source .word")).to_have_text(["ko", "te", "kurī nui"])
