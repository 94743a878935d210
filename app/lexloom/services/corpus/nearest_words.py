"""Offer words of a project's visible text for a query that has a typing error."""

from collections.abc import Iterator

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.common.sides import SIDES, Side
from lexloom.services.corpus.pair_search import TermVocabulary, escape_term, list_query_keys
from lexloom.services.corpus.pairs import build_visible_pair_filter, get_pair
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.storage.tables.pairs import Pair
from lexloom.text.keys import compute_search_key, to_word_key
from lexloom.text.lookup.matching import (
    FEW_MATCHES,
    NearestWord,
    find_nearest_keys,
    is_known_word,
    select_nearest_words,
)
from lexloom.text.profile import ProfilePair
from lexloom.text.tokenizer import find_token_spans, tokenize_text

_MAX_QUERY_WORDS = 8
_MAX_COUNTED_PAIRS = 200
_SAMPLE_PAIR_COUNT = 20


def find_nearest_queries(
    session: Session, project_id: int, query: str, side: Side | None, match_count: int = 0
) -> list[NearestWord]:
    """Return `query` with its one unknown word replaced by each of the nearest words. It found `match_count` pairs."""
    if match_count >= FEW_MATCHES:
        return []
    profiles, vocabulary = load_profiles(session, project_id), TermVocabulary(session, project_id, side)
    profile = profiles[side == "target"]
    if len(keys := list_query_keys(query, profile)) > _MAX_QUERY_WORDS:
        return []
    if len(unknown_keys := [key for key in keys if not is_known_word(vocabulary, key)]) != 1:
        return []
    start, end = next(
        span for span in find_token_spans(query, profile) if to_word_key(query[slice(*span)], profile) in unknown_keys
    )
    sides, candidates = [side] if side else list(SIDES), []
    for key, cost in find_nearest_keys(vocabulary, unknown_keys[0], _load_sample(session, project_id, sides)).items():
        pair_ids = vocabulary.list_pair_ids(key, _MAX_COUNTED_PAIRS)
        for word_side, word in _iter_spellings(get_pair(session, project_id, pair_ids[0]), sides, profiles, key):
            candidates.append(NearestWord(query[:start] + word + query[end:], word_side, cost, len(pair_ids)))
    return select_nearest_words(candidates)


def _load_sample(session: Session, project_id: int, sides: list[Side]) -> str:
    """Return the first and last sentences, which show the scripts of this project among those of the whole index."""
    query = select(*(getattr(Pair, side) for side in sides)).where(build_visible_pair_filter(project_id))
    orders = Pair.id, Pair.id.desc()
    rows = (row for order in orders for row in session.execute(query.order_by(order).limit(_SAMPLE_PAIR_COUNT)))
    return "".join(map("".join, rows))


def _iter_spellings(pair: Pair, sides: list[Side], profiles: ProfilePair, key: str) -> Iterator[tuple[Side, str]]:
    for side in sides:
        profile = profiles[SIDES.index(side)]
        for token in tokenize_text(getattr(pair, side), profile):
            for word in {token, *token.split("-")}:
                if escape_term(compute_search_key(word, profile)) == escape_term(key):
                    yield side, word
