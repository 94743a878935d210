"""Remove and restore imports, and queue the jobs that rebuild the data derived from them."""

from typing import Literal, NamedTuple

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.change_log.changesets import ensure_changeset
from lexloom.services.change_log.field_changes import record_field_change
from lexloom.services.corpus.current_run import request_alignment
from lexloom.services.corpus.import_reports import get_import
from lexloom.services.corpus.pairs import build_import_filter
from lexloom.services.translation.models import request_retraining
from lexloom.storage.tables.base import get_utc_now
from lexloom.storage.tables.pairs import Import, Pair, SharedPair
from lexloom.storage.tables.reviews import Review


class RemovalImpact(NamedTuple):
    removed_pairs: int
    corrected_pairs: int
    """The number of removed pairs that people have worked on."""
    shared_pairs: int
    """The number of pairs that stay, because another published import contains them."""


def compute_removal_impact(session: Session, record: Import) -> RemovalImpact:
    other_ids = select(Import.id).where(
        Import.project_id == record.project_id, Import.state == "published", Import.id != record.id
    )
    other_shares = select(SharedPair.pair_id).where(
        SharedPair.pair_id == Pair.id, (SharedPair.import_id + 0).in_(other_ids)
    )
    is_shared = (Pair.import_id + 0).in_(other_ids) | other_shares.exists()
    query = select(
        func.count().filter(~is_shared), func.count(Review.pair_id).filter(~is_shared), func.count().filter(is_shared)
    )
    query = query.select_from(Pair).outerjoin(Review).where(build_import_filter(record.id))
    return RemovalImpact(*session.execute(query).one())


def check_has_no_corrections(session: Session, record: Import) -> None:
    if record.state == "published" and (corrected_count := compute_removal_impact(session, record).corrected_pairs):
        raise ConflictError(
            f"People have worked on {corrected_count:,} of this import's pairs. "
            "To remove it all the same, add with_corrections=true."
        )


def set_import_state(context: CommandContext, import_id: int, state: Literal["removed", "published"]) -> Import:
    """Remove or restore an import. A pair and its review are visible while any published import contains it."""
    record = get_import(context.session, context.project_id, import_id)
    if record.state != state:
        summary = f"{'Removed' if state == 'removed' else 'Restored'} the text {record.name}"
        changeset = ensure_changeset(context, "text_import", summary)
        record_field_change(context.session, changeset, record, "state", before=record.state, after=state)
        update_removal_time(record)
        request_rebuild(context.session, context.project_id, context.user_id)
    return record


def update_removal_time(record: Import) -> None:
    """The time is a cache key of `RemovedExamples`."""
    record.report = {name: value for name, value in record.report.items() if name != "removed_at"}
    if record.state == "removed":
        record.report |= {"removed_at": get_utc_now().isoformat()}


def request_rebuild(session: Session, project_id: int, author_id: int) -> None:
    request_alignment(session, project_id=project_id, author_id=author_id)
    request_retraining(session, project_id=project_id, author_id=author_id)
