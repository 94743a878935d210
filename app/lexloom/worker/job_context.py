"""The interface between a task and its job: payload, progress, cancellation and result."""

import logging
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

from sqlalchemy.exc import SQLAlchemyError

from lexloom.common.errors import ForbiddenError
from lexloom.common.progress import OperationCancelledError
from lexloom.numeric.kernel import is_compiling
from lexloom.services.access_control.commands import Command, CommandContext, build_command
from lexloom.services.access_control.permissions import PERMISSIONS, Action, ProjectAccess
from lexloom.storage.database import Store
from lexloom.storage.tables.jobs import Job

_REPORT_INTERVAL_SECONDS = 0.3
_COMPILING_SUFFIX = " (slower this first time, while Lexloom tunes itself to this computer)"

logger = logging.getLogger(__name__)


class JobContext:
    def __init__(self, store: Store, job: Job, action: Action | None = None) -> None:
        self.store, self._action = store, action
        self.id, self.project_id, self.author_id, self.payload = job.id, job.project_id, job.author_id, job.payload
        self.result: dict[str, Any] = {}
        """Stored in the job's row when it finishes. Its optional `url` is the page that shows the result."""
        self._progress = ("Starting", 0.0)
        self._is_cancelled = False

    @cached_property
    def command(self) -> Command:
        """The command of the job's author."""
        return build_command(self.store, self.project_id, self.author_id, self._action)

    def check_permission(self, access: ProjectAccess) -> None:
        if self._action and not access.can(self._action):
            description = PERMISSIONS[self._action].description
            raise ForbiddenError(f"{access.user.name}, who started this job, may no longer {description}.")

    def report_progress(self, stage: str, fraction: float) -> None:
        if self._is_cancelled:
            raise OperationCancelledError
        self._progress = (stage, float(fraction))

    @contextmanager
    def open_final_transaction(self) -> Iterator[CommandContext]:
        """Open the transaction that publishes the result and finishes the job, so that a crash cannot repeat it."""
        with self.open_publishing_transaction() as context:
            yield context
            job = context.session.get_one(Job, self.id)
            job.done, job.result = 1.0, self.result
            job.mark_finished("done")

    @contextmanager
    def open_publishing_transaction(self) -> Iterator[CommandContext]:
        """Open a transaction that publishes a result, unless the job is cancelled. A crash after it repeats the job."""
        # The permission is checked below, after cancellation: deleting a project causes both.
        with replace(self.command, action=None).open_transaction() as context:
            if context.session.get_one(Job, self.id).cancel_requested:
                raise OperationCancelledError
            self.check_permission(context.access)
            yield context

    @contextmanager
    def run_progress_reporter(self) -> Iterator[None]:
        """Run a thread that writes progress to the job's row and polls it for cancellation."""
        stop_event = threading.Event()

        def report_until_stopped() -> None:
            while not stop_event.wait(_REPORT_INTERVAL_SECONDS):
                try:
                    self._write_progress()
                except (SQLAlchemyError, sqlite3.Error) as error:
                    logger.warning("Could not record the progress of job %d: %s", self.id, error)

        reporter = threading.Thread(target=report_until_stopped, daemon=True)
        reporter.start()
        try:
            yield
        finally:
            stop_event.set()
            reporter.join()

    def _write_progress(self) -> None:
        with self.store.write() as session:
            job = session.get_one(Job, self.id)
            self._is_cancelled = job.cancel_requested
            if job.state == "running":
                stage, job.done = self._progress
                job.stage = stage + _COMPILING_SUFFIX * is_compiling()
