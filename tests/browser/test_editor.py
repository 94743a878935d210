import re

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from lexloom.storage.tables.accounts import Member
from tests.fixtures.editor_page import locate_word, open_pair, press_keys, wait_until_saved


@pytest.fixture
def reviewer(make_review_client):
    return make_review_client()


def test_link_is_corrected_with_three_clicks(page, reviewer, find_accessibility_violations):
    open_pair(page, reviewer, 2)
    locate_word(page, "source", 1).hover()
    expect(page.locator(".target .highlighted")).to_have_text(["big"])
    for side, word_index in ("source", 1), ("target", 1), ("target", 2):
        locate_word(page, side, word_index).click()
    wait_until_saved(page)
    assert reviewer.format_links(2, by="person") == "1x1 1-2"
    assert find_accessibility_violations(page) == []
    locate_word(page, "source", 2).click()
    locate_word(page, "target", 1).click(modifiers=["Alt"])
    page.get_by_role("button", name="Approve").click()
    expect(page).to_have_url(re.compile(r"/review/3\?"))
    expect(page.locator("#progress")).to_contain_text("33% of machine links left unchanged")
    assert reviewer.format_links(2, kind="sure", by="person") == "0-0 1-2 2-1"


def test_range_selection_links_group_and_one_word_can_be_unlinked(page, reviewer):
    open_pair(page, reviewer, 1)
    locate_word(page, "source", 0).click()
    locate_word(page, "source", 1).click(modifiers=["Shift"])
    locate_word(page, "source", 4).click(modifiers=["Control"])
    locate_word(page, "target", 3).click()
    locate_word(page, "target", 5).click(modifiers=["Shift"])
    locate_word(page, "source", 1).click()
    page.get_by_role("button", name="No counterpart").click()
    wait_until_saved(page)
    assert reviewer.format_links(1, by="person", kind="sure") == "0-3 0-4 0-5 1- 4-3 4-4 4-5"


def test_editor_is_operable_by_keyboard(page, reviewer, find_accessibility_violations):
    open_pair(page, reviewer, 1)
    press_keys(page, "Enter")
    expect(locate_word(page, "target", 1)).to_have_text("big")
    press_keys(page, "d ArrowRight m p Escape ArrowUp End Space n f c")
    page.keyboard.type("ask about fish")
    press_keys(page, "Enter")
    wait_until_saved(page)
    assert (reviewer.get_pair(1)["status"], reviewer.format_links(2)) == ("approved", "0-0 1x1 1p2 2- 2x2")
    assert (reviewer.get_pair(2)["flagged"], reviewer.get_pair(2)["note"]) == (True, "ask about fish")
    press_keys(page, "z z z z y")
    wait_until_saved(page)
    assert (reviewer.format_links(2), reviewer.get_pair(2)["note"]) == ("0-0 1x1 1p2 2-2", "")
    press_keys(page, "z z z")
    expect(locate_word(page, "target", 1)).to_have_text("ox")
    wait_until_saved(page)
    assert reviewer.get_pair(1)["status"] == "machine"
    press_keys(page, "?")
    expect(page.get_by_role("dialog")).to_contain_text("Approve it and open the next")
    assert find_accessibility_violations(page) == []


def test_digit_key_links_suggested_translation(page, reviewer):
    open_pair(page, reviewer, 2)
    press_keys(page, "d")
    expect(locate_word(page, "target", 2)).to_have_attribute("data-digit", "1")
    press_keys(page, "1")
    wait_until_saved(page)
    assert reviewer.format_links(2, by="person") == "1x1 1-2"


def test_matrix_accepts_mouse_and_keyboard_input(page, reviewer, find_accessibility_violations):
    open_pair(page, reviewer, 2)
    press_keys(page, "v ArrowDown ArrowRight Space")
    page.locator(".matrix tbody tr").nth(2).locator("td").nth(0).click()
    wait_until_saved(page)
    assert reviewer.format_links(2, by="person") == "1x1 2-0"
    assert find_accessibility_violations(page) == []


