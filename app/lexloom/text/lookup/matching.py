"""Find the keys of a vocabulary that a query can stand for, by a shortest-path search over transducer and trie."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from itertools import product
from operator import itemgetter, ne
from typing import NamedTuple

from lexloom.common.sides import Side
from lexloom.text.keys import strip_accents, to_search_key
from lexloom.text.lookup.romanization import (
    AFTER_CONSONANT,
    SYLLABLE_START,
    Transducer,
    Transition,
    build_latin_transducer,
    build_transducer,
    get_block_range,
)
from lexloom.text.lookup.vocabulary import Vocabulary

FEW_MATCHES = 5
"""A search with fewer matches also offers the nearest words, unless the query is itself a word."""

_MAX_NEAREST_WORDS = 5
_MIN_PREFIX_LENGTH = 3
_MAX_KEYS = 16
_COST_MARGIN = 1
_MAX_QUERY_LENGTH = 60
_MAX_SPELLING_LENGTH = 6
_MAX_STEPS = 800
"""States visited per script. Each costs about one lookup in the vocabulary."""
_MIN_TYPO_LENGTH = 3
_MAX_ALPHABET_SIZE = 512
"""In a larger block, of syllables or ideographs, a typing error is not sought in the first letter."""
_FIRST_NON_LATIN_CODE_POINT = 0x370
_IDENTITY = Transducer(({}, {}))
_LATIN_VARIANTS = str.maketrans({"ŋ": "ng", "ı": "i", "đ": "d"} | dict.fromkeys("'ʻʼʹʺʾʿ"))


class RomanizedMatches(NamedTuple):
    """Search keys with their costs, cheapest first. A lower cost is a more usual spelling."""

    words: Mapping[str, int] = frozendict()
    prefixes: Mapping[str, int] = frozendict()
    """Beginnings of keys, none of which extends another."""


class NearestWord(NamedTuple):
    text: str
    side: Side
    cost: int = 0
    frequency: int = 0


def find_romanized_keys(vocabulary: Vocabulary, query_key: str) -> RomanizedMatches:
    """`query_key` is a word or phrase key. Only a query in Latin letters matches, and only keys with other letters."""
    if not (typed := _to_typed_letters(query_key)):
        return RomanizedMatches()
    words, prefixes = dict[str, int](), dict[str, int]()
    searches = [(build_transducer(block), typed) for block in vocabulary.iter_blocks(_FIRST_NON_LATIN_CODE_POINT)]
    if (search_key := to_search_key(query_key)).isascii():
        searches.append((build_latin_transducer(), search_key))
    for transducer, text in searches:
        paths = _TrieSearch(vocabulary, transducer, text, max_cost=2 + len(text) // 3).list_paths()
        paths = [path for path in paths if not path[0].isascii()]
        words |= _select_lowest_cost_keys(path for path in paths if path[0] in vocabulary)
        prefixes |= _select_lowest_cost_keys(paths if len(typed) >= _MIN_PREFIX_LENGTH else ())
    prefixes = {key: cost for key, cost in prefixes.items() if not any(key[:n] in prefixes for n in range(len(key)))}
    return RomanizedMatches(_sort_by_cost(words), _sort_by_cost(prefixes))


def is_known_word(vocabulary: Vocabulary, query_key: str) -> bool:
    """Whether `query_key` is a key of `vocabulary`, or a usual romanization of one."""
    if to_search_key(query_key) in vocabulary:
        return True
    return any(cost <= _COST_MARGIN for cost in find_romanized_keys(vocabulary, query_key).words.values())


def find_nearest_keys(vocabulary: Vocabulary, query_key: str, sample: str | None = None) -> dict[str, int]:
    """Return the keys, with costs, that `query_key` matches after one insertion, deletion, substitution or swap.

    If `sample` is given, a romanization is sought only for the scripts that occur in it.
    """
    search_key = to_search_key(query_key)
    if not _MIN_TYPO_LENGTH <= len(query_key) <= _MAX_QUERY_LENGTH or not search_key:
        return {}
    searches = [(_IDENTITY, search_key, get_block_range(search_key[0]))]
    if typed := _to_typed_letters(query_key):
        searches += [
            (build_transducer(block_range), typed, block_range)
            for block_range in vocabulary.iter_blocks(_FIRST_NON_LATIN_CODE_POINT)
            if sample is None or any(ord(letter) in block_range for letter in set(sample))
        ]
    # A search key has no doubled vowels, so one edit of the query can be two edits of its search key.
    variants = {to_search_key(variant) for variant in _iter_vowel_variants(query_key)} - {search_key}
    costs = {key: 0 for key in variants if key in vocabulary}
    for transducer, text, block_range in searches:
        initials = block_range if len(block_range) <= _MAX_ALPHABET_SIZE else range(0)
        paths = _TrieSearch(vocabulary, transducer, text, max_cost=1 + len(text) // 8).list_typo_paths(initials)
        costs = (
            _select_lowest_cost_keys(path for path in paths if path[0] != search_key and path[0] in vocabulary) | costs
        )
    return _sort_by_cost(costs)


def select_nearest_words(candidates: Iterable[NearestWord]) -> list[NearestWord]:
    """Return the best few of `candidates`, each text once."""
    words: dict[str, NearestWord] = {}
    for word in sorted(candidates, key=lambda word: (word.cost, -word.frequency, word.text)):
        words.setdefault(word.text.casefold(), word)
    return list(words.values())[:_MAX_NEAREST_WORDS]


class _State(NamedTuple):
    cost: int
    offset: int
    """In the typed text."""
    prefix: str
    """Of a key."""
    transducer_state: int


class _TrieSearch:
    """Dijkstra's algorithm over the product of a transducer and a vocabulary's trie, with a fixed budget of steps."""

    def __init__(self, vocabulary: Vocabulary, transducer: Transducer, text: str, max_cost: int) -> None:
        self._vocabulary, self._transducer, self._text, self._max_cost = vocabulary, transducer, text, max_cost
        self._list_transitions = cache(partial(_list_transitions, transducer))
        self._remaining_steps = _MAX_STEPS

    def list_paths(self) -> list[tuple[str, int]]:
        """Return each key prefix that the text spells with its cost, cheapest first."""
        return self._select_final(self._iter_states([_START], self._text))

    def list_typo_paths(self, initials: range) -> list[tuple[str, int]]:
        """Like `list_paths`, with one typing error. A first letter that it replaces is in `initials`.

        The error is most likely where the text stops matching, so each cost is tried from there backwards.
        """
        states, text, paths = defaultdict(list), self._text, []
        for state in self._iter_states([_START], text):
            states[state.offset].append(state)
        for max_cost, offset in product(range(self._max_cost + 1), sorted(states, reverse=True)):
            self._max_cost, cheap_states = max_cost, [state for state in states[offset] if state.cost <= max_cost]
            paths += self._select_final(self._iter_states(self._iter_edits(cheap_states, initials), text))
            for swap in _iter_swaps(text[offset:], limit=2):
                paths += self._select_final(self._iter_states(cheap_states, text[:offset] + swap))
        return sorted(paths, key=itemgetter(1))

    def _iter_edits(self, states: list[_State], initials: range) -> Iterator[_State]:
        """Yield the states after an extra, a missing or a wrong letter."""
        for cost, offset, prefix, state in states:
            if self._remaining_steps <= 0:
                return
            for length, (letters, step_cost, next_state, _) in self._list_transitions(self._text, state, offset, True):
                yield _State(cost + step_cost, offset + length, prefix + letters, next_state)
            for letter in self._vocabulary.iter_next_letters(prefix, None if prefix else initials):
                next_state = AFTER_CONSONANT if letter in self._transducer.consonants else SYLLABLE_START
                for end in {offset, min(offset + 1, len(self._text))}:
                    yield _State(cost, end, prefix + letter, next_state)

    def _iter_states(self, initial_states: Iterable[_State], text: str) -> Iterator[_State]:
        queue: list[tuple[int, int, str, int]] = sorted(item for item in initial_states if item.cost <= self._max_cost)
        visited = set()
        while queue and self._remaining_steps > 0:
            cost, offset, prefix, state = item = heapq.heappop(queue)
            if item[1:] in visited or not self._vocabulary.has_prefix(prefix):
                continue
            visited.add(item[1:])
            self._remaining_steps -= 1
            yield _State(*item)
            for length, (letters, step_cost, next_state, _) in self._list_transitions(text, state, offset, False):
                if cost + step_cost <= self._max_cost:
                    heapq.heappush(queue, (cost + step_cost, offset + length, prefix + letters, next_state))

    def _select_final(self, states: Iterable[_State]) -> list[tuple[str, int]]:
        end = len(self._text), SYLLABLE_START
        return [(prefix, cost) for cost, offset, prefix, state in states if prefix and (offset, state) == end]


_START = _State(0, 0, "", SYLLABLE_START)


def _list_transitions(
    transducer: Transducer, text: str, state: int, offset: int, is_typo: bool
) -> list[tuple[int, Transition]]:
    """Return the transitions from `offset`, each with the number of letters that it consumes.

    With `is_typo`, return those that skip a letter, or whose spelling of several letters has one wrong.
    """
    table, letter = transducer.transitions[state], text[offset : offset + 1]
    spellings = [text[offset:end] for end in range(offset, min(offset + _MAX_SPELLING_LENGTH, len(text)) + 1)]
    if is_typo:
        spellings = [
            spelling
            for spelling in table
            if 1 < len(spelling) < len(spellings) and sum(map(ne, spelling, spellings[len(spelling)], strict=True)) == 1
        ]
    transitions = [
        (len(spelling), transition)
        for spelling in spellings
        for transition in table.get(spelling, ())
        if not (transition.is_word_final and text[offset + len(spelling) :][:1].isalpha())
    ]
    if letter and is_typo:
        # From `AFTER_CONSONANT` to `SYLLABLE_START`, the letter replaces the inherent vowel.
        transitions += [(1, Transition("", 0, next_state)) for next_state in {state, SYLLABLE_START}]
    elif letter and state == SYLLABLE_START and (transducer is _IDENTITY or (offset and not letter.isalpha())):
        transitions.append((1, Transition(letter, 0, state)))
        if transducer is not _IDENTITY and not letter.isdigit():
            transitions.append((1, Transition("", 1, state)))
    return transitions


def _to_typed_letters(query_key: str) -> str:
    """Return `query_key` in lower-case ASCII, or "" unless it is in Latin letters."""
    typed = strip_accents(query_key.casefold()).translate(_LATIN_VARIANTS).strip()
    return typed if typed.isascii() and len(typed) <= _MAX_QUERY_LENGTH and any(map(str.isalpha, typed)) else ""


def _iter_swaps(text: str, limit: int = _MAX_QUERY_LENGTH) -> Iterator[str]:
    """Yield `text` with each of its first `limit` letters exchanged with the next."""
    indexes = (n for n in range(min(limit, len(text) - 1)) if text[n] != text[n + 1])
    return (text[:n] + text[n + 1] + text[n] + text[n + 2 :] for n in indexes)


def _iter_vowel_variants(text: str) -> Iterator[str]:
    """Yield `text` with its swaps, and with each letter replaced by a neighbor."""
    yield from _iter_swaps(text)
    for n in range(len(text) - 1):
        yield from (text[:n] + 2 * letter + text[n + 2 :] for letter in text[n : n + 2] if letter in "aeiou")


def _select_lowest_cost_keys(paths: Iterable[tuple[str, int]]) -> dict[str, int]:
    """`paths` are in order of cost. Stop at the first that is much more costly than the cheapest."""
    costs: dict[str, int] = {}
    for key, cost in paths:
        if len(costs) == _MAX_KEYS or cost > min(costs.values(), default=cost) + _COST_MARGIN:
            break
        costs.setdefault(key, cost)
    return costs


def _sort_by_cost(costs: dict[str, int]) -> dict[str, int]:
    return dict(sorted(costs.items(), key=itemgetter(1)))
