"""The time from a corrected headword to its effect on the page, on the Malayalam Bible."""

import re
import tempfile
import time
from collections import defaultdict
from html import unescape
from pathlib import Path
from statistics import median

import psutil

from benchmarks.corpora import copy_first_lines
from benchmarks.measurement import create_argument_parser
from benchmarks.server import ServerProcess, run_server
from benchmarks.tables import print_headings, print_row

CORRECTION_COUNT = 20
CUT_CHARACTER_COUNT = 2
HEADINGS = ("Language", "Step", "Median, ms", "Slowest, ms", "Median CPU, ms", "Most CPU, ms", "Most proposals")


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--lines", type=int, help="use only this many lines of the file, as a quick check")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory, run_server(Path(temporary_directory) / "data") as server:
        path = arguments.shared / "data/parallel/ml-en.bible.tsv"
        path = copy_first_lines(path, arguments.lines, Path(temporary_directory))
        print_headings(*HEADINGS)
        for language in ("ml", "qaa"):
            report_latencies(server, server.create_aligned_project(path, language, "en"), language)


def report_latencies(server: ServerProcess, project_id: int, label: str) -> None:
    """Answer the queue by cutting each form's ending, which proposes many changes."""
    root, seconds, proposal_counts = f"/projects/{project_id}/lexicon", defaultdict(list), [0]
    process = psutil.Process(server.process.pid)

    def run_step(name: str, page_url: str, page_query: dict, path: str = "", form: dict | None = None) -> str:
        start_time, start_cpu_time = time.perf_counter(), sum(process.cpu_times()[:2])
        if path:
            server.client.post(root + path, data=form).raise_for_status()
        page = server.client.get(root + page_url, params=page_query).raise_for_status()
        seconds[name].append((time.perf_counter() - start_time, sum(process.cpu_times()[:2]) - start_cpu_time))
        return page.text

    server.client.get(root).raise_for_status()
    for _ in range(CORRECTION_COUNT):
        run_step("Load the queue", "/questions", {})
        for question in server.call_api("GET", f"{root}/questions", params={"limit": 1}):
            key = question["key"]
            form = {"key": key, "headword": key[:-CUT_CHARACTER_COUNT], "revision": question["revision"]}
            page = run_step("Correct, then the word's page with proposals", "/word", {"key": key}, "/corrections", form)
            if match := re.search(r'(/corrections/\d+/answers)".*?>([\d,]+) more word', page, re.DOTALL):
                proposal_counts.append(int(match[2].replace(",", "")))
                shown = list(map(unescape, re.findall(r'name="shown" value="([^"]*)"', page)))
                form = {"shown": shown, "selected": [value.partition("\t")[0] for value in shown]}
                run_step("Accept up to 400, then the word's page", "/word", {"key": key}, match[1], form)
    for name, values in seconds.items():
        times = (round(1000 * reduce(column)) for column in zip(*values, strict=True) for reduce in (median, max))
        print_row(label, name, *times, max(proposal_counts))


if __name__ == "__main__":
    main()
