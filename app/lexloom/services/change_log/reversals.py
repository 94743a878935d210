"""The interface between the undo and redo entry point and each subject's handler.

A field has the value written by the latest applied changeset that wrote it, else its original value. A reversal
(an undo or a redo) only sets whether changesets are applied, so the order of reversals does not affect the result.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy.orm import Session

from lexloom.common.progress import ProgressCallback, ignore_progress
from lexloom.storage.database import Store
from lexloom.storage.tables.changesets import Changeset, ChangesetState


@dataclass(frozen=True)
class Reversal:
    """An undo or redo in progress."""

    project_id: int
    author_id: int
    changeset_ids: frozenset[int]
    """The changesets whose state it sets. None of them is itself a reversal."""
    is_redo: bool
    staging_id: int | None = None
    """In a job, the id of its own changeset, which is hidden until `apply`. Rows may be staged under it."""
    progress: ProgressCallback = ignore_progress

    def is_applied(self, changeset_id: int, state: ChangesetState) -> bool:
        """Whether a changeset whose stored state is `state` is applied after this reversal."""
        return self.is_redo if changeset_id in self.changeset_ids else state == "applied"


class FieldOutcome(NamedTuple):
    """One field that a reversed changeset wrote."""

    subject: str
    """The object's label, such as "Pair 12" or "Entry “whare”"."""
    field: str
    """The field's label, such as "note" or "definition of sense 2"."""
    path: str = ""
    """The object's page, relative to the project's, such as "/pairs/12"."""
    pair_id: int | None = None
    """The labels are withheld while this pair is removed."""
    later_changeset_id: int | None = None
    """For an unchanged field, the later changeset that determines its value."""
    reason: str = ""
    """For an unchanged field, a sentence that gives the cause. It is required without `later_changeset_id`."""
    count: int = 1  # type: ignore[assignment]
    """The number of fields that it stands for."""


@dataclass
class ReversalReport:
    changed: list[FieldOutcome] = field(default_factory=list)
    unchanged: list[FieldOutcome] = field(default_factory=list)
    orphaned: list[FieldOutcome] = field(default_factory=list)
    """Later additions that are hidden with the undone object that holds them. A redo restores them."""


class FieldWrite[Value](NamedTuple):
    changeset_id: int
    state: ChangesetState
    value: Value


class StalePlanError(Exception):
    """Raised by `apply` to roll back and plan again, if too much has changed since the plan."""


class ReversalHandler(NamedTuple):
    """Every handler is called for every reversal, and selects its own rows by `Reversal.changeset_ids`."""

    needs_job: Callable[[Session, Reversal], bool]
    """Whether `plan` is too slow for a request, or must stage rows."""
    plan: Callable[[Store, Reversal], Any]
    """Runs outside the write lock, and changes nothing visible."""
    apply: Callable[[Session, Reversal, Any, Changeset], ReversalReport]
    """Takes the plan and the reversal's own changeset. All handlers share one short transaction, in which the
    changesets already have their new states. Whatever changed since the plan must be planned again."""


def resolve_field[Value](
    original: Value, writes: Sequence[FieldWrite[Value]], reversal: Reversal
) -> tuple[Value, int | None]:
    """Return a field's value after `reversal`, given its `writes`, oldest first.

    Also return the id of the changeset that supersedes all the reversed writes, or None if there is none.
    """
    is_superseded = True
    for write in reversed(writes):
        is_superseded &= write.changeset_id not in reversal.changeset_ids
        if reversal.is_applied(write.changeset_id, write.state):
            return write.value, write.changeset_id if is_superseded else None
    return original, None
