from playwright.sync_api import expect


def test_table_is_previewed_imported_and_removed(page, make_project, run_jobs, find_accessibility_violations):
    page.goto(f"/projects/{make_project([])}/add")
    assert find_accessibility_violations(page) == []
    table = b"one,uno,tahi\ntwo,dos,rua\nthree,tres,\n"
    page.set_input_files("input[type=file]", {"name": "numbers.csv", "mimeType": "text/csv", "buffer": table})
    page.get_by_label("Māori is in").select_option("1")
    page.get_by_label("English is in").select_option("3")
    page.get_by_role("button", name="Use these").click()
    page.get_by_role("button", name="Swap sides").click()
    expect(page.locator("td[lang=mi]").first).to_have_text("tahi")
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Import 3 pairs").click()
    expect(page.get_by_role("heading", name="Importing numbers.csv")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("heading", name="One-sided pairs")).to_be_visible()
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Remove…").click()
    page.get_by_role("button", name="Remove the import").click()
    expect(page.get_by_role("button", name="Restore")).to_be_visible()


def test_pasted_documents_are_sentence_aligned_and_edited(page, make_project, run_jobs, find_accessibility_violations):
    page.goto(f"/projects/{make_project([])}/add")
    page.get_by_label("Māori", exact=True).fill("Kia ora. I haere mātou ki te tāone nui i te ata nei.\nHe pai te rā.")
    page.get_by_label("English", exact=True).fill(
        "Hello. We went to the big city early this morning. The day was fine."
    )
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Pair the sentences").click()
    expect(page.get_by_role("heading", name="Pairing the sentences")).to_be_visible()
    run_jobs()
    rows = page.locator(".draft tbody tr")
    expect(rows).to_have_count(3)
    page.get_by_role("button", name="Join next").nth(1).click()
    expect(rows).to_have_count(2)
    expect(rows.last).to_contain_text("He pai te rā.")
    assert find_accessibility_violations(page) == []
    page.get_by_role("button", name="Undo").click()
    expect(rows).to_have_count(3)
    page.get_by_role("button", name="Import 3 pairs").click()
    expect(page.get_by_role("heading", name="Importing")).to_be_visible()
    run_jobs()
    expect(page.locator(".figures")).to_contain_text("3 pairs added")
