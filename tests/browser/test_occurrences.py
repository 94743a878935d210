"""Deciding a link on every page of the Word by word list."""

from playwright.sync_api import expect


def test_link_is_rejected_on_every_page_by_one_job(page, make_review_client, run_jobs, monkeypatch):
    monkeypatch.setattr("lexloom.services.review.bulk_decisions.MAX_PAIRS_PER_REQUEST", 10)
    reviewer = make_review_client([(f"kurī {index}", f"dog {index}") for index in range(60)])
    page.goto(f"/projects/{reviewer.project_id}/review/occurrences?source=kurī&target=dog")
    all_pages, count = page.get_by_label("All 60, on every page"), page.locator("[data-count]")
    all_pages.check()
    page.locator("[name=pair_id]").first.uncheck()
    expect(count).to_have_text("49 chosen")
    all_pages.check()
    expect(count).to_have_text("60 chosen")
    page.get_by_role("button", name="Reject link").dblclick()
    expect(page.get_by_text("They all change together")).to_be_visible()
    run_jobs()
    expect(page.locator(".step")).to_contain_text("60 pairs")
    expect(page.locator(".occurrence .badge").last).to_have_text("✕ Rejected")
    assert len(reviewer.call_api("GET", "/review/steps")) == 1


def test_excerpts_use_most_of_phone_width(page, make_review_client):
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"/projects/{make_review_client().project_id}/review/occurrences?source=kurī&target=dog")
    assert page.locator(".occurrence > [lang]").first.bounding_box()["width"] > 250
