from playwright.sync_api import expect


def test_methods_are_compared_against_gold_file(page, make_project, run_jobs, find_accessibility_violations, tmp_path):
    pairs = [(f"te s{index % 7} s{index + 7}", f"the t{index + 7} t{index % 7}") for index in range(35)]
    gold_path = tmp_path / "gold.tsv"
    page.goto(f"/projects/{make_project(pairs)}/quality")

    gold_path.write_text("te whare\tthe house\t1-1 2-2\n", "utf-8")
    page.get_by_label("Gold file", exact=True).set_input_files(gold_path)
    page.get_by_role("button", name="Measure").click()
    expect(page.locator("#toast")).to_contain_text("1-based")

    gold_path.write_text("".join(f"{source}\t{target}\t0-0 1-2 2-1\n" for source, target in pairs), "utf-8")
    page.get_by_label("Gold file", exact=True).set_input_files(gold_path)
    page.get_by_role("button", name="Measure").click()
    expect(page.get_by_text("Measuring the quality of the links")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("heading", name="Every method")).to_be_visible()
    expect(page.get_by_role("img", name="Error by corrected pairs")).to_be_visible()
    assert find_accessibility_violations(page) == []

    page.get_by_role("button", name="See right and wrong links").click()
    page.get_by_label("The second method").select_option("dice")
    page.wait_for_url("**second=dice")
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Pair 2 of 35")).to_be_visible()
    expect(page.get_by_label("The second method")).to_have_value("dice")
    expect(page.locator(".compared").last.locator("path.right")).to_have_count(3)
    assert find_accessibility_violations(page) == []


def test_page_gives_the_reason_for_each_missing_measurement(page, make_review_client, run_jobs):
    reviewer = make_review_client()
    reviewer.call_api("POST", "/review/approvals", json={"pair_ids": [1, 2]})
    page.goto(f"/projects/{reviewer.project_id}/quality")
    expect(page.get_by_text("Pairs approved in bulk (2) do not count")).to_be_visible()

    reviewer.save_pair(3, approved=True)
    page.reload()
    page.get_by_text("Choose what to measure").click()
    for checkbox in page.locator("[name=methods]:not([value=dice], [value=hybrid]), [name=curve]").all():
        checkbox.uncheck()
    page.get_by_role("button", name="Measure").click()
    expect(page.get_by_text("Measuring the quality of the links")).to_be_visible()
    run_jobs()
    not_chosen = "Not measured: it was not chosen."
    expect(page.get_by_text("Not measured")).to_have_text(
        [not_chosen, not_chosen, "Not measured: it needs a dictionary, and the project had none.", not_chosen]
    )
