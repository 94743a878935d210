"""Store and load the headwords and parts of speech that people have assigned to forms."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from lexloom.common.sides import Side, get_opposite_side
from lexloom.lexicon.resolver.records import Assignment, Assignments
from lexloom.morphology.records import WordCategory
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.lexicon.repository.changes import record_change
from lexloom.storage.tables.entries import CategoryAssignment, FamilyAssignment, LexiconChange

type AssignmentRow = tuple[str, Assignment]
"""With the key of its form."""

_COLUMN_NAMES = ("head", "headword", "part_of_speech", "origin", "change_id")
"""In the order of the fields of `Assignment`."""


def load_assignments(session: Session, project_id: int, side: Side) -> Assignments:
    table = FamilyAssignment
    query = select(table.key, *(getattr(table, name) for name in _COLUMN_NAMES))
    query = query.join(LexiconChange, LexiconChange.id == table.change_id + 0).order_by(table.id)
    query = query.where(
        table.project_id == project_id, table.is_target == (side == "target"), LexiconChange.state == "applied"
    )
    headwords, parts_of_speech, declined, _ = assignments = Assignments(
        {}, {}, {}, _load_categories(session, project_id, side)
    )
    for key, head, headword, part_of_speech, origin, change_id in session.connection().execute(query).all():
        group = declined if origin == "declined" else headwords if part_of_speech is None else parts_of_speech
        group[key] = Assignment(head, headword, part_of_speech, origin, change_id)
    return assignments


def _load_categories(session: Session, project_id: int, side: Side) -> dict[str, tuple[int, WordCategory]]:
    table = CategoryAssignment
    query = select(table.key, table.change_id, table.category).order_by(table.id)
    query = query.join(LexiconChange, LexiconChange.id == table.change_id + 0).where(
        table.project_id == project_id, table.is_target == (side == "target"), LexiconChange.state == "applied"
    )
    return {key: (change_id, category) for key, change_id, category in session.connection().execute(query)}


def select_evidence(assignments: Assignments) -> dict[str, str]:
    """Return the headword keys that rules may be learned from, oldest first.

    A rule's own output is no evidence for it, and neither are the forms that moved with a corrected headword.
    """
    items = sorted(assignments.headwords.items(), key=lambda item: item[1].change_id)
    return {key: item.headword_key for key, item in items if item.origin in ("family", "correction")}


def record_assignments(
    context: CommandContext,
    side: Side,
    summary: str,
    rows: Sequence[AssignmentRow],
    keys: Iterable[str],
    translation_keys: Iterable[str] = (),
    **details: Any,
) -> LexiconChange:
    """`keys` and `translation_keys` are those of the words that the change touches, on `side` and opposite it."""
    details |= {side: list(dict.fromkeys(keys)), get_opposite_side(side): list(translation_keys)}
    change = record_change(context, "family", summary, **details)
    common_columns = {"change_id": change.id, "project_id": context.project_id, "is_target": side == "target"}
    context.session.connection().execute(
        insert(FamilyAssignment),
        [dict(zip(_COLUMN_NAMES, assignment, strict=True), key=key) | common_columns for key, assignment in rows],
    )
    return change
