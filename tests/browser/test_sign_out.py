import os
import shutil

import pytest
from playwright.sync_api import expect

from tests.fixtures.browser import BROWSER_NAMES


@pytest.fixture(scope="module")
def browser(browser):
    """Chromium with its back/forward cache, which Playwright disables by default."""
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSER_NAMES)))
    with browser.browser_type.launch(
        executable_path=path, ignore_default_args=["--disable-back-forward-cache"]
    ) as caching_browser:
        yield caching_browser


def sign_out(page):
    page.goto("/account")
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/sign-in")


def test_back_after_sign_out_shows_no_project_page(page, make_project):
    project_url = f"/projects/{make_project([('he muna', 'a secret')])}"
    paths = [f"{project_url}/lexicon", f"{project_url}/pairs"]
    for path in paths:
        page.goto(path)
        expect(page.locator("main")).to_contain_text("muna")
    page.get_by_role("searchbox").fill("secret")
    page.wait_for_url("**secret**")
    sign_out(page)

    for path in reversed([*paths, "/account"]):
        page.evaluate("history.back()")
        page.wait_for_url(f"**{path}*", wait_until="commit")
        expect(page.get_by_role("heading", name="You are signed out")).to_be_visible()
        assert "muna" not in page.content()


def test_page_restored_from_back_forward_cache_reloads_only_after_sign_out(page, make_project):
    """Chromium evicts a no-store page when its cookies change, so the restore is simulated for other browsers."""
    restore_script = "dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}))"
    page.goto(f"/projects/{make_project([('he muna', 'a secret')])}/pairs")
    page.evaluate(restore_script)
    expect(page.locator("main")).to_be_visible()
    sign_out(page.context.new_page())
    page.evaluate(restore_script)
    expect(page.get_by_role("heading", name="You are signed out")).to_be_visible()
