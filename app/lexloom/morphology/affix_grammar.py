"""A profile's affix rules: continuation classes of suffixes (Koskenniemi 1983), matched from the end of a word.

docs/lexicon-method.md describes the file `text/profiles/<language>.affixes.toml`. A word is a stem and a chain of
suffixes. Each rule has a cost, roughly its negative log probability. The rules form a nondeterministic automaton over
reversed words, which is made deterministic as it runs.
"""

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.morphology.letters import decompose_word

PROFILE_DIRECTORY = Path(__file__).parents[1] / "text" / "profiles"
_END, _EMPTY, _WORD_START = "end", "-", "^"
_MAX_COST = 12


class StemRule(NamedTuple):
    """Headwords that end in `headword_ending` have a stem that ends in `stem_ending`."""

    stem_ending: str
    headword_ending: str
    part_of_speech: str


class Parse(NamedTuple):
    """The headword is the word without its last `cut_length` letters, followed by `headword_ending`."""

    cut_length: int
    headword_ending: str
    part_of_speech: str
    cost: int


_UNPARSED = Parse(0, "", "", 2)
"""Every word may be an uninflected word that the rules do not cover."""


class _TrieNode:
    """A node in the trie of the reversed affixes and stem endings that precede one continuation class."""

    def __init__(self) -> None:
        self.children: defaultdict[str, _TrieNode] = defaultdict(_TrieNode)
        self.completed: list[tuple[_TrieNode | StemRule, int]] = []
        """The root for an affix's own class, or a stem rule; with the cost."""


class ParseTable(NamedTuple):
    """Word `word_indices[n]` has the parse `parses[parse_ids[n]]`."""

    word_indices: NDArray[np.int64]
    parse_ids: NDArray[np.int64]
    parses: list[Parse]


type _State = tuple[tuple[_TrieNode, int], ...]
"""The trie nodes that match the letters so far, with their costs."""


class AffixGrammar:
    """Words are decomposed."""

    def __init__(self, rules: dict[str, Any]) -> None:
        self.min_headword_length: int = rules["min_headword_length"]
        self._roots: defaultdict[str, _TrieNode] = defaultdict(_TrieNode)
        self._suffixes: defaultdict[str, list[tuple[str, str, int]]] = defaultdict(list)
        self._stems: list[tuple[StemRule, str, int]] = []
        for name, class_rules in rules["suffixes"].items():
            for affixes, continuations, cost in class_rules:
                for affix in map(_parse_affix, affixes.split()):
                    for continuation in continuations.split():
                        self._add_rule(affix, continuation, self._roots[name], cost)
                        self._suffixes[name].append((affix, continuation, cost))
        letter_sets = {name: list(map(_parse_affix, letters.split())) for name, letters in rules["letters"].items()}
        for part_of_speech, stem_rules in rules["stems"].items():
            for changes, continuations, cost in stem_rules:
                for stem_ending, headword_ending, context_length in _iter_stem_changes(changes, letter_sets):
                    for continuation in continuations.split():
                        rule = StemRule(stem_ending, headword_ending, part_of_speech)
                        self._add_rule(stem_ending, continuation, rule, cost + context_length)
                        self._stems.append((rule, continuation, cost))
        if undefined := self._roots.keys() - self._suffixes.keys() - {_END}:
            raise ValueError(f"The continuation classes {sorted(undefined)} are not in [suffixes].")

    def parse_words(self, words: Sequence[str]) -> ParseTable:
        """Return each word's cheapest parse for each headword and part of speech.

        All words advance by one letter at a time, so each distinct state is expanded once.
        """
        text = "".join([f"\0{_WORD_START}{word}" for word in words])
        code_points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        ends = np.cumsum([len(word) + 2 for word in words], dtype=np.int64)
        active, state_ids = np.arange(len(words)), np.zeros(len(words), np.int64)
        states: list[_State] = [((self._roots[_END], 0),)]
        parses, word_indices, parse_ids, depth = [_UNPARSED], [active], [state_ids], 0
        while len(active):
            closures, parse_offsets = [], [len(parses)]
            for state in states:
                closure, stem_costs = _close_state(state)
                closures.append(closure)
                parses += [Parse(depth, *stem, cost) for stem, cost in stem_costs.items()]
                parse_offsets.append(len(parses))
            counts = np.diff(parse_offsets)[state_ids]
            word_indices.append(np.repeat(active, counts))
            parse_ids.append(
                np.repeat(np.array(parse_offsets)[state_ids] - (np.cumsum(counts) - counts), counts)
                + np.arange(counts.sum())
            )
            depth += 1
            steps, step_ids = np.unique(state_ids << 21 | code_points[ends[active] - depth], return_inverse=True)
            next_ids: dict[_State, int] = {(): -1}
            step_targets = []
            for state_id, letter in zip((steps >> 21).tolist(), map(chr, (steps & 0x1FFFFF).tolist()), strict=True):
                state = tuple([(children[letter], cost) for children, cost in closures[state_id] if letter in children])
                step_targets.append(next_ids.setdefault(state, len(next_ids) - 1))
            states, state_ids = list(next_ids)[1:], np.array(step_targets)[step_ids]
            active, state_ids = active[state_ids >= 0], state_ids[state_ids >= 0]
        return ParseTable(np.concatenate(word_indices), np.concatenate(parse_ids), parses)

    def split_morphemes(self, word: str, headword: str) -> list[str] | None:
        """Return the stem and the suffixes of the cheapest parse of `word` as a form of `headword`, if there is one."""
        word, headword, splits = _WORD_START + word, _WORD_START + headword, []
        for rule, continuation, stem_cost in self._stems:
            stem = headword.removesuffix(rule.headword_ending) + rule.stem_ending
            if headword.endswith(rule.headword_ending) and word.startswith(stem):
                chains = self._iter_chains(word[len(stem) :], continuation, stem_cost)
                splits += [(cost, [stem[1:], *suffixes]) for cost, suffixes in chains]
        return min(splits)[1] if splits else None

    def _iter_chains(self, letters: str, name: str, cost: int) -> Iterator[tuple[int, list[str]]]:
        if name == _END and not letters:
            yield cost, []
        for affix, continuation, affix_cost in self._suffixes.get(name, ()):
            if letters.startswith(affix):
                for total, suffixes in self._iter_chains(letters[len(affix) :], continuation, cost + affix_cost):
                    yield total, [affix, *suffixes] if affix else suffixes

    def _add_rule(self, letters: str, continuation: str, result: _TrieNode | StemRule, cost: int) -> None:
        node = self._roots[continuation]
        for letter in reversed(letters):
            node = node.children[letter]
        node.completed.append((result, cost))


