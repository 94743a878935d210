"""Find the co-occurrences of a source and a target phrase."""

from bisect import bisect_left
from dataclasses import dataclass
from itertools import product
from operator import attrgetter
from typing import Literal, NamedTuple

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_LIST_ITEMS
from lexloom.services.corpus.pair_search import select_ids_with_phrases
from lexloom.services.corpus.pairs import list_pairs_by_id
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.services.review.pair_state import TokenizedSentence
from lexloom.services.review.reviewed_pairs import ReviewedPair, attach_reviews
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.reviews import Review
from lexloom.text.keys import normalize_phrase_key, to_word_key

OccurrenceStatus = Literal["unlinked", "machine", "accepted", "rejected"]


@dataclass(frozen=True)
class CooccurrenceQuery:
    source: str
    target: str


class Cooccurrence(NamedTuple):
    reviewed: ReviewedPair
    links: list[tuple[int, int]]
    """The existing links between the phrases or, if there are none, those nearest to the diagonal."""
    standing: OccurrenceStatus
    confidence: float | None


def find_occurrences(
    session: Session, project_id: int, query: CooccurrenceQuery, offset: int, limit: int
) -> list[Cooccurrence]:
    pair_ids = session.scalars(_select_pair_ids(session, project_id, query).offset(offset).limit(limit)).all()
    reviewed_pairs = attach_reviews(session, project_id, list_pairs_by_id(session, project_id, pair_ids))
    return [occurrence for reviewed in reviewed_pairs if (occurrence := find_occurrence(reviewed, query))]


def count_occurrences(session: Session, project_id: int, query: CooccurrenceQuery) -> int:
    return (
        session.scalar(select(func.count()).select_from(_select_pair_ids(session, project_id, query).subquery())) or 0
    )


def list_occurrence_versions(
    session: Session, project_id: int, query: CooccurrenceQuery, offset: int = 0
) -> dict[int, int]:
    """Return the current version, by pair id, of at most MAX_LIST_ITEMS occurrences from `offset`."""
    rows = _select_pair_ids(session, project_id, query).add_columns(func.coalesce(Review.version, 0))
    rows = rows.outerjoin(Review, Review.pair_id == Pair.id).offset(offset).limit(MAX_LIST_ITEMS)
    return dict(session.execute(rows).all())


def _select_pair_ids(session: Session, project_id: int, query: CooccurrenceQuery) -> Select:
    if not query.source.strip() or not query.target.strip():
        raise InputError("Give a word in each language.")
    return select_ids_with_phrases(project_id, load_profiles(session, project_id), query.source, query.target).where(
        ~Pair.excluded
    )


def find_occurrence(reviewed: ReviewedPair, query: CooccurrenceQuery) -> Cooccurrence | None:
    state = reviewed.state
    source_ranges, target_ranges = (
        _find_phrase_ranges(state.source, query.source),
        _find_phrase_ranges(state.target, query.target),
    )
    if not source_ranges or not target_ranges:
        return None
    source_indexes, target_indexes = set().union(*source_ranges), set().union(*target_ranges)
    annotations = {
        (annotation.source, annotation.target): annotation
        for annotation in state.annotations
        if annotation.source is not None and annotation.source in source_indexes
        if annotation.target is not None and annotation.target in target_indexes
    }
    if links := sorted(link for link, annotation in annotations.items() if annotation.kind != "rejected"):
        confidences = [annotations[link].confidence or 0 for link in links if annotations[link].by == "machine"]
        return Cooccurrence(reviewed, links, "machine" if confidences else "accepted", min(confidences, default=None))
    if annotations:
        return Cooccurrence(reviewed, sorted(annotations), "rejected", None)
    nearest = _find_nearest_ranges(source_ranges, target_ranges, len(state.target.keys) / len(state.source.keys))
    null_endpoints = {(i, None) for i in nearest[0]} | {(None, j) for j in nearest[1]}
    is_null_aligned = any(annotation.endpoints in null_endpoints for annotation in state.annotations)
    return Cooccurrence(reviewed, list(product(*nearest)), "rejected" if is_null_aligned else "unlinked", None)


def _find_nearest_ranges(
    source_ranges: list[range], target_ranges: list[range], length_ratio: float
) -> tuple[range, range]:
    """Return the source and target ranges that are closest to the diagonal, in O(n log n) time."""
    target_ranges = sorted(target_ranges, key=attrgetter("start"))
    candidates = (
        (source_range, target_range)
        for source_range in source_ranges
        for index in [bisect_left(target_ranges, source_range.start * length_ratio, key=attrgetter("start"))]
        for target_range in target_ranges[max(index - 1, 0) : index + 1]
    )
    return min(candidates, key=lambda ranges: abs(ranges[0].start * length_ratio - ranges[1].start))


def _find_phrase_ranges(sentence: TokenizedSentence, phrase: str) -> list[range]:
    """Return the token ranges of `phrase`, as separate tokens or as one manually joined token."""
    keys, profile = sentence.keys, sentence.profile
    return [
        range(start, start + len(phrase_keys))
        for phrase_keys in {tuple(normalize_phrase_key(phrase, profile).split(" ")), (to_word_key(phrase, profile),)}
        for start in range(len(keys))
        if tuple(keys[start : start + len(phrase_keys)]) == phrase_keys
    ]
