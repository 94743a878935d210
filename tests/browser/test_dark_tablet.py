"""A sample of pages in the dark theme at tablet width."""

import pytest


@pytest.mark.parametrize(
    "path",
    [
        "/docs",
        "/projects/1/jobs",
        "/projects/1/review/2",
        "/projects/1/review/99",
        "/projects/1/team/publishing",
        "/projects/1/data",
    ],
)
def test_dark_page_fits_tablet_width_and_is_accessible(page, make_review_client, find_accessibility_violations, path):
    make_review_client()
    page.set_viewport_size({"width": 768, "height": 1024})
    page.get_by_role("button", name="Switch between light and dark").click()
    page.goto(path)
    assert page.evaluate("[document.documentElement.dataset.theme, document.body.scrollWidth]") == ["dark", 768]
    assert find_accessibility_violations(page) == []
