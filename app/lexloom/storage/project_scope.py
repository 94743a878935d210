"""Selects a project's rows in any table by following the schema's cascading foreign keys."""

from sqlalchemy import Column, ColumnElement, Table, select

from lexloom.storage.tables.base import Base


def list_cascade_parents(table: Table) -> list[tuple[Column, Table]]:
    """Return (column, parent table) for each ON DELETE CASCADE foreign key of `table`."""
    foreign_keys = (key for column in table.columns for key in column.foreign_keys if key.ondelete == "CASCADE")
    return [(key.parent, key.column.table) for key in foreign_keys]


def build_project_filter(table: Table, project_id: int) -> ColumnElement[bool] | None:
    """Return the WHERE condition for the project's rows, or None if `table` is not project-scoped."""
    if "project_id" in table.c:
        return table.c.project_id == project_id
    for column, parent in list_cascade_parents(table):
        if (condition := build_project_filter(parent, project_id)) is not None:
            return column.in_(select(*parent.primary_key).where(condition))
    return None


def list_project_tables() -> list[Table]:
    """Return the project-scoped tables, parents before children."""
    return [table for table in Base.metadata.sorted_tables if build_project_filter(table, 0) is not None]
