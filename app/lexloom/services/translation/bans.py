"""Phrase pairs that users have banned from translation."""

from collections.abc import Iterable, Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from lexloom.common.errors import InputError
from lexloom.common.sides import Side, order_by_side
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.change_log.changesets import ensure_changeset
from lexloom.services.change_log.field_changes import record_field_change
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.rows import get_project_row, insert_row
from lexloom.storage.tables.base import get_utc_now
from lexloom.storage.tables.translation import BannedPhrase
from lexloom.translation.phrase_table.extraction import MAX_PHRASE_WORDS


def ban_phrase(context: CommandContext, *, source_key: str, target_key: str) -> BannedPhrase:
    """A lifted ban on the same pair is reused, so that the pair has one field in the change log."""
    if not all(0 < len(key.split()) <= MAX_PHRASE_WORDS for key in (source_key, target_key)):
        raise InputError(f"A phrase pair has from 1 to {MAX_PHRASE_WORDS} words in each language.")
    keys = {"project_id": context.project_id, "source_key": source_key, "target_key": target_key}
    query = select(BannedPhrase).filter_by(**keys).order_by(BannedPhrase.is_lifted, BannedPhrase.id.desc())
    ban = context.session.scalar(query.limit(1)) or insert_row(
        context.session, BannedPhrase(**keys, author_id=context.user_id, is_lifted=True)
    )
    if ban.is_lifted:
        ban.author_id, ban.created_at = context.user_id, get_utc_now()
        changeset = ensure_changeset(context, "ban", f"Banned {format_ban(ban)}")
        record_field_change(context.session, changeset, ban, "is_lifted", before=True, after=False)
    return ban


def revoke_ban(context: CommandContext, ban_id: int) -> None:
    session = context.session
    ban = get_project_row(session, BannedPhrase, context.project_id, ban_id, "This project has no such ban.")
    # Format 0001 stored a new row each time that a pair was banned again.
    query = _select_active_bans(ban.project_id).filter_by(source_key=ban.source_key, target_key=ban.target_key)
    for active_ban in session.scalars(query).all():
        changeset = ensure_changeset(context, "ban", f"Lifted the ban on {format_ban(ban)}")
        record_field_change(session, changeset, active_ban, "is_lifted", before=False, after=True)


def format_ban(ban: BannedPhrase) -> str:
    return f"“{ban.source_key}” as “{ban.target_key}”"


def list_bans(session: Session, project_id: int, offset: int, limit: int) -> Sequence[BannedPhrase]:
    return session.scalars(
        _select_active_bans(project_id).order_by(BannedPhrase.id.desc()).offset(offset).limit(limit)
    ).all()


def find_bans(
    session: Session, project_id: int, side: Side, keys: Iterable[str]
) -> dict[tuple[str, str], BannedPhrase]:
    """Return the active bans on `keys`, indexed by (key on `side`, key on the opposite side)."""
    column = order_by_side(side, BannedPhrase.source_key, BannedPhrase.target_key)[0]
    bans = session.scalars(_select_active_bans(project_id).where(build_in_clause(column, keys)))
    return {order_by_side(side, ban.source_key, ban.target_key): ban for ban in bans}


def load_banned_pairs(session: Session, project_id: int, side: Side) -> set[tuple[str, str]]:
    """Return (key on `side`, key on the opposite side) for every active ban."""
    return {
        order_by_side(side, ban.source_key, ban.target_key) for ban in session.scalars(_select_active_bans(project_id))
    }


def _select_active_bans(project_id: int) -> Select:
    return select(BannedPhrase).where(BannedPhrase.project_id == project_id, ~BannedPhrase.is_lifted)
