"""Start-up time with an empty kernel cache."""

import os
import time
from pathlib import Path

from benchmarks.measurement import LEXLOOM_COMMAND, time_process
from benchmarks.server import run_server
from benchmarks.tables import print_headings, print_row
from lexloom.services.projects.sample import SAMPLE_FILE


def time_cold_start(directory: Path) -> None:
    print_headings("With no compiled kernel, the time until", "Seconds")
    os.environ["NUMBA_CACHE_DIR"] = str(directory / "server-kernels")
    start_time = time.perf_counter()
    with run_server(directory / "data") as server:
        print_row("The first page", time.perf_counter() - start_time)
        server.client.post("/sample")
        server.wait_for_jobs(1)
        print_row("The sample's lexicon", time.perf_counter() - start_time)
        server.wait_until_idle()
        print_row("Every kernel is compiled", time.perf_counter() - start_time)
    os.environ["NUMBA_CACHE_DIR"] = str(directory / "command-kernels")
    print_row(
        "`lexloom align` has aligned the sample", time_process([*LEXLOOM_COMMAND, "align", SAMPLE_FILE]).wall_seconds
    )
