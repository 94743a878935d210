"""Stream a project's archive."""

import io
import zipfile
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic_core import to_json
from sqlalchemy import ColumnElement, Connection, Table, and_, case, or_, select, union

from lexloom.formats.dictionary.records import Example
from lexloom.services.archives import layout
from lexloom.services.archives.layout import PROJECTS, USERS
from lexloom.services.corpus.provenance import INPUT_KINDS
from lexloom.services.lexicon.repository.removed_examples import RemovedExamples
from lexloom.storage.database import BATCH_ROWS, Store
from lexloom.storage.project_scope import list_cascade_parents
from lexloom.storage.tables.base import Base
from lexloom.storage.tables.pairs import IS_PAIR_VISIBLE, build_cited_column

_COMPRESSION_LEVEL = 3
_CITED_COLUMNS = frozendict(
    import_id=build_cited_column("import_id"), file=build_cited_column("file"), place=build_cited_column("place")
)
_CHANGESETS = Base.metadata.tables["changesets"]
_CHANGE_TABLES = tuple(Base.metadata.tables[name] for name in ("pair_versions", "lexicon_changes", "field_changes"))
_REMOVED_ROWS = frozendict({table.__tablename__: is_removed for table, _, is_removed in INPUT_KINDS.values()})
"""By table name, the rows left out, with their child rows, unless removed text is requested."""


class _StreamBuffer(io.RawIOBase):
    """Buffers the ZIP writer's output until it is drained."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self._chunks.append(bytes(data))
        return len(data)

    def drain_bytes(self) -> bytes:
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)


def stream_archive(store: Store, project_id: int, *, include_removed: bool = False) -> Iterator[bytes]:
    """All tables are read from one database snapshot."""
    buffer, row_counts = _StreamBuffer(), {}
    ids_by_table: dict[Table, Sequence[int]] = {}
    with (
        store.read() as session,
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=_COMPRESSION_LEVEL) as archive,
    ):
        connection = session.connection()
        removed_examples = None if include_removed else RemovedExamples(session, project_id)
        for table in (PROJECTS, USERS, *layout.list_archived_tables()):
            filters = _build_row_filters(table, project_id, include_removed)
            if layout.is_referenced(table):
                ids_by_table[table] = array(
                    "q", connection.scalars(select(table.c.id).where(*filters).order_by(table.c.id))
                )
            row_counts[table.name] = 0
            with archive.open(layout.get_file_name(table), "w", force_zip64=True) as file:
                for lines in _iter_line_batches(connection, table, filters, ids_by_table, removed_examples):
                    file.write(b"".join(lines))
                    row_counts[table.name] += len(lines)
                    yield buffer.drain_bytes()
        manifest = layout.ArchiveManifest(format=layout.FORMAT, version=layout.VERSION, rows=row_counts)
        archive.writestr(layout.MANIFEST, manifest.model_dump_json(indent=2))
    yield buffer.drain_bytes()


def _build_row_filters(table: Table, project_id: int, include_removed: bool) -> list[ColumnElement[bool]]:
    """Match the project's rows of `table`, excluding staged rows."""
    if table is PROJECTS:
        return [table.c.id == project_id]
    if table is USERS:
        author_queries = (
            select(child_table.c[name]).where(*_build_row_filters(child_table, project_id, include_removed))
            for child_table in layout.list_archived_tables()
            for name, parent in layout.get_foreign_keys(child_table).items()
            if parent is USERS
        )
        return [table.c.id.in_(union(*author_queries))]
    conditions = [table.c.project_id == project_id] if "project_id" in table.c else []
    if "state" in table.c and "hidden" in getattr(table.c.state.type, "enums", ()):
        conditions.append(table.c.state != "hidden")
    if not include_removed and table.name in _REMOVED_ROWS:
        conditions.append(~_REMOVED_ROWS[table.name])
    if not include_removed and table.name == "pairs":
        return [*conditions, IS_PAIR_VISIBLE]
    if not include_removed and table is _CHANGESETS:
        conditions.append(_build_retained_changeset_filter(project_id))
    for column, parent in list_cascade_parents(table):
        if parent is not PROJECTS:
            # A changeset is retained whenever one of its changes is.
            is_own_changeset = parent is _CHANGESETS and table in _CHANGE_TABLES
            parent_filters = _build_row_filters(parent, project_id, include_removed or is_own_changeset)
            has_parent = select(parent.c.id).where(parent.c.id == column, *parent_filters).correlate(table).exists()
            conditions.append(column.is_(None) | has_parent if column.nullable else has_parent)
    return conditions


def _build_retained_changeset_filter(project_id: int) -> ColumnElement[bool]:
    """Exclude changesets whose changes all concern removed text, since a summary can quote it."""
    has_changes, has_retained_changes = [], []
    for table in _CHANGE_TABLES:
        changes = select(table.c.id).where(table.c.changeset_id == _CHANGESETS.c.id).correlate(_CHANGESETS)
        has_changes.append(changes.exists())
        # The project's index is far less selective than that of `changeset_id`.
        row_filters = and_(*_build_row_filters(table, project_id, include_removed=False))
        has_retained_changes.append(changes.where(case((row_filters, True), else_=False)).exists())
    return or_(*has_retained_changes) | ~or_(*has_changes)


def _iter_line_batches(
    connection: Connection,
    table: Table,
    filters: list[ColumnElement[bool]],
    ids_by_table: dict[Table, Sequence[int]],
    removed_examples: RemovedExamples | None,
) -> Iterator[list[bytes]]:
    columns: Sequence[ColumnElement[Any]] = layout.list_stored_columns(table)
    names = [str(column.name) for column in columns]
    if removed_examples is not None and table.name == "pairs":
        # A pair whose first import is left out is stored under the next import that contains it.
        columns = [_CITED_COLUMNS.get(column.name, column) for column in columns]
    references = [(name, ids_by_table[parent]) for name, parent in layout.get_foreign_keys(table).items()]

    def serialize_row(values: Sequence[Any]) -> bytes:
        row = dict(zip(names, values, strict=True))
        for name, parent_ids in references:
            if row[name] is not None:
                row[name] = bisect_left(parent_ids, row[name]) + 1
        if table is USERS:
            row["name"] = row["name"].removesuffix(layout.IMPORTED_NAME_SUFFIX)
        if removed_examples is not None and table.name == "entry_versions" and row["content"]:
            for sense in row["content"]["senses"]:
                if examples := sense.get("examples"):
                    sense["examples"] = [fields for fields in examples if Example(*fields) not in removed_examples]
        return to_json(row) + b"\n"

    for rows in connection.execute(select(*columns).where(*filters).order_by(*table.primary_key)).partitions(
        BATCH_ROWS
    ):
        yield [serialize_row(values) for values in rows]
