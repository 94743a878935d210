"""What one correction teaches, and which corrections would teach most. It needs no links and compiles nothing."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from lexloom.morphology.edits import IDENTITY, MIN_STEM_LENGTH, NO_CHANGE, Edit, find_edit
from lexloom.morphology.letters import compose_word, compute_common_prefix_length, decompose_word, decompose_words
from lexloom.morphology.records import HeadwordSource

_MIN_MATCH_LENGTH, _MIN_CONFIRMED_MATCH_LENGTH = 4, 2
"""How many letters a word must share with the corrected form, without and with a translation that confirms it."""
_MIN_UNCONFIRMED_STEM_LENGTH = 3
_QUESTION_AFFIX_LENGTH = 3
_KNOWN_FORM_WEIGHT = 0.1
"""The probability that a library, a profile or a dictionary is wrong about a form."""
_UNCERTAIN_SOURCES = ("corpus", "taught", "")


class FiledForm(NamedTuple):
    """A single word of the corpus, as it is filed now. Exclude names, numbers and function words."""

    key: str
    headword_key: str
    frequency: int = 1
    source: HeadwordSource = ""
    translation: str | int | None = None
    """Identifies the headword of the form's best translation."""


class HeadwordChange(NamedTuple):
    key: str
    headword_key: str
    is_confirmed: bool
    """Whether the corpus supports it besides the rule: the form's family moves, or a word that translates alike has
    that headword."""


class Question(NamedTuple):
    key: str
    similar_count: int
    """The number of other uncorrected forms with the same ending or beginning."""


