"""Create and load changesets."""

from sqlalchemy.orm import Session

from lexloom.common.errors import NotFoundError
from lexloom.storage.rows import insert_row
from lexloom.storage.tables.base import get_utc_now
from lexloom.storage.tables.changesets import Changeset, ChangesetState
lazy from lexloom.services.access_control.commands import CommandContext


def create_changeset(
    session: Session,
    *,
    project_id: int,
    author_id: int,
    kind: str,
    summary: str,
    change_count: int = 1,
    state: ChangesetState = "applied",
) -> Changeset:
    """`summary` must not quote corpus text, except for the two words of an "occurrences" changeset.

    Only a job may create a "hidden" changeset: the worker deletes those, with their rows, between jobs.
    """
    changeset = Changeset(
        project_id=project_id,
        author_id=author_id,
        created_at=get_utc_now(),
        kind=kind,
        summary=summary,
        change_count=change_count,
        state=state,
    )
    return insert_row(session, changeset)


def ensure_changeset(context: CommandContext, kind: str, summary: str, change_count: int = 1) -> Changeset:
    """Return the command's changeset. The first call creates it, and later calls ignore their arguments."""
    if context.changeset is None:
        context.changeset = create_changeset(
            context.session,
            project_id=context.project_id,
            author_id=context.user_id,
            kind=kind,
            summary=summary,
            change_count=change_count,
        )
    return context.changeset


def publish_changeset(changeset: Changeset) -> None:
    """Make a hidden changeset visible, dated now."""
    changeset.state, changeset.created_at = "applied", get_utc_now()


def get_changeset(session: Session, project_id: int, changeset_id: int) -> Changeset:
    changeset = session.get(Changeset, changeset_id)
    if not changeset or changeset.project_id != project_id or changeset.state == "hidden":
        raise NotFoundError(f"This project's history has no change {changeset_id}.")
    return changeset
