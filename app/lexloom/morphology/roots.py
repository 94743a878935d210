"""Roots and compound parts of any word among the words of a vocabulary, for callers that have no links.

A root is a headword by the language's profile or library, or else a word that differs by a suffix rule (suffix, base
suffix), which is accepted when enough pairs of words in the vocabulary differ by it.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from math import log

from lexloom.morphology.letters import compute_common_prefix_length
from lexloom.morphology.prefixes import decompose_syllables

MIN_STEM_LENGTH = 3
MAX_SUFFIX_LENGTH = 10
MIN_PART_LENGTH = 4
_WORDS_PER_RULE_COUNT = 4000
"""Coincidental matches grow with the vocabulary, so a rule's minimum count rises by 1 per this many words."""
_MAX_RELATED_WORDS = 200
_MAX_COMPOUND_LENGTH = 80
_GLIDES = "യവಯವ"


class RootFinder:
    """Suffix rules learned from the frequencies of word keys. Results are words of that vocabulary."""

    def __init__(self, frequencies: Mapping[str, int], headwords: Mapping[str, str] = frozendict()) -> None:
        """`headwords` holds the known headwords, by word."""
        self._headwords = headwords
        self._frequencies = frequencies
        by_frequency = sorted((word for word in frequencies if word[:1].isalpha()), key=frequencies.__getitem__)
        self._word_by_decomposed = {decompose_syllables(word): word for word in by_frequency}
        self._base_suffixes: defaultdict[str, list[str]] = defaultdict(list)
        for decomposed in self._word_by_decomposed:
            self._base_suffixes[decomposed].append("")
            self._base_suffixes[decomposed[:-1]].append(decomposed[-1])

    def find_roots(self, word: str) -> list[str]:
        """Return the words of which `word` may be an inflection, longest stem first. It may be out of vocabulary."""
        rule_counts = self._rule_counts
        candidates = [
            (-len(stem), -rule_counts[rule], stem + rule[1])
            for stem, rule in self._iter_suffix_rules(decompose_syllables(word))
            if rule in rule_counts
        ]
        roots = dict.fromkeys(self._word_by_decomposed[decomposed] for *_, decomposed in sorted(candidates))
        headword = self._headwords.get(word, word)
        listed_roots = [headword] if headword != word and headword in self._frequencies else []
        shorter_roots = [root for root in roots if self._to_sort_key(root) < self._to_sort_key(word)]
        return list(dict.fromkeys(listed_roots + shorter_roots))

    def find_root(self, word: str) -> str:
        """Return the most frequent root of `word`, or `word` if it has none."""
        return max(self.find_roots(word), key=self._frequencies.__getitem__, default=word)

    def find_related_words(self, word: str) -> list[str]:
        """Return other words that share a long prefix with `word`, by prefix length and then by frequency."""
        decomposed = decompose_syllables(word)
        min_prefix_length = max(MIN_PART_LENGTH, len(decomposed) - MAX_SUFFIX_LENGTH, (len(decomposed) + 1) // 2)
        index = bisect_left(self._sorted_words, decomposed)
        neighbors = self._sorted_words[max(0, index - _MAX_RELATED_WORDS // 2) : index + _MAX_RELATED_WORDS // 2]
        prefix_lengths = {
            self._word_by_decomposed[candidate]: compute_common_prefix_length(decomposed, candidate)
            for candidate in neighbors
            if len(decomposed) >= min_prefix_length
            and candidate.startswith(decomposed[:min_prefix_length])
            and self._word_by_decomposed[candidate] != word
        }
        return sorted(
            prefix_lengths, key=lambda candidate: (-prefix_lengths[candidate], -self._frequencies[candidate], candidate)
        )

    def split_compound(self, word: str) -> list[str]:
        """Split `word` into the fewest, then most frequent, known words; return `[word]` if there is no split.

        At a boundary, a part may lose its last character or gain a glide or geminate. The last part may be inflected.
        """
        decomposed = decompose_syllables(word)
        if len(decomposed) > _MAX_COMPOUND_LENGTH:
            return [word]
        best_splits: dict[int, tuple[int, float, list[str]]] = {0: (0, 0.0, [])}
        for end in range(MIN_PART_LENGTH, len(decomposed) + 1):
            candidates = [
                (count + 1, cost - log(self._frequencies[part] + 1), [*parts, part])
                for start, (count, cost, parts) in best_splits.items()
                if MIN_PART_LENGTH <= end - start < len(decomposed)
                for part in self._match_compound_part(
                    decomposed[start:end], is_first=start == 0, is_last=end == len(decomposed)
                )
                if part != word
            ]
            if candidates:
                best_splits[end] = min(candidates)
        return best_splits[len(decomposed)][2] if decomposed and len(decomposed) in best_splits else [word]

    def _match_compound_part(self, substring: str, *, is_first: bool, is_last: bool) -> list[str]:
        """Return the vocabulary words that match one substring of a compound."""
        variants = [substring]
        if (
            not is_first
            and len(substring) > MIN_PART_LENGTH
            and (substring[0] == substring[1] or substring[0] in _GLIDES)
        ):
            variants.append(substring[1:])
        if exact_matches := [
            self._word_by_decomposed[variant] for variant in variants if variant in self._word_by_decomposed
        ]:
            return exact_matches
        if is_last:
            analyses = (analysis for variant in variants for analysis in self._iter_suffix_rules(variant))
            return [
                self._word_by_decomposed[stem + rule[1]]
                for stem, rule in analyses
                if len(stem) > MIN_PART_LENGTH and rule in self._rule_counts
            ]
        return (
            []
            if substring.isascii()
            else [self._word_by_decomposed[substring + base] for base in self._base_suffixes.get(substring, ())]
        )

    def _iter_suffix_rules(self, decomposed: str) -> Iterator[tuple[str, tuple[str, str]]]:
        """Yield (stem, (suffix, base suffix)) for each stem that is shared with a vocabulary word."""
        for stem_length in range(max(MIN_STEM_LENGTH, len(decomposed) - MAX_SUFFIX_LENGTH), len(decomposed)):
            for base_suffix in self._base_suffixes.get(decomposed[:stem_length], ()):
                if base_suffix != decomposed[stem_length]:
                    yield decomposed[:stem_length], (decomposed[stem_length:], base_suffix)

    def _to_sort_key(self, word: str) -> tuple[int, int, str]:
        return len(decompose_syllables(word)), -self._frequencies.get(word, 0), word

    @cached_property
    def _rule_counts(self) -> dict[tuple[str, str], int]:
        counts = Counter(
            rule
            for decomposed in self._word_by_decomposed
            for stem, rule in self._iter_suffix_rules(decomposed)
            if len(stem) > MIN_STEM_LENGTH
        )
        min_count = 2 + len(self._word_by_decomposed) // _WORDS_PER_RULE_COUNT
        return {rule: count for rule, count in counts.items() if count >= min_count}

    @cached_property
    def _sorted_words(self) -> list[str]:
        return sorted(self._word_by_decomposed)
