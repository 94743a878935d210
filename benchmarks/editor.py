"""HTTP latency of the editor's calls while the Hansards are being aligned, in a small and a large project."""

import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks.corpora import HANSARDS, copy_first_lines
from benchmarks.measurement import LATENCY_HEADINGS, create_argument_parser, summarize_latencies
from benchmarks.server import ServerProcess, run_server
from benchmarks.tables import print_headings, print_row

SMALL_PAIR_COUNT = 5_000
PAUSE_SECONDS = 0.05


class TimedEditorClient:
    """Times the API calls that the editor makes to correct one link of a pair."""

    def __init__(self, server: ServerProcess, project_id: int) -> None:
        self.server, self.base_path = server, f"/projects/{project_id}"
        self.seconds: dict[str, list[float]] = defaultdict(list)

    def time_call(self, name: str, method: str, path: str, body: dict | None = None) -> Any:
        start_time = time.perf_counter()
        response = self.server.call_api(method, self.base_path + path, json=body)
        self.seconds[name].append(time.perf_counter() - start_time)
        return response

    def correct_next_pair(self) -> None:
        pair = self.time_call("Open the next pair", "POST", "/review/next", {})
        path = f"/pairs/{pair['id']}"
        self.time_call("Look up a word", "GET", f"{path}/words/source/0")
        links = [link | {"kind": "rejected", "by": "person"} for link in pair["links"][:1]] + pair["links"][1:]
        pair = self.time_call("Save", "PATCH", path, {"version": pair["version"], "links": links})
        self.time_call("Save", "PATCH", path, {"version": pair["version"], "links": links, "approved": True})


def measure_during_alignment(
    server: ServerProcess, large_project_id: int, project_id: int, min_corrections: int
) -> dict[str, list[float]]:
    annotator = TimedEditorClient(server, project_id)
    while len(annotator.seconds["Open the next pair"]) < min_corrections:
        job = server.call_api("POST", f"/projects/{large_project_id}/alignment")
        job_path = f"/projects/{large_project_id}/jobs/{job['id']}"
        while server.call_api("GET", job_path)["state"] in ("queued", "running"):
            annotator.correct_next_pair()
            time.sleep(PAUSE_SECONDS)
    return annotator.seconds


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--lines", type=int, help="use only this many pairs for the large project")
    parser.add_argument("--corrections", type=int, default=200, help="minimum number of corrected pairs per project")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory, run_server(Path(temporary_directory) / "data") as server:
        project_ids = [
            server.create_aligned_project(
                copy_first_lines(arguments.shared / "data" / HANSARDS, line_count, Path(temporary_directory)),
                "fr",
                "en",
            )
            for line_count in (SMALL_PAIR_COUNT, arguments.lines)
        ]
        print_headings("Pairs in the project", "Call", *LATENCY_HEADINGS)
        for project_id in project_ids:
            pair_count = server.call_api("GET", f"/projects/{project_id}")["pairs"]
            for name, seconds in measure_during_alignment(
                server, project_ids[-1], project_id, arguments.corrections
            ).items():
                print_row(pair_count, name, *summarize_latencies(seconds))


if __name__ == "__main__":
    main()
