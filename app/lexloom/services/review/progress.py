"""Review progress statistics."""

from dataclasses import dataclass

from sqlalchemy import func
from sqlalchemy.orm import Session

from lexloom.services.corpus.pairs import count_pairs
from lexloom.services.review.reviewed_pairs import IS_TRAINING_EVIDENCE, select_from_reviews
from lexloom.storage.tables.reviews import Review


@dataclass(frozen=True)
class ReviewProgress:
    pairs: int
    approved: int
    approved_in_bulk: int
    in_progress: int
    flagged: int
    machine_links_kept: float | None
    """The fraction of machine links left unchanged in individually approved pairs."""


def compute_review_progress(session: Session, project_id: int) -> ReviewProgress:
    approved, in_bulk, in_progress, flagged, proposed_count, retained_count = session.execute(
        select_from_reviews(
            project_id,
            func.count().filter(IS_TRAINING_EVIDENCE),
            func.count().filter(Review.bulk),
            func.count().filter(Review.status == "in_progress"),
            func.count().filter(Review.flagged),
            func.sum(Review.machine_offered).filter(IS_TRAINING_EVIDENCE),
            func.sum(Review.machine_kept).filter(IS_TRAINING_EVIDENCE),
        )
    ).one()
    retained_fraction = retained_count / proposed_count if proposed_count else None
    return ReviewProgress(count_pairs(session, project_id), approved, in_bulk, in_progress, flagged, retained_fraction)
