"""End-to-end workflows of three kinds of user, on small model-written corpora."""

import itertools

import xlsxwriter
from lxml import etree
from playwright.sync_api import expect

from lexloom.services.projects.sample import read_sample_pairs

MALAYALAM = (
    {"കുട്ടി": "child", "അമ്മ": "mother", "രാജാവ്": "king", "കർഷകൻ": "farmer"},
    {"പുസ്തകം": "book", "വീട്": "house", "വള്ളം": "boat", "പഴം": "fruit"},
    {"കണ്ടു": "saw", "വാങ്ങി": "bought", "വിറ്റു": "sold"},
)
KANNADA = (
    {"ಹುಡುಗ": "boy", "ರಾಜ": "king", "ರೈತ": "farmer", "ಶಿಕ್ಷಕ": "teacher", "ಅಣ್ಣ": "brother"},
    {"ಪುಸ್ತಕ": "book", "ಮನೆ": "house", "ದೋಣಿ": "boat", "ಹಣ್ಣು": "fruit", "ಹಸು": "cow", "ಮರ": "tree"},
    {"ನೋಡಿದನು": "saw", "ಕೊಂಡನು": "bought", "ಮಾರಿದನು": "sold", "ತಂದನು": "brought"},
)


def generate_pairs(subjects, objects, verbs):
    """Return verb-final sentences paired with their English translations."""
    return [
        (f"{subject} {direct_object} {verb}", f"the {subjects[subject]} {verbs[verb]} a {objects[direct_object]}")
        for subject, direct_object, verb in itertools.product(subjects, objects, verbs)
    ]


def build_tsv_upload(name, rows):
    text = "".join("\t".join(row) + "\n" for row in rows)
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def open_tab(page, name):
    page.get_by_role("navigation", name="Project").get_by_role("link", name=name, exact=True).click()
    page.wait_for_load_state()


def finish_jobs(page, run_jobs):
    expect(page.get_by_role("progressbar").and_(page.locator(".job *")).first).to_be_visible()
    run_jobs()
    expect(page.locator(".job")).to_have_count(0)


def create_project_from_file(page, run_jobs, source, target, file):
    page.get_by_label("Language of the headwords").fill(source)
    page.get_by_label("Language of the translations").fill(target)
    page.get_by_role("button", name="Create project").click()
    page.set_input_files("input[type=file]", file)
    page.get_by_role("button", name="Import").click()
    finish_jobs(page, run_jobs)
    page.wait_for_url("**/imports/*")


def add_reference(page, run_jobs, rows):
    open_tab(page, "Lexicon")
    page.get_by_role("link", name="Dictionaries").click()
    page.get_by_label("File", exact=True).set_input_files(build_tsv_upload("words.tsv", rows))
    page.get_by_label("as a reference").check()
    page.get_by_label("Licence").fill("CC0")
    page.get_by_role("button", name="Import", exact=True).click()
    finish_jobs(page, run_jobs)
    page.wait_for_url("**/dictionaries/*")


