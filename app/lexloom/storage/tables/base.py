"""The declarative base and shared column types."""

from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from sqlalchemy import JSON, ForeignKey, MetaData
from sqlalchemy.orm import DeclarativeBase, mapped_column


def get_utc_now() -> datetime:
    """Return the current time in its stored form: a naive datetime in UTC."""
    return datetime.now(UTC).replace(tzinfo=None)


Id = Annotated[int, mapped_column(primary_key=True)]
CreatedAt = Annotated[datetime, mapped_column(default=get_utc_now)]
ProjectId = Annotated[int, mapped_column(ForeignKey("projects.id", ondelete="CASCADE"))]
AuthorId = Annotated[int, mapped_column(ForeignKey("users.id"))]
KeyHistory = Annotated[dict[str, Any] | None, mapped_column(JSON(none_as_null=True))]
"""A key column's value under earlier language profiles, by their digests. See `services/profiles/rekeying.py`."""

AUTOINCREMENT_IDS = {"sqlite_autoincrement": True}


class Base(DeclarativeBase):
    # SQLite can only alter a constraint that has a name.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar = {dict[str, Any]: JSON(none_as_null=True), list[Any]: JSON(none_as_null=True)}
