"""Batches of pairs assigned to one annotator. Other users' queues exclude them until the batch is deleted."""

from typing import Literal, NamedTuple

from sqlalchemy import exists, func, insert, select
from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError, InputError
from lexloom.services.access_control.commands import Command, CommandContext
from lexloom.services.access_control.members import get_member
from lexloom.services.access_control.permissions import is_permitted
from lexloom.services.corpus.pairs import build_visible_pair_filter
from lexloom.services.review.queues import QueueQuery, list_next_pair_ids
from lexloom.services.review.reviewed_pairs import IS_TRAINING_EVIDENCE
from lexloom.storage.rows import get_project_row, insert_row
from lexloom.storage.tables.accounts import User
from lexloom.storage.tables.batches import ReviewBatch, ReviewBatchPair
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.reviews import Review

BatchQueue = Literal["useful", "order", "random", "word", "suspect"]

QUEUE_TITLES: frozendict[BatchQueue, str] = frozendict(
    {
        "useful": "Those that teach the most",
        "order": "The next in order",
        "random": "A random sample",
        "word": "Those with a word",
        "suspect": "Doubtful translations",
    }
)


class BatchProgress(NamedTuple):
    batch: ReviewBatch
    assignee: str
    pairs: int
    finished: int
    """The number of pairs that are individually approved or excluded."""


def assign_batch(command: Command, *, assignee_id: int, queue: BatchQueue, word: str, size: int) -> ReviewBatch:
    if queue == "word" and not word.strip():
        raise InputError("Type the word that the pairs should contain.")
    project_id = command.project_id
    is_unassigned = ~exists().where(ReviewBatchPair.pair_id == Pair.id).correlate(Pair)
    # The search is slow in a large project, so it runs before the write transaction.
    with command.store.read() as session:
        pair_ids = list_next_pair_ids(session, project_id, assignee_id, QueueQuery(queue, word), size, is_unassigned)
    with command.open_transaction() as context:
        session = context.session
        if not is_permitted(get_member(session, project_id, assignee_id).role, "edit_pairs"):
            raise ConflictError("A viewer cannot correct links. Make them an annotator first.")
        if not (pair_ids := list(session.scalars(select(Pair.id).where(Pair.id.in_(pair_ids), is_unassigned)))):
            raise ConflictError("No such pairs are left: they are all approved or in other batches.")
        title = f"Those with “{word.strip()}”" if queue == "word" else QUEUE_TITLES[queue]
        batch = insert_row(
            session, ReviewBatch(project_id=project_id, author_id=command.user_id, assignee_id=assignee_id, title=title)
        )
        session.connection().execute(
            insert(ReviewBatchPair), [{"batch_id": batch.id, "pair_id": pair_id} for pair_id in pair_ids]
        )
    return batch


def list_batches(session: Session, project_id: int) -> list[BatchProgress]:
    """Newest first."""
    is_finished = Pair.excluded | exists().where(Review.pair_id == Pair.id, IS_TRAINING_EVIDENCE)
    query = (
        select(ReviewBatch, User.name, func.count(), func.count().filter(is_finished))
        .join(User, User.id == ReviewBatch.assignee_id)
        .join(ReviewBatchPair, ReviewBatchPair.batch_id == ReviewBatch.id)
        .join(Pair, Pair.id == ReviewBatchPair.pair_id + 0)  # `+ 0` makes `batches` the outer table.
        .where(ReviewBatch.project_id == project_id, build_visible_pair_filter(project_id))
        .group_by(ReviewBatch.id)
    )
    return [BatchProgress(*row) for row in session.execute(query.order_by(ReviewBatch.id.desc()))]


def delete_batch(context: CommandContext, batch_id: int) -> None:
    """Changes made to the batch's pairs are retained."""
    message = "This project has no such batch."
    context.session.delete(get_project_row(context.session, ReviewBatch, context.project_id, batch_id, message))
