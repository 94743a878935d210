from playwright.sync_api import expect


def test_sample_alignment_shows_progress_and_can_be_cancelled(page, run_jobs, find_accessibility_violations):
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Try the sample").click()
    expect(page.get_by_role("progressbar", name="Aligning words")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("progressbar")).to_have_count(0)


def test_rejected_form_shows_error_and_preserves_input(page):
    page.get_by_label("Language of the headwords").fill("english")
    page.get_by_role("button", name="Create project").click()
    expect(page.get_by_role("alert")).to_contain_text("Both languages are English")
    expect(page.get_by_label("Language of the headwords")).to_have_value("english")
