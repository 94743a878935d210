"""A `lexloom serve` process on a free loopback port, for benchmarks and end-to-end tests."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.measurement import LEXLOOM_COMMAND

_TIMEOUT_SECONDS = 1800


class ServerProcess:
    """`client` is signed in as the owner. The log file is beside the data directory."""

    def __init__(
        self,
        data_directory: Path,
        *options: str,
        lexloom_command: Sequence[object] = LEXLOOM_COMMAND,
        cwd: Path | None = None,
    ) -> None:
        self.log = data_directory.with_name(f"{data_directory.name}.log")
        self.log.parent.mkdir(parents=True, exist_ok=True)
        command = [
            *lexloom_command,
            "serve",
            "--no-browser",
            "--host",
            "127.0.0.1",
            "--port",
            0,
            "--data-dir",
            data_directory,
        ]
        with self.log.open("ab") as log:
            self._log_offset = log.tell()
            self.process = subprocess.Popen(
                [*map(str, command), *options], stdout=subprocess.PIPE, stderr=log, text=True, cwd=cwd
            )
        try:
            if not (link := re.search(r"http\S+", self.process.stdout.readline())):
                raise RuntimeError(f"The server did not start:\n{self.read_log()}")
            self.link = link[0]
            self.address = re.search(r"Listening on (\S+),", self.read_log())[1]
            self.client = httpx.Client(base_url=self.address, timeout=120, trust_env=False)
            self.client.get(httpx.URL(self.link).path)
        except BaseException:
            self.process.kill()
            raise

    def read_log(self) -> str:
        return self.log.read_bytes()[self._log_offset :].decode()

    def get_worker_pid(self) -> int:
        """Return the PID of the latest worker, waiting until it has started."""
        start_pattern = re.compile(r"started as process (\d+)")
        return int(wait_until(lambda: start_pattern.search(self.read_log().rpartition("The worker ended")[2]))[1])

    def wait_until_idle(self) -> None:
        """Wait until the worker and its child process have finished the kernel warm-up."""
        worker = psutil.Process(self.get_worker_pid())
        wait_until(lambda: worker.cpu_percent(0.5) < 10 and not worker.children())

    def kill_worker(self) -> None:
        """Kill the worker, and wait until the server has logged its exit."""
        pid, exit_count = self.get_worker_pid(), self.read_log().count("The worker ended")
        os.kill(pid, signal.SIGKILL)
        wait_until(lambda: self.read_log().count("The worker ended") > exit_count)

    def call_api(self, method: str, path: str, **request: Any) -> Any:
        """Return the JSON body of an API call. Raise `RuntimeError` unless it succeeds."""
        response = self.client.request(method, f"/api{path}", **request)
        if not response.is_success:
            raise RuntimeError(f"{method} {path} returned {response.status_code}: {response.text}")
        return response.json() if response.content else None

    def create_project(self, source_lang: str, target_lang: str) -> int:
        return self.call_api("POST", "/projects", json={"source_lang": source_lang, "target_lang": target_lang})["id"]

    def start_import(self, project_id: int, files: Path | Sequence[Path]) -> dict:
        uploads = [
            ("files", (path.name, path.read_bytes())) for path in ([files] if isinstance(files, Path) else files)
        ]
        return self.call_api("POST", f"/projects/{project_id}/imports", files=uploads)

    def wait_for_jobs(self, project_id: int, may_fail: bool = False) -> list[dict]:
        """Wait until no job is unfinished, and return the project's latest jobs, newest first."""
        path = f"/projects/{project_id}/jobs"
        wait_until(lambda: all(job["state"] not in ("queued", "running") for job in self.call_api("GET", path)))
        jobs = self.call_api("GET", path)
        if not may_fail and (errors := [job["error"] for job in jobs if job["error"]]):
            raise RuntimeError(f"A job failed: {errors[0]}\n{self.read_log()}")
        return jobs

    def create_aligned_project(self, files: Path | Sequence[Path], source_lang: str, target_lang: str) -> int:
        """Create a project, import and align `files`, and return its id."""
        project_id = self.create_project(source_lang, target_lang)
        self.start_import(project_id, files)
        self.wait_for_jobs(project_id)
        return project_id

    def stop(self, signal_number: signal.Signals = signal.SIGTERM) -> None:
        self.process.send_signal(signal_number)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(60)
        self.process.kill()
        self.process.stdout.close()
        self.client.close()


@contextmanager
def run_server(
    data_directory: Path, *options: str, lexloom_command: Sequence[object] = LEXLOOM_COMMAND, cwd: Path | None = None
) -> Iterator[ServerProcess]:
    server = ServerProcess(data_directory, *options, lexloom_command=lexloom_command, cwd=cwd)
    try:
        yield server
    finally:
        server.stop()


def wait_until(condition: Callable[[], Any], poll_interval: float = 0.1) -> Any:
    """Poll `condition` and return its first truthy value, or raise `TimeoutError`."""
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"The condition was still false after {_TIMEOUT_SECONDS} s")
        time.sleep(poll_interval)
    return value
