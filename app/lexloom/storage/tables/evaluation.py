"""Gold files, and comparisons of methods. A comparison is not a run: nothing else reads its links."""

from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lexloom.storage.tables.base import AUTOINCREMENT_IDS, AuthorId, Base, CreatedAt, Id, ProjectId


class GoldFile(Base):
    __tablename__ = "gold_files"
    __table_args__ = AUTOINCREMENT_IDS

    id: Mapped[Id]
    project_id: Mapped[ProjectId] = mapped_column(index=True)
    author_id: Mapped[AuthorId]
    name: Mapped[str]
    pair_count: Mapped[int]
    created_at: Mapped[CreatedAt]
    text: Mapped[str] = mapped_column(deferred=True)


class Comparison(Base):
    __tablename__ = "comparisons"
    __table_args__ = AUTOINCREMENT_IDS

    id: Mapped[Id]
    project_id: Mapped[ProjectId] = mapped_column(index=True)
    gold_name: Mapped[str | None]
    """None when the project's approved pairs were the gold standard."""
    pair_count: Mapped[int]
    corrections_used: Mapped[int]
    settings: Mapped[dict[str, Any]]
    methods: Mapped[list[Any]]
    """The scores of each method, by ascending error rate."""
    curve: Mapped[list[Any]]
    created_at: Mapped[CreatedAt]


class ComparedPair(Base):
    """A test pair with a copy of its tokens, so that its links stay valid when the text is edited."""

    __tablename__ = "compared_pairs"

    comparison_id: Mapped[int] = mapped_column(ForeignKey("comparisons.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    """1-based."""
    source: Mapped[list[Any]]
    target: Mapped[list[Any]]
    sure: Mapped[list[Any]]
    possible: Mapped[list[Any]]
    links: Mapped[dict[str, Any]]
    """Keyed by method name."""
