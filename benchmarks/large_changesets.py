"""Time saves while a change to 10,000 Hansards pairs is applied, undone and redone."""

import itertools
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpora import HANSARDS
from benchmarks.measurement import LATENCY_HEADINGS, create_argument_parser, summarize_latencies
from benchmarks.server import ServerProcess, run_server
from benchmarks.tables import print_headings, print_row

PAIR_COUNT = 10_000
SOURCE_WORD, TARGET_WORD = "de", "the"
PAUSE_SECONDS = 0.02
IDLE_SECONDS = 10


def write_corpus(hansards: Path, path: Path) -> None:
    """Write the first pairs that have both words."""
    with hansards.open(encoding="utf-8") as lines:
        matching_lines = (
            line
            for line in lines
            for source, _, target in [line.partition("\t")]
            if SOURCE_WORD in source.split() and TARGET_WORD in target.split()
        )
        path.write_text("".join(itertools.islice(matching_lines, PAIR_COUNT)), encoding="utf-8")


def iter_save_seconds(server: ServerProcess, project_path: str) -> Iterator[float]:
    """Save a note on one pair after another. The large change covers these pairs too."""
    for index in itertools.count():
        time.sleep(PAUSE_SECONDS)
        path = f"{project_path}/pairs/{1 + index % 20}"
        body = {"version": server.call_api("GET", path)["version"], "note": str(index)}
        start_time = time.perf_counter()
        response = server.client.patch(f"/api{path}", json=body)
        if response.status_code != 409:
            response.raise_for_status()
        yield time.perf_counter() - start_time


def main() -> None:
    hansards = create_argument_parser(__doc__).parse_args().shared / "data" / HANSARDS
    with tempfile.TemporaryDirectory() as directory, run_server(Path(directory) / "data") as server:
        write_corpus(hansards, corpus_path := Path(directory) / "corpus.tsv")
        project_id = server.create_aligned_project(corpus_path, "fr", "en")
        project_path = f"/projects/{project_id}"
        saves = iter_save_seconds(server, project_path)

        def time_saves_during_job(label: str, path: str, **request: object) -> None:
            start_time, seconds = time.perf_counter(), []
            result = server.call_api("POST", project_path + path, **request)
            job_path = f"{project_path}/jobs/{result.get('job', result)['id']}"
            while server.call_api("GET", job_path)["state"] in ("queued", "running"):
                seconds.append(next(saves))
            print_row(label, f"{time.perf_counter() - start_time:.0f}", *summarize_latencies(seconds))
            server.wait_for_jobs(project_id)

        def time_change(label: str, path: str, **request: object) -> None:
            time_saves_during_job(label, path, **request)
            step_id = server.call_api("GET", f"{project_path}/review/steps")[0]["id"]
            for action in ("undo", "redo"):
                time_saves_during_job(f"Its {action}", f"/history/{step_id}/{action}")

        print_headings("Meanwhile", "Job, s", *LATENCY_HEADINGS)
        deadline = time.monotonic() + IDLE_SECONDS
        print_row(
            "Nothing", "", *summarize_latencies(list(itertools.takewhile(lambda _: time.monotonic() < deadline, saves)))
        )
        links = server.client.get(f"/api{project_path}/review/links").content
        decision = {"source": SOURCE_WORD, "target": TARGET_WORD, "decision": "reject", "all_occurrences": True}
        time_change("Rejecting a link everywhere", "/review/occurrences", json=decision)
        time_change("A link import", "/review/links", files={"file": links}, data={"overwrite": "true"})


if __name__ == "__main__":
    main()
