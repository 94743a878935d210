"""Kill the server or its worker during imports, alignments and saves, and check that nothing is lost."""

import itertools
import os
import random
import signal
import sqlite3
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx

from benchmarks.measurement import create_argument_parser
from benchmarks.server import ServerProcess, wait_until
from benchmarks.tables import print_table

PAIRS_PER_IMPORT = 1500
ROUNDS_PER_DIRECTORY = 24
KILLS_BEFORE_FINISHING = 3
"""Less than the worker's `MAX_ATTEMPTS`."""
KILL_TARGETS = ("server", "worker", "both")
WRITER_COUNT = 2

VIOLATION_QUERIES = {
    "a foreign key is violated": "PRAGMA foreign_key_check",
    "an import is half visible": f"""
        SELECT id FROM imports WHERE state = 'published' AND (pair_count != {PAIRS_PER_IMPORT} OR pair_count !=
          (SELECT count() FROM pairs JOIN pair_search ON pair_search.rowid = id WHERE import_id = imports.id))""",
    "text was imported twice": "SELECT 1 FROM imports WHERE state = 'published' GROUP BY project_id HAVING count() > 1",
    "a run is half visible": """
        SELECT id FROM runs WHERE state = 'current' AND (
          pair_count != (SELECT count(*) FROM machine_links WHERE run_id = runs.id)
          OR NOT EXISTS (SELECT 1 FROM suggested_words WHERE run_id = runs.id))""",
    "two runs are current": "SELECT 1 FROM runs WHERE state = 'current' GROUP BY project_id HAVING count() > 1",
    "a save is half written": """
        SELECT 1 FROM reviews
        WHERE version IS NOT (SELECT max(version) FROM pair_versions WHERE pair_id = reviews.pair_id)""",
    "a job failed": "SELECT error FROM jobs WHERE state = 'failed'",
}


def write_random_corpus(path: Path, pair_count: int, rng: random.Random) -> Path:
    """Write `pair_count` sentences of synthetic words, each with a word-for-word translation."""
    sentences = (rng.choices(range(400), k=rng.randint(4, 12)) for _ in range(pair_count))
    rows = ("\t".join(" ".join(f"{side}{word}" for word in words) for side in ("ka", "the")) for words in sentences)
    path.write_text("\n".join(rows), encoding="utf-8")
    return path


