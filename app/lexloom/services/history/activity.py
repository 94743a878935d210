"""List a project's changesets, and count each person's."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, distinct, func, select
from sqlalchemy.orm import Session

from lexloom.services.corpus.pairs import build_visible_pair_filter
from lexloom.services.history.periods import Period
from lexloom.services.history.selection import build_latest_reversal_id
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.accounts import User
from lexloom.storage.tables.changesets import REVERSAL_KINDS, Changeset, ReversalTarget
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.reviews import PairVersion

Subject = Literal["all", "pairs", "lexicon", "text", "translator", "settings", "undo"]

_KINDS_BY_SUBJECT: frozendict[Subject, tuple[str, ...]] = frozendict(
    {
        "pairs": ("pair", "pairs", "occurrences", "approval", "link_import"),
        "lexicon": ("verdict", "bulk", "entry", "family", "import", "alphabet"),
        "text": ("text_import", "saved_translation"),
        "translator": ("ban", "text"),
        "settings": ("project",),
        "undo": REVERSAL_KINDS,
    }
)


@dataclass
class Contribution:
    user_id: int
    name: str
    pairs_changed: int = 0
    pairs_approved: int = 0
    lexicon_changes: int = 0
    changes: int = 0


class HistoryEntry(NamedTuple):
    changeset: Changeset
    author_name: str | None
    summary: str
    """Unlike the changeset's, it quotes no removed text."""
    pair: Pair | None
    """The pair of a single-pair edit, unless it is removed."""
    latest_reversal_id: int | None
    target_id: int | None
    """For an undo or redo of a single changeset, that changeset."""


def list_contributions(session: Session, project_id: int, period: Period) -> list[Contribution]:
    is_listed = _build_listed_filter(project_id, period)
    is_lexicon_change = Changeset.kind.in_(_KINDS_BY_SUBJECT["lexicon"]) & (Changeset.state == "applied")
    change_query = select(User.id, User.name, func.count().filter(is_lexicon_change), func.count()).join(Changeset)
    contributions = {
        user_id: Contribution(user_id, name, lexicon_changes=lexicon_count, changes=change_count)
        for user_id, name, lexicon_count, change_count in session.execute(
            change_query.where(is_listed).group_by(User.id)
        )
    }
    pair_count = func.count(distinct(PairVersion.pair_id))
    pair_query = select(Changeset.author_id, pair_count, pair_count.filter(PairVersion.action == "approve"))
    pair_query = pair_query.join(PairVersion).where(is_listed, PairVersion.version > 0).group_by(Changeset.author_id)
    for user_id, changed_count, approved_count in session.execute(pair_query):
        if user_id and (contribution := contributions.get(user_id)):
            contribution.pairs_changed, contribution.pairs_approved = changed_count, approved_count
    return sorted(contributions.values(), key=lambda contribution: contribution.name.casefold())


def list_authors(session: Session, project_id: int) -> Sequence[User]:
    has_changes = select(Changeset.id).where(_build_listed_filter(project_id), Changeset.author_id == User.id).exists()
    return session.scalars(select(User).where(has_changes).order_by(User.name)).all()


def list_history(
    session: Session,
    project_id: int,
    period: Period,
    *,
    author_id: int | None = None,
    subject: Subject = "all",
    offset: int = 0,
    limit: int = 50,
) -> list[HistoryEntry]:
    """Newest first. Changesets of unknown time come last, and only if `period` has no start."""
    query = select(Changeset.id).where(_build_listed_filter(project_id, period))
    if author_id:
        query = query.where(Changeset.author_id == author_id)
    if subject != "all":
        query = query.where(Changeset.kind.in_(_KINDS_BY_SUBJECT[subject]))
    query = query.order_by(Changeset.created_at.desc(), Changeset.id.desc())
    changeset_ids = session.scalars(query.offset(offset).limit(limit)).all()
    entries = load_history_entries(session, project_id, changeset_ids)
    return [entries[changeset_id] for changeset_id in changeset_ids]


def load_history_entries(session: Session, project_id: int, changeset_ids: Sequence[int]) -> dict[int, HistoryEntry]:
    # `project_id + 0` disables its index, so that SQLite looks the ids up.
    query = select(Changeset, User.name, build_latest_reversal_id()).outerjoin(User)
    query = query.where(Changeset.project_id + 0 == project_id, build_in_clause(Changeset.id, changeset_ids))
    entries = {}
    for changeset, author_name, latest_reversal_id in session.execute(query).all():
        summary, pair, target_id = changeset.summary, None, None
        if changeset.kind in ("pair", "occurrences"):
            pair_ids = select(PairVersion.pair_id).filter_by(changeset_id=changeset.id)
            is_visible = select(Pair.id).where(Pair.id == PairVersion.pair_id, build_visible_pair_filter(project_id))
            pair_id = session.scalar(pair_ids.where(is_visible.exists()).limit(1))
            if not pair_id:
                summary = f"{summary if changeset.kind == 'pair' else 'Decided a link'} (in removed text)"
            elif changeset.kind == "pair":
                pair = session.get_one(Pair, pair_id)
        elif changeset.is_reversal and changeset.change_count == 1:
            target_id = session.scalar(select(ReversalTarget.changeset_id).filter_by(reversal_id=changeset.id))
        entries[changeset.id] = HistoryEntry(changeset, author_name, summary, pair, latest_reversal_id, target_id)
    return entries


def _build_listed_filter(project_id: int, period: Period | None = None) -> ColumnElement[bool]:
    condition = (Changeset.project_id == project_id) & (Changeset.state != "hidden") & (Changeset.change_count > 0)
    if not period:
        return condition
    if period.since > datetime.min:
        return condition & Changeset.created_at.between(*period)
    return condition & (func.coalesce(Changeset.created_at, period.until) <= period.until)
