"""Queries on a project's sentence pairs."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, func, select
from sqlalchemy.orm import Session

from lexloom.common.errors import NotFoundError
from lexloom.storage.cache import VersionedLruCache
from lexloom.storage.tables.pairs import IS_IN_PUBLISHED_SHARE, Import, Pair, SharedPair
from lexloom.text.profile import LanguageProfile
from lexloom.text.tokenizer import Span, find_token_spans

_pair_counts: VersionedLruCache[int] = VersionedLruCache(1024)


def build_visible_pair_filter(project_id: int) -> ColumnElement[bool]:
    """Match the project's pairs in published imports. Every query on pairs needs this filter."""
    # `import_id + 0` disables its index, which does not give corpus order.
    is_published = (Pair.import_id + 0).in_(_select_published_ids(project_id))
    return (Pair.project_id == project_id) & (is_published | IS_IN_PUBLISHED_SHARE)


def build_import_filter(import_id: int) -> ColumnElement[bool]:
    """Match the pairs that an import contains, whatever its state."""
    shared_ids = select(SharedPair.pair_id).where(SharedPair.import_id == import_id)
    return (Pair.import_id == import_id) | Pair.id.in_(shared_ids)


def count_pairs(session: Session, project_id: int) -> int:
    """The count is cached until the set of published imports changes."""
    # The time distinguishes an import from a rolled-back one that had its id.
    version_query = _select_published_ids(project_id).with_only_columns(
        func.group_concat(Import.id), func.max(Import.created_at)
    )
    count_query = select(func.count()).where(build_visible_pair_filter(project_id))
    return _pair_counts.get_or_create(
        session, project_id, tuple(session.execute(version_query).one()), lambda: session.scalar(count_query) or 0
    )


def has_pairs(session: Session, project_id: int) -> bool:
    """Unlike `count_pairs`, this scans no pairs, so it is safe under the write lock."""
    has_shared_pairs = select(SharedPair.pair_id).where(SharedPair.import_id == Import.id).exists()
    query = _select_published_ids(project_id).where((Import.pair_count > 0) | has_shared_pairs)
    return session.scalar(query.limit(1)) is not None


def _select_published_ids(project_id: int) -> Select:
    return select(Import.id).where(Import.project_id == project_id, Import.state == "published")


def get_pair(session: Session, project_id: int, pair_id: int) -> Pair:
    if not (pair := session.scalar(select(Pair).where(Pair.id == pair_id, build_visible_pair_filter(project_id)))):
        raise NotFoundError("This project has no such pair.")
    return pair


def list_pairs_by_id(session: Session, project_id: int, pair_ids: Sequence[int]) -> list[Pair]:
    """Return the visible pairs in the order of `pair_ids`."""
    pairs_by_id = {
        pair.id: pair
        for pair in session.scalars(select(Pair).where(Pair.id.in_(pair_ids), build_visible_pair_filter(project_id)))
    }
    return [pairs_by_id[pair_id] for pair_id in pair_ids if pair_id in pairs_by_id]


def format_origin(file: str, location: str) -> str:
    return ", ".join(filter(None, (file, location))) or "this project's text"


def get_token_spans(text: str, custom_spans: list[Any] | None, profile: LanguageProfile) -> list[Span]:
    """Return `custom_spans`, such as `Pair.source_spans`, or the tokenizer's spans if it is None."""
    return find_token_spans(text, profile) if custom_spans is None else [(start, end) for start, end in custom_spans]


def get_tokens(text: str, custom_spans: list[Any] | None, profile: LanguageProfile) -> list[str]:
    return [text[start:end] for start, end in get_token_spans(text, custom_spans, profile)]


def estimate_character_count(session: Session, project_id: int) -> int:
    """Extrapolate the corpus size from the first 1,000 pairs."""
    size_query = select((func.length(Pair.source) + func.length(Pair.target)).label("size")).where(
        build_visible_pair_filter(project_id)
    )
    mean_size = session.scalar(select(func.avg(size_query.limit(1000).subquery().c.size))) or 0
    return round(mean_size * count_pairs(session, project_id))
