"""Full-text search over pairs.

Each word is indexed as one term, `search key · word key`. The full term matches the exact word; the
search key, as a prefix query, matches all of its spellings. A word that was split or joined by hand is also indexed
as `search key · ·`, which only the prefix query matches: a search finds it, but it is no occurrence of that word.
So is each part of a hyphenated word.
"""

import string
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import zip_longest
from math import inf
from typing import Any

from sqlalchemy import (
    BindParameter,
    ColumnElement,
    Connection,
    Select,
    bindparam,
    column,
    func,
    literal_column,
    or_,
    select,
    table,
)
from sqlalchemy.orm import Session

from lexloom.common.sides import SIDES, Side
from lexloom.services.corpus.pairs import build_visible_pair_filter, get_tokens, list_pairs_by_id
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.storage.tables.pairs import IS_PAIR_REMOVED, Pair
from lexloom.text.batch_tokenizer import BatchTokenizer
from lexloom.text.characters import UNSPACED_CHARACTER
from lexloom.text.keys import normalize_phrase_key, to_search_key, to_word_key
from lexloom.text.lookup.matching import RomanizedMatches, find_romanized_keys
from lexloom.text.lookup.vocabulary import Vocabulary
from lexloom.text.profile import LanguageProfile, ProfilePair
from lexloom.text.tokenizer import has_letter_or_digit, tokenize_text

MAX_QUERY_WORDS = 50

_INDEX = table("pair_search", column("rowid"))
_KEY_SEPARATOR = "·"
_ESCAPED_MARK = "¸"
_ESCAPE_FTS_SEPARATORS = str.maketrans(dict.fromkeys(string.punctuation + " \0", _ESCAPED_MARK))
_MAX_ROMANIZED_WORDS = 8


def search_pairs(
    session: Session,
    project_id: int,
    query: str,
    *,
    side: Side | None = None,
    offset: int = 0,
    limit: int = 20,
    conditions: Sequence[ColumnElement[bool]] = (),
) -> list[Pair]:
    """Return pairs with all words of `query`: exact matches, other spellings, romanized words, last-word prefixes."""
    if not query.strip():
        id_query = select(Pair.id).where(build_visible_pair_filter(project_id), *conditions).order_by(Pair.id)
        return list_pairs_by_id(session, project_id, session.scalars(id_query.offset(offset).limit(limit)).all())
    pair_ids: dict[int, None] = {}
    for id_query in _iter_search_queries(
        TermVocabulary(session, project_id, side), load_profiles(session, project_id), query
    ):
        pair_ids |= dict.fromkeys(session.scalars(id_query.where(*conditions).limit(offset + limit)))
        if len(pair_ids) >= offset + limit:
            break
    return list_pairs_by_id(session, project_id, list(pair_ids)[offset : offset + limit])


class TermVocabulary(Vocabulary):
    """The index's search keys. Membership needs a visible pair of the project; a prefix may be any pair's."""

    def __init__(self, session: Session, project_id: int, side: Side | None) -> None:
        super().__init__(self._find_term, _KEY_SEPARATOR)
        self.project_id, self.side = project_id, side
        self._connection, self._match_query = session.connection(), build_match_query(project_id)
        self._cursor = self._connection.connection.cursor()  # SQLAlchemy would triple the time of each lookup.
        self._first_match_query, self._memberships = self._match_query.limit(1), dict[str, bool]()

    def __contains__(self, key: str) -> bool:
        if (key := escape_term(key)) not in self._memberships:
            is_indexed = super().__contains__(key)
            self._memberships[key] = is_indexed and bool(self._list_matches(self._first_match_query, key))
        return self._memberships[key]

    def list_pair_ids(self, key: str, limit: int) -> Sequence[int]:
        return self._list_matches(self._match_query.limit(limit), key)

    def _list_matches(self, query: Select, key: str) -> Sequence[int]:
        match = _build_word_match([key])
        return self._connection.scalars(query, {"match": f"{self.side} : {match}" if self.side else match}).all()

    def _find_term(self, text: str) -> str | None:
        self._cursor.execute("SELECT term FROM temp.pair_search_terms WHERE term >= ? LIMIT 1", (text,))
        return next((term for (term,) in self._cursor.fetchall()), None)


def escape_term(key: str) -> str:
    return key.translate(_ESCAPE_FTS_SEPARATORS)


