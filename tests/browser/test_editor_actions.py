"""An action of the editor applies once, to the pair that was on screen."""

import re

import pytest
from playwright.sync_api import expect

from tests.fixtures.editor_page import locate_word, open_pair, press_keys, wait_until_saved


@pytest.fixture
def reviewer(make_review_client):
    return make_review_client()


def list_approved_ids(reviewer):
    return [pair["id"] for pair in reviewer.call_api("GET", "/pairs") if pair["status"] == "approved"]


def wait_for_pair(page, pair_id):
    expect(page).to_have_url(re.compile(rf"/review/{pair_id}\?"))


def assert_only_first_pair_is_approved(page, reviewer):
    wait_for_pair(page, 2)
    page.wait_for_timeout(300)
    wait_until_saved(page)
    assert list_approved_ids(reviewer) == [1]


@pytest.mark.parametrize("delay_ms", [0, 400])
def test_double_click_approves_one_pair(page, reviewer, delay_ms):
    open_pair(page, reviewer, 1)
    for click_count in (1, 2):
        page.get_by_role("button", name="Approve").hover()
        page.mouse.down(click_count=click_count)
        page.mouse.up(click_count=click_count)
        page.wait_for_timeout(delay_ms)
    assert_only_first_pair_is_approved(page, reviewer)


@pytest.mark.parametrize("is_button_focused", [False, True])
def test_held_enter_approves_one_pair(page, reviewer, is_button_focused):
    open_pair(page, reviewer, 1)
    for _ in range(8):
        if is_button_focused:
            page.get_by_role("button", name="Approve").focus()
        page.keyboard.down("Enter")
        page.wait_for_timeout(80)
    page.keyboard.up("Enter")
    assert_only_first_pair_is_approved(page, reviewer)


def test_enter_pressed_before_or_as_the_next_pair_appears_does_not_approve_it(page, reviewer):
    pending_routes = []
    page.route("**/review/next", lambda route: pending_routes.append(route), times=1)
    with page.expect_request("**/review/next"):
        open_pair(page, reviewer, 1)
    press_keys(page, "Enter")
    page.wait_for_timeout(400)
    press_keys(page, "Enter")
    page.evaluate(
        """() => new MutationObserver((_, observer) => {
          observer.disconnect();
          setTimeout(() => document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true })));
        }).observe(document.getElementById("view"), { childList: true })"""
    )
    pending_routes[0].continue_()
    assert_only_first_pair_is_approved(page, reviewer)


def test_quick_deliberate_approvals_all_count_while_saves_are_pending(page, reviewer):
    pending_routes = []
    page.route("**/api/**/pairs/1", lambda route: pending_routes.append(route), times=1)
    open_pair(page, reviewer, 1)
    press_keys(page, "Enter")
    wait_for_pair(page, 2)
    page.wait_for_timeout(300)
    press_keys(page, "Enter")
    wait_for_pair(page, 3)
    press_keys(page, "d x Enter")
    wait_for_pair(page, 4)
    pending_routes[0].continue_()
    wait_until_saved(page)
    assert list_approved_ids(reviewer) == [1, 2, 3]


def test_repeated_input_toggles_and_skips_once(page, reviewer):
    open_pair(page, reviewer, 1)
    page.get_by_role("button", name="Flag").dblclick()
    for _ in range(4):
        page.keyboard.down("o")
    page.keyboard.up("o")
    page.get_by_role("button", name="Skip").dblclick(delay=100)
    wait_for_pair(page, 2)
    wait_until_saved(page)
    assert (reviewer.get_pair(1)["flagged"], reviewer.get_pair(1)["excluded"]) == (True, True)


def test_held_undo_stops_at_the_open_pair(page, reviewer):
    open_pair(page, reviewer, 1)
    press_keys(page, "Enter")
    wait_for_pair(page, 2)
    press_keys(page, "d x f")
    for _ in range(5):
        page.keyboard.down("z")
    assert_only_first_pair_is_approved(page, reviewer)
    assert reviewer.format_links(2, by="person") == ""


@pytest.mark.parametrize("is_replay_conflict", [False, True])
def test_retry_after_lost_response_repeats_the_key(page, reviewer, is_replay_conflict):
    """After a server restart, the repeat of a saved request is answered with 409."""
    keys = []

    def drop_first_response(route):
        keys.append(route.request.headers["idempotency-key"])
        if len(keys) == 1:
            route.fetch()
            route.abort()
        elif len(keys) == 2 and is_replay_conflict:
            route.fulfill(status=409, headers={"Idempotent-Replayed": "true"}, json={"detail": "Already saved."})
        else:
            route.continue_()

    open_pair(page, reviewer, 2)
    page.route("**/api/**/pairs/2", drop_first_response)
    press_keys(page, "d x")
    expect(page.locator("#saving")).to_contain_text("Not saved yet")
    press_keys(page, "z f")
    wait_until_saved(page)
    assert keys[0] == keys[1] != keys[2]
    assert (reviewer.format_links(2), reviewer.get_pair(2)["flagged"]) == ("0-0 1-1 2-2", True)


def test_blind_edit_keeps_hidden_links(page, reviewer):
    reviewer.apply_decision("nui", "dog", "accept", [2])
    open_pair(page, reviewer, 2)
    page.get_by_label("Blind").check()
    locate_word(page, "source", 1).click()
    locate_word(page, "target", 2).click()
    locate_word(page, "source", 0).click()
    press_keys(page, "n")
    wait_until_saved(page)
    assert reviewer.format_links(2) == "0- 0x0 1-1 1-2 2-2"
    assert (reviewer.format_links(2, by="machine"), reviewer.format_links(2, by="bulk")) == ("1-1", "2-2")
    expect(page.locator("#view .link-line")).to_have_count(2)  # 1-2, and the stub of the NULL alignment.


def test_history_restores_a_state_between_rapid_edits(page, reviewer):
    for links in ("0-0", "0-1", "0-2"):
        reviewer.save_pair(2, links)
    open_pair(page, reviewer, 2)
    press_keys(page, "h")
    expect(page.get_by_label("Changed links")).to_have_count(3)
    page.get_by_label("Changed links").nth(1).check()
    page.get_by_role("button", name="Restore this version").dblclick()
    expect(page.get_by_role("dialog")).to_be_hidden()
    assert (reviewer.format_links(2), reviewer.get_pair(2)["version"]) == ("0-1", 4)
