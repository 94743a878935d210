"""Batches of pairs that a manager has assigned to one annotator."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lexloom.storage.tables.base import AUTOINCREMENT_IDS, AuthorId, Base, CreatedAt, Id, ProjectId


class ReviewBatch(Base):
    __tablename__ = "batches"
    __table_args__ = AUTOINCREMENT_IDS

    id: Mapped[Id]
    project_id: Mapped[ProjectId] = mapped_column(index=True)
    author_id: Mapped[AuthorId]
    assignee_id: Mapped[int] = mapped_column(ForeignKey("users.id"))
    title: Mapped[str]
    created_at: Mapped[CreatedAt]


class ReviewBatchPair(Base):
    """A pair is in one batch at most."""

    __tablename__ = "batch_pairs"

    pair_id: Mapped[int] = mapped_column(ForeignKey("pairs.id", ondelete="CASCADE"), primary_key=True)
    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id", ondelete="CASCADE"), index=True)
