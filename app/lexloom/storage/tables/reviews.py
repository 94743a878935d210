"""Users' reviews of pairs, their version history, and each run's review queues and count deltas."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal

from sqlalchemy import ForeignKey, Index, select
from sqlalchemy.orm import Mapped, column_property, mapped_column

from lexloom.storage.tables.base import AUTOINCREMENT_IDS, AuthorId, Base, CreatedAt, Id, ProjectId
from lexloom.storage.tables.changesets import OptionalChangesetId
from lexloom.storage.tables.runs import RunId

ReviewStatus = Literal["machine", "in_progress", "approved"]
ReviewAction = Literal["original", "links", "approve", "text", "note", "exclude", "bulk", "import", "restore", "undo"]
RankedQueue = Literal["useful", "suspect"]

PairId = Annotated[int, mapped_column(ForeignKey("pairs.id", ondelete="CASCADE"))]


class Review(Base):
    """The current review state of a pair that a user has changed."""

    __tablename__ = "reviews"
    __table_args__ = (
        Index("ix_reviews_by_status", "project_id", "status", "pair_id"),
        Index("ix_reviews_by_flag", "project_id", "flagged", "pair_id"),
    )

    pair_id: Mapped[PairId] = mapped_column(primary_key=True)
    project_id: Mapped[ProjectId]
    version: Mapped[int]
    status: Mapped[ReviewStatus]
    bulk: Mapped[bool]
    """True for a bulk approval, which is not training evidence."""
    flagged: Mapped[bool]
    machine_offered: Mapped[int]
    machine_kept: Mapped[int]
    author_id: Mapped[AuthorId]
    updated_at: Mapped[datetime]
    note: Mapped[str]
    if TYPE_CHECKING:
        links: Mapped[dict[str, Any]]


class PairVersion(Base):
    """An append-only snapshot of a pair after one change. Version 0 is its state before the first change."""

    __tablename__ = "pair_versions"
    __table_args__ = (
        Index("ix_pair_versions_of_pair", "pair_id", "version", unique=True),
        Index("ix_pair_versions_by_author", "project_id", "author_id", "created_at"),
        AUTOINCREMENT_IDS,
    )

    id: Mapped[Id]
    project_id: Mapped[ProjectId] = mapped_column(index=True)
    pair_id: Mapped[PairId]
    version: Mapped[int]
    revision: Mapped[int]
    """The pair's revision at this version."""
    action: Mapped[ReviewAction]
    changeset_id: Mapped[OptionalChangesetId]
    """None for version 0."""
    author_id: Mapped[AuthorId]
    created_at: Mapped[CreatedAt]
    state: Mapped[dict[str, Any]]


# Groups of character spans: see `lexloom.services.review.serialization`. They are read from the current version, so
# that publishing a change to many pairs writes only small rows.
Review.links = column_property(
    select(PairVersion.state["links"])
    .where(PairVersion.pair_id == Review.pair_id, PairVersion.version == Review.version)
    .correlate_except(PairVersion)
    .scalar_subquery()
)


class ReviewClaim(Base):
    """A lease on a pair that a user has open. Queues do not offer it to other users until `expires_at`."""

    __tablename__ = "review_claims"

    pair_id: Mapped[PairId] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), index=True)
    expires_at: Mapped[datetime]


class QueueRank(Base):
    """The rank of a pair in one of a run's review queues."""

    __tablename__ = "queue_places"
    __table_args__ = (Index("ix_queue_places_of_pair", "run_id", "pair_id", "queue"),)

    run_id: Mapped[RunId] = mapped_column(primary_key=True)
    queue: Mapped[RankedQueue] = mapped_column(primary_key=True)
    rank: Mapped[int] = mapped_column(primary_key=True)
    pair_id: Mapped[int]


class RunBaseline(Base):
    """The id of the latest `PairVersion` at the time that a run read the project."""

    __tablename__ = "run_baselines"

    run_id: Mapped[RunId] = mapped_column(primary_key=True)
    last_version_id: Mapped[int]


class LinkCountDelta(Base):
    """The difference between the current link count of a word pair and the run's count."""

    __tablename__ = "count_changes"
    __table_args__ = (Index("ix_count_changes_by_target", "run_id", "target_key"),)

    run_id: Mapped[RunId] = mapped_column(primary_key=True)
    source_key: Mapped[str] = mapped_column(primary_key=True)
    target_key: Mapped[str] = mapped_column(primary_key=True)
    change: Mapped[int]
