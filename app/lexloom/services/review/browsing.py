"""List a project's pairs, filtered by search query and review status."""

import re
from collections import defaultdict
from typing import Literal

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from lexloom.common.sides import Side
from lexloom.services.corpus.current_run import select_suspect_pair_ids
from lexloom.services.corpus.pair_search import list_query_keys, search_pairs
from lexloom.services.review.pair_state import TokenizedSentence
from lexloom.services.review.reviewed_pairs import ReviewedPair, attach_reviews
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.reviews import Review
from lexloom.text.characters import UNSPACED_CHARACTER
from lexloom.text.keys import compute_search_key, to_search_key
from lexloom.text.lookup.matching import find_romanized_keys
from lexloom.text.lookup.vocabulary import ListVocabulary

PairFilter = Literal["all", "approved", "in_progress", "flagged", "noted", "suspect", "excluded", "problem"]


def list_reviewed_pairs(
    session: Session,
    project_id: int,
    *,
    query: str,
    side: Side | None,
    pair_filter: PairFilter,
    offset: int,
    limit: int,
) -> list[ReviewedPair]:
    conditions = [] if pair_filter == "all" else [_build_status_filter(project_id, pair_filter)]
    pairs = search_pairs(session, project_id, query, side=side, offset=offset, limit=limit, conditions=conditions)
    return attach_reviews(session, project_id, pairs)


def _build_status_filter(project_id: int, pair_filter: PairFilter) -> ColumnElement[bool]:
    reviewed_ids = select(Review.pair_id).where(Review.project_id == project_id)
    return {
        "approved": Pair.id.in_(reviewed_ids.where(Review.status == "approved")),
        "in_progress": Pair.id.in_(reviewed_ids.where(Review.status == "in_progress")),
        "flagged": Pair.id.in_(reviewed_ids.where(Review.flagged)),
        "noted": Pair.id.in_(reviewed_ids.where(Review.note != "")),
        "suspect": Pair.id.in_(select_suspect_pair_ids(project_id)),
        "excluded": Pair.excluded.is_(True),
        "problem": Pair.problem.is_not(None),
    }[pair_filter]


def find_matching_tokens(sentence: TokenizedSentence, query: str) -> list[int]:
    """Return the indexes of the tokens that match `query`, whose last word may be a prefix."""
    if not (query_keys := list_query_keys(query, sentence.profile)):
        return []
    default_split = sentence.with_text(sentence.text) if sentence.custom_spans else sentence
    spans_by_key = defaultdict(list)
    for start, end in {*sentence.spans, *default_split.spans}:
        key = compute_search_key(sentence.text[start:end], sentence.profile)
        for part in {key, *key.split("-")} - {""}:
            spans_by_key[part].append((start, end))
    vocabulary, spans = ListVocabulary(spans_by_key), []
    for index, query_key in enumerate(query_keys, 1):
        if (search_key := to_search_key(query_key)) in spans_by_key:
            spans += spans_by_key[search_key]
            continue
        romanized = find_romanized_keys(vocabulary, query_key)
        prefixes = (search_key, *romanized.prefixes) if index == len(query_keys) and search_key else ()
        keys = romanized.words or [key for key in spans_by_key if key.startswith(prefixes)]
        spans += [span for key in keys for span in spans_by_key[key]]
    if UNSPACED_CHARACTER.search(query):
        spans += [match.span() for match in re.finditer(re.escape(query.strip()), sentence.text)]
    return sorted({index for span in spans for index in sentence.find_overlapping_tokens(*span)})