def test_text_can_be_edited_split_joined_and_restored(page, reviewer, find_accessibility_violations):
    open_pair(page, reviewer, 4)
    press_keys(page, "e")
    page.get_by_role("dialog").get_by_label("Māori").fill("🐕 he kurīnui")
    press_keys(page, "Enter")
    locate_word(page, "source", 2).click()
    press_keys(page, "/")
    page.get_by_label("Split before n").check()
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Split word").click()
    expect(page.locator("#view .source .word")).to_have_text(["🐕", "he", "kurī", "nui"])
    assert reviewer.format_links(4, check=True) == "2-1 3-1"
    locate_word(page, "source", 1).click()
    press_keys(page, "j")
    expect(locate_word(page, "source", 1)).to_have_text("he kurī")
    press_keys(page, "z")
    expect(locate_word(page, "source", 1)).to_have_text("he")
    press_keys(page, "h")
    page.get_by_label("Before any change").check()
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Restore this version").click()
    expect(page.locator("#view .source .word")).to_have_text(["he", "kurī"])


def test_unsent_edits_persist_across_outage_and_reload(page, reviewer):
    open_pair(page, reviewer, 2)
    page.route("**/api/**", lambda route: route.abort())
    press_keys(page, "d x")
    expect(page.locator("#notices")).to_contain_text("The server cannot be reached")
    page.on("dialog", lambda dialog: dialog.accept())
    with page.expect_event("dialog") as dialog_event:
        page.reload()
    assert dialog_event.value.type == "beforeunload"
    expect(locate_word(page, "source", 1)).to_have_attribute("aria-description", "not linked")
    assert reviewer.get_pair(2)["version"] == 0
    page.unroute("**/api/**")
    wait_until_saved(page)
    assert reviewer.format_links(2, by="person") == "1x1"


def test_back_navigation_shows_saved_pair(page, reviewer):
    open_pair(page, reviewer, 2)
    press_keys(page, "d x")
    wait_until_saved(page)
    page.goto("/")
    page.go_back()
    expect(locate_word(page, "source", 1)).to_have_attribute("aria-description", "not linked")


def test_undoing_approval_restores_bulk_approval(page, reviewer):
    reviewer.call_api("POST", "/review/approvals", json={"pair_ids": [2]})
    open_pair(page, reviewer, 2)
    press_keys(page, "Enter")
    expect(page).to_have_url(re.compile(r"/review/3\?"))
    press_keys(page, "z")
    expect(page.locator("#badges")).to_have_text("Approved in bulk")
    wait_until_saved(page)
    assert reviewer.get_pair(2)["bulk"]


def test_key_pressed_while_loading_does_not_edit_next_pair(page, reviewer):
    pending_routes = []
    page.route("**/review/next", lambda route: pending_routes.append(route))
    with page.expect_request("**/review/next"):
        open_pair(page, reviewer, 2)
    press_keys(page, "s f")
    pending_routes[0].continue_()
    expect(page).to_have_url(re.compile(r"/review/3\?"))
    wait_until_saved(page)
    assert reviewer.get_pair(3)["version"] == 0


def test_blind_mode_neither_shows_nor_approves_machine_links(page, reviewer):
    open_pair(page, reviewer, 2)
    page.get_by_label("Blind").check()
    expect(page.locator("#view .link-line")).to_have_count(0)
    locate_word(page, "source", 1).click()
    locate_word(page, "target", 2).click()
    press_keys(page, "Enter")
    wait_until_saved(page)
    assert (reviewer.get_pair(2)["status"], reviewer.format_links(2)) == ("approved", "1-2")


