"""The changes that a correction proposes for other words, and the forms that are best to ask about."""

from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.common.errors import NotFoundError
from lexloom.common.sides import SIDES, Side
from lexloom.lexicon.resolver.records import WordForm
from lexloom.morphology.class_teaching import EndingIndex
from lexloom.morphology.teaching import FiledForm, HeadwordTeacher
from lexloom.services.lexicon.repository.assignments import select_evidence
from lexloom.services.lexicon.repository.changes import find_latest_applied_change
from lexloom.services.lexicon.repository.suggestions import load_best_translation_ids
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.storage.cache import VersionedLruCache
from lexloom.storage.database import Store
from lexloom.storage.tables.entries import FamilyAssignment, LexiconChange

_index_cache: VersionedLruCache[_TeachingIndex] = VersionedLruCache(4)


class StoredCorrection(NamedTuple):
    """One change to one form. `headword_key` is None if only the part of speech was corrected."""

    change: LexiconChange
    side: Side
    key: str
    headword_key: str | None
    part_of_speech: str | None


class Proposal(NamedTuple):
    form: WordForm
    translation: str
    """The headword of the form's best translation, or an empty string."""
    old_headword: str
    headword_key: str
    headword: str
    part_of_speech: str | None
    """None if it stays."""
    is_confirmed: bool
    """Whether the corpus supports it besides the rule."""
    was_declined: bool
    """Whether a person has declined an earlier correction's proposal for the form."""


class HeadwordQuestion(NamedTuple):
    form: WordForm
    similar_count: int


class _TeachingIndex:
    """The ordinary single words of one side of one run."""

    def __init__(self, resolver: LexiconResolver) -> None:
        self._words, opposite_words = resolver.families.words, resolver.opposite_families.words
        ids = load_best_translation_ids(resolver.session, resolver.run, resolver.side) if resolver.run else {}
        self.translation_keys = {
            word_id: opposite_words.by_id[translation_id].headword_key for word_id, translation_id in ids.items()
        }
        self.teacher = HeadwordTeacher(
            FiledForm(
                form.key,
                form.headword_key,
                form.frequency,
                form.headword_source,
                self.translation_keys.get(form.word_id),
            )
            for form in self._words.by_key.values()
            if form.frequency and _is_ordinary_word(form)
        )

    @cached_property
    def endings(self) -> EndingIndex:
        return EndingIndex(key for key in self._words.families if _is_ordinary_word(self._words.by_key[key]))


def preload_teaching_index(store: Store, project_id: int, side: Side) -> None:
    with store.read() as session:
        _load_teaching_index(LexiconResolver(session, project_id, side)).teacher.prepare_indexes()


def get_correction(session: Session, project_id: int, change_id: int) -> StoredCorrection:
    if not (correction := _find_correction(session, project_id, change_id)):
        raise NotFoundError(f"Change {change_id} is not a correction in this project, or it has been undone.")
    return correction


def find_open_correction(session: Session, project_id: int, user_id: int, side: Side) -> StoredCorrection | None:
    """Return the user's latest correction, if it is on `side` and they have only answered its proposals since."""
    change = find_latest_applied_change(session, project_id, user_id, skip_answers=True)
    correction = change and _find_correction(session, project_id, change.id)
    return correction if correction and correction.side == side else None


def list_proposals(resolver: LexiconResolver, correction: StoredCorrection) -> list[Proposal]:
    """Return the unanswered proposals of `correction`, the confirmed and the frequent first."""
    index, families = _load_teaching_index(resolver), resolver.families
    if correction.headword_key is None:
        changes = [(key, key, False) for key in _propagate_part_of_speech(resolver, index, correction)]
    else:
        evidence = select_evidence(families.assignments)
        if evidence.get(correction.key) != correction.headword_key:
            return []
        headword_changes = index.teacher.propagate_correction(correction.key, correction.headword_key, evidence)
        changes = _resolve_headword_changes(resolver, headword_changes)
    proposals = []
    for key, headword_key, is_confirmed in changes:
        declined = families.assignments.declined.get(key)
        if declined and declined.change_id > correction.change.id:
            continue
        form, translation_key = families.words.by_key[key], index.translation_keys.get(families.get_form(key).word_id)
        proposals.append(
            Proposal(
                form,
                resolver.opposite_families.get_surface_form(translation_key) if translation_key else "",
                families.get_surface_form(families.get_headword_key(key)),
                headword_key,
                families.get_surface_form(headword_key),
                None if families.find_assigned_part_of_speech(headword_key) else correction.part_of_speech,
                is_confirmed,
                was_declined=bool(declined),
            )
        )
    return proposals


