"""The format version of a database, and its migration to the latest."""

import sqlite3
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL, NullPool, create_engine
lazy from alembic import command
lazy from alembic.config import Config

from lexloom.common.assets import MIGRATION_DIRECTORY
from lexloom.common.errors import InputError
from lexloom.storage.database import CONNECTION_PRAGMAS
from lexloom.storage.snapshots import connect_for_reading


def list_schema_versions() -> list[str]:
    """Return the versions, oldest first. They come from the file names, so a normal start does not import Alembic."""
    return sorted(script.name[:4] for script in (MIGRATION_DIRECTORY / "versions").glob("[0-9][0-9][0-9][0-9]_*.py"))


def read_schema_version(database_path: Path) -> str | None:
    """Return None for a missing or empty database. Raise `InputError` for an unreadable or newer one."""
    if not database_path.is_file():
        return None
    try:
        with closing(connect_for_reading(database_path)) as connection:
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
                return None
            (version,) = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()
    except sqlite3.DatabaseError as error:
        raise InputError(f"{database_path} cannot be read as a Lexloom database: {error}.") from error
    if version not in list_schema_versions():
        raise InputError(
            f"{database_path} was made by a newer release of Lexloom: its format is {version}, and this release knows "
            f"formats up to {list_schema_versions()[-1]}. Nothing was changed. Upgrade Lexloom to open it."
        )
    return version


def migrate_database(database_path: Path, version: str = "head") -> None:
    """Apply the migrations up to `version` in one transaction, so a failure leaves the old format intact."""
    # Foreign keys stay off here: rebuilding a table with them on would delete its children.
    url = URL.create("sqlite", database=str(database_path))
    with create_engine(url, connect_args={"isolation_level": None}, poolclass=NullPool).connect() as connection:
        for pragma in (*CONNECTION_PRAGMAS, "journal_mode=WAL"):
            connection.exec_driver_sql(f"PRAGMA {pragma}")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATION_DIRECTORY).replace("%", "%%"))
        command.upgrade(config, version)
        if orphan := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise InputError(f"The upgrade was undone, as rows of the table {orphan[0]} would violate a foreign key.")
        connection.commit()