class HeadwordTeacher:
    """An index of one run's forms. It is immutable, and each call takes the corrections so far, by form key."""

    def __init__(self, forms: Iterable[FiledForm]) -> None:
        self._forms = list(forms)
        self._letters = decompose_words(form.key for form in self._forms)
        self._index_by_key = {form.key: index for index, form in enumerate(self._forms)}
        self._headwords = decompose_words(form.headword_key for form in self._forms)

    def prepare_indexes(self) -> None:
        """Build now what the first call would otherwise build."""
        _ = self._reversed_words, self._families, self._affixes

    def propagate_correction(self, key: str, headword_key: str, corrections: Mapping[str, str]) -> list[HeadwordChange]:
        """Return the other forms that change if `key` is filed under `headword_key`, confirmed and frequent first."""
        form, headword = decompose_word(key), decompose_word(headword_key)
        index = self._index_by_key.get(key)
        old_headword = form if index is None else self._headwords[index]
        others = [(decompose_word(k), decompose_word(h)) for k, h in corrections.items() if k != key]
        changes = dict(self._iter_rule_changes(form, headword, old_headword, others))
        changes |= dict.fromkeys(self._list_moved_members(form, headword, old_headword), (headword, True))
        corrected_headwords = {headword_key, *corrections.values()}
        indices = [
            index
            for index, (new_headword, _) in changes.items()
            if (other_key := self._forms[index].key) != key
            and other_key not in corrections
            and new_headword != corrections.get(self._forms[index].headword_key, self._headwords[index])
            and (other_key not in corrected_headwords or new_headword == self._letters[index])
        ]
        indices.sort(key=lambda index: (not changes[index][1], -self._forms[index].frequency, index))
        return [HeadwordChange(self._forms[i].key, compose_word(changes[i][0]), changes[i][1]) for i in indices]

    def rank_questions(self, corrections: Mapping[str, str], count: int) -> list[Question]:
        """Return up to `count` forms, each the most frequent with an affix that many uncertain forms have.

        Each answer, given or expected, discounts the affixes that end (or begin) with the same letters.
        """
        answer_counts: Counter[str] = Counter()
        for form in decompose_words(corrections):
            answer_counts.update(self._list_affixes(form))
        groups: defaultdict[str, list[int]] = defaultdict(list)
        for index, affix in enumerate(self._affixes):
            if affix and self._forms[index].key not in corrections:
                groups[affix].append(index)
        uncertainties = {
            affix: sum([1 if self._forms[i].source in _UNCERTAIN_SOURCES else _KNOWN_FORM_WEIGHT for i in indices])
            for affix, indices in groups.items()
        }

        def compute_priority(affix: str) -> float:
            counts = [answer_counts[affix[:length]] for length in range(1, _QUESTION_AFFIX_LENGTH + 1)]
            return -uncertainties[affix] / (1 + 0.02 * counts[0] + 0.3 * counts[1] + 2 * counts[2])

        queue, questions = [(compute_priority(affix), affix) for affix in groups], list[Question]()
        heapify(queue)
        while queue and len(questions) < count:
            priority, affix = heappop(queue)
            if priority == compute_priority(affix):
                indices = groups[affix]
                index = max(
                    indices, key=lambda i: (self._forms[i].source in _UNCERTAIN_SOURCES, self._forms[i].frequency)
                )
                indices.remove(index)
                questions.append(Question(self._forms[index].key, len(indices)))
                answer_counts.update(self._list_affixes(self._letters[index]))
            if groups[affix]:
                heappush(queue, (compute_priority(affix), affix))
        return questions

    def _iter_rule_changes(
        self, form: str, headword: str, old_headword: str, others: list[tuple[str, str]]
    ) -> Iterator[tuple[int, tuple[str, bool]]]:
        edit, old_edit = find_edit(form, headword), find_edit(form, old_headword)
        if edit is None or edit == old_edit == IDENTITY:
            return
        # A form that is made its own headword teaches where not to apply its previous edit.
        pattern = (old_edit if edit == IDENTITY else edit) or edit
        affix_length = len(pattern.prefix.old) + len(pattern.suffix.old) + 2 * (pattern.prefix.kind != "affix")
        votes: Counter[str] = Counter()
        for other, expected in [(form, headword), *others]:
            if pattern.apply_to_word(other):
                vote = 1 if edit.apply_to_word(other) == expected else -1
                votes.update(dict.fromkeys(_list_contexts(other, pattern), vote))
        for index in self._find_matching_words(pattern):
            word, filed = self._letters[index], self._forms[index]
            if filed.source == "person" or not pattern.apply_to_word(word) or not (new := edit.apply_to_word(word)):
                continue
            match_length = _measure_match(word, form, pattern)
            is_same_error = old_edit not in (None, IDENTITY) and old_edit.apply_to_word(word) == self._headwords[index]
            is_same_error |= old_edit == IDENTITY and word == self._headwords[index]
            translations = {self._forms[i].translation for i in self._families.get(new, ()) if i != index} - {None}
            is_confirmed = edit != IDENTITY and filed.translation in translations
            is_attested = edit != IDENTITY and new in self._families
            is_distinctive = (
                match_length >= _MIN_MATCH_LENGTH
                and len(word) - affix_length >= _MIN_UNCONFIRMED_STEM_LENGTH
                and (is_attested or (edit.prefix.kind != "infix" and match_length > affix_length + (edit == IDENTITY)))
            )
            is_headword = (
                is_confirmed and match_length > 0 and any(self._headwords[i] == new for i in self._families[new])
            )
            is_likely = is_distinctive or is_headword or (is_confirmed and match_length >= _MIN_CONFIRMED_MATCH_LENGTH)
            if filed.source not in _UNCERTAIN_SOURCES:
                is_likely &= is_same_error
            elif not (is_confirmed or is_attested):
                is_likely &= is_same_error or word == self._headwords[index]
            if (
                is_likely
                and next((votes[context] for context in _list_contexts(word, pattern) if context in votes), 0) >= 0
            ):
                yield index, (new, is_confirmed)

    def _list_moved_members(self, form: str, headword: str, old_headword: str) -> list[int]:
        """A family follows its headword. It follows another member if it only lacked its citation form."""
        members = [i for i in self._families.get(old_headword, ()) if self._headwords[i] == old_headword]
        if form == old_headword:
            return members
        if headword == form or any(self._headwords[i] == headword for i in self._families.get(headword, ())):
            return []
        return [
            index
            for index in members
            if find_edit(word := self._letters[index], headword)
            and compute_common_prefix_length(word, headword) >= compute_common_prefix_length(form, headword) - 1
        ]

    def _find_matching_words(self, edit: Edit) -> Iterable[int]:
        """Return the indices of the words that end with the old suffix of `edit`."""
        if not (ending := edit.suffix.old[::-1]):
            return range(len(self._letters))
        start, end = (bisect_left(self._reversed_words, (text,)) for text in (ending, ending + "\U0010ffff"))
        return [index for _, index in self._reversed_words[start:end]]

    def _list_affixes(self, word: str) -> list[str]:
        edge = word if self._is_prefixing else word[::-1]
        return [edge[:length] for length in range(1, min(len(word), _QUESTION_AFFIX_LENGTH) + 1)]

    @cached_property
    def _affixes(self) -> list[str]:
        """Each word's outermost letters from the edge inwards, or an empty string if it is too short."""
        step, min_length = 1 if self._is_prefixing else -1, _QUESTION_AFFIX_LENGTH + MIN_STEM_LENGTH
        return [word[::step][:_QUESTION_AFFIX_LENGTH] if len(word) >= min_length else "" for word in self._letters]

    @cached_property
    def _is_prefixing(self) -> bool:
        pairs = list(zip(self._letters, self._headwords, strict=True))
        return sum([a[:2] != b[:2] for a, b in pairs]) > sum([a[-2:] != b[-2:] for a, b in pairs])

    @cached_property
    def _reversed_words(self) -> list[tuple[str, int]]:
        return sorted([(word[::-1], index) for index, word in enumerate(self._letters)])

    @cached_property
    def _families(self) -> dict[str, list[int]]:
        """By decomposed word: the forms filed under it, and the word itself."""
        families: dict[str, list[int]] = {}
        for index, (word, headword) in enumerate(zip(self._letters, self._headwords, strict=True)):
            families.setdefault(headword, []).append(index)
            if word != headword:
                families.setdefault(word, []).append(index)
        return families


def _list_contexts(word: str, edit: Edit) -> list[str]:
    """The endings of `word`, or its beginnings if `edit` changes no suffix; the longest first."""
    edge = word if edit.suffix == NO_CHANGE else word[::-1]
    return [edge[:length] for length in range(len(edge), 0, -1)]


def _measure_match(word: str, other: str, edit: Edit) -> int:
    """The number of letters that two words share at the edges that `edit` changes."""
    length = 0
    if edit.prefix != NO_CHANGE:
        length = compute_common_prefix_length(word, other) if edit.prefix.kind == "affix" else _MIN_MATCH_LENGTH
    if edit.suffix != NO_CHANGE:
        length += compute_common_prefix_length(word[::-1], other[::-1])
    return length
