"""Find and settle contradictory decisions on two words that a profile, or a change of headwords, has made one.

The later decision is in force meanwhile. Nothing is stored for a collision: it follows from the rows' key histories
or from the families, so an undo of either decision or of what joined the words ends it.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, select, tuple_
from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError
from lexloom.common.sides import SIDES, Side, get_opposite_side
from lexloom.lexicon.resolver.records import VerdictRow
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.lexicon.editing.verdicts import store_verdict
from lexloom.services.lexicon.queries.verdict_collisions import VerdictCollision, find_verdict_collisions
from lexloom.services.lexicon.repository.changes import record_change
from lexloom.services.lexicon.repository.entries import build_current_version_filter
from lexloom.services.lexicon.repository.verdicts import insert_verdicts
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.services.profiles.link_collisions import list_link_collisions
from lexloom.storage.tables.accounts import User
from lexloom.storage.tables.entries import EntryTranslation, FamilyAssignment, LexiconChange, Verdict
from lexloom.storage.tables.projects import Project

DecisionKind = Literal["approved", "rejected", "suggested", "entry", "family", "part_of_speech"]
type _Row = Verdict | EntryTranslation | FamilyAssignment


class Decision(NamedTuple):
    """A verdict on `text` as `related_text`, an entry that says so, or the assignment of `text` to a headword."""

    kind: DecisionKind
    text: str
    related_text: str
    author: str
    decided_at: datetime


class Collision(NamedTuple):
    id: str
    side: Side
    key: str
    current: Decision
    overridden: Decision


def list_collisions(session: Session, project_id: int) -> list[Collision]:
    key_collisions = [
        Collision(
            collision_id,
            _get_side(current),
            current.key if isinstance(current, FamilyAssignment) else current.source_key,
            _describe_row(session, current),
            _describe_row(session, overridden),
        )
        for collision_id, ((current, overridden), *_) in _find_colliding_rows(session, project_id).items()
    ]
    return key_collisions + [
        Collision(
            collision_id,
            "source",
            collision.headword.key,
            *(
                Decision(status, row.source, row.target, *authorship)
                for row, status, authorship in (collision.current, collision.overridden)
            ),
        )
        for collision_id, collision in _find_headword_collisions(session, project_id).items()
    ]


def count_collisions(session: Session, project: Project) -> int:
    """Those of links are included."""
    return (
        len(_find_colliding_rows(session, project.id))
        + len(find_verdict_collisions(session, project.id))
        + len(list_link_collisions(session, project))
    )


def settle_collision(
    context: CommandContext, collision_id: str, keep: Literal["current", "overridden"]
) -> LexiconChange:
    """Record the kept decision again, for the joined word."""
    if collision := _find_headword_collisions(context.session, context.project_id).get(collision_id):
        resolver = LexiconResolver(context.session, context.project_id)
        headword = resolver.resolve_headword(collision.headword.key)
        translation = resolver.get_translation(headword, collision.translation.key)
        is_rejected = getattr(collision, keep).status == "rejected"
        return store_verdict(context, resolver, headword, translation, "rejected" if is_rejected else "approved")
    if not (row_pairs := _find_colliding_rows(context.session, context.project_id).get(collision_id)):
        raise ConflictError("These decisions no longer collide: someone has settled or undone them.")
    rows = [current if keep == "current" else overridden for current, overridden in row_pairs]
    first = rows[0]
    if isinstance(first, FamilyAssignment):
        side = _get_side(first)
        assignments = [row for row in rows if isinstance(row, FamilyAssignment)]
        keys: dict[str, Any] = {side: [row.key for row in assignments], get_opposite_side(side): []}
        value = f"under {first.headword}" if first.part_of_speech is None else f"({first.part_of_speech})"
        change = record_change(context, "family", f"Kept {first.key} {value}", **keys)
        context.session.add_all(
            FamilyAssignment(
                change_id=change.id,
                project_id=context.project_id,
                is_target=row.is_target,
                key=row.key,
                head=row.head,
                headword=row.headword,
                origin=row.origin,
                part_of_speech=row.part_of_speech,
            )
            for row in assignments
        )
        return change
    verdicts = [
        VerdictRow(row.source_key, row.target_key, row.source, row.target, _get_value(row), is_main=row is first)
        for row in rows
        if not isinstance(row, FamilyAssignment)
    ]
    change = record_change(
        context,
        "verdict",
        f"Settled {first.source} → {first.target} as {verdicts[0].status.replace('suggested', 'undecided')}",
        source=[verdict.source_key for verdict in verdicts],
        target=[verdict.target_key for verdict in verdicts],
    )
    insert_verdicts(context.session.connection(), change, verdicts)
    return change


def _find_headword_collisions(session: Session, project_id: int) -> dict[str, VerdictCollision]:
    collisions = {}
    for collision in find_verdict_collisions(session, project_id):
        identity = repr([(row.change_id, *row[:2]) for row, *_ in (collision.current, collision.overridden)])
        collisions[f"headword-{hashlib.blake2b(identity.encode(), digest_size=8).hexdigest()}"] = collision
    return collisions


def _find_colliding_rows(session: Session, project_id: int) -> dict[str, list[tuple[_Row, _Row]]]:
    """Return (current row, overridden row) pairs by collision id. One decision can have a row for each of its forms."""
    row_pairs = defaultdict(list)
    for kind, groups in (
        ("verdict", _load_verdict_groups(session, project_id)),
        ("family", _load_family_groups(session, project_id)),
    ):
        for rows in groups:
            for overridden in _iter_overridden_rows(rows):
                current = rows[-1]
                # A bulk verdict or an imported dictionary is one change with many unrelated decisions.
                is_single = all(
                    session.get_one(LexiconChange, row.change_id).kind in ("verdict", "family")
                    for row in (current, overridden)
                )
                suffix = "" if is_single else f"-{current.id}"
                row_pairs[f"{kind}-{current.change_id}-{overridden.change_id}{suffix}"].append((current, overridden))
    return {
        collision_id: sorted(pairs, key=lambda pair: not getattr(pair[0], "is_main", True))
        for collision_id, pairs in row_pairs.items()
    }


def _iter_overridden_rows(rows: Sequence[_Row]) -> Iterator[_Row]:
    """`rows` have the same keys now, and the last is in force. Yield the contrary ones that had other keys than it."""
    current = rows[-1]
    overridden_by_value: dict[str, _Row] = {}
    for name in (
        ("key_history",) if isinstance(current, FamilyAssignment) else ("source_key_history", "target_key_history")
    ):
        for digest in getattr(current, name) or ():
            latest_rows = {key: row for row in rows if (key := (getattr(row, name) or {}).get(digest)) is not None}
            overridden_by_value |= {_get_value(row): row for row in latest_rows.values()}
    # A revoked verdict is no decision, unless it hides one.
    ignored_values = {_get_value(current)} | (set() if isinstance(current, FamilyAssignment) else {"suggested"})
    if _get_value(current) == "suggested":
        overridden_by_value = {
            value: row for value, row in overridden_by_value.items() if not isinstance(row, EntryTranslation)
        }
    yield from (row for value, row in overridden_by_value.items() if value not in ignored_values)


def _load_verdict_groups(session: Session, project_id: int) -> list[list[_Row]]:
    """Entries come first in their group, since any verdict overrides them."""
    has_history = Verdict.source_key_history.is_not(None) | Verdict.target_key_history.is_not(None)
    keys = select(Verdict.source_key, Verdict.target_key).where(Verdict.project_id == project_id, has_history)
    if not session.scalar(select(keys.exists())):
        return []
    entry_query = select(EntryTranslation).where(
        ~EntryTranslation.is_reference,
        EntryTranslation.is_approved,
        tuple_(EntryTranslation.source_key, EntryTranslation.target_key).in_(keys),
        build_current_version_filter(EntryTranslation, project_id),
    )
    verdict_query = select(Verdict).where(
        tuple_(Verdict.source_key, Verdict.target_key).in_(keys.correlate(None)),
        _build_applied_filter(Verdict, project_id),
    )
    groups: defaultdict[tuple[str, str], list[_Row]] = defaultdict(list)
    for query in (entry_query, verdict_query.order_by(Verdict.change_id, Verdict.id)):
        for row in session.scalars(query):
            groups[row.source_key, row.target_key].append(row)
    return [rows for rows in groups.values() if len(rows) > 1]


def _load_family_groups(session: Session, project_id: int) -> list[list[_Row]]:
    table = FamilyAssignment
    keys = select(table.key).where(table.project_id == project_id, table.key_history.is_not(None)).correlate(None)
    groups: defaultdict[tuple[bool, str, bool], list[_Row]] = defaultdict(list)
    for row in session.scalars(
        select(table).where(table.key.in_(keys), _build_applied_filter(table, project_id)).order_by(table.id)
    ):
        if row.origin != "declined":
            groups[row.is_target, row.key, row.part_of_speech is None].append(row)
    return [rows for rows in groups.values() if len(rows) > 1]


def _build_applied_filter(table: type[Verdict | FamilyAssignment], project_id: int) -> ColumnElement[bool]:
    applied_ids = select(LexiconChange.id).filter_by(project_id=project_id, state="applied")
    return (table.project_id == project_id) & (table.change_id + 0).in_(applied_ids)


def _get_value(row: _Row) -> Any:
    if isinstance(row, FamilyAssignment):
        return row.head if row.part_of_speech is None else row.part_of_speech
    return row.status if isinstance(row, Verdict) else "approved"


def _get_side(row: _Row) -> Side:
    return SIDES[isinstance(row, FamilyAssignment) and row.is_target]


def _describe_row(session: Session, row: _Row) -> Decision:
    change = session.get_one(LexiconChange, row.change_id)
    authorship = session.get_one(User, change.author_id).name, change.created_at
    if isinstance(row, FamilyAssignment):
        text = next(iter((row.key_history or {}).values()), row.key)
        if row.part_of_speech is not None:
            return Decision("part_of_speech", text, row.part_of_speech, *authorship)
        return Decision("family", text, row.headword, *authorship)
    return Decision(row.status if isinstance(row, Verdict) else "entry", row.source, row.target, *authorship)
