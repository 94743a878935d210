"""The lexicon's changes. Each belongs to a changeset, and mirrors its state so that reads need no further join."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lexloom.common.errors import NotFoundError
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.change_log.changesets import ensure_changeset
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.accounts import User
from lexloom.storage.tables.entries import ChangeKind, LexiconChange, StoredChangeKind

_IS_LISTED = (LexiconChange.state != "hidden") & (LexiconChange.kind != "replay")


class Authorship(NamedTuple):
    name: str
    created_at: datetime


def get_lexicon_revision(session: Session, project_id: int) -> int:
    """Return a counter that increases with every change, undo and redo."""
    return session.scalar(select(func.max(LexiconChange.revision)).where(LexiconChange.project_id == project_id)) or 0


def begin_change(
    session: Session, *, project_id: int, author_id: int, kind: StoredChangeKind, summary: str
) -> LexiconChange:
    """Create a hidden change, which a job fills in batches and then publishes."""
    revision = get_lexicon_revision(session, project_id)
    change = LexiconChange(project_id=project_id, author_id=author_id, kind=kind, summary=summary, revision=revision)
    session.add(change)
    session.flush()
    return change


def record_change(context: CommandContext, kind: ChangeKind, summary: str, **details: Any) -> LexiconChange:
    change = LexiconChange(
        project_id=context.project_id, author_id=context.user_id, kind=kind, summary=summary, details=details
    )
    publish_change(context, change)
    return change


def publish_change(context: CommandContext, change: LexiconChange, change_count: int = 1) -> None:
    """Apply `change` as part of the command's changeset."""
    change.changeset_id = ensure_changeset(context, change.kind, change.summary, change_count).id
    apply_change(context.session, change)


def apply_change(session: Session, change: LexiconChange) -> None:
    change.revision, change.state = get_lexicon_revision(session, change.project_id) + 1, "applied"
    session.add(change)
    session.flush()


def get_change(session: Session, project_id: int, change_id: int) -> LexiconChange:
    if not (
        change := session.scalar(select(LexiconChange).filter_by(id=change_id, project_id=project_id).where(_IS_LISTED))
    ):
        raise NotFoundError("This project's lexicon has no such change.")
    return change


def find_latest_applied_change(
    session: Session, project_id: int, author_id: int, *, skip_answers: bool = False
) -> LexiconChange | None:
    """`skip_answers` ignores the changes that accept or decline a correction's proposals."""
    query = select(LexiconChange).filter_by(project_id=project_id, author_id=author_id, state="applied")
    if skip_answers:
        query = query.where(func.json_extract(LexiconChange.details, "$.is_answer").is_(None))
    return session.scalar(query.where(_IS_LISTED).order_by(LexiconChange.id.desc()).limit(1))


def load_authorships(session: Session, change_ids: Iterable[int]) -> dict[int, Authorship]:
    query = select(LexiconChange.id, User.name, LexiconChange.created_at).join(User, User.id == LexiconChange.author_id)
    rows = session.execute(query.where(build_in_clause(LexiconChange.id, change_ids)))
    return {change_id: Authorship(name, created_at) for change_id, name, created_at in rows}


def list_changes(session: Session, project_id: int, *, offset: int, limit: int) -> Sequence[LexiconChange]:
    """Newest first."""
    query = select(LexiconChange).where(LexiconChange.project_id == project_id, _IS_LISTED)
    return session.scalars(query.order_by(LexiconChange.id.desc()).offset(offset).limit(limit)).all()
