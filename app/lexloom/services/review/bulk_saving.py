"""Change many pairs atomically: prepare and stage their versions outside the write lock, then publish them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, delete, select
from sqlalchemy.orm import Session

from lexloom.common.progress import ProgressCallback, ignore_progress
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.change_log.changesets import create_changeset
from lexloom.services.corpus.current_run import get_current_run, load_machine_links
from lexloom.services.review.count_deltas import KeyPair, record_count_deltas
from lexloom.services.review.pair_state import PairState
from lexloom.services.review.reviewed_pairs import ReviewedPair, attach_reviews
from lexloom.services.review.saving import PreparedSave, insert_versions, prepare_save, update_current_states
from lexloom.storage.database import Store, iter_batches
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.pairs import IS_PAIR_REMOVED, Pair
from lexloom.storage.tables.reviews import PairVersion, Review, ReviewAction

MAX_PAIRS_PER_REQUEST = 500
"""A change to more pairs runs as a job."""
_PAIRS_PER_BATCH = 100

type BatchEditor[Outcome] = Callable[[Session, list[ReviewedPair]], Iterable[tuple[PairState, Outcome]]]
"""Returns the new state of each pair, with what the caller reports about it."""


@dataclass
class BulkSave[Outcome]:
    """Call `prepare_pairs`, then `publish_pairs`. `outcomes` is keyed by pair id, and is final after both."""

    project_id: int
    action: ReviewAction
    edit_batch: BatchEditor[Outcome]
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    removed_pair_ids: set[int] = field(default_factory=set)
    """The pairs that were removed when they were prepared, whose links the lexicon does not count."""
    _saves: dict[int, PreparedSave] = field(default_factory=dict)
    _base_versions: dict[int, int] = field(default_factory=dict)
    _count_deltas: Counter[KeyPair] = field(default_factory=Counter)
    _run_id: int = 0

    def prepare_pairs(
        self,
        store: Store,
        pair_ids: Sequence[int],
        staging_id: int | None = None,
        progress: ProgressCallback = ignore_progress,
    ) -> None:
        """With `staging_id`, the id of a hidden changeset, the versions are also written, in batches."""
        with store.read() as session:
            self._run_id = get_run_id(session, self.project_id)
            staging_changeset = session.get_one(Changeset, staging_id) if staging_id else None
        for batch in iter_batches(sorted(pair_ids), _PAIRS_PER_BATCH):
            progress("Preparing the pairs", len(self.outcomes) / len(pair_ids))
            with store.read() as session:
                saves = self._prepare_batch(session, batch)
            if staging_changeset and saves:
                with store.write_batch() as connection:
                    stale_ids = self._find_stale_ids(connection, batch)
                    insert_versions(
                        connection, staging_changeset, [save for save in saves if save.pair_id not in stale_ids]
                    )
                self._saves |= {save.pair_id: save._replace(versions=()) for save in saves}
        # Key order is the table's, which shortens the transaction that writes them.
        self._count_deltas = Counter(dict(sorted(item for item in self._count_deltas.items() if item[1])))

    def publish_pairs(self, session: Session, changeset: Changeset, invalidated_ids: Iterable[int] = ()) -> int:
        """Return the number of changed pairs.

        Pairs that were saved since `prepare_pairs`, and those in `invalidated_ids`, are prepared again first.
        """
        connection, run_id = session.connection(), get_run_id(session, self.project_id)
        stale_ids = self._find_stale_ids(connection, self._base_versions) | self._base_versions.keys() & invalidated_ids
        if stale_ids := set(self._base_versions) if run_id != self._run_id else stale_ids:
            connection.execute(
                delete(PairVersion).where(
                    PairVersion.changeset_id + 0 == changeset.id, build_in_clause(PairVersion.pair_id, stale_ids)
                )
            )
            self._prepare_batch(session, sorted(stale_ids))
        saves = list(self._saves.values())
        insert_versions(connection, changeset, saves)
        update_current_states(connection, changeset, saves)
        if run_id:
            record_count_deltas(session, run_id, self._count_deltas)
        return len(saves)

    def _prepare_batch(self, session: Session, pair_ids: list[int]) -> list[PreparedSave]:
        for pair_id in self._saves.keys() & pair_ids:
            self._count_deltas.subtract(self._saves.pop(pair_id).count_deltas)
        query = select(Pair, IS_PAIR_REMOVED).where(
            build_in_clause(Pair.id, pair_ids), Pair.project_id + 0 == self.project_id
        )
        is_removed = dict(session.execute(query).all())
        self.removed_pair_ids.update(pair.id for pair in is_removed if is_removed[pair])
        reviewed_pairs = attach_reviews(session, self.project_id, list(is_removed))
        machine_links, saves = load_machine_links(session, self.project_id, list(is_removed)), []
        for current, (state, outcome) in zip(reviewed_pairs, self.edit_batch(session, reviewed_pairs), strict=True):
            pair_id = current.pair.id
            self.outcomes[pair_id], self._base_versions[pair_id] = outcome, current.version
            if state is not current.state and state.has_same_tokens(current.state):
                state = state.with_machine_links(machine_links.get(pair_id))
            if save := prepare_save(current, state, self.action):
                if is_removed[current.pair]:
                    save.count_deltas.clear()
                self._count_deltas.update(save.count_deltas)
                self._saves[pair_id] = save
                saves.append(save)
        return saves

    def _find_stale_ids(self, connection: Connection, pair_ids: Iterable[int]) -> set[int]:
        rows = connection.execute(
            select(Review.pair_id, Review.version).where(build_in_clause(Review.pair_id, pair_ids))
        )
        return {pair_id for pair_id, version in rows.all() if version != self._base_versions.get(pair_id, version)}


def create_staging_changeset(context: CommandContext, kind: str, summary: str) -> int:
    """Return the id of a new hidden changeset, for `BulkSave.prepare_pairs`. Call only from a job."""
    return create_changeset(
        context.session,
        project_id=context.project_id,
        author_id=context.user_id,
        kind=kind,
        summary=summary,
        state="hidden",
    ).id


def get_run_id(session: Session, project_id: int) -> int:
    """Return the id of the current run, or 0 if there is none."""
    run = get_current_run(session, project_id)
    return run.id if run else 0
