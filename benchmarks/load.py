"""Thirty annotators save and search while the Hansards are imported and aligned, all on loopback."""

import random
import tempfile
import threading
import time
import uuid
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import psutil

from benchmarks.corpora import HANSARDS, copy_first_lines
from benchmarks.measurement import LATENCY_HEADINGS, create_argument_parser, summarize_latencies
from benchmarks.server import ServerProcess, run_server
from benchmarks.tables import print_headings, print_row

INITIAL_PAIR_COUNT = 5000
"""Imported beforehand, so that there is something to correct from the start."""
PAUSE_SECONDS = (0.5, 2.5)
CPU_SAMPLE_PAIR_COUNT = 200


def create_key_header() -> dict[str, str]:
    return {"Idempotency-Key": str(uuid.uuid4())}


class SimulatedAnnotator:
    def __init__(self, server: ServerProcess, project_id: int, index: int) -> None:
        self.project_path, self.rng = f"/api/projects/{project_id}", random.Random(index)
        self.client = httpx.Client(base_url=server.address, timeout=60, trust_env=False)
        self.seconds: dict[str, list[float]] = defaultdict(list)
        self.errors: list[str] = []
        self.offered_pair_ids: list[int] = []
        invitation = server.call_api("POST", f"/projects/{project_id}/invitations", json={"role": "annotator"})
        account = {"name": f"Annotator {index}", "password": "for this test", "again": "for this test"}
        assert self.client.post(invitation["url"], data=account).status_code == 303

    def run_until_stopped(self, stop_event: threading.Event) -> None:
        """Open the next pair, change its links twice, look a word up in the text and the lexicon, and approve it."""
        with closing(self.client):
            while not stop_event.is_set():
                try:
                    self._correct_one_pair(stop_event)
                except httpx.HTTPError as error:
                    self.errors.append(repr(error))

    def _correct_one_pair(self, stop_event: threading.Event) -> None:
        def time_call(action: str, method: str, path: str, **request: object) -> dict:
            stop_event.wait(self.rng.uniform(*PAUSE_SECONDS))
            if stop_event.is_set():
                return {}
            start_time = time.perf_counter()
            response = self.client.request(method, self.project_path + path, headers=create_key_header(), **request)
            self.seconds[action].append(time.perf_counter() - start_time)
            return response.raise_for_status().json()

        if not (pair := time_call("Next pair", "POST", "/review/next", json={})):
            stop_event.wait(1)
            return
        self.offered_pair_ids.append(pair["id"])
        path, word = f"/pairs/{pair['id']}", self.rng.choice(pair["source"]["words"])
        for _ in range(2):
            new_link = {side: self.rng.randrange(len(pair[side]["words"])) for side in ("source", "target")}
            retained_links = [
                link for link in pair["links"] if all(link[side] not in (None, new_link[side]) for side in new_link)
            ]
            pair = (
                time_call(
                    "Save", "PATCH", path, json={"version": pair["version"], "links": [*retained_links, new_link]}
                )
                or pair
            )
        time_call("Search the text", "GET", "/pairs", params={"query": word, "size": 20})
        time_call("Search the lexicon", "GET", "/lexicon", params={"q": word})
        time_call("Save", "PATCH", path, json={"version": pair["version"], "approved": True})


def run_background_jobs(server: ServerProcess, project_id: int, corpus_path: Path, seconds: float) -> Counter:
    """Import the corpus, then align it repeatedly for `seconds`. Return the job counts by (kind, state)."""
    deadline, jobs_path = time.monotonic() + seconds, f"/projects/{project_id}/jobs"
    first_job_id = server.start_import(project_id, corpus_path)["id"]
    while time.monotonic() < deadline:
        if all(job["state"] not in ("queued", "running") for job in server.call_api("GET", jobs_path)):
            server.call_api("POST", f"/projects/{project_id}/alignment")
        time.sleep(0.5)
    return Counter(
        (job["kind"], job["state"]) for job in server.call_api("GET", jobs_path) if job["id"] >= first_job_id
    )


def measure_save_cpu_seconds(server: ServerProcess, project_id: int) -> float:
    """Return the server's mean CPU time for a save, with no other request: two edits and an approval of each pair."""
    pairs = server.call_api("GET", f"/projects/{project_id}/pairs", params={"size": CPU_SAMPLE_PAIR_COUNT})
    process = psutil.Process(server.process.pid)
    start_seconds = sum(process.cpu_times()[:2])
    for pair in pairs:
        version, path = pair["version"], f"/projects/{project_id}/pairs/{pair['id']}"
        for edit in ({"links": pair["links"][1:]}, {"links": pair["links"][2:]}, {"approved": True}):
            saved_pair = server.call_api("PATCH", path, json={"version": version, **edit}, headers=create_key_header())
            version = saved_pair["version"]
    return (sum(process.cpu_times()[:2]) - start_seconds) / (3 * len(pairs))


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--annotators", type=int, default=30)
    arguments = parser.parse_args()
    hansards = arguments.shared / "data" / HANSARDS
    with tempfile.TemporaryDirectory() as temporary_directory, run_server(Path(temporary_directory) / "data") as server:
        project_id = server.create_aligned_project(
            copy_first_lines(hansards, INITIAL_PAIR_COUNT, Path(temporary_directory)), "fr", "en"
        )
        print(f"Server CPU time per save: {1000 * measure_save_cpu_seconds(server, project_id):.1f} ms\n")
        annotators = [SimulatedAnnotator(server, project_id, index) for index in range(arguments.annotators)]
        stop_event = threading.Event()
        with ThreadPoolExecutor(len(annotators)) as pool:
            futures = [pool.submit(annotator.run_until_stopped, stop_event) for annotator in annotators]
            try:
                jobs = run_background_jobs(server, project_id, hansards, arguments.seconds)
            finally:
                stop_event.set()
        for future in futures:
            future.result()
        print_report(annotators, jobs, server.read_log())


def print_report(annotators: list[SimulatedAnnotator], jobs: Counter, log: str) -> None:
    print_headings("Action", *LATENCY_HEADINGS)
    for action in sorted({action for annotator in annotators for action in annotator.seconds}):
        print_row(
            action, *summarize_latencies([seconds for annotator in annotators for seconds in annotator.seconds[action]])
        )
    errors = [error for annotator in annotators for error in annotator.errors]
    offer_counts = Counter(pair_id for annotator in annotators for pair_id in set(annotator.offered_pair_ids))
    print(f"\nErrors: {len(errors)}", *errors[:5])
    print(f'"database is locked" in the log: {log.count("database is locked")}')
    print(f"Pairs offered to two people: {sum(count > 1 for count in offer_counts.values())}")
    print("Jobs:", ", ".join(f"{count} {kind} {state}" for (kind, state), count in sorted(jobs.items())))


if __name__ == "__main__":
    main()