def _close_state(state: _State) -> tuple[list[tuple[dict[str, _TrieNode], int]], dict[tuple[str, str], int]]:
    """Follow completed affixes. Return each node's children and cost, and the cost of each completed stem."""
    costs, stem_costs = dict(state), dict[tuple[str, str], int]()
    pending = list(costs)
    while pending:
        node = pending.pop()
        for result, rule_cost in node.completed:
            cost = costs[node] + rule_cost
            if isinstance(result, StemRule):
                stem = result.headword_ending.removeprefix(_WORD_START), result.part_of_speech
                stem_costs[stem] = min(cost, stem_costs.get(stem, cost))
            elif cost < costs.get(result, _MAX_COST + 1):
                costs[result] = cost
                pending.append(result)
    return [(node.children, cost) for node, cost in costs.items() if node.children], stem_costs


@cache
def load_affix_grammar(language: str) -> AffixGrammar | None:
    """Return the affix rules of the tag `language`, or None if its profile has none."""
    subtag = language.partition("-")[0]
    path = PROFILE_DIRECTORY / f"{subtag}.affixes.toml"
    return AffixGrammar(tomllib.loads(path.read_text("utf-8"))) if subtag.isalpha() and path.is_file() else None


def _parse_affix(text: str) -> str:
    return "" if text == _EMPTY else decompose_word(text)


def _iter_stem_changes(changes: str, letter_sets: dict[str, list[str]]) -> Iterator[tuple[str, str, int]]:
    """Expand each `[set+]headword ending[>stem ending]` to both endings and the number of letters from the set."""
    for change in changes.split():
        set_name, _, endings = change.rpartition("+")
        headword_ending, _, stem_ending = endings.partition(">")
        for context in letter_sets[set_name] if set_name else [""]:
            stem, headword = (
                context + _parse_affix(text) for text in (stem_ending or headword_ending, headword_ending)
            )
            yield stem, headword, len(context)
