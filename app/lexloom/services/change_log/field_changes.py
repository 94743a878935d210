"""Record and resolve changes to the attributes of simple objects."""

from collections import defaultdict
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.services.change_log.reversals import FieldWrite, Reversal, resolve_field
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.changesets import Changeset, FieldChange
from lexloom.storage.tables.pairs import Import
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.translation import BannedPhrase, MonolingualText

type SimpleObject = Import | BannedPhrase | MonolingualText | Project

_ID_COLUMNS: frozendict[type[SimpleObject], str] = frozendict(
    {Import: "import_id", BannedPhrase: "ban_id", MonolingualText: "text_id"}
)


class ResolvedField(NamedTuple):
    row: SimpleObject
    field: str
    value: Any
    """The value after the reversal. The caller sets it."""
    later_changeset_id: int | None


def record_field_change(
    session: Session, changeset: Changeset, row: SimpleObject, field: str, *, before: Any, after: Any
) -> None:
    """Set the attribute `field` of `row` to `after`, and log the change. Both values must be JSON values.

    For a new object, `before` is the value that marks it as removed.
    """
    setattr(row, field, after)
    object_id = {} if isinstance(row, Project) else {_ID_COLUMNS[type(row)]: row.id}
    session.add(
        FieldChange(
            project_id=changeset.project_id,
            changeset_id=changeset.id,
            field=field,
            before=before,
            after=after,
            **object_id,
        )
    )


def resolve_field_changes(session: Session, reversal: Reversal) -> list[ResolvedField]:
    """Return every field that the reversed changesets wrote, with its value after `reversal`."""
    reversed_changes = select(FieldChange).where(build_in_clause(FieldChange.changeset_id, reversal.changeset_ids))
    fields_by_object = defaultdict(set)
    for change in session.scalars(reversed_changes.order_by(FieldChange.id)):
        fields_by_object[tuple(getattr(change, column) for column in _ID_COLUMNS.values())].add(change.field)
    resolved_fields = []
    for object_ids, fields in fields_by_object.items():
        tables = (key for key in zip(_ID_COLUMNS, object_ids, strict=True) if key[1])
        row = session.get_one(*next(tables, (Project, reversal.project_id)))
        query = select(FieldChange).filter_by(
            project_id=reversal.project_id, **dict(zip(_ID_COLUMNS.values(), object_ids, strict=True))
        )
        for field in sorted(fields):
            rows = session.execute(
                query.add_columns(Changeset.state)
                .join(Changeset)
                .where(FieldChange.field == field)
                .order_by(FieldChange.id)
            ).all()
            writes = [FieldWrite(change.changeset_id, state, change.after) for change, state in rows]
            resolved_fields.append(ResolvedField(row, field, *resolve_field(rows[0][0].before, writes, reversal)))
    return resolved_fields
