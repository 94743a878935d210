"""Alignment runs and their links: derived data."""

from typing import Annotated, Any, Literal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lexloom.storage.tables.base import AUTOINCREMENT_IDS, Base, CreatedAt, Id, ProjectId

RunState = Literal["hidden", "current", "replaced"]

RunId = Annotated[int, mapped_column(ForeignKey("runs.id", ondelete="CASCADE"))]
"""Rows with this column are swept with their run, so it must lead one of the table's indexes."""


class AlignmentRun(Base):
    __tablename__ = "runs"
    __table_args__ = AUTOINCREMENT_IDS

    id: Mapped[Id]
    project_id: Mapped[ProjectId] = mapped_column(index=True)
    state: Mapped[RunState] = mapped_column(default="hidden")
    settings: Mapped[dict[str, Any]]
    tokeniser_version: Mapped[int]
    pair_count: Mapped[int]
    correction_count: Mapped[int]
    log_likelihoods: Mapped[dict[str, Any]]
    stop_words: Mapped[list[Any]]
    """The source and target lists that the corpus suggests."""
    created_at: Mapped[CreatedAt]
    """When the run read the project: later changes are not in it."""

    @property
    def method(self) -> str:
        return self.settings["method"]


class MachineLinks(Base):
    __tablename__ = "machine_links"

    run_id: Mapped[RunId] = mapped_column(primary_key=True)
    pair_id: Mapped[int] = mapped_column(primary_key=True)
    revision: Mapped[int]
    """The revision of the pair that these links are for."""
    links: Mapped[bytes]