def list_questions(resolver: LexiconResolver, count: int, skipped_keys: Collection[str] = ()) -> list[HeadwordQuestion]:
    """Return the forms whose headwords would teach most, without those that people have decided."""
    families = resolver.families
    decided = dict.fromkeys([*families.assignments.headwords, *skipped_keys], "")
    questions = _load_teaching_index(resolver).teacher.rank_questions(decided, count)
    return [HeadwordQuestion(families.words.by_key[key], similar_count) for key, similar_count in questions]


def _resolve_headword_changes(
    resolver: LexiconResolver, changes: Collection[tuple[str, str, bool]]
) -> list[tuple[str, str, bool]]:
    """Keep the changes to undecided forms, each with the headword that accepting it would give."""
    families, changed_keys = resolver.families, {key for key, headword_key, _ in changes if key != headword_key}
    assigned = families.assignments.headwords
    assigned_headword_keys = {assignment.headword_key for assignment in assigned.values()}
    resolved = (
        (key, families.get_headword_key(headword_key) if headword_key in assigned else headword_key, is_confirmed)
        for key, headword_key, is_confirmed in changes
        if key not in assigned and key not in assigned_headword_keys and headword_key not in changed_keys
    )
    return [change for change in resolved if change[1] != families.get_headword_key(change[0])]


def _propagate_part_of_speech(
    resolver: LexiconResolver, index: _TeachingIndex, correction: StoredCorrection
) -> list[str]:
    families = resolver.families
    headword_key = families.get_headword_key(correction.key)
    old_value, new_value = families.get_form(headword_key).part_of_speech, correction.part_of_speech
    if not new_value or new_value == old_value or new_value != families.get_part_of_speech(headword_key):
        return []

    def get_evidence(key: str) -> str | None:
        assignment = families.find_assigned_part_of_speech(key)
        is_ignored = families.get_headword_key(key) != key or (assignment and assignment.origin == "accepted")
        return None if is_ignored else families.get_part_of_speech(key)

    keys = index.endings.propagate_part_of_speech(headword_key, old_value, new_value, get_evidence)
    keys = [key for key in keys if not families.find_assigned_part_of_speech(key) and families.sum_frequencies(key)]
    return sorted(keys, key=families.sum_frequencies, reverse=True)


def _find_correction(session: Session, project_id: int, change_id: int) -> StoredCorrection | None:
    change = session.scalar(select(LexiconChange).filter_by(id=change_id, project_id=project_id, state="applied"))
    rows = session.scalars(select(FamilyAssignment).filter_by(change_id=change_id, origin="correction")).all()
    if not change or not rows:
        return None
    return StoredCorrection(
        change,
        SIDES[rows[0].is_target],
        rows[0].key,
        next((row.head for row in rows if row.part_of_speech is None), None),
        next((row.part_of_speech for row in rows if row.part_of_speech), None),
    )


def _load_teaching_index(resolver: LexiconResolver) -> _TeachingIndex:
    key, run_id = (resolver.project_id, resolver.side), resolver.run and resolver.run.id
    return _index_cache.get_or_create(resolver.session, key, run_id, lambda: _TeachingIndex(resolver))


def _is_ordinary_word(form: WordForm) -> bool:
    is_name = form.part_of_speech == "proper noun" or form.category in ("name", "foreign")
    return form.key[0].isalpha() and not (is_name or form.is_function_word or form.is_multi_word)
