"""Which text the current run does not cover, after an alignment that did not finish."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import distinct, func, select
from sqlalchemy.orm import Session, aliased

from lexloom.services.corpus.current_run import get_current_run
from lexloom.services.corpus.pairs import build_visible_pair_filter
from lexloom.storage.tables.jobs import Job, JobState
from lexloom.storage.tables.pairs import Import, Pair
from lexloom.storage.tables.reviews import PairVersion, RunBaseline
from lexloom.storage.tables.runs import AlignmentRun


@dataclass(frozen=True)
class StaleResults:
    job_state: JobState
    aligned_at: datetime
    uncovered_imports: list[tuple[str, int]]
    """The name of each import, and the number of its pairs that the run did not read."""
    edited_pair_count: int


def count_pairs_by_import(session: Session, project_id: int) -> dict[str, int]:
    """A run stores this as JSON, so the import ids are strings."""
    return {str(record.id): record.pair_count for record in _list_published_imports(session, project_id)}


def find_stale_results(session: Session, project_id: int) -> StaleResults | None:
    """Return None unless the project has a run, and its latest alignment was cancelled or failed."""
    job_query = select(Job.state).where(Job.project_id == project_id, Job.kind == "align").order_by(Job.id.desc())
    job_state = session.scalar(job_query.limit(1))
    if job_state not in ("cancelled", "failed") or not (run := get_current_run(session, project_id)):
        return None
    uncovered_imports = [
        (record.name, pair_count)
        for record in _list_published_imports(session, project_id)
        if (pair_count := record.pair_count - _count_covered_pairs(run, record)) > 0
    ]
    return StaleResults(job_state, run.created_at, uncovered_imports, _count_edited_pairs(session, run))


def _list_published_imports(session: Session, project_id: int) -> list[Import]:
    query = select(Import).where(Import.project_id == project_id, Import.state == "published")
    return list(session.scalars(query.order_by(Import.id)))


def _count_covered_pairs(run: AlignmentRun, record: Import) -> int:
    """A run of release 0.1.0 recorded no counts, and is assumed to cover every older import."""
    if (pair_counts := run.settings.get("pair_counts_by_import")) is None:
        return record.pair_count if record.created_at <= run.created_at else 0
    return pair_counts.get(str(record.id), 0)


def _count_edited_pairs(session: Session, run: AlignmentRun) -> int:
    """Count the pairs whose text or tokens were changed by a version that the run did not read."""
    baseline = select(RunBaseline.last_version_id).where(RunBaseline.run_id == run.id).scalar_subquery()
    previous = aliased(PairVersion)
    query = (
        select(func.count(distinct(PairVersion.pair_id)))
        .join(previous, (previous.pair_id == PairVersion.pair_id) & (previous.version == PairVersion.version - 1))
        .join(Pair, Pair.id == PairVersion.pair_id + 0)
        .where(PairVersion.project_id == run.project_id, PairVersion.id > baseline)
        .where(PairVersion.revision != previous.revision, build_visible_pair_filter(run.project_id))
    )
    return session.scalar(query) or 0
