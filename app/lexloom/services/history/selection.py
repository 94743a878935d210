"""Select the changesets that an undo or redo applies to, and check the user's permission for them."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import ScalarSelect, select
from sqlalchemy.orm import Session, aliased

from lexloom.common.errors import ConflictError
from lexloom.services.access_control.permissions import Action, ProjectAccess
from lexloom.services.change_log.changesets import get_changeset
from lexloom.services.change_log.reversals import FieldOutcome
from lexloom.services.history.periods import Period
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.accounts import User
from lexloom.storage.tables.changesets import REVERSAL_KINDS, Changeset, ReversalTarget

_MANAGER_KINDS: frozendict[str, Action] = frozendict(text_import="manage_text", project="change_settings")
"""Kinds that everyone's work depends on, with the action that reversing one also needs."""


class Selection(NamedTuple):
    changeset_ids: frozenset[int]
    is_redo: bool
    skipped: tuple[FieldOutcome, ...] = ()
    """Report items for requested changesets that are left as they are."""
    person_name: str = ""


def select_changeset(session: Session, project_id: int, changeset_id: int, is_redo: bool) -> Selection:
    """An undo or redo stands for its targets: undoing an undo applies them again."""
    changeset = get_changeset(session, project_id, changeset_id)
    if (changeset.state == "applied") == is_redo:
        raise ConflictError("That change is already in force." if is_redo else "That change has already been undone.")
    if not changeset.is_reversal:
        return Selection(frozenset({changeset.id}), is_redo)
    will_apply = (changeset.kind == "redo") == is_redo
    query = select(Changeset.id, Changeset.state, build_latest_reversal_id())
    query = query.where(Changeset.id.in_(select(ReversalTarget.changeset_id).filter_by(reversal_id=changeset.id)))
    target_ids, skipped = set(), []
    for target_id, state, latest_reversal_id in session.execute(query):
        if (state == "applied") != will_apply and (is_redo or latest_reversal_id == changeset.id):
            target_ids.add(target_id)
        else:
            skipped.append(_build_skipped_item(target_id, later_changeset_id=latest_reversal_id))
    if not target_ids:
        raise ConflictError(f"Those changes are already {'in force' if will_apply else 'undone'}.")
    return Selection(frozenset(target_ids), will_apply, tuple(skipped))


def select_period(session: Session, project_id: int, person_id: int, period: Period) -> Selection:
    """Select the applied changesets that `person_id` made or redid in `period`, except those of `_MANAGER_KINDS`.

    Raise ConflictError if there is none.
    """
    is_in_period = (
        (Changeset.project_id == project_id)
        & (Changeset.author_id == person_id)
        & Changeset.created_at.between(*period)
        & (Changeset.change_count > 0)
    )
    rows = session.execute(select(Changeset.id, Changeset.kind, Changeset.state).where(is_in_period)).all()
    kinds = {changeset_id: kind for changeset_id, kind, state in rows if state == "applied"}
    own_ids = {changeset_id for changeset_id, *_ in rows}
    skipped = []
    for reversal_id in [changeset_id for changeset_id, kind in kinds.items() if kind in REVERSAL_KINDS]:
        target_ids = select_changeset(session, project_id, reversal_id, is_redo=False).changeset_ids
        if kinds.pop(reversal_id) == "redo":
            query = select(Changeset.id, Changeset.kind).where(build_in_clause(Changeset.id, target_ids))
            kinds |= dict(session.execute(query).all())
        elif not target_ids <= own_ids:
            reason = "It undid changes from outside this selection. Undo it on its own to bring them back."
            skipped.append(_build_skipped_item(reversal_id, reason=reason))
    for changeset_id in [changeset_id for changeset_id, kind in kinds.items() if kind in _MANAGER_KINDS]:
        del kinds[changeset_id]
        reason = "Everyone's work depends on the project's text and settings. Undo it on its own."
        skipped.append(_build_skipped_item(changeset_id, reason=reason))
    if not kinds:
        reason = " Added text, settings and undos are undone one by one." if skipped else ""
        raise ConflictError(f"That person has no change in force to undo in that period.{reason}")
    return Selection(frozenset(kinds), False, tuple(skipped), session.get_one(User, person_id).name)


def list_required_actions(session: Session, user_id: int, changeset_ids: Iterable[int]) -> list[Action]:
    """A changeset is the user's own if they made it, and also its latest undo or redo."""
    reversal = aliased(Changeset)
    query = select(Changeset.kind, Changeset.author_id, reversal.kind, reversal.author_id).select_from(Changeset)
    query = query.outerjoin(reversal, reversal.id == build_latest_reversal_id())
    actions: set[Action] = set()
    for kind, author_id, reversal_kind, reversal_author_id in session.execute(
        query.where(build_in_clause(Changeset.id, changeset_ids)).distinct()
    ):
        is_own = author_id == user_id and (reversal_kind is None or reversal_author_id == user_id)
        actions.add("undo_own_changes" if is_own else "undo_others_changes")
        if kind in _MANAGER_KINDS:
            actions.add(_MANAGER_KINDS[kind])
    return sorted(actions, reverse=True)


def can_reverse(session: Session, access: ProjectAccess, changeset: Changeset) -> bool:
    """Whether to offer a button. Only the latest undo or redo of a changeset can be undone, and none can be redone."""
    if not access.can("undo_own_changes") or (changeset.is_reversal and changeset.state != "applied"):
        return False
    if access.can("undo_others_changes"):
        return True
    if changeset.author_id != access.user.id:
        return False
    selection = select_changeset(session, access.project.id, changeset.id, is_redo=changeset.state == "undone")
    return all(map(access.can, list_required_actions(session, access.user.id, selection.changeset_ids)))


def build_latest_reversal_id() -> ScalarSelect[int]:
    """Build the id of the latest undo or redo of the enclosing query's `Changeset`, or NULL."""
    target = aliased(ReversalTarget)
    # A job creates its changeset before it is applied, so only the target rows are in the order of application.
    query = select(target.reversal_id).where(target.changeset_id == Changeset.id).order_by(target.id.desc()).limit(1)
    return query.correlate(Changeset).scalar_subquery()


def _build_skipped_item(changeset_id: int, later_changeset_id: int | None = None, reason: str = "") -> FieldOutcome:
    return FieldOutcome(f"Change {changeset_id}", "", f"/history/{changeset_id}", None, later_changeset_id, reason)
