"""Undo and redo by the id of a lexicon change, which is not that of its changeset."""

from lexloom.services.access_control.commands import Command
from lexloom.services.history.reversal import reverse_changeset
from lexloom.services.lexicon.repository.changes import get_change
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.entries import LexiconChange
from lexloom.storage.tables.jobs import Job


def reverse_change(
    command: Command, change_id: int, *, is_redo: bool, allow_job: bool
) -> tuple[LexiconChange, Changeset | Job | None]:
    """Return the change in its new state, and the reversal's changeset or job. That is None if it had that state."""
    with command.store.read() as session:
        change = get_change(session, command.project_id, change_id)
    if (change.state == "applied") == is_redo:
        return change, None
    result = reverse_changeset(command, change.changeset_id or 0, is_redo=is_redo, allow_job=allow_job)
    with command.store.read() as session:
        return get_change(session, command.project_id, change_id), result
