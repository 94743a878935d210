"""Settling decisions that collide after an upgrade."""

from playwright.sync_api import expect

from tests.services.profiles.test_upgrade import store  # noqa: F401


def test_collisions_are_reached_from_the_overview_and_settled(
    page, run_jobs, make_lexicon_client, find_accessibility_violations
):
    run_jobs()
    page.goto("/projects/1")
    page.get_by_role("link", name="See both decisions").click()
    assert find_accessibility_violations(page) == []
    for remaining_count in (2, 1, 0):
        page.get_by_role("button", name="Keep this").nth(1).dblclick()
        expect(page.get_by_role("button", name="Keep this")).to_have_count(2 * remaining_count)
    page.get_by_role("button", name="Keep both").click()
    expect(page.get_by_role("heading", name="Nothing to settle")).to_be_visible()