def list_query_keys(query: str, profile: LanguageProfile) -> list[str]:
    """Return the word keys of `query`, without its punctuation."""
    keys = (to_word_key(token, profile) for token in tokenize_text(query, profile)[:MAX_QUERY_WORDS])
    return [key for key in keys if has_letter_or_digit(key)]


def _iter_search_queries(vocabulary: TermVocabulary, profiles: ProfilePair, query: str) -> Iterator[Select]:
    project_id, side = vocabulary.project_id, vocabulary.side
    sides = [side] if side else SIDES
    key_lists = dict.fromkeys(tuple(list_query_keys(query, profiles[SIDES.index(side)])) for side in sides)
    expressions = [_iter_match_expressions(vocabulary, keys) for keys in key_lists if keys]
    for alternatives in zip_longest(*expressions):
        if match := " OR ".join(f"({expression})" for expression in dict.fromkeys(alternatives) if expression):
            yield _select_matching_ids(project_id, match, side)
    # The dictionary can segment a phrase differently without its sentence.
    if UNSPACED_CHARACTER.search(query):
        has_substring = or_(*(func.instr(getattr(Pair, side), query.strip()) > 0 for side in sides))
        yield select(Pair.id).where(build_visible_pair_filter(project_id), has_substring).order_by(Pair.id)


def select_ids_with_phrases(project_id: int, profiles: ProfilePair, source: str = "", target: str = "") -> Select:
    """Select the ids, in corpus order, of pairs that contain both phrases, as several tokens or as a joined one."""
    sources, targets = (
        [normalize_phrase_key(phrase, profile).split(), [phrase.strip()]] if phrase.strip() else []
        for phrase, profile in zip((source, target), profiles, strict=True)
    )
    return select_ids_with_any_phrase(project_id, profiles, sources, targets)


def select_ids_with_any_phrase(
    project_id: int, profiles: ProfilePair, sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]] = ()
) -> Select:
    """Select the ids, in corpus order, of pairs that contain one of `sources` and one of `targets`."""
    return _select_matching_ids(project_id, build_phrase_match(profiles, sources, targets), None)


def select_removed_ids_with_phrases(
    project_id: int, profiles: ProfilePair, sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]]
) -> Select:
    """Like `select_ids_with_any_phrase`, for the pairs that are only in removed imports."""
    is_removed = (Pair.project_id == project_id) & IS_PAIR_REMOVED
    return _select_matching_ids(project_id, build_phrase_match(profiles, sources, targets), None, is_removed)


def build_match_query(project_id: int) -> Select:
    """A reusable `select_ids_with_any_phrase`. Bind its parameter `match` to a `build_phrase_match` result."""
    return _select_matching_ids(project_id, bindparam("match"), None)


def build_phrase_match(
    profiles: ProfilePair, sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]]
) -> str:
    expressions = {
        side: " OR ".join(dict.fromkeys(f'"{to_index_terms(words, profile)}"' for words in phrases))
        for side, phrases, profile in zip(SIDES, (sources, targets), profiles, strict=True)
    }
    return " AND ".join(f"{side} : ({expression})" for side, expression in expressions.items() if expression) or '""'


def index_pairs(connection: Connection, rows: list[tuple[int, str, str]]) -> None:
    """Index rows of (pair id, source terms, target terms)."""
    connection.exec_driver_sql("INSERT OR REPLACE INTO pair_search (rowid, source, target) VALUES (?, ?, ?)", rows)


def swap_indexed_sides(connection: Connection, pair_ids: list[int]) -> None:
    query: Select = select(_INDEX.c.rowid, column("target"), column("source")).where(_INDEX.c.rowid.in_(pair_ids))
    index_pairs(connection, list(map(tuple, connection.execute(query))))


def build_sentence_terms(text: str, custom_spans: list[Any] | None, profile: LanguageProfile) -> str:
    """Return the index terms of a sentence's tokens, and of the tokenizer's words that `custom_spans` replace."""
    tokens = get_tokens(text, custom_spans, profile)
    replaced_words = set() if custom_spans is None else set(tokenize_text(text, profile)).difference(tokens)
    return _append_loose_terms(to_index_terms(tokens, profile), to_index_terms(sorted(replaced_words), profile))


