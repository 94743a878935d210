"""Word families: the run's grouping of forms under headwords, with people's assignments applied."""

from collections.abc import Set
from functools import cached_property
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.common.sides import Side
from lexloom.lexicon.resolver.records import Assignment, Assignments, WordForm
from lexloom.morphology import english
from lexloom.morphology.categories import categorize_family
from lexloom.morphology.records import WordCategory
from lexloom.text.keys import strip_accents, to_search_key
from lexloom.text.languages import UNKNOWN_TAG

_MAX_ACCENTED_FRACTION = 0.002


class RunVocabulary:
    """The words of one side of one run. Immutable, and shared by all requests."""

    def __init__(self, forms: list[WordForm], language: str = UNKNOWN_TAG) -> None:
        self._language = language
        self.by_key = {form.key: form for form in forms}
        self.by_id = {form.word_id: form for form in forms}
        self.families: dict[str, list[WordForm]] = {}
        for form in forms:
            self.families.setdefault(form.headword_key, []).append(form)

    @cached_property
    def family_ids(self) -> NDArray[np.int64]:
        """The family id of each word id."""
        ids = np.zeros(max(self.by_id, default=-1) + 1, np.int64)
        families = {headword_key: family_id for family_id, headword_key in enumerate(self.families)}
        ids[list(self.by_id)] = [families[form.headword_key] for form in self.by_id.values()]
        return ids

    @cached_property
    def is_english(self) -> bool:
        frequencies = np.array([form.frequency for form in self.by_key.values()], np.int64)
        return english.is_english(self._language, list(self.by_key), frequencies)

    @cached_property
    def possible_variants(self) -> list[tuple[str, str]]:
        """The pairs of headword keys that may be spellings of one word."""
        return [(form.key, form.possible_variant) for form in self.by_key.values() if form.possible_variant]

    @cached_property
    def lacks_accents(self) -> bool:
        """Whether the corpus was typed without macrons or accents."""
        accented_count = sum(not key.isascii() for key in self.by_key)
        return bool(self.by_key) and accented_count <= _MAX_ACCENTED_FRACTION * len(self.by_key)


