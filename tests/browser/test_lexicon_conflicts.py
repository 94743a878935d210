"""The lexicon's pages on a slow link, with held keys, and with a colleague at work."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_lexicon import locate_row


@pytest.fixture
def slow_list_page(page, lexicon_client):
    page.goto(f"{lexicon_client.project_path}/lexicon")
    conditions = {"offline": False, "latency": 400, "downloadThroughput": -1, "uploadThroughput": -1}
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send("Network.emulateNetworkConditions", conditions)
    page.keyboard.press("ArrowDown")
    return page


def press_keys(page, keys):
    for key in keys:
        page.keyboard.press(key)


def list_applied_changes(lexicon_client):
    changes = lexicon_client.call_api("GET", "/lexicon/changes")
    return [change["summary"] for change in reversed(changes) if change["state"] == "applied"]


def test_reject_then_approve_judges_consecutive_translations(slow_list_page, lexicon_client):
    press_keys(slow_list_page, "raa")
    expect(slow_list_page.locator("#last-change")).to_contain_text("Approved kurī → dog")
    assert list_applied_changes(lexicon_client) == [
        "Rejected whare → house",
        "Approved whare → building",
        "Approved kurī → dog",
    ]


def test_undo_returns_to_the_undone_row_before_the_response(slow_list_page, lexicon_client):
    press_keys(slow_list_page, "aaur")
    expect(locate_row(slow_list_page, "kurī")).to_be_focused()
    expect(slow_list_page.locator("#last-change")).to_contain_text("Rejected kurī → dog")
    assert list_applied_changes(lexicon_client) == ["Approved whare → house", "Rejected kurī → dog"]
    expect(locate_row(slow_list_page, "kurī").locator(".chip.rejected")).to_be_visible()
    expect(locate_row(slow_list_page, "kurī")).to_be_focused()


def test_held_key_and_double_click_judge_once_and_navigation_waits(slow_list_page, lexicon_client):
    locate_row(slow_list_page, "whare").get_by_role("button", name="Reject").dblclick()
    slow_list_page.keyboard.press("j")
    for _ in range(5):
        slow_list_page.keyboard.down("a")
    slow_list_page.keyboard.up("a")
    slow_list_page.keyboard.press("Enter")
    expect(slow_list_page.get_by_role("heading", level=1)).to_have_text("nui")
    assert list_applied_changes(lexicon_client) == ["Rejected whare → house", "Approved kurī → dog"]


def test_undo_after_reload_focuses_the_undone_row(page, lexicon_client):
    lexicon_client.record_verdict("nui", "big", "approved")
    page.goto(f"{lexicon_client.project_path}/lexicon")
    page.keyboard.press("u")
    expect(page.locator(".chip.approved")).to_have_count(0)
    expect(locate_row(page, "nui")).to_be_focused()


def test_page_restored_from_back_forward_cache_is_refreshed(page, lexicon_client):
    page.goto(f"{lexicon_client.project_path}/lexicon")
    lexicon_client.record_verdict("nui", "big", "approved")
    # Playwright disables the cache itself.
    page.evaluate("dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))")
    expect(locate_row(page, "nui").locator(".chip.approved")).to_be_visible()


def test_unseen_verdict_of_a_colleague_is_shown_and_not_replaced(slow_list_page, lexicon_client, make_user_client):
    body = {"key": "whare", "translation": "house", "status": "rejected"}
    make_user_client("Hine", lexicon_client.id).post(f"/api{lexicon_client.project_path}/lexicon/verdicts", json=body)
    press_keys(slow_list_page, "aa")
    expect(locate_row(slow_list_page, "whare").locator(".chip.rejected")).to_contain_text("house")
    expect(slow_list_page.locator("#verdict-errors")).to_contain_text("Hine has rejected whare → house")
    assert list_applied_changes(lexicon_client) == ["Rejected whare → house", "Approved kurī → dog"]


def test_entry_form_asks_only_about_the_colliding_field(page, lexicon_client, find_accessibility_violations):
    entry = lexicon_client.create_entry("whare", {"translations": ["house"], "definition": "Old"}, "shed")
    page.goto(f"{lexicon_client.project_path}/lexicon/entry?entry_id={entry['id']}")
    page.get_by_label("Definition").first.fill("My definition")
    page.get_by_label("Note").last.fill("My note")
    entry["senses"][0] |= {"definition": "Their definition", "note": "Their note"}
    lexicon_client.call_api("PUT", f"/entries/{entry['id']}", json=entry | {"senses": entry["senses"][::-1]})
    page.get_by_role("button", name="Save the entry").click()
    expect(page.locator("#entry-conflicts h3")).to_have_text(["Definition of sense 1"])
    expect(page.locator("#entry-conflicts")).to_contain_text("Their definition")
    assert find_accessibility_violations(page) == []
    page.get_by_label("Which to keep").select_option("mine")
    page.get_by_role("button", name="Save the entry").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("whare")
    senses = lexicon_client.list_entries("whare")[0]["senses"]
    assert [(sense["definition"], sense["note"]) for sense in senses] == [
        ("", "My note"),
        ("My definition", "Their note"),
    ]


def test_entry_form_restores_an_entry_deleted_meanwhile(page, lexicon_client):
    entry = lexicon_client.create_entry("whare", "house")
    page.goto(f"{lexicon_client.project_path}/lexicon/entry?entry_id={entry['id']}")
    page.get_by_label("Note").fill("My note")
    lexicon_client.call_api("DELETE", f"/entries/{entry['id']}")
    page.get_by_role("button", name="Save the entry").click()
    page.get_by_label("Which to keep: whole entry").select_option("mine")
    page.get_by_role("button", name="Save the entry").click()
    expect(page.get_by_role("region", name="Entries")).to_contain_text("My note")


def test_merge_asks_about_opposite_verdicts(page, lexicon_client, find_accessibility_violations):
    lexicon_client.record_verdict("kurī", "dog", "approved")
    lexicon_client.record_verdict("whare", "dog", "rejected")
    page.goto(f"{lexicon_client.project_path}/lexicon/word?key=kurī")
    page.get_by_label("Another form of this word").fill("whare")
    page.get_by_role("button", name="Merge in", exact=True).click()
    page.get_by_label("is approved for kurī and rejected for whare").select_option("approved")
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_role("heading", name="2 forms in the text")).to_be_visible()
    assert lexicon_client.get_translations("whare")["dog"] == "approved"
    page.keyboard.press("u")
    expect(page.get_by_role("heading", name="1 form in the text")).to_be_visible()
