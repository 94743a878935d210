"""Load pairs with their current links: manual links where there are any, else machine links."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session

from lexloom.services.corpus.current_run import load_machine_links
from lexloom.services.corpus.pairs import build_visible_pair_filter, get_pair
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.services.review.pair_state import Approval, PairState, TokenizedSentence
from lexloom.services.review.serialization import deserialize_links
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.reviews import PairVersion, Review
from lexloom.text.profile import ProfilePair

IS_TRAINING_EVIDENCE = (Review.status == "approved") & ~Review.bulk
IS_PUBLISHED_VERSION = (Review.pair_id == PairVersion.pair_id) & (Review.version >= PairVersion.version)
"""A join condition that omits the versions that a job has staged."""


class ReviewedPair(NamedTuple):
    pair: Pair
    review: Review | None
    state: PairState

    @property
    def version(self) -> int:
        return self.review.version if self.review else 0


def get_reviewed_pair(session: Session, project_id: int, pair_id: int) -> ReviewedPair:
    return attach_reviews(session, project_id, [get_pair(session, project_id, pair_id)])[0]


def attach_reviews(session: Session, project_id: int, pairs: Sequence[Pair]) -> list[ReviewedPair]:
    """Load the review and the machine links of each pair. Intended for one page of pairs."""
    rows = session.scalars(select(Review).where(Review.pair_id.in_([pair.id for pair in pairs])))
    reviews, packed_links = {review.pair_id: review for review in rows}, load_machine_links(session, project_id, pairs)
    profiles = load_profiles(session, project_id)
    return [
        ReviewedPair(
            pair, review, build_stored_state(pair, review, profiles).with_machine_links(packed_links.get(pair.id))
        )
        for pair, review in ((pair, reviews.get(pair.id)) for pair in pairs)
    ]


def count_approved_pairs(session: Session, project_id: int) -> int:
    """Count the individually approved pairs that are not excluded."""
    return session.scalar(select_from_reviews(project_id, func.count()).where(IS_TRAINING_EVIDENCE)) or 0


def select_from_reviews(project_id: int, *columns: Any) -> Select:
    """Select `columns` from the reviews of the project's visible, non-excluded pairs."""
    # `+ 0` makes `reviews` the outer table, so the cost is independent of the corpus size.
    query = select(*columns).select_from(Review).join(Pair, Pair.id == Review.pair_id + 0)
    return query.where(Review.project_id == project_id, build_visible_pair_filter(project_id), ~Pair.excluded)


def iter_stored_states(
    session: Session, project_id: int, profiles: ProfilePair, *conditions: ColumnElement[bool]
) -> Iterator[tuple[int, PairState]]:
    """Yield the id and stored state of each reviewed pair, without the current run's links."""
    query = select_from_reviews(project_id, Pair, Review).where(*conditions).order_by(Review.pair_id)
    for pair, review in session.execute(query.execution_options(yield_per=500)):
        yield pair.id, build_stored_state(pair, review, profiles)


def build_stored_state(pair: Pair, review: Review | None, profiles: ProfilePair) -> PairState:
    source, target = (
        TokenizedSentence(pair.source, profiles[0], pair.source_spans),
        TokenizedSentence(pair.target, profiles[1], pair.target_spans),
    )
    if not review:
        return PairState(source, target, excluded=pair.excluded)
    approval: Approval | None = ("bulk" if review.bulk else "person") if review.status == "approved" else None
    annotations = deserialize_links(review.links, source, target)
    return PairState(source, target, annotations, approval, review.flagged, review.note, pair.excluded)
