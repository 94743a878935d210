"""Shared benchmark helpers: process timing, latency summaries and the reference scorer."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from typing import NamedTuple

LEXLOOM_COMMAND = (sys.executable, "-m", "lexloom")
LATENCY_HEADINGS = ("Calls", "Median, ms", "95th percentile, ms", "Slowest, ms")


class ProcessTiming(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: int


def create_argument_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("shared", type=Path, help="the directory that contains score.py and data/")
    parser.add_argument("--peers", type=Path, help="a virtual environment with the other tools installed")
    return parser


def run_sections(parser: argparse.ArgumentParser, **sections: Callable[[argparse.Namespace, Path], None]) -> None:
    """Add `--sections` to `parser`, and call each selected section with the arguments and a temporary directory."""
    parser.add_argument("--sections", nargs="+", choices=sections, default=list(sections))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary_directory:
        for name in arguments.sections:
            sections[name](arguments, Path(temporary_directory))


def time_process(command: Sequence[object], stdin: Path | None = None, stdout: Path | None = None) -> ProcessTiming:
    """Run `command` as a child process, and return its wall time, CPU time and peak memory."""
    with ExitStack() as files:
        report = files.enter_context(tempfile.NamedTemporaryFile())
        subprocess.run(
            [sys.executable, "-I", Path(__file__).with_name("process_timer.py"), report.name, *map(str, command)],
            stdin=files.enter_context(stdin.open("rb")) if stdin else subprocess.DEVNULL,
            stdout=files.enter_context(stdout.open("wb")) if stdout else subprocess.DEVNULL,
            check=True,
        )
        return ProcessTiming(*json.load(report))


def run_reference_scorer(shared_directory: Path, *arguments: object) -> dict[str, float]:
    """Run `score.py` with `arguments`, and return the metrics that it prints."""
    fields = subprocess.check_output(
        [sys.executable, shared_directory / "score.py", *map(str, arguments)], text=True
    ).split()
    return dict(zip(fields[::2], map(float, fields[1::2]), strict=True))


def summarize_latencies(seconds: Sequence[float]) -> list[int]:
    """Return the call count, then the median, 95th percentile and maximum in milliseconds."""
    return [len(seconds), round(1000 * median(seconds)), compute_p95_milliseconds(seconds), round(1000 * max(seconds))]


def compute_p95_milliseconds(seconds: Sequence[float]) -> int:
    """Return the 95th percentile of `seconds`, in milliseconds."""
    return round(1000 * sorted(seconds)[int(0.95 * (len(seconds) - 1))])
