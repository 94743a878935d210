"""Latency of the lexicon's pages on a large corpus and with a large dictionary."""

import random
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from benchmarks.corpora import HANSARDS, copy_first_lines
from benchmarks.measurement import compute_p95_milliseconds, create_argument_parser
from benchmarks.server import ServerProcess, run_server
from benchmarks.tables import print_headings, print_row, print_table

REQUEST_COUNT = 60
SORTS = ("frequency", "alphabet", "confidence", "doubt")
FILTERS = ({}, {"status": "unreviewed"}, {"status": "approved"}, {"only_new": True}, {"length": "multi"})
REQUEST_KINDS = ("Search", "Paging", "Word page", "Commonest words' pages", "Verdict, then the list")

PageRequest = tuple[str, dict]


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--lines", type=int, help="use only this many lines of each file, as a quick check")
    arguments = parser.parse_args()
    data = arguments.shared / "data"
    with tempfile.TemporaryDirectory() as temporary_directory, run_server(Path(temporary_directory) / "data") as server:

        def truncate_file(name: str) -> Path:
            return copy_first_lines(data / name, arguments.lines, Path(temporary_directory))

        print_headings("Project", *REQUEST_KINDS, "Slowest request")
        hansards = server.create_aligned_project(truncate_file(HANSARDS), "fr", "en")
        report_latencies(server, hansards, "Hansards")
        bible, olam = (
            server.create_aligned_project(truncate_file("parallel/ml-en.bible.tsv"), "ml", "en"),
            truncate_file("dictionaries/ml-en.olam.tsv"),
        )
        steps = {}
        for role, form in [("a reference", {"is_reference": True, "licence": "ODbL"}), ("own entries", {})]:
            start_time = time.perf_counter()
            server.call_api(
                "POST", f"/projects/{bible}/dictionaries", files={"file": (olam.name, olam.read_bytes())}, data=form
            )
            dictionary = server.wait_for_jobs(bible)[0]["result"]["dictionary_id"]
            steps[f"Import Olam as {role}"] = time.perf_counter() - start_time
            report_latencies(server, bible, f"Malayalam Bible, Olam as {role}")
            server.call_api("POST", f"/projects/{bible}/lexicon/changes/{dictionary}/undo")
        for name in ("csv", "xlsx", "lift", "tbx", "html"):
            seconds = time_requests(server, bible, [("/export", {"format": name})])
            steps[f"Export the Malayalam Bible's lexicon as {name.upper()}"] = seconds[0]
        print_table(["Step", "Seconds"], steps.items())


def report_latencies(server: ServerProcess, project_id: int, label: str) -> None:
    """No cache is warmed: the first request, which loads the lexicon, is included."""
    rng = random.Random(0)
    paging = time_requests(server, project_id, generate_page_requests(rng))
    words = [(side, word) for side in ("source", "target") for word in sample_headwords(server, project_id, side, rng)]
    rng.shuffle(words)
    frequent_word_requests = [
        ("/word", {"side": side, "key": word["key"], "translation": translation})
        for side in ("source", "target")
        for word in server.call_api("GET", f"/projects/{project_id}/lexicon", params={"side": side, "limit": 10})[
            "headwords"
        ]
        for translation in ["", *(translation_item["key"] for translation_item in word["translations"][:2])]
    ]
    latencies = [
        time_requests(server, project_id, generate_search_requests(words[: REQUEST_COUNT // 2], rng)),
        paging,
        time_requests(server, project_id, [("/word", {"side": side, "key": word["key"]}) for side, word in words]),
        time_requests(server, project_id, frequent_word_requests),
        [time_verdict(server, project_id, side, word) for side, word in words if word["translations"]],
    ]
    print_row(label, *map(compute_p95_milliseconds, latencies), round(1000 * max(map(max, latencies))))


def sample_headwords(server: ServerProcess, project_id: int, side: str, rng: random.Random) -> list[dict]:
    """Sample headwords uniformly over the logarithm of their rank, to include both frequent and rare ones."""
    path = f"/projects/{project_id}/lexicon"
    total = server.call_api("GET", path, params={"side": side, "limit": 1})["total"]
    offsets = (int(total ** rng.random()) - 1 for _ in range(REQUEST_COUNT // 2))
    return [
        server.call_api("GET", path, params={"side": side, "offset": n, "limit": 1})["headwords"][0] for n in offsets
    ]


def generate_page_requests(rng: random.Random) -> Iterator[PageRequest]:
    for _ in range(4 * REQUEST_COUNT):
        page_query = {"side": rng.choice(("source", "target")), "page": rng.choice((1, 1, 2, 3, 20, 200))}
        yield "", page_query | {"sort": rng.choice(SORTS)} | rng.choice(FILTERS)


def generate_search_requests(words: list[tuple[str, dict]], rng: random.Random) -> Iterator[PageRequest]:
    """Yield successive prefixes of each word, on a random side."""
    for _, word in words:
        side = rng.choice(("source", "target"))
        yield from (("", {"side": side, "q": word["text"][:length]}) for length in (1, 2, 4, None))


def time_verdict(server: ServerProcess, project_id: int, side: str, word: dict) -> float:
    verdict = {"side": side, "key": word["key"], "translation": word["translations"][0]["key"], "status": "approved"}
    start_time = time.perf_counter()
    server.client.post(f"/projects/{project_id}/lexicon/verdicts", data=verdict | {"in_list": True}).raise_for_status()
    time_requests(server, project_id, [("", {"side": side, "status": "unreviewed"})])
    return time.perf_counter() - start_time


def time_requests(server: ServerProcess, project_id: int, requests: Iterable[PageRequest]) -> list[float]:
    seconds = []
    for path, query in requests:
        start_time = time.perf_counter()
        server.client.get(f"/projects/{project_id}/lexicon{path}", params=query).raise_for_status()
        seconds.append(time.perf_counter() - start_time)
    return seconds


if __name__ == "__main__":
    main()
