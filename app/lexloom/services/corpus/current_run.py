"""Read a project's current run and its machine links, and request a new run."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, exists, func, select
from sqlalchemy.orm import Session

from lexloom.services.jobs.job_queue import submit_job
from lexloom.storage.cache import VersionedLruCache
from lexloom.storage.tables.jobs import Job
from lexloom.storage.tables.pairs import IS_IN_PUBLISHED_SHARE, Import, Pair, SharedPair
from lexloom.storage.tables.reviews import PairVersion, QueueRank, RunBaseline
from lexloom.storage.tables.runs import AlignmentRun, MachineLinks
from lexloom.text.tokenizer import TOKENIZER_VERSION

_removed_link_checks: VersionedLruCache[bool] = VersionedLruCache(1024)


def get_current_run(session: Session, project_id: int) -> AlignmentRun | None:
    """Read the run's rows in the same session: its snapshot retains them if the run is replaced."""
    return session.scalar(
        select(AlignmentRun).where(AlignmentRun.project_id == project_id, AlignmentRun.state == "current")
    )


def get_links_run(session: Session, project_id: int) -> AlignmentRun | None:
    """Return the current run for reading its machine links, or None if they index another tokenizer's tokens."""
    run = get_current_run(session, project_id)
    return run if run and run.tokeniser_version == TOKENIZER_VERSION else None


def build_current_links_filter(run_id: int) -> ColumnElement[bool]:
    """Join each pair to its machine links in the run, unless the pair has been edited since."""
    return (
        (MachineLinks.run_id == run_id) & (MachineLinks.pair_id == Pair.id) & (MachineLinks.revision == Pair.revision)
    )


def get_lexicon_run(session: Session, project_id: int) -> AlignmentRun | None:
    """Return the current run for reading its words and stop words, or None while they include removed pairs'."""
    run = get_current_run(session, project_id)
    removed_query = select(Import.id).where(Import.project_id == project_id, Import.state == "removed")
    if not run or not (removed_ids := session.scalars(removed_query).all()):
        return run
    # The id range bounds the scan of machine_links, which has no rows there once the project is aligned again.
    first_id, last_id = (
        select(aggregate(Pair.id)).where(Pair.import_id == Import.id).correlate(Import).scalar_subquery()
        for aggregate in (func.min, func.max)
    )
    has_links = exists().where(
        MachineLinks.run_id == run.id,
        MachineLinks.pair_id.between(first_id, last_id),
        Pair.id == MachineLinks.pair_id + 0,
        Pair.import_id + 0 == Import.id,
        ~IS_IN_PUBLISHED_SHARE,
    )
    # Cached, because a removed import whose pairs are all shared is scanned to its end.
    sharing_query = select(Import.id).where(
        Import.project_id == project_id, Import.state == "published", exists().where(SharedPair.import_id == Import.id)
    )
    has_removed_links = _removed_link_checks.get_or_create(
        session,
        project_id,
        (run.id, tuple(removed_ids), tuple(session.scalars(sharing_query))),
        lambda: session.scalar(removed_query.where(has_links).limit(1)) is not None,
    )
    baseline = select(RunBaseline.last_version_id).where(RunBaseline.run_id == run.id).scalar_subquery()
    has_counted_edits = exists().where(
        PairVersion.project_id == project_id,
        PairVersion.id > baseline,
        Pair.id == PairVersion.pair_id + 0,
        (Pair.import_id + 0).in_(removed_ids),
        ~IS_IN_PUBLISHED_SHARE,
    )
    return None if has_removed_links or session.scalar(select(has_counted_edits)) else run


def select_suspect_pair_ids(project_id: int) -> Select:
    """Select the ids of the pairs in the current run's suspect queue."""
    run_ids = select(AlignmentRun.id).where(AlignmentRun.project_id == project_id, AlignmentRun.state == "current")
    return select(QueueRank.pair_id).where(QueueRank.run_id.in_(run_ids), QueueRank.queue == "suspect")


def request_alignment(session: Session, *, project_id: int, author_id: int) -> Job:
    """Queue a job that aligns the corpus and rebuilds the lexicon."""
    return submit_job(
        session,
        project_id=project_id,
        author_id=author_id,
        kind="align",
        title="Aligning words and building the lexicon",
    )


def request_incremental_alignment(session: Session, *, project_id: int, author_id: int) -> Job:
    """Queue a job that aligns new pairs with the saved model. The lexicon is not rebuilt."""
    return submit_job(session, project_id=project_id, author_id=author_id, kind="link_new", title="Linking new pairs")


def load_machine_links(session: Session, project_id: int, pairs: Sequence[Pair]) -> dict[int, bytes]:
    """Return packed links by pair id, omitting pairs added or edited since the run."""
    if not (run := get_links_run(session, project_id)):
        return {}
    revisions = {pair.id: pair.revision for pair in pairs}
    rows = session.execute(
        select(MachineLinks.pair_id, MachineLinks.revision, MachineLinks.links).where(
            MachineLinks.run_id == run.id, MachineLinks.pair_id.in_(revisions)
        )
    )
    return {pair_id: links for pair_id, revision, links in rows if revision == revisions[pair_id]}
