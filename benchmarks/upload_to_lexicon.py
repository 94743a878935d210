"""In Chromium: upload a Bible, wait for its lexicon, look a word up and download the CSV. eflomal only aligns it."""

import shutil
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, expect, sync_playwright

from benchmarks.corpora import read_pairs
from benchmarks.measurement import create_argument_parser
from benchmarks.peers import run_eflomal
from benchmarks.server import run_server
from lexloom.text.tokenizer import tokenize_text

LOOKUPS = {"mi": ("Māori", "whare", "house"), "ml": ("Malayalam", "വെള്ളം", "water"), "kn": ("Kannada", "ಮನೆ", "house")}


def time_upload_to_lexicon(page: Page, corpus: Path, language: str, word: str, expected_translation: str) -> float:
    """Return the seconds from confirming the upload until the lexicon is displayed."""
    page.goto("/")
    page.get_by_label("Language of the headwords").fill(language)
    page.get_by_role("button", name="Create project").click()
    page.set_input_files("input[type=file]", corpus)
    import_button = page.get_by_role("button", name="Import")
    expect(import_button).to_be_visible()
    start_time = time.perf_counter()
    import_button.click()
    expect(page.get_by_role("progressbar").first).to_be_visible()
    page.get_by_role("link", name="Lexicon", exact=True).click()
    page.wait_for_function("() => document.querySelector('li[data-key]')", polling=100, timeout=300_000)
    elapsed = time.perf_counter() - start_time
    page.get_by_role("searchbox").fill(word)
    expect(page.locator("li[data-key]").first).to_contain_text(expected_translation)
    page.get_by_role("searchbox").fill("")
    page.goto(page.url.partition("?")[0])
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert f"\n{word},{expected_translation}," in download.value.path().read_text("utf-8-sig")
    return elapsed


def main() -> None:
    arguments = create_argument_parser(__doc__).parse_args()
    bibles = {tag: arguments.shared / "data" / "parallel" / f"{tag}-en.bible.tsv" for tag in LOOKUPS}
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as temporary_directory:
        with run_server(Path(temporary_directory, "data")) as server, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(base_url=server.address, bypass_csp=True)
            page.context.add_cookies(
                [{"name": name, "value": value, "url": server.address} for name, value in server.client.cookies.items()]
            )
            server.wait_until_idle()
            for tag, lookup in LOOKUPS.items():
                print(f"{lookup[0]}: {time_upload_to_lexicon(page, bibles[tag], *lookup):.1f} s", flush=True)
        if arguments.peers:
            sentences = [[tokenize_text(side.lower()) for side in pair] for pair in read_pairs(bibles["mi"])]
            timing, _ = run_eflomal(arguments.peers, sentences, Path(temporary_directory))
            print(f"eflomal, aligning the Māori Bible: {timing.wall_seconds:.1f} s")


if __name__ == "__main__":
    main()
