"""The change log: one changeset per user action, the field changes of simple objects, and undo and redo records."""

from datetime import datetime
from typing import Annotated, Any, Literal

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from lexloom.storage.tables.base import AUTOINCREMENT_IDS, Base, Id, ProjectId

ChangesetState = Literal["hidden", "applied", "undone"]
REVERSAL_KINDS = ("undo", "redo")

ChangesetId = Annotated[int, mapped_column(ForeignKey("changesets.id", ondelete="CASCADE"), index=True)]
OptionalChangesetId = Annotated[int | None, mapped_column(ForeignKey("changesets.id", ondelete="CASCADE"), index=True)]


class Changeset(Base):
    """One user action of any size. Its changes are rows of `pair_versions`, `lexicon_changes` and `field_changes`.

    Ids of migrated changesets are not chronological. Order the writes to a field by the ids of those rows.
    """

    __tablename__ = "changesets"
    __table_args__ = (
        Index(None, "project_id", "created_at"),
        Index(None, "project_id", "author_id", "created_at"),
        AUTOINCREMENT_IDS,
    )

    id: Mapped[Id]
    project_id: Mapped[ProjectId]
    author_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    """None, like `created_at`, for a removal that format 0001 did not record."""
    created_at: Mapped[datetime | None]
    kind: Mapped[str]
    summary: Mapped[str]
    state: Mapped[ChangesetState] = mapped_column(index=True)
    change_count: Mapped[int]
    """The number of objects changed. The history omits a changeset while this is 0."""
    report: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    """For an undo or redo, its serialized `ReversalReport`. It holds database ids, so it is not archived."""

    @property
    def is_reversal(self) -> bool:
        return self.kind in REVERSAL_KINDS


class ReversalTarget(Base):
    """A changeset whose state an undo or redo set."""

    __tablename__ = "reversal_targets"

    id: Mapped[Id]
    reversal_id: Mapped[ChangesetId]
    changeset_id: Mapped[ChangesetId]


class FieldChange(Base):
    """A write to one attribute of an import, ban or monolingual text, or of the project if all three ids are None."""

    __tablename__ = "field_changes"

    id: Mapped[Id]
    project_id: Mapped[ProjectId] = mapped_column(index=True)
    changeset_id: Mapped[ChangesetId]
    import_id: Mapped[int | None] = mapped_column(ForeignKey("imports.id", ondelete="CASCADE"), index=True)
    ban_id: Mapped[int | None] = mapped_column(ForeignKey("banned_phrases.id", ondelete="CASCADE"), index=True)
    text_id: Mapped[int | None] = mapped_column(ForeignKey("one_language_texts.id", ondelete="CASCADE"), index=True)
    field: Mapped[str]
    before: Mapped[Any] = mapped_column(JSON)
    after: Mapped[Any] = mapped_column(JSON)