def test_eighty_words_of_a_right_to_left_script_fit_a_tablet(page, make_review_client):
    reviewer = make_review_client([(" ".join(["المدرسة"] * 80), " ".join(["school"] * 80))], source_lang="ar")
    page.set_viewport_size({"width": 768, "height": 1024})
    open_pair(page, reviewer, 1)
    boxes = page.locator("#view .word").evaluate_all(
        "words => words.map(word => word.getBoundingClientRect().toJSON())"
    )
    assert all(box["left"] > 0 and box["right"] < 768 for box in boxes)
    assert boxes[0]["left"] > boxes[1]["left"] and boxes[80]["left"] < boxes[81]["left"]
    expect(page.locator("#view .link-line.far")).to_have_count(0)
    press_keys(page, "ArrowLeft")
    expect(locate_word(page, "source", 1)).to_be_focused()


def test_exhausted_queue_shows_empty_state(page, reviewer):
    reviewer.save_pair(3, flagged=True)
    page.goto(f"/projects/{reviewer.project_id}/review")
    expect(locate_word(page, "source", 0)).to_be_focused()
    page.get_by_label("Offer me").select_option("flagged")
    expect(page).to_have_url(re.compile(r"/review/3\?queue=flagged"))
    page.get_by_role("button", name="Skip").click()
    expect(page.get_by_role("heading", name="Nothing more in this queue")).to_be_visible()


def test_searching_the_text_draws_links_and_marks_the_word(page, reviewer, find_accessibility_violations):
    page.goto(f"/projects/{reviewer.project_id}/pairs")
    page.get_by_role("searchbox").fill("kuri")
    expect(page.locator(".word.found")).to_have_text(["kurī"] * 3)
    expect(page.locator(".diagram .link-line")).to_have_count(6 + 3 + 2)
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Approve this page in bulk").click()
    expect(page.locator(".pair-row .badge")).to_have_text(["Approved in bulk"] * 3)


def test_occurrences_are_rejected_together_and_undone(page, reviewer, find_accessibility_violations):
    page.goto(f"/projects/{reviewer.project_id}/review/occurrences?source=kurī&target=dog")
    page.get_by_role("button", name="Linked", exact=True).click()
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Reject link").click()
    expect(page.locator(".occurrence .badge")).to_have_text(["✕ Rejected", "Not linked", "✕ Rejected"])
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_text("2 fields reverted").first).to_be_visible()
    page.go_back()
    expect(page.locator(".occurrence .badge")).to_have_text(["Linked, 90%", "Not linked", "Linked, 50%"])


def test_links_are_imported_from_the_page(page, reviewer, run_jobs, find_accessibility_violations):
    page.goto(f"/projects/{reviewer.project_id}/review/files")
    page.set_input_files(
        "[type=file]", {"name": "a.tsv", "mimeType": "text/plain", "buffer": "he kurī\ta dog\t0-1".encode()}
    )
    page.get_by_label("People made or checked").check()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("progressbar", name="Importing links")).to_be_visible()
    run_jobs()
    expect(page.get_by_text("The last import gave links to 1 pair")).to_be_visible()
    assert find_accessibility_violations(page) == []


def test_pair_taller_than_viewport_shows_overflow_indicator(page, make_review_client):
    page.set_viewport_size({"width": 900, "height": 600})
    open_pair(page, make_review_client([(" ".join(["whakapapa"] * 30), " ".join(["genealogy"] * 30))]), 1)
    page.get_by_role("button", name="The pair goes on").hover()
    page.mouse.wheel(0, 2000)
    expect(page.get_by_role("button", name="The pair goes on")).to_be_hidden()


def test_a_viewer_sees_links_but_cannot_change_them(page, reviewer, store):
    reviewer.save_pair(3, approved=True)
    with store.write() as session:
        session.execute(update(Member).values(role="viewer"))
    open_pair(page, reviewer, 2)
    press_keys(page, "d x Enter")
    expect(page.locator("#word-links")).to_contain_text("doubtful 50%")
    expect(page.get_by_role("button", name="Approve")).to_be_hidden()
    assert reviewer.get_pair(2)["version"] == 0
    open_pair(page, reviewer, 3)
    page.get_by_text("More", exact=True).click()
    expect(page.locator("#more").get_by_role("button")).to_have_text([re.compile("History"), re.compile("picture")])
