"""Rules learned from examples of forms with their headwords.

An edit's probability is how often it held for the examples that end (or start) like the word, with Witten-Bell
backoff to shorter contexts. The two edges of a word are modeled independently.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from heapq import nlargest
from operator import itemgetter
from typing import NamedTuple

from lexloom.morphology.edits import MIN_STEM_LENGTH, NO_CHANGE, EdgeEdit, Edit, find_edit

_MAX_SUFFIX_CONTEXT, _MAX_PREFIX_CONTEXT = 8, 5
_MAX_EDITS_PER_CONTEXT = 7
_MIN_SUFFIX_PROBABILITY, _MIN_PREFIX_PROBABILITY = 0.01, 0.04


class Example(NamedTuple):
    """Decomposed words."""

    form: str
    headword: str
    edit: Edit


class RuleCandidate(NamedTuple):
    headword: str
    prefix_probability: float
    suffix_probability: float
    suffix: EdgeEdit


def list_examples(pairs: Iterable[tuple[str, str]]) -> list[Example]:
    """Return the examples among (form, headword) `pairs`, without suppletive forms."""
    return [Example(form, headword, edit) for form, headword in pairs if (edit := find_edit(form, headword))]


class LearnedRules:
    def __init__(self, examples: list[Example], min_context_count: int = 1) -> None:
        """A context with fewer than `min_context_count` examples is ignored."""
        self._suffixes = _EdgeModel(
            [(form[::-1], edit.suffix) for form, _, edit in examples],
            _MAX_SUFFIX_CONTEXT,
            _MIN_SUFFIX_PROBABILITY,
            min_context_count,
        )
        prefix_counts = Counter(edit.prefix for *_, edit in examples)
        self._has_prefixes = prefix_counts[NO_CHANGE] < len(examples)
        self._prefixes = _EdgeModel(
            [(form, edit.prefix) for form, _, edit in examples if edit.prefix.kind == "affix" and self._has_prefixes],
            _MAX_PREFIX_CONTEXT,
            _MIN_PREFIX_PROBABILITY,
            min_context_count,
        )
        self._internal_edits = [
            (prefix, probability)
            for prefix, count in prefix_counts.most_common(2 * _MAX_EDITS_PER_CONTEXT)
            if prefix.kind != "affix"
            and count >= min_context_count
            and (probability := count / (1 + sum(bool(prefix.apply_to_start(form)) for form, *_ in examples)))
            >= _MIN_PREFIX_PROBABILITY
        ]

    def list_candidates(self, word: str) -> list[RuleCandidate]:
        suffixes = self._suffixes.predict_edits(word[::-1])
        prefixes = self._prefixes.predict_edits(word) + self._internal_edits if self._has_prefixes else [(NO_CHANGE, 1)]
        return [
            RuleCandidate(
                start[: len(start) - len(suffix.old)] + suffix.new, prefix_probability, suffix_probability, suffix
            )
            for prefix, prefix_probability in prefixes
            if (start := prefix.apply_to_start(word))
            for suffix, suffix_probability in suffixes
            if len(start) - len(prefix.new) - len(suffix.old) >= MIN_STEM_LENGTH
        ]


class _EdgeModel:
    """The distribution of edits given a word's first letters. For suffixes, words are reversed."""

    def __init__(
        self, examples: list[tuple[str, EdgeEdit]], max_context: int, min_probability: float, min_context_count: int
    ) -> None:
        self._min_probability = min_probability
        edits_by_context: defaultdict[str, list[EdgeEdit]] = defaultdict(list)
        for word, edit in examples:
            for length in range(len(edit.old), max(min(max_context, len(word)), len(edit.old)) + 1):
                edits_by_context[word[:length]].append(edit)
        self._edits = {context: edits for context, edits in edits_by_context.items() if len(edits) >= min_context_count}
        self._edits.setdefault("", []).append(NO_CHANGE)
        self._max_length = max(map(len, self._edits))
        self._distributions: dict[str, list[tuple[EdgeEdit, float]]] = {}

    def predict_edits(self, word: str) -> list[tuple[EdgeEdit, float]]:
        context = word[: self._max_length]
        while context not in self._edits:
            context = context[:-1]
        if context not in self._distributions:
            counts = Counter(self._edits[context])
            backoff = self.predict_edits(context[:-1]) if context else []
            backoff_weight = len(counts) if context else 0
            total = len(self._edits[context]) + backoff_weight
            probabilities = {edit: probability * backoff_weight / total for edit, probability in backoff}
            for edit, count in counts.items():
                probabilities[edit] = probabilities.get(edit, 0) + count / total
            best = nlargest(_MAX_EDITS_PER_CONTEXT, probabilities.items(), key=itemgetter(1))
            self._distributions[context] = [item for item in best if item[1] >= self._min_probability]
        return self._distributions[context]
