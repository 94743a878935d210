"""Review queues. A user holds a claim on the pair being edited, which excludes it from other users' queues."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from sqlalchemy import ColumnElement, Select, delete, exists, func, select
from sqlalchemy.orm import InstrumentedAttribute, Session

from lexloom.services.access_control.commands import CommandContext
from lexloom.services.corpus.current_run import get_current_run
from lexloom.services.corpus.pair_search import select_ids_with_phrases
from lexloom.services.corpus.pairs import build_visible_pair_filter, get_pair
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.services.review.reviewed_pairs import IS_TRAINING_EVIDENCE
from lexloom.storage.tables.accounts import User
from lexloom.storage.tables.base import get_utc_now
from lexloom.storage.tables.batches import ReviewBatch, ReviewBatchPair
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.reviews import QueueRank, Review, ReviewClaim

QueueName = Literal["useful", "order", "flagged", "word", "suspect", "random", "batch"]

CLAIM_LIFETIME = timedelta(minutes=15)


@dataclass(frozen=True)
class QueueQuery:
    name: QueueName = "useful"
    word: str = ""
    after: int = 0
    """Queues in corpus order continue after this pair id, then wrap around."""
    skip: Sequence[int] = ()


def claim_next_pair(context: CommandContext, queue: QueueQuery) -> int | None:
    """The write lock prevents two users from claiming the same pair."""
    session, project_id, user_id = context.session, context.project_id, context.user_id
    if pair_id := next(iter(list_next_pair_ids(session, project_id, user_id, queue, 1)), None):
        _acquire_claim(session, pair_id, user_id)
    return pair_id


def claim_pair(context: CommandContext, pair_id: int) -> str | None:
    return _acquire_claim(context.session, get_pair(context.session, context.project_id, pair_id).id, context.user_id)


def list_next_pair_ids(
    session: Session, project_id: int, user_id: int, queue: QueueQuery, limit: int, *conditions: ColumnElement[bool]
) -> list[int]:
    """Return the queue's next pair ids, excluding pairs claimed by or assigned to another user."""
    is_claimed = exists().where(
        ReviewClaim.pair_id == Pair.id, ReviewClaim.user_id != user_id, ReviewClaim.expires_at > get_utc_now()
    )
    is_assigned = exists().where(
        ReviewBatchPair.pair_id == Pair.id,
        ReviewBatch.id == ReviewBatchPair.batch_id,
        ReviewBatch.assignee_id != user_id,
    )
    filters = [~is_claimed, ~is_assigned.correlate(Pair), Pair.id.not_in(queue.skip), *conditions]
    if queue.name != "flagged":
        is_approved = exists().where(Review.pair_id == Pair.id, IS_TRAINING_EVIDENCE)
        filters += [~Pair.excluded, ~is_approved, func.coalesce(Pair.problem, "").not_in(("one_sided", "too_long"))]
    pair_ids: dict[int, None] = {}
    for candidates in _iter_candidate_queries(session, project_id, user_id, queue):
        pair_ids |= dict.fromkeys(session.scalars(candidates.where(*filters).limit(limit)))
        if len(pair_ids) >= limit:
            break
    return list(pair_ids)[:limit]


def _acquire_claim(session: Session, pair_id: int, user_id: int) -> str | None:
    """Acquire or renew a claim. If another user holds it, leave it unchanged and return that user's name."""
    session.execute(delete(ReviewClaim).where(ReviewClaim.expires_at <= get_utc_now()))
    claim = session.get(ReviewClaim, pair_id) or ReviewClaim(pair_id=pair_id, user_id=user_id)
    if claim.user_id != user_id:
        return session.get_one(User, claim.user_id).name
    claim.expires_at = get_utc_now() + CLAIM_LIFETIME
    session.add(claim)
    return None


def _iter_candidate_queries(session: Session, project_id: int, user_id: int, queue: QueueQuery) -> Iterator[Select]:
    """Yield queries for pair ids, in priority order."""
    all_pair_ids = select(Pair.id).where(build_visible_pair_filter(project_id)).order_by(Pair.id)
    after = queue.after
    match queue.name:
        case "useful" | "suspect":
            if run := get_current_run(session, project_id):
                ranked_ids = _select_referenced_pairs(project_id, QueueRank.pair_id).order_by(None)
                yield ranked_ids.where(QueueRank.run_id == run.id, QueueRank.queue == queue.name).order_by(
                    QueueRank.rank
                )
            queries = [all_pair_ids] if queue.name == "useful" else []
        case "flagged":
            queries = [
                _select_referenced_pairs(project_id, Review.pair_id).where(
                    Review.project_id == project_id, Review.flagged
                )
            ]
        case "word":
            queries = [
                select_ids_with_phrases(project_id, load_profiles(session, project_id), source=queue.word),
                select_ids_with_phrases(project_id, load_profiles(session, project_id), target=queue.word),
            ]
        case "random":
            first_id, last_id = (
                session.scalar(all_pair_ids.order_by(None).order_by(ordering).limit(1))
                for ordering in (Pair.id, Pair.id.desc())
            )
            after, queries = random.randint(first_id or 1, last_id or 1) - 1, [all_pair_ids]
        case "batch":
            batch_ids = select(ReviewBatch.id).filter_by(project_id=project_id, assignee_id=user_id)
            assigned_ids = _select_referenced_pairs(project_id, ReviewBatchPair.pair_id)
            queries = [
                assigned_ids.where(ReviewBatchPair.batch_id == batch_id)
                for batch_id in session.scalars(batch_ids.order_by(ReviewBatch.id))
            ]
        case "order":
            queries = [all_pair_ids]
    for query in queries:
        yield query.where(Pair.id > after)
        yield query.where(Pair.id <= after)


def _select_referenced_pairs(project_id: int, pair_id: InstrumentedAttribute[int]) -> Select:
    """Select the pairs that the column `pair_id` references. `+ 0` makes its table the outer table."""
    query = select(Pair.id).select_from(pair_id.class_).join(Pair, Pair.id == pair_id + 0)
    return query.where(build_visible_pair_filter(project_id)).order_by(pair_id)