class WordFamilies:
    def __init__(self, words: RunVocabulary, assignments: Assignments) -> None:
        self.words, self.assignments = words, assignments
        # Declining a rule's proposal says nothing about the form's headword, except that a run must not apply the rule.
        self.overrides = overrides = {
            key: assignment
            for key, assignment in assignments.declined.items()
            if assignment.part_of_speech is None
            and (form := words.by_key.get(key))
            and form.headword_source == "taught"
        } | assignments.headwords
        """The headword assignments in force, by the form's key."""
        self._override_texts = {item.headword_key: item.headword for item in overrides.values()}
        affected_headwords = {
            words.by_key[key].headword_key for key in (*overrides, *self._override_texts) if key in words.by_key
        }
        self.headword_key_overrides = {key: _resolve_override_chain(overrides, key) for key in overrides}
        """The headword key of each form in a family that an override affects."""
        self.overridden_families: dict[str, list[WordForm]] = {
            headword_key: [] for headword_key in (*affected_headwords, *self.headword_key_overrides.values())
        }
        for headword_key in affected_headwords:
            for form in words.families[headword_key]:
                # A form with no override of its own follows its headword in the run.
                default_key = (
                    form.key
                    if form.key in self.overridden_families and form.key != headword_key
                    else self.headword_key_overrides.get(headword_key, headword_key)
                )
                self.overridden_families[self.headword_key_overrides.setdefault(form.key, default_key)].append(form)

    def get_headword_key(self, key: str) -> str:
        if key in self.headword_key_overrides:
            return self.headword_key_overrides[key]
        if form := self.words.by_key.get(key):
            return form.headword_key
        if (
            self.words.lacks_accents
            and not key.isascii()
            and (unaccented_key := strip_accents(key)) in self.words.by_key
        ):
            return self.get_headword_key(unaccented_key)
        return key

    def get_forms(self, headword_key: str) -> list[WordForm]:
        return (
            self.overridden_families[headword_key]
            if headword_key in self.overridden_families
            else self.words.families.get(headword_key, [])
        )

    def sum_frequencies(self, headword_key: str) -> int:
        return sum([form.frequency for form in self.get_forms(headword_key)])

    def is_headword_spelling(self, key: str) -> bool:
        """Whether `key` spells its family's headword, so that its entry sets the displayed spelling."""
        headword_key = self.get_headword_key(key)
        return headword_key == key or self.get_search_key(key) == self.get_search_key(headword_key)

    def get_search_key(self, key: str) -> str:
        return form.search_key if (form := self.words.by_key.get(key)) else to_search_key(key)

    def get_surface_form(self, key: str, text: str = "") -> str:
        """Return the corpus's surface form of `key`, or else its override's text, `text` or `key`."""
        return form.text if (form := self.words.by_key.get(key)) else self._override_texts.get(key) or text or key

    def get_form(self, key: str, text: str = "") -> WordForm:
        if form := self.words.by_key.get(key):
            return form
        text = self.get_surface_form(key, text)
        word = WordForm(-1, key, text, to_search_key(key), key, is_multi_word=" " in text.strip())
        if forms := self.overridden_families.get(key):
            # A person's headword that the run lacks is the same kind of word as its most frequent form.
            form = max(forms, key=attrgetter("frequency"))
            return word._replace(
                part_of_speech=form.part_of_speech,
                is_function_word=form.is_function_word,
                is_multi_word=form.is_multi_word,
                confidence=form.confidence,
                category=form.category,
            )
        return word

    def get_assigned_spelling(self, headword_key: str) -> str:
        """Return the headword as a person assigned it, or "" if nobody did."""
        return self._override_texts.get(headword_key, "")

    def get_part_of_speech(self, headword_key: str) -> str:
        assignment = self.find_assigned_part_of_speech(headword_key)
        return (assignment.part_of_speech or "") if assignment else self.get_form(headword_key).part_of_speech

    def find_assigned_part_of_speech(self, headword_key: str) -> Assignment | None:
        return self._part_of_speech_assignments.get(headword_key)

    def get_category(self, headword_key: str) -> tuple[int, WordCategory]:
        """Return the change id and category of the family's latest assignment, or else 0 and the run's category."""
        if assignment := self._category_assignments.get(headword_key):
            return assignment
        forms = self.get_forms(headword_key)
        if len(forms) == 1:
            return 0, forms[0].category
        return 0, categorize_family([(form.category, form.frequency) for form in forms])

    @cached_property
    def _category_assignments(self) -> dict[str, tuple[int, WordCategory]]:
        assignments = sorted(self.assignments.categories.items(), key=itemgetter(1))
        return {self.get_headword_key(key): assignment for key, assignment in assignments}

    def is_spelling_variant(self, form: WordForm) -> bool:
        """Whether `form` is another spelling of its headword, and not an inflection."""
        assignment = self.overrides.get(form.key)
        if assignment and assignment.origin == "variant":
            return form.key != assignment.headword_key
        return form.headword_source == "variant" and self.get_headword_key(form.key) == form.headword_key

    def get_form_revision(self, key: str) -> int:
        """Return the id of the latest change that assigns the form's headword or part of speech, or 0."""
        items = self.assignments.headwords.get(key), self.find_assigned_part_of_speech(self.get_headword_key(key))
        return max((item.change_id for item in items if item), default=0)

    @cached_property
    def _part_of_speech_assignments(self) -> dict[str, Assignment]:
        """By headword key: its own assignment, else the latest of its forms.

        A form that leaves a family does not take the family's part of speech along, unless that family has ended.
        """
        rows = []
        for key, assignment in self.assignments.parts_of_speech.items():
            headword_key, previous_key = self.get_headword_key(key), self.get_headword_key(assignment.headword_key)
            if previous_key == headword_key or not self.sum_frequencies(previous_key):
                rows.append((assignment.headword_key == headword_key, assignment.change_id, headword_key, assignment))
        return {headword_key: assignment for *_, headword_key, assignment in sorted(rows)}

    def map_search_keys(self, headword_keys: Set[str]) -> dict[str, str]:
        """Return the search key by key of each headword and its forms, also of assigned forms that the run lacks."""
        assigned_keys = [
            key for key, headword_key in self.headword_key_overrides.items() if headword_key in headword_keys
        ]
        search_keys = {form.key: form.search_key for key in headword_keys for form in self.get_forms(key)}
        return search_keys | {
            key: self.get_search_key(key) for key in (*headword_keys, *assigned_keys) if key not in search_keys
        }

    def find_regrouped_headwords(self, previous: WordFamilies) -> set[str]:
        """Return the keys of the headwords that gained or lost a form since `previous`, which is of the same run."""
        keys = self.headword_key_overrides.keys() | previous.headword_key_overrides.keys()
        moves = ((previous.get_headword_key(key), self.get_headword_key(key)) for key in keys)
        return {key for old_key, new_key in moves if old_key != new_key for key in (old_key, new_key)}


class LexiconDirection(NamedTuple):
    """The side of the headwords, with its word families and those of the translations."""

    side: Side
    families: WordFamilies
    opposite_families: WordFamilies


def _resolve_override_chain(overrides: dict[str, Assignment], key: str) -> str:
    """Follow `overrides` from `key`. Undoing an old change can create a chain or a cycle."""
    visited_keys: list[str] = []
    while key in overrides and key not in visited_keys:
        visited_keys.append(key)
        key = overrides[key].headword_key
    return min(visited_keys[visited_keys.index(key) :]) if key in visited_keys else key
