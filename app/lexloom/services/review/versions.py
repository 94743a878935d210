"""List the versions of a pair, and restore one."""

from datetime import timedelta
from itertools import pairwise

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from lexloom.common.errors import NotFoundError
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.services.review.editing import get_pair_at_version
from lexloom.services.review.pair_state import PairState
from lexloom.services.review.reviewed_pairs import IS_PUBLISHED_VERSION, ReviewedPair
from lexloom.services.review.saving import save_pair_state
from lexloom.services.review.serialization import deserialize_state
from lexloom.storage.tables.reviews import PairVersion, Review

_COALESCE_INTERVAL = timedelta(minutes=2)


def list_pair_versions(session: Session, pair_id: int, *, include_all: bool) -> list[PairVersion]:
    """Newest first. Unless `include_all` is set, only the last of several rapid similar saves is listed."""

    def can_coalesce(earlier: PairVersion, later: PairVersion) -> bool:
        is_same_action = (earlier.author_id, earlier.action) == (later.author_id, later.action)
        return (
            is_same_action
            and later.action in ("links", "note")
            and later.created_at - earlier.created_at < _COALESCE_INTERVAL
        )

    versions = session.scalars(_select_versions(pair_id).order_by(PairVersion.version)).all()
    earlier = [version for version, later in pairwise(versions) if include_all or not can_coalesce(version, later)]
    return [*versions[-1:], *reversed(earlier)]


def restore_version(context: CommandContext, pair_id: int, version: int, old_version: int) -> ReviewedPair:
    """Save a copy of `old_version` as a new version, so that the restore can be undone."""
    current = get_pair_at_version(context.session, context.project_id, pair_id, version)
    return save_pair_state(context, current, load_version_state(context.session, pair_id, old_version), "restore")


def load_version_state(session: Session, pair_id: int, version: int) -> PairState:
    if not (row := session.scalar(_select_versions(pair_id).where(PairVersion.version == version))):
        raise NotFoundError(f"This pair has no version {version}.")
    return deserialize_state(row.state, load_profiles(session, row.project_id))


def _select_versions(pair_id: int) -> Select:
    return select(PairVersion).join(Review, IS_PUBLISHED_VERSION).where(PairVersion.pair_id == pair_id)
