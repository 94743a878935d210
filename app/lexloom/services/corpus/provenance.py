"""Track the inputs of derived results, so that a result is withheld while any of its inputs is removed."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from lexloom.storage.tables.entries import LexiconChange
from lexloom.storage.tables.pairs import Import
from lexloom.storage.tables.translation import MonolingualText

type InputKind = Literal["imports", "texts", "dictionaries"]
type InputIds = dict[InputKind, list[int]]
"""Stored as JSON with the result."""
type _InputTable = type[Import | MonolingualText | LexiconChange]

# For each kind: its table, the condition for an active row, and the condition for a removed row.
INPUT_KINDS: frozendict[str, tuple[_InputTable, ColumnElement[bool], ColumnElement[bool]]] = frozendict(
    imports=(Import, Import.state == "published", Import.state == "removed"),
    texts=(MonolingualText, ~MonolingualText.is_removed, MonolingualText.is_removed.is_(True)),
    dictionaries=(
        LexiconChange,
        (LexiconChange.kind == "import") & (LexiconChange.state == "applied"),
        (LexiconChange.kind == "import") & (LexiconChange.state == "undone"),
    ),
)


def list_input_ids(session: Session, project_id: int, *kinds: InputKind) -> InputIds:
    """Return the ids of the active inputs. Call it in the session that reads them."""
    input_ids: InputIds = {}
    for kind in kinds:
        table, is_active, _ = INPUT_KINDS[kind]
        input_ids[kind] = sorted(session.scalars(select(table.id).where(table.project_id == project_id, is_active)))
    return input_ids


def has_removed_input(
    session: Session, project_id: int, input_ids: InputIds | None, created_at: datetime, *kinds: InputKind
) -> bool:
    """Release 0.1.0 recorded no `input_ids`: its results are assumed to use every input older than `created_at`."""
    for kind in kinds:
        table, _, is_removed = INPUT_KINDS[kind]
        removed_ids = select(table.id).where(table.project_id == project_id, is_removed)
        if input_ids is None:
            if session.scalar(removed_ids.where(table.created_at <= created_at).limit(1)):
                return True
        elif not set(session.scalars(removed_ids)).isdisjoint(input_ids.get(kind, ())):
            return True
    return False
