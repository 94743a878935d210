import re

from playwright.sync_api import expect


def locate_row(page, key):
    return page.locator(f"li[data-key='{key}']")


def test_incremental_search_filters_list_and_download(page, lexicon_client, find_accessibility_violations):
    page.goto(f"{lexicon_client.project_path}/lexicon")
    assert find_accessibility_violations(page) == []
    page.get_by_role("searchbox").press_sequentially("house")
    expect(page.get_by_text("1 headword found")).to_be_visible()
    expect(locate_row(page, "whare")).to_contain_text("house 67%")
    page.get_by_text("English → Māori").click()
    expect(locate_row(page, "house")).to_contain_text("whare 100%")
    expect(page).to_have_url(re.compile(r"/lexicon\?side=target&q=house$"))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    lines = download.value.path().read_text("utf-8-sig").splitlines()
    assert [line.split(",")[:3] for line in lines[1:]] == [["house", "whare", "4"], ["houses", "whare", "2"]]


def test_keyboard_verdicts_and_undo(page, lexicon_client, find_accessibility_violations):
    page.goto(f"{lexicon_client.project_path}/lexicon")
    for key in ("ArrowDown", "ArrowRight", "r"):
        page.keyboard.press(key)
    expect(locate_row(page, "whare").locator(".chip.rejected")).to_contain_text("building")
    expect(locate_row(page, "whare")).to_be_focused()
    for key in ("whare", "kurī"):
        page.keyboard.press("a")
        expect(locate_row(page, key).locator(".chip.approved")).to_be_visible()
    assert find_accessibility_violations(page) == []
    page.keyboard.press("u")
    expect(locate_row(page, "kurī").locator(".chip.approved")).to_have_count(0)
    expect(page.get_by_text("Undone: Approved kurī → dog")).to_be_visible()
    assert lexicon_client.list_headwords(status="approved") == ["whare"]
    expect(locate_row(page, "kurī")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("kurī")


def test_approving_in_bulk_and_undoing(page, lexicon_client, run_jobs, find_accessibility_violations):
    page.goto(f"{lexicon_client.project_path}/lexicon?min_frequency=2")
    page.get_by_role("button", name="Approve in bulk").click()
    page.get_by_role("slider").press("Home")
    approve_button = page.get_by_role("button", name="Approve 4 headwords")
    expect(page.get_by_role("dialog")).to_contain_text("of 0% or more")
    assert find_accessibility_violations(page) == []
    approve_button.click()
    expect(page.get_by_role("dialog")).to_contain_text("Waiting to start")
    run_jobs()
    expect(locate_row(page, "ngeru").locator(".chip.approved")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".chip.approved")).to_have_count(0)
    page.goto(f"{lexicon_client.project_path}/lexicon/changes")
    expect(page.get_by_role("listitem").filter(has_text="Undone")).to_contain_text("with at least 0% confidence")
    assert find_accessibility_violations(page) == []


def test_rejected_entry_form_preserves_input(page, lexicon_client):
    page.goto(f"{lexicon_client.project_path}/lexicon/entry?key=whanau")
    definition = page.get_by_label("Definition").first
    definition.fill("word " * 5000 + "end")
    page.get_by_role("button", name="Save the entry").click()
    expect(page.locator("#toast")).to_contain_text("definition has 25,003 characters; the maximum is 20,000.")
    assert len(definition.input_value()) == 25_003


def test_writing_an_entry_and_pinning_an_example(page, lexicon_client, find_accessibility_violations):
    page.goto(f"{lexicon_client.project_path}/lexicon/word?key=whanau")
    page.get_by_role("button", name="Write its entry").click()
    page.get_by_label("Māori headword").fill("whānau")
    page.get_by_role("button", name="Add a sense").click()
    page.get_by_label("English translations").last.fill("be born; give birth")
    page.get_by_label("Definition").last.fill("Of a child.")
    page.get_by_role("button", name="Add an example").last.click()
    page.get_by_label("Example in Māori").fill("Kua whānau ia.")
    page.get_by_role("button", name="Move up").last.click()
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Save the entry").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("whānau")
    page.get_by_role("button", name="Pin to the entry").click()
    expect(page.get_by_role("region", name="Entries")).to_contain_text("words.tsv, line 20")
    assert find_accessibility_violations(page) == []
    senses = lexicon_client.list_entries("whanau")[0]["senses"]
    assert [(sense["translations"], sense["definition"], sense["examples"][0]["source"]) for sense in senses] == [
        (["be born", "give birth"], "Of a child.", "Kua whānau ia."),
        (["family"], "", "😀 whanau"),
    ]


def test_splitting_and_merging_a_family(page, lexicon_client):
    page.goto(f"{lexicon_client.project_path}/lexicon/word?key=house&side=target")
    page.get_by_role("checkbox", name="houses").check()
    page.get_by_role("button", name="Split off").click()
    expect(page.get_by_role("heading", name="1 form in the text")).to_be_visible()
    page.get_by_text("Words that begin alike").click()
    page.get_by_role("button", name="Merge in houses").click()
    expect(page.get_by_role("heading", name="2 forms in the text")).to_be_visible()


def test_importing_a_reference_and_printing(page, lexicon_client, run_jobs, find_accessibility_violations):
    page.goto(f"{lexicon_client.project_path}/dictionaries")
    content = b"whare\tabode\nwaka\tcanoe\nmanu\t\n"
    page.get_by_label("File").set_input_files({"name": "theirs.tsv", "mimeType": "text/plain", "buffer": content})
    page.get_by_role("radio", name="as a reference").check()
    page.get_by_label("Licence").fill("CC BY 4.0")
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Import").click()
    expect(page.locator("#import-state")).to_contain_text("Waiting to start")
    run_jobs()
    expect(page.get_by_role("row").last).to_contain_text("the word or its translation is missing")
    assert find_accessibility_violations(page) == []
    page.goto(f"{lexicon_client.project_path}/lexicon/print")
    assert find_accessibility_violations(page) == []
    page.get_by_label("Frequency").select_option("2")
    expect(page.get_by_role("heading", name="4 entries")).to_be_visible()
    page.get_by_role("button", name="Open the printable page").click()
    expect(page.get_by_role("heading", level=2)).to_have_text(["K", "N", "Ng", "Wh"])
    expect(page.get_by_role("heading", level=1)).to_have_css("text-align", "center")
