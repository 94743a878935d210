"""The reviews that a run reads, and the review queues that it writes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session

from lexloom.alignment.active_learning import find_mismatched_pairs, select_informative_pairs
from lexloom.alignment.corpus import Corpus
from lexloom.alignment.links import LINK_DTYPE, Alignment, GoldLinks
from lexloom.services.corpus.pairs import build_visible_pair_filter
from lexloom.services.review.pair_state import PairState
from lexloom.services.review.reviewed_pairs import iter_stored_states
from lexloom.storage.database import Store, iter_batches
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.reviews import PairVersion, QueueRank, RunBaseline
from lexloom.text.profile import ProfilePair

MAX_QUEUE_LENGTH = 3000
"""Exceeds a team's approvals between two runs. An exhausted queue continues in corpus order."""


@dataclass(frozen=True)
class ReviewSnapshot:
    """The project's reviews in one database snapshot. `states` is keyed by corpus index."""

    pair_ids: np.ndarray
    states: dict[int, PairState]
    problem_pair_ids: Sequence[int]
    """Pairs flagged on import as copied or of unequal length."""
    last_version_id: int

    @property
    def corrections(self) -> dict[int, GoldLinks]:
        """The training evidence. Bulk approvals are excluded, because they are the machine's own links."""
        return {pair_index: state.gold for pair_index, state in self.states.items() if state.approval == "person"}

    def apply_to_alignment(self, alignment: Alignment) -> Alignment:
        """Return `alignment` with the manual links applied."""
        if not self.states:
            return alignment
        packed = list(alignment.iter_packed_links())
        for pair_index, state in self.states.items():
            packed[pair_index] = np.array(
                state.with_machine_links(packed[pair_index] or None).scored_links, LINK_DTYPE
            ).tobytes()
        return Alignment.from_packed(packed)


def load_review_snapshot(
    session: Session, project_id: int, profiles: ProfilePair, pair_ids: np.ndarray
) -> ReviewSnapshot:
    """`session` must be the one that loaded `pair_ids`."""
    states = {
        int(np.searchsorted(pair_ids, pair_id)): state
        for pair_id, state in iter_stored_states(session, project_id, profiles)
    }
    problem_query = (
        select(Pair.id)
        .where(build_visible_pair_filter(project_id), Pair.problem.in_(("copied", "unequal")))
        .limit(MAX_QUEUE_LENGTH)
    )
    return ReviewSnapshot(
        pair_ids, states, session.scalars(problem_query).all(), session.scalar(select(func.max(PairVersion.id))) or 0
    )


def store_queues(store: Store, run_id: int, corpus: Corpus, alignment: Alignment, reviews: ReviewSnapshot) -> None:
    """Rank and store the review queues of a staged run."""
    approved_indexes = [pair_index for pair_index, state in reviews.states.items() if state.approval]
    suspect_ids = dict.fromkeys(
        [
            *reviews.pair_ids[find_mismatched_pairs(corpus, alignment, MAX_QUEUE_LENGTH)].tolist(),
            *reviews.problem_pair_ids,
        ]
    )
    candidate_indexes = np.flatnonzero(~np.isin(reviews.pair_ids, list(suspect_ids)))
    useful_ids = reviews.pair_ids[
        select_informative_pairs(corpus, alignment, approved_indexes, candidate_indexes, MAX_QUEUE_LENGTH)
    ]
    queues = {"useful": useful_ids.tolist(), "suspect": list(suspect_ids)}
    rows = (
        {"run_id": run_id, "queue": queue, "rank": rank, "pair_id": pair_id}
        for queue, pair_ids in queues.items()
        for rank, pair_id in enumerate(pair_ids)
    )
    for batch in iter_batches(rows):
        with store.write_batch() as connection:
            connection.execute(insert(QueueRank), batch)
    with store.write_batch() as connection:
        connection.execute(insert(RunBaseline).values(run_id=run_id, last_version_id=reviews.last_version_id))
