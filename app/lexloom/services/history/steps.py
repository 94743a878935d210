"""Steps, the review API's name for the changesets that change many pairs."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Select, exists, func, select
from sqlalchemy.orm import Session

from lexloom.common.errors import NotFoundError
from lexloom.storage.tables.changesets import Changeset, ReversalTarget
from lexloom.storage.tables.pairs import IS_PAIR_VISIBLE, Pair
from lexloom.storage.tables.reviews import PairVersion

_STEP_KINDS = ("occurrences", "approval", "link_import", "pairs")
_IS_PERIOD_UNDO = (Changeset.kind == "undo") & Changeset.summary.like("Undid % by %")


def get_step(session: Session, project_id: int, step_id: int) -> Changeset:
    if not (step := session.scalar(_select_steps(project_id).where(Changeset.id == step_id))):
        raise NotFoundError("This project has no such step.")
    return step


def list_recent_steps(session: Session, project_id: int, limit: int = 10) -> Sequence[Changeset]:
    query = _select_steps(project_id).where(exists().where(PairVersion.changeset_id == Changeset.id))
    return session.scalars(query.order_by(Changeset.created_at.desc()).limit(limit)).all()


def count_step_pairs(session: Session, step: Changeset) -> int:
    return session.scalar(select(func.count()).where(PairVersion.changeset_id == step.id)) or 0


def load_undo_time(session: Session, step: Changeset) -> datetime | None:
    """An undo is undone by a reversal of its targets."""
    if step.state != "undone":
        return None
    target_ids = select(ReversalTarget.changeset_id).filter_by(reversal_id=step.id) if step.is_reversal else [step.id]
    query = select(func.max(Changeset.created_at)).join(ReversalTarget, ReversalTarget.reversal_id == Changeset.id)
    return session.scalar(query.where(ReversalTarget.changeset_id.in_(target_ids)))


def _select_steps(project_id: int) -> Select:
    """A decision on pairs that are all removed is omitted, since its summary quotes their words."""
    has_visible_pair = exists().where(
        PairVersion.changeset_id == Changeset.id, Pair.id == PairVersion.pair_id + 0, IS_PAIR_VISIBLE
    )
    return select(Changeset).where(
        Changeset.project_id == project_id,
        Changeset.kind.in_(_STEP_KINDS) | _IS_PERIOD_UNDO,
        Changeset.state != "hidden",
        (Changeset.kind != "occurrences") | (Changeset.change_count == 0) | has_visible_pair,
    )
