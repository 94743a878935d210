"""Pages after a job ends, fails or is cancelled."""

import pytest
from playwright.sync_api import expect

from lexloom.formats.records import RawPair
from lexloom.services.corpus.imports import add_pairs


@pytest.fixture
def reviewer(make_review_client):
    return make_review_client()


@pytest.fixture
def open_during_job(page, reviewer):
    def open_page(path):
        reviewer.call_api("POST", "/alignment", 202)
        page.goto(f"/projects/{reviewer.project_id}{path}")
        expect(page.locator(".job")).to_be_visible()

    return open_page


@pytest.fixture
def finish_job(page, run_jobs):
    def wait_for_refresh(selector="#page"):
        page.evaluate(
            """selector => document.addEventListener("htmx:after:swap", ({ detail }) => {
              if (detail.ctx.target.matches(selector)) document.body.dataset.refreshed = "true";
            })""",
            selector,
        )
        run_jobs()
        expect(page.locator("body")).to_have_attribute("data-refreshed", "true")

    return wait_for_refresh


def test_refresh_keeps_search_text_caret_and_results(page, reviewer, stub_aligner, open_during_job, finish_job):
    open_during_job("/pairs")
    page.get_by_label("Language to search").select_option("source")
    page.get_by_role("searchbox").fill("kuri")
    expect(page.locator(".pair-row")).to_have_count(3)
    page.keyboard.press("Home")
    stub_aligner.shift = 1
    finish_job()
    expect(page.locator(".diagram .link-line")).to_have_count(5 + 2 + 1)
    expect(page.get_by_label("Language to search")).to_have_value("source")
    page.keyboard.type("te ")
    expect(page.get_by_role("searchbox")).to_have_value("te kuri")
    expect(page.locator(".pair-row")).to_have_count(2)


def test_refresh_keeps_file_choices_and_open_sections(page, reviewer, open_during_job, finish_job):
    open_during_job("/quality")
    page.get_by_label("Gold file", exact=True).set_input_files(
        {"name": "gold.tsv", "mimeType": "text/plain", "buffer": b"a\tb\t0-0"}
    )
    page.get_by_text("Choose what to measure").click()
    page.get_by_label("Dice").uncheck()
    reviewer.save_pair(1, approved=True)
    finish_job()
    expect(page.get_by_text("This project's approved pairs (1)")).to_be_visible()
    expect(page.get_by_label("A gold file from my computer")).to_be_checked()
    expect(page.get_by_label("Dice")).to_be_visible()
    expect(page.get_by_label("Dice")).not_to_be_checked()
    assert page.locator("[type=file]").evaluate("input => input.files[0].name") == "gold.tsv"
    expect(page.locator("#translation-quality")).to_be_visible()


def test_refresh_keeps_the_lexicons_open_menu(page, open_during_job, finish_job):
    open_during_job("/lexicon")
    page.get_by_text("Other formats").click()
    finish_job("#results")
    expect(page.get_by_role("link", name="LIFT")).to_be_visible()


def test_refresh_reloads_the_overviews_coverage(page, open_during_job, finish_job):
    open_during_job("")
    expect(page.locator(".coverage")).to_be_visible()
    finish_job()
    expect(page.locator(".coverage")).to_be_visible()


def test_cancelled_alignment_names_uncovered_text(page, store, owner_id, reviewer, open_during_job, run_jobs):
    with store.write() as session:
        pairs = [RawPair("he manu", "a bird"), RawPair("he ika", "a fish")]
        add_pairs(session, project_id=reviewer.project_id, author_id=owner_id, name="birds.tsv", pairs=pairs)
    reviewer.edit_text(2, target={"text": "the huge dog"})
    reviewer.save_pair(3, flagged=True)
    open_during_job("")
    page.get_by_role("button", name="Cancel").click()
    notice = page.locator("#stale-results")
    expect(notice).to_contain_text("The last alignment was cancelled.")
    for path in ("/lexicon", "/pairs", "/review", "/quality"):
        page.goto(f"/projects/{reviewer.project_id}{path}")
        expect(notice).to_contain_text("It does not cover 2 pairs of birds.tsv. The words of 1 pair have been edited")
    page.get_by_role("button", name="Align now").click()
    expect(page.locator(".job")).to_be_visible()
    run_jobs()
    expect(page.locator(".job")).to_be_hidden()
    expect(notice).to_be_hidden()


def test_failure_banner_stays_closed(page, reviewer, stub_aligner, run_jobs, find_accessibility_violations):
    def fail_alignment():
        reviewer.call_api("POST", "/alignment", 202)
        run_jobs(may_fail=True)
        page.goto(f"/projects/{reviewer.project_id}/jobs")
        expect(page.locator("#stale-results")).to_contain_text("The last alignment failed.")

    stub_aligner.on_align = lambda: 1 / 0
    fail_alignment()
    assert find_accessibility_violations(page) == []
    banner = page.locator("[data-failure]")
    banner.get_by_role("button", name="Close").click()
    expect(banner).to_have_count(0)
    page.reload()
    expect(page.locator("#stale-results")).to_be_visible()
    expect(banner).to_have_count(0)
    expect(page.locator("table .badge.bad")).to_have_text("failed")
    fail_alignment()
    expect(banner).to_have_count(1)


def test_editors_job_bar_fits_phone_width(page, open_during_job):
    page.set_viewport_size({"width": 390, "height": 800})
    open_during_job("/review/2")
    assert page.locator(".job").bounding_box()["width"] > 300
    assert page.evaluate("document.documentElement.scrollWidth") == 390
