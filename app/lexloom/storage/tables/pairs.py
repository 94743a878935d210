"""Uploaded text: imports, their sentence pairs, and the search index over them."""

from typing import TYPE_CHECKING, Any, Literal

from sqlalchemy import DDL, ColumnElement, ForeignKey, Index, Select, case, event, func, select, text
from sqlalchemy.orm import Mapped, column_property, mapped_column

from lexloom.storage.tables.base import AUTOINCREMENT_IDS, AuthorId, Base, CreatedAt, Id, ProjectId

ImportState = Literal["hidden", "published", "removed"]
PairProblem = Literal["one_sided", "too_long", "copied", "unequal"]


class Import(Base):
    """The pairs of one upload. A project's text is the union of its published imports. Hidden ones are swept."""

    __tablename__ = "imports"
    __table_args__ = AUTOINCREMENT_IDS

    id: Mapped[Id]
    project_id: Mapped[ProjectId] = mapped_column(index=True)
    author_id: Mapped[AuthorId]
    name: Mapped[str]
    upload_id: Mapped[int | None]
    fingerprint: Mapped[str] = mapped_column(default="")
    """A digest of the uploaded files' bytes."""
    state: Mapped[ImportState] = mapped_column(default="hidden")
    pair_count: Mapped[int] = mapped_column(default=0)
    """The number of pairs that it added to the visible text."""
    report: Mapped[dict[str, Any]] = mapped_column(default=dict)
    created_at: Mapped[CreatedAt]

    @property
    def total_pair_count(self) -> int:
        """Includes the pairs that the project already had."""
        return self.pair_count + self.report.get("counts", {}).get("duplicate", 0)


class Pair(Base):
    """A sentence and its translation, in surface form. Ids are in corpus order."""

    __tablename__ = "pairs"
    __table_args__ = (
        Index("ix_pairs_in_order", "project_id", "id", "import_id"),
        Index("ix_pairs_with_problems", "import_id", "problem", sqlite_where=text("problem IS NOT NULL")),
        AUTOINCREMENT_IDS,
    )

    id: Mapped[Id]
    project_id: Mapped[ProjectId]
    import_id: Mapped[int] = mapped_column(ForeignKey("imports.id", ondelete="CASCADE"), index=True)
    """The import that first stored the pair. Any other that contains it has a `SharedPair`."""
    revision: Mapped[int] = mapped_column(server_default="0")
    """Incremented when the text or its token spans change, which invalidates the machine links."""
    excluded: Mapped[bool] = mapped_column(server_default="0")
    digest: Mapped[int] = mapped_column(server_default="0")
    """A digest of the uploaded text, which identifies duplicates even after the text is edited."""
    problem: Mapped[PairProblem | None]
    file: Mapped[str]
    place: Mapped[str]
    source_spans: Mapped[list[Any] | None]
    """The [start, end] of every token, if a user or a pretokenized file overrides the tokenizer."""
    target_spans: Mapped[list[Any] | None]
    source: Mapped[str]
    target: Mapped[str]

    if TYPE_CHECKING:
        cited_file: Mapped[str]
        cited_place: Mapped[str]


class SharedPair(Base):
    """A line of an import whose pair an earlier import stored."""

    __tablename__ = "shared_pairs"
    __table_args__ = (Index(None, "import_id", "pair_id"),)

    pair_id: Mapped[int] = mapped_column(ForeignKey("pairs.id", ondelete="CASCADE"), primary_key=True)
    import_id: Mapped[int] = mapped_column(ForeignKey("imports.id", ondelete="CASCADE"), primary_key=True)
    is_duplicate: Mapped[bool]
    """Whether the pair was visible when the import was made."""
    file: Mapped[str]
    place: Mapped[str]


# Aliased, so that the subqueries below correlate only with `pairs`.
_imports, _shared_pairs = Import.__table__.alias("pair_import"), SharedPair.__table__.alias("pair_share")


def _select_from_published_shares(column: ColumnElement[Any]) -> Select:
    # `import_id + 0` makes `shared_pairs` the outer table, searched by `pair_id`.
    is_published = (_imports.c.id == _shared_pairs.c.import_id + 0) & (_imports.c.state == "published")
    query = select(column).where(_shared_pairs.c.pair_id == Pair.id, is_published)
    return query.correlate_except(_imports, _shared_pairs)


_FIRST_IMPORT_STATE = (
    select(_imports.c.state).where(_imports.c.id == Pair.import_id).correlate_except(_imports).scalar_subquery()
)
IS_IN_PUBLISHED_SHARE = _select_from_published_shares(_shared_pairs.c.import_id).exists()
IS_PAIR_VISIBLE = (_FIRST_IMPORT_STATE == "published") | IS_IN_PUBLISHED_SHARE
IS_PAIR_REMOVED = (_FIRST_IMPORT_STATE == "removed") & ~IS_IN_PUBLISHED_SHARE


def build_cited_column(name: Literal["import_id", "file", "place"]) -> ColumnElement[Any]:
    """Return the value of `name` in the first published import that contains the pair, else the pair's own."""
    own_column = Pair.__table__.c[name]
    shared_query = _select_from_published_shares(_shared_pairs.c[name]).order_by(_shared_pairs.c.import_id).limit(1)
    shared_value = func.coalesce(shared_query.scalar_subquery(), own_column)
    return case((_FIRST_IMPORT_STATE == "removed", shared_value), else_=own_column)


Pair.cited_file = column_property(build_cited_column("file"), expire_on_flush=False)
Pair.cited_place = column_property(build_cited_column("place"), expire_on_flush=False)


class ImportNote(Base):
    """An input row that was not imported, with the reason."""

    __tablename__ = "import_notes"
    __table_args__ = (Index("ix_import_notes_by_kind", "import_id", "kind"),)

    id: Mapped[Id]
    import_id: Mapped[int] = mapped_column(ForeignKey("imports.id", ondelete="CASCADE"))
    kind: Mapped[Literal["skipped", "duplicate"]]
    file: Mapped[str]
    place: Mapped[str]
    reason: Mapped[str]
    text: Mapped[str]


for statement in (
    # The terms are search keys. The ascii tokenizer does not split the words of other scripts.
    "CREATE VIRTUAL TABLE pair_search USING fts5(source, target, tokenize=ascii, columnsize=0)",
    "CREATE TRIGGER pair_search_delete AFTER DELETE ON pairs BEGIN DELETE FROM pair_search WHERE rowid = old.id; END",
):
    event.listen(Pair.__table__, "after_create", DDL(statement))