class FaultTrial:
    """One data directory, a server that is killed repeatedly, and the saves that it has acknowledged."""

    def __init__(self, directory: Path, rng: random.Random) -> None:
        self.data_directory, self.rng = directory / "data", rng
        self.corpus_path = write_random_corpus(directory / "text.tsv", PAIRS_PER_IMPORT, rng)
        self.acknowledged_saves: set[tuple[int, int, str]] = set()
        self.project_ids: list[int] = []
        self.server = ServerProcess(self.data_directory)

    def run_kill_rounds(self, round_count: int) -> Counter:
        """Return the kill counts, keyed by (kill target, kind of the interrupted job)."""
        kills: Counter = Counter()
        self.project_ids.append(self.server.create_aligned_project(self.corpus_path, "mi", "en"))
        for round_index in range(round_count):
            if not self._execute_query("SELECT 1 FROM jobs WHERE state IN ('queued', 'running')"):
                self.project_ids.append(self.server.create_project("mi", "en"))
                self.server.start_import(self.project_ids[-1], self.corpus_path)
            kill_target = KILL_TARGETS[(round_index + round_index // KILLS_BEFORE_FINISHING) % len(KILL_TARGETS)]
            with self._run_concurrent_saves():
                self._wait_until_mid_job()
                interrupted_kind = self._get_running_job_kind()
                self._kill_processes(kill_target)
            kills[kill_target, interrupted_kind] += 1
            self._check_database()
            if kill_target != "worker":
                self.server = ServerProcess(self.data_directory)
            if (round_index + 1) % KILLS_BEFORE_FINISHING == 0 or round_index + 1 == round_count:
                self._check_jobs_finish()
        return kills

    def _wait_until_mid_job(self) -> None:
        kind, max_delay = self.rng.choice([("import_text", 0.15), ("align", 0.6)])
        queued_query = f"SELECT 1 FROM jobs WHERE state = 'queued' AND kind IN ('import_text', '{kind}')"
        importing_query = "SELECT 1 FROM jobs WHERE state = 'running' AND kind = 'import_text'"
        self.server.get_worker_pid()
        time.sleep(0.05)  # Lets a new worker requeue the interrupted job.
        wait_until(
            lambda: (
                not self._execute_query(f"{queued_query} UNION {importing_query}" if kind == "align" else queued_query)
            ),
            poll_interval=0.01,
        )
        time.sleep(self.rng.uniform(0, max_delay))

    def _get_running_job_kind(self) -> str:
        return next((kind for (kind,) in self._execute_query("SELECT kind FROM jobs WHERE state = 'running'")), "none")

    def _kill_processes(self, kill_target: str) -> None:
        if kill_target == "worker":
            self.server.kill_worker()
            return
        if kill_target == "both":
            os.kill(self.server.get_worker_pid(), signal.SIGKILL)
        self.server.stop(signal.SIGKILL)

    @contextmanager
    def _run_concurrent_saves(self) -> Iterator[None]:
        stop_event, errors = threading.Event(), []
        pairs = self.server.call_api("GET", f"/projects/{self.project_ids[0]}/pairs", params={"size": WRITER_COUNT})
        pairs_url = f"{self.server.address}/api/projects/{self.project_ids[0]}/pairs"
        cookies = self.server.client.cookies

        def save_until_stopped(pair_id: int, first_version: int) -> None:
            with suppress(httpx.TransportError), httpx.Client(cookies=cookies, timeout=60, trust_env=False) as client:
                for version in itertools.count(first_version):
                    change = {"version": version, "note": (note := os.urandom(8).hex())}
                    if (response := client.patch(f"{pairs_url}/{pair_id}", json=change)).status_code != 200:
                        return errors.append(response.text)
                    self.acknowledged_saves.add((pair_id, version + 1, note))
                    if stop_event.wait(0.03):
                        break
            return None

        threads = [threading.Thread(target=save_until_stopped, args=(pair["id"], pair["version"])) for pair in pairs]
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop_event.set()
            for thread in threads:
                thread.join()
        assert not errors, f"A save was refused: {errors}"

    def _check_database(self) -> None:
        assert (check_result := self._execute_query("PRAGMA integrity_check")) == [("ok",)], check_result
        for violation, query in VIOLATION_QUERIES.items():
            assert not (rows := self._execute_query(query)), f"{violation}: {rows}"
        stored = self._execute_query("SELECT pair_id, version, json_extract(state, '$.note') FROM pair_versions")
        assert not (lost := self.acknowledged_saves - set(stored)), f"Acknowledged saves were lost: {lost}"

    def _check_jobs_finish(self) -> None:
        self.server.wait_for_jobs(self.project_ids[-1])
        pair_counts = [project["pairs"] for project in self.server.call_api("GET", "/projects")]
        assert pair_counts == [PAIRS_PER_IMPORT] * len(self.project_ids)
        assert len(self._execute_query("SELECT 1 FROM runs WHERE state = 'current'")) == len(self.project_ids)
        self._check_database()

    def _execute_query(self, query: str) -> list[tuple]:
        # Read-only, so that recovering from the crash is left to the server.
        with closing(
            sqlite3.connect(f"{(self.data_directory / 'lexloom.sqlite').as_uri()}?mode=ro", uri=True)
        ) as connection:
            return connection.execute(query).fetchall()


def run_fault_injection(round_count: int, seed: int = 0) -> tuple[Counter, int]:
    """Return the kill counts and the number of acknowledged saves. Any data loss raises `AssertionError`."""
    rng, kills, save_count = random.Random(seed), Counter(), 0
    for start in range(0, round_count, ROUNDS_PER_DIRECTORY):
        with tempfile.TemporaryDirectory() as directory:
            trial = FaultTrial(Path(directory), rng)
            try:
                kills += trial.run_kill_rounds(min(ROUNDS_PER_DIRECTORY, round_count - start))
            finally:
                trial.server.stop()
            save_count += len(trial.acknowledged_saves)
    return kills, save_count


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    kills, save_count = run_fault_injection(arguments.rounds, arguments.seed)
    print_table(
        ["Killed", "During an import", "During an alignment", "Between jobs"],
        (
            [kill_target, *(kills[kill_target, job] for job in ("import_text", "align", "none"))]
            for kill_target in KILL_TARGETS
        ),
    )
    print(f"\n{kills.total()} rounds and {save_count:,} acknowledged saves. Every check passed.")


if __name__ == "__main__":
    main()