def test_a_teacher_prints_a_word_list_from_a_spreadsheet(page, run_jobs, find_accessibility_violations, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "class.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["Sentences for term one"])
        sheet.write_row(2, 0, ["English", "Māori"])
        for row, pair in enumerate(read_sample_pairs(), 3):
            sheet.write_row(row, 0, [pair.target, pair.source])
    create_project_from_file(page, run_jobs, "maori", "English", tmp_path / "class.xlsx")
    open_tab(page, "Overview")
    expect(page.get_by_text("100 sentence pairs")).to_be_visible()
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Open the lexicon").click()
    page.get_by_role("link", name="Print", exact=True).click()
    page.get_by_role("button", name="Open the printable page").click()

    expect(page.locator("p", has=page.get_by_text("whare", exact=True))).to_contain_text("house")
    words = page.locator("dfn").all_text_contents()
    assert words.index("nui") < words.index("ngeru") < words.index("wera") < words.index("whare")


def test_lexicographer_corrects_realigns_and_exports_new_words(page, run_jobs, find_accessibility_violations):
    create_project_from_file(
        page, run_jobs, "Malayalam", "English", build_tsv_upload("text.tsv", generate_pairs(*MALAYALAM))
    )
    add_reference(page, run_jobs, [*MALAYALAM[0].items(), *MALAYALAM[2].items()])
    open_tab(page, "Correct links")
    for _ in range(10):
        expect(page.locator("#view [data-word]:focus")).to_be_visible()
        previous_url = page.url
        page.wait_for_timeout(300)  # The editor ignores Approve within a person's reaction time.
        page.get_by_role("button", name="Approve").click()
        expect(page).not_to_have_url(previous_url)
    expect(page.locator("#saving")).to_have_text("✓ Saved")
    open_tab(page, "Overview")
    expect(page.get_by_text("That is enough to learn from")).to_be_visible()
    page.get_by_role("button", name="Learn from the corrections").click()
    finish_jobs(page, run_jobs)
    expect(page.get_by_text("with 10 approved pairs")).to_be_visible()
    open_tab(page, "Settings")
    page.get_by_text("Advanced").click()
    assert find_accessibility_violations(page) == []

    open_tab(page, "Lexicon")
    page.get_by_label("New to the dictionary").check()
    expect(page.locator("li[data-key='അമ്മ']")).to_have_count(0)
    page.get_by_text("Other formats").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="LIFT").click()
    headwords = set(etree.parse(download.value.path()).xpath("//lexical-unit//text/text()"))
    assert set(MALAYALAM[1]) <= headwords
    assert not headwords & set(MALAYALAM[0])


def test_researcher_gets_same_results_from_pages_and_api(page, client, run_jobs):
    pairs = [(english, kannada) for kannada, english in generate_pairs(*KANNADA)]
    create_project_from_file(page, run_jobs, "English", "Kannada", build_tsv_upload("text.tsv", pairs[1:]))
    add_reference(page, run_jobs, [(english, kannada) for kannada, english in KANNADA[1].items()])
    open_tab(page, "Quality")
    gold = build_tsv_upload("gold.tsv", [(*pair, "1-0 2-2 4-1") for pair in pairs[1:41]])
    page.get_by_label("Gold file", exact=True).set_input_files(gold)
    page.get_by_role("button", name="Measure").click()
    finish_jobs(page, run_jobs)
    for method in ("Dice", "IBM Model 1", "Hybrid"):
        expect(page.get_by_role("row", name=method).first).to_be_visible()
    page.get_by_role("button", name="Tune and test").click()
    finish_jobs(page, run_jobs)
    expect(page.get_by_role("columnheader", name="chrF")).to_be_visible()
    open_tab(page, "Phrases")
    finish_jobs(page, run_jobs)
    page.get_by_label("Search the phrases").fill("boat")
    expect(page.locator(".phrase").first).to_contain_text("ದೋಣಿ")
    open_tab(page, "Translate")
    page.locator("#text").fill(pairs[0][0])
    expect(page.locator("#output")).to_have_text(pairs[0][1])

    api_url = "/api/projects/1"
    client.post(f"{api_url}/quality/comparisons", json={"gold_file_id": 1, "methods": ["dice", "ibm1", "hybrid"]})
    run_jobs()
    api_error_rates, page_error_rates = (
        {method["method"]: method["error"] for method in comparison["methods"]}
        for comparison in client.get(f"{api_url}/quality/comparisons").json()
    )
    assert api_error_rates.keys() >= {"dice", "ibm1", "hybrid"} and api_error_rates.items() <= page_error_rates.items()
    assert client.post(f"{api_url}/translate", json={"text": pairs[0][0]}).json()["translation"] == pairs[0][1]
    assert client.get(f"{api_url}/translation/quality").json()["chrf"] > 80