class TermTokenizer:
    """Builds the index terms of many sentences of one language."""

    def __init__(self, profile: LanguageProfile) -> None:
        self._profile, self._tokenizer = profile, BatchTokenizer(partial(to_index_terms, profile=profile), profile)

    def build_terms(self, sentences: Sequence[tuple[str, list[Any] | None]]) -> list[str]:
        """Each of `sentences` is a text and its custom spans."""
        default_terms = iter(self._tokenizer.tokenize_sentences(text for text, spans in sentences if spans is None))
        return [
            _append_loose_terms(next(default_terms))
            if spans is None
            else build_sentence_terms(text, spans, self._profile)
            for text, spans in sentences
        ]


def _select_matching_ids(
    project_id: int, match: str | BindParameter[str], side: Side | None, pair_filter: ColumnElement[bool] | None = None
) -> Select:
    first_id, last_id = (
        select(aggregate(Pair.id)).where(Pair.project_id == project_id).correlate(None).scalar_subquery()
        for aggregate in (func.min, func.max)
    )
    return (
        select(Pair.id)
        .select_from(_INDEX)
        .join(Pair, Pair.id == _INDEX.c.rowid + 0)  # `+ 0` makes the FTS index the outer table.
        .where(literal_column("pair_search").match(f"{side} : ({match})" if side else match))
        .where(_INDEX.c.rowid.between(first_id, last_id))
        .where(build_visible_pair_filter(project_id) if pair_filter is None else pair_filter)
        .order_by(_INDEX.c.rowid)
    )


def _iter_match_expressions(vocabulary: TermVocabulary, keys: Sequence[str]) -> Iterator[str]:
    """Yield the FTS expression of each rank, or "". Romanizations are computed only if their rank is reached."""
    terms = [_to_index_term(key) for key in keys]
    loose_keys = [term.partition(_KEY_SEPARATOR)[0] for term in terms]
    yield " ".join(f'"{term}"' for term in terms)
    yield " AND ".join(_build_word_match([key]) for key in loose_keys)
    can_be_romanized = len(keys) <= _MAX_ROMANIZED_WORDS
    romanized = [find_romanized_keys(vocabulary, key) if can_be_romanized else RomanizedMatches() for key in keys]
    for margin in (0, inf):
        word_matches = [
            _build_word_match([key, *_list_cheapest_keys(matches.words, margin)])
            for key, matches in zip(loose_keys, romanized, strict=True)
        ]
        yield " AND ".join(word_matches) if any(matches.words for matches in romanized) else ""
    yield " AND ".join([*word_matches[:-1], f'"{loose_keys[-1]}"*']) if len(loose_keys[-1]) > 2 else ""
    if romanized[-1].prefixes and loose_keys[-1] not in vocabulary:
        prefix_match = " OR ".join(f'"{escape_term(key)}"*' for key in romanized[-1].prefixes)
        yield " AND ".join([*word_matches[:-1], f"({prefix_match})"])


def _list_cheapest_keys(costs: Mapping[str, int], margin: float) -> list[str]:
    return [key for key, cost in costs.items() if cost <= min(costs.values()) + margin]


def _build_word_match(search_keys: Iterable[str]) -> str:
    """Match every spelling of any of `search_keys`."""
    return "(" + " OR ".join(f'"{escape_term(key)}{_KEY_SEPARATOR}"*' for key in search_keys) + ")"


def _append_loose_terms(terms: str, other_terms: str = "") -> str:
    """Append the terms that only a search finds: `other_terms`, and the parts of words with a hyphen or a dot."""
    keys = [term.partition(_KEY_SEPARATOR)[0] for term in other_terms.split()]
    if _ESCAPED_MARK in terms:
        loose_keys = (term.partition(_KEY_SEPARATOR)[0] for term in terms.split())
        keys += [part for key in loose_keys if _ESCAPED_MARK in key for part in key.split(_ESCAPED_MARK) if part]
    return " ".join([terms, *(key + 2 * _KEY_SEPARATOR for key in keys)]) if keys else terms


def to_index_terms(tokens: Iterable[str], profile: LanguageProfile) -> str:
    return " ".join(filter(None, [_to_index_term(to_word_key(token, profile)) for token in tokens]))


@lru_cache(maxsize=100_000)
def _to_index_term(exact_key: str) -> str:
    if not has_letter_or_digit(exact_key):
        return ""
    loose_key = to_search_key(exact_key)
    return f"{loose_key}{_KEY_SEPARATOR}{exact_key if exact_key != loose_key else ''}".translate(_ESCAPE_FTS_SEPARATORS)
