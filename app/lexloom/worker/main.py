"""The worker process: `python -m lexloom.worker.main DATA_DIR`. The server starts it."""

import logging
import os
import sys
import threading
import time
from pathlib import Path

from filelock import FileLock

from lexloom.common.logging_config import configure_logging
from lexloom.services.projects.cleanup import delete_obsolete_data
from lexloom.storage.database import Store
from lexloom.storage.erasure import run_pending_erasure
from lexloom.storage.temporary_files import redirect_temporary_files
from lexloom.worker.child_process import exit_with_parent
from lexloom.worker.maintenance import run_maintenance
from lexloom.worker.runner import (
    decrement_attempts,
    process_job_queue,
    recover_interrupted_jobs,
    retry_on_resource_error,
)
from lexloom.worker.warm_up import compile_kernels

_POLL_INTERVAL_SECONDS = 0.1
_RESOURCE_RETRY_SECONDS = 5
_SWEEP_INTERVAL_SECONDS = 60
_MAINTENANCE_INTERVAL_SECONDS = 3600

logger = logging.getLogger("lexloom.worker.main")


def main(data_directory: Path) -> None:
    configure_logging()
    if hasattr(os, "nice"):
        os.nice(10)  # The server's requests have priority.
    store, recovery_finished = Store(data_directory), threading.Event()
    exit_with_parent(lambda: decrement_attempts(store) if recovery_finished.is_set() else None)
    with FileLock(data_directory / "worker.lock"), redirect_temporary_files(data_directory, "worker"):
        logger.info("The worker started as process %d", os.getpid())
        threading.Thread(target=compile_kernels, daemon=True).start()
        retry_on_resource_error(store, lambda: _run_polling_loop(store, recovery_finished), _RESOURCE_RETRY_SECONDS)


def _run_polling_loop(store: Store, recovery_finished: threading.Event) -> None:
    recover_interrupted_jobs(store)
    recovery_finished.set()
    next_maintenance_time = next_sweep_time = time.time() + _SWEEP_INTERVAL_SECONDS
    while True:
        process_job_queue(store)
        if time.time() > next_maintenance_time:
            run_maintenance(store)
            next_maintenance_time = time.time() + _MAINTENANCE_INTERVAL_SECONDS
        elif time.time() > next_sweep_time:
            delete_obsolete_data(store)
            run_pending_erasure(store)
            next_sweep_time = time.time() + _SWEEP_INTERVAL_SECONDS
        time.sleep(_POLL_INTERVAL_SECONDS)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
