"""Row lookups and inserts that the services share."""

from sqlalchemy import Connection
from sqlalchemy.orm import Session

from lexloom.common.errors import NotFoundError
from lexloom.storage.tables.base import Base


def get_project_row[Row: Base](session: Session, table: type[Row], project_id: int, row_id: int, message: str) -> Row:
    """Raise NotFoundError with `message` if the row is missing or belongs to another project."""
    row = session.get(table, row_id)
    if not row or row.project_id != project_id:  # type: ignore[attr-defined]
        raise NotFoundError(message)
    return row


def insert_row[Row: Base](session: Session, row: Row) -> Row:
    """Add and flush `row`, which assigns its id."""
    session.add(row)
    session.flush()
    return row


def get_inserted_ids(connection: Connection, row_count: int) -> range:
    """Return the ids of the last bulk insert, which are consecutive because the write lock is held."""
    last_id = connection.exec_driver_sql("SELECT last_insert_rowid()").scalar_one()
    return range(last_id - row_count + 1, last_id + 1)
