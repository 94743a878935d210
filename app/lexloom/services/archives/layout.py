"""The archive format: a ZIP file with a manifest and one JSON Lines file per table.

Foreign keys are stored as line numbers, not database ids, so an archive cannot reference rows outside itself.
"""

from collections.abc import Collection
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, JsonValue, NaiveDatetime, TypeAdapter, with_config
from sqlalchemy import JSON, Column, Enum, Table
from typing_extensions import TypedDict

from lexloom.common.errors import InputError
from lexloom.storage.project_scope import list_project_tables
from lexloom.storage.tables.base import Base

FORMAT = "lexloom-project"
VERSION = 2
MANIFEST = "manifest.json"
IMPORTED_NAME_SUFFIX = " (imported)"
"""Marks an imported author who has the name of a local account. It is not archived."""

ARCHIVED_TABLES = frozenset(
    {"imports", "pairs", "import_notes", "reviews", "pair_versions", "gold_files"}
    | {"lexicon_changes", "verdicts", "entry_versions", "entry_translations", "family_choices", "dictionaries"}
    | {"shared_pairs", "banned_phrases", "one_language_texts", "changesets", "reversal_targets", "field_changes"}
    | {"category_choices"}
)
OLDER_VERSIONS = frozendict(
    {
        1: (
            "0001",
            {"projects", "users", "imports", "pairs", "import_notes", "reviews", "review_steps", "pair_versions"}
            | {"lexicon_changes", "verdicts", "entry_versions", "entry_translations", "family_choices", "dictionaries"}
            | {"gold_files", "banned_phrases", "one_language_texts"},
        )
    }
)
"""For each older archive version, the database format of its rows and its tables."""
DERIVED_TABLES = frozenset({"comparisons", "compared_pairs", "translation_models", "translation_quality"})
"""In addition to the child tables of `runs`."""
SERVER_LOCAL_TABLES = frozenset(
    {
        "members",
        "invitations",
        "batches",
        "batch_pairs",
        "review_claims",
        "jobs",
        "uploads",
        "draft_rows",
        "draft_edits",
    }
)
"""Permissions, assignments, jobs and pending uploads."""

PROJECTS, USERS = Base.metadata.tables["projects"], Base.metadata.tables["users"]
_OMITTED_COLUMNS = (
    "id",
    "project_id",
    "upload_id",
    "public_key",
    "deleted_at",
    "swap_count",
    "swap_checkpoint",
    "has_stale_index",
)
_CONSTRAINED_TYPES: frozendict[type, Any] = frozendict(
    {int: Annotated[int, Field(ge=-(2**63), lt=2**63)], datetime: NaiveDatetime}
)


class ArchiveManifest(BaseModel):
    format: str
    version: int
    rows: dict[str, int] = {}
    """The line count of each table's file."""


def list_archived_tables() -> list[Table]:
    """In topological order: parent tables first."""
    return [table for table in list_project_tables() if table.name in ARCHIVED_TABLES]


def get_file_name(table: Table) -> str:
    return f"{table.name}.jsonl"


def list_stored_columns(table: Table) -> list[Column]:
    if table.name == "users":
        return [column for column in table.columns if column.name in ("uid", "name")]
    omitted_columns = (*_OMITTED_COLUMNS, "report") if table.name == "changesets" else _OMITTED_COLUMNS
    return [column for column in table.columns if column.name not in omitted_columns]


def get_foreign_keys(table: Table) -> dict[str, Table]:
    """Map each stored foreign key column to its parent table."""
    return {column.name: key.column.table for column in list_stored_columns(table) for key in column.foreign_keys}


def is_referenced(table: Table) -> bool:
    return any(table in get_foreign_keys(child_table).values() for child_table in list_archived_tables())


def build_duplicate_error(table: Table) -> InputError:
    return InputError(f"The archive is damaged: {get_file_name(table)} holds the same row twice.")


def build_row_validator(table: Table, column_names: Collection[str] = ()) -> TypeAdapter[dict[str, Any]]:
    columns = [table.c[name] for name in column_names] or list_stored_columns(table)
    fields = {column.name: _get_column_type(column) for column in columns}
    row_type = TypedDict("Row", fields)  # type: ignore[misc]
    return TypeAdapter(with_config(ConfigDict(strict=True, allow_inf_nan=False))(row_type))  # type: ignore[arg-type]


def _get_column_type(column: Column) -> Any:
    value_type: Any
    if isinstance(column.type, Enum):
        value_type = Literal[tuple(column.type.enums)]
    elif isinstance(column.type, JSON):
        value_type = JsonValue if column.table.name == "field_changes" else dict | list
    else:
        value_type = _CONSTRAINED_TYPES.get(column.type.python_type, column.type.python_type)
    return value_type | None if column.nullable else value_type
