"""Find and settle a pair's contradictory links on the parts of a word that a profile has joined.

The stored links still refer to the parts, until the pair is next saved. Meanwhile a link overrides a rejection.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Text, cast, or_
from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError
from lexloom.common.sides import SIDES
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.change_log.changesets import ensure_changeset
from lexloom.services.review.pair_state import PairState, TokenizedSentence
from lexloom.services.review.reviewed_pairs import build_stored_state, get_reviewed_pair, select_from_reviews
from lexloom.services.review.saving import save_pair_state
from lexloom.services.review.serialization import deserialize_links, find_overridden_groups
from lexloom.storage.cache import VersionedLruCache
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.reviews import Review

_pair_id_cache: VersionedLruCache[set[int]] = VersionedLruCache(64)


class LinkCollision(NamedTuple):
    """Each list has a source and a target text. One of `overridden_texts` is empty for a NULL alignment."""

    pair_id: int
    linked_texts: list[str]
    overridden_texts: list[str]


def list_link_collisions(session: Session, project: Project) -> list[LinkCollision]:
    """Only a change of profile creates one, so all reviews are searched just once for each profile."""
    links = cast(Review.links, Text)
    has_negative_group = or_(*(links.contains(text) for text in ('"rejected"', "[]")))
    pair_ids = _pair_id_cache.get_or_create(
        session,
        project.id,
        (project.profiles, project.swap_count),
        lambda: {collision.pair_id for collision in _iter_collisions(session, project, has_negative_group)},
    )
    return list(_iter_collisions(session, project, build_in_clause(Review.pair_id, pair_ids))) if pair_ids else []


def settle_link_collisions(context: CommandContext, pair_id: int, keep: Literal["current", "both"]) -> None:
    """Store the links on the joined words, or with "both", divide the pair's words where its links do."""
    current = get_reviewed_pair(context.session, context.project_id, pair_id)
    state, links = current.state, current.review.links if current.review else {"groups": []}
    if not (group_pairs := find_overridden_groups(links, state.source, state.target)):
        raise ConflictError("The links of this pair no longer collide: someone has saved it.")
    if keep == "both":
        source, target = (
            _divide_words(
                getattr(state, side), [span for groups in group_pairs for group in groups for span in group[side]]
            )
            for side in SIDES
        )
        state = replace(state, source=source, target=target, annotations=deserialize_links(links, source, target))
    ensure_changeset(context, "pair", "Settled colliding links of a pair")
    save_pair_state(context, current, state, "text" if keep == "both" else "links", is_forced=True)


def _iter_collisions(session: Session, project: Project, condition: ColumnElement[bool]) -> Iterator[LinkCollision]:
    profiles, query = project.profiles, select_from_reviews(project.id, Pair, Review).where(condition)
    for pair, review in session.execute(query.order_by(Review.pair_id)):
        state = build_stored_state(pair, None, profiles)
        for groups in find_overridden_groups(review.links, state.source, state.target):
            yield LinkCollision(pair.id, *(_get_group_texts(state, group) for group in groups))


def _get_group_texts(state: PairState, group: dict[str, Any]) -> list[str]:
    return [" ".join(getattr(state, side).text[start:end] for start, end in group[side]) for side in SIDES]


def _divide_words(sentence: TokenizedSentence, spans: list[list[int]]) -> TokenizedSentence:
    offsets = {offset for span in spans for offset in span}
    return sentence.with_text(
        sentence.text,
        (
            span
            for start, end in sentence.spans
            for span in pairwise(sorted({start, end, *(offset for offset in offsets if start < offset < end)}))
        ),
    )
