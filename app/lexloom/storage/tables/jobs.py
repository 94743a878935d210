"""Background jobs. This table is the queue, so a job survives a crash."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy.orm import Mapped, mapped_column

from lexloom.storage.tables.base import AUTOINCREMENT_IDS, AuthorId, Base, CreatedAt, Id, ProjectId, get_utc_now

JobState = Literal["queued", "running", "done", "failed", "cancelled"]
UNFINISHED_STATES = ("queued", "running")


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = AUTOINCREMENT_IDS

    id: Mapped[Id]
    project_id: Mapped[ProjectId] = mapped_column(index=True)
    author_id: Mapped[AuthorId]
    kind: Mapped[str]
    """A key of `lexloom.worker.registry.TASKS`."""
    title: Mapped[str]
    payload: Mapped[dict[str, Any]]
    state: Mapped[JobState] = mapped_column(default="queued", index=True)
    stage: Mapped[str] = mapped_column(default="Waiting to start")
    done: Mapped[float] = mapped_column(default=0.0)
    cancel_requested: Mapped[bool] = mapped_column(default=False)
    attempts: Mapped[int] = mapped_column(default=0)
    error: Mapped[str | None]
    result: Mapped[dict[str, Any]] = mapped_column(default=dict)
    created_at: Mapped[CreatedAt]
    finished_at: Mapped[datetime | None]

    def mark_finished(self, state: JobState, error: str | None = None) -> None:
        self.state, self.stage, self.error, self.finished_at = state, state.title(), error, get_utc_now()
