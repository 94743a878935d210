"""Warm a lexicon's caches before the first request."""

from typing import get_args

from sqlalchemy import select

from lexloom.common.sides import SIDES
from lexloom.services.lexicon.resolver.headword_index import HeadwordIndex, SortOrder
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.storage.database import Store
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.runs import AlignmentRun
from lexloom.text.lookup.matching import find_romanized_keys


def preload_lexicon(store: Store, project_id: int) -> None:
    """Build the indexes that the next search, sort or filter needs."""
    with store.read() as session:
        resolvers = [LexiconResolver(session, project_id, side) for side in SIDES]
        for resolver in resolvers:
            # A search also compiles the transducers of the vocabulary's scripts.
            find_romanized_keys(HeadwordIndex.load_current(resolver).get_vocabulary(), "a")
        for sort in get_args(SortOrder):
            for resolver in resolvers:
                HeadwordIndex.load_current(resolver).get_substring_index(sort)


def preload_latest_lexicon(store: Store) -> None:
    """Preload the most recently aligned project, which is the most likely to be opened."""
    runs = (
        select(AlignmentRun.project_id)
        .join(Project)
        .where(AlignmentRun.state == "current", Project.deleted_at.is_(None))
    )
    with store.read() as session:
        project_id = session.scalar(runs.order_by(AlignmentRun.id.desc()).limit(1))
    if project_id:
        preload_lexicon(store, project_id)
