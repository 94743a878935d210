"""Progress and warnings, which go to standard error so that results can be piped."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager

lazy from rich.console import Console
lazy from rich.progress import Progress as Bars

from lexloom.common.progress import ProgressCallback, ignore_progress


class _WarningHandler(logging.Handler):
    """Looks up `sys.stderr` for each record, because a progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        print(f"lexloom: {record.getMessage()}", file=sys.stderr)


WARNING_HANDLER = _WarningHandler()


@contextmanager
def show_progress_bar() -> Iterator[ProgressCallback]:
    """Yield a progress callback. It draws a bar only if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield ignore_progress
        return
    with Bars(console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        task = display.add_task("Reading", total=1)
        yield lambda stage, fraction: display.update(task, description=stage, completed=fraction)
