"""Bulk deletion in short transactions. Only the worker uses it, and only on rows that are no longer visible."""

from array import array
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Integer, Table, delete, literal_column, select

from lexloom.storage.database import Store, iter_batches
from lexloom.storage.project_scope import build_project_filter, list_cascade_parents
from lexloom.storage.tables.base import Base

_DELETE_BATCH_SIZE = 500
_ROWID = literal_column("rowid", Integer)


def delete_with_children(store: Store, parent: Table, row_id: int) -> None:
    """Delete one row of `parent`, after the child rows that would cascade from it."""
    for child in reversed(Base.metadata.sorted_tables):
        for column, referenced_table in list_cascade_parents(child):
            if referenced_table is parent:
                _delete_rows(store, child, column == row_id)
    _delete_rows(store, parent, parent.c.id == row_id)


def delete_project_rows(store: Store, project_id: int, tables: Sequence[Table]) -> None:
    """Delete a project's rows from `tables`, which must be ordered parents first."""
    for table in reversed(tables):
        condition = build_project_filter(table, project_id)
        assert condition is not None
        _delete_rows(store, table, condition)


def _delete_rows(store: Store, table: Table, condition: ColumnElement[bool]) -> None:
    with store.read() as session:
        rowids = array("q", session.connection().scalars(select(_ROWID).select_from(table).where(condition)))
    for batch in iter_batches(rowids, _DELETE_BATCH_SIZE):
        with store.write_batch() as connection:
            connection.execute(delete(table).where(_ROWID.in_(batch)))
