"""Runs one worker process for the lifetime of the server, and restarts it if it exits."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lexloom.storage.temporary_files import reset_temporary_directory
from lexloom.worker.child_process import start_child

_POLL_INTERVAL_SECONDS = 0.2
_MIN_RESTART_INTERVAL_SECONDS = 2

logger = logging.getLogger(__name__)


@contextmanager
def run_supervised_worker(data_directory: Path, scheduler: str | None = None) -> Iterator[None]:
    stop_event = threading.Event()
    environment = os.environ | ({"LEXLOOM_SCHEDULER": scheduler} if scheduler else {})

    def run_restart_loop() -> None:
        while not stop_event.is_set():
            start_time = time.monotonic()
            with start_child("lexloom.worker.main", str(data_directory), environment=environment) as worker:
                while not stop_event.wait(_POLL_INTERVAL_SECONDS) and worker.poll() is None:
                    pass
            if not stop_event.is_set():
                logger.warning("The worker ended with status %d, and will be started again", worker.returncode)
                stop_event.wait(start_time + _MIN_RESTART_INTERVAL_SECONDS - time.monotonic())

    supervisor = threading.Thread(target=run_restart_loop, daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stop_event.set()
        supervisor.join()
        reset_temporary_directory(data_directory, "worker")  # A job that was interrupted did not delete its files.
