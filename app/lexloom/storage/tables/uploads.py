"""Uploads that await confirmation, and the draft sentence alignments of uploaded documents."""

from typing import Any, Literal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lexloom.storage.tables.base import AUTOINCREMENT_IDS, AuthorId, Base, CreatedAt, Id, ProjectId


class Upload(Base):
    __tablename__ = "uploads"
    __table_args__ = AUTOINCREMENT_IDS

    id: Mapped[Id]
    project_id: Mapped[ProjectId] = mapped_column(index=True)
    author_id: Mapped[AuthorId]
    files: Mapped[list[Any]] = mapped_column(default=list)
    """Each has a `name`, and the `digest` of its bytes, which is its file name in the upload's directory."""
    choices: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """The read options of each part, by part name. The key "" holds the defaults."""
    documents: Mapped[bool] = mapped_column(default=False)
    draft_ready: Mapped[bool] = mapped_column(default=False)
    draft_revision: Mapped[int] = mapped_column(default=0)
    job_id: Mapped[int | None]
    """The latest job on it. While that is unfinished, the upload cannot change."""
    closed: Mapped[bool] = mapped_column(default=False)
    """True once imported or discarded; its files and draft can then be swept."""
    created_at: Mapped[CreatedAt]


class DraftRow(Base):
    """One bead of a draft: source and target sentences that are aligned with each other."""

    __tablename__ = "draft_rows"

    upload_id: Mapped[int] = mapped_column(ForeignKey("uploads.id", ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    """The number of preceding sentences on both sides, so that an edit renumbers no other row."""
    mark: Mapped[Literal["doubtful", "mended"] | None]
    file: Mapped[str]
    unit: Mapped[str]
    source: Mapped[list[Any]]
    """Each sentence as [text, number of its line or paragraph]."""
    target: Mapped[list[Any]]


class DraftEdit(Base):
    """The undo record of one change to a draft."""

    __tablename__ = "draft_edits"

    id: Mapped[Id]
    upload_id: Mapped[int] = mapped_column(ForeignKey("uploads.id", ondelete="CASCADE"), index=True)
    removed: Mapped[list[Any]]
    """The serialized rows that the edit removed."""
    added: Mapped[list[Any]]
    """The positions of the rows that replaced them."""
