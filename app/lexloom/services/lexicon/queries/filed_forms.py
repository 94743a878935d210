"""The forms of a headword, each with the reason that it is filed there."""

from typing import Literal, NamedTuple

from lexloom.lexicon.resolver.families import WordFamilies
from lexloom.lexicon.resolver.records import AssignmentOrigin, Headword, WordForm
from lexloom.morphology.morphemes import split_morphemes
from lexloom.services.lexicon.repository.changes import load_authorships
from lexloom.services.lexicon.resolver.resolver import LexiconResolver

FilingReason = Literal[
    AssignmentOrigin, "headword", "taught", "dictionary", "library", "profile", "corpus", "alignment"
]
"""A person's assignment; the form is the headword; a `HeadwordSource`; a run that recorded no source."""


class FormFiling(NamedTuple):
    form: WordForm
    reason: FilingReason
    author: str
    """The name of the person whose assignment files it, or an empty string."""
    morphemes: list[str]
    revision: int


def list_form_filings(resolver: LexiconResolver, headword: Headword, language: str) -> list[FormFiling]:
    families = resolver.families
    reasons = [_find_reason(families, form, headword.key) for form in headword.forms]
    authorships = load_authorships(resolver.session, {change_id for _, change_id in reasons})
    return [
        FormFiling(
            form,
            reason,
            authorships[change_id].name if change_id else "",
            [form.key] if form.is_multi_word else split_morphemes(form.key, headword.key, language),
            families.get_form_revision(form.key),
        )
        for form, (reason, change_id) in zip(headword.forms, reasons, strict=True)
    ]


def _find_reason(families: WordFamilies, form: WordForm, headword_key: str) -> tuple[FilingReason, int]:
    """Also return the id of the change that files `form`, or 0."""
    if assignment := families.overrides.get(form.key):
        if assignment.origin == "variant" and form.key == headword_key:
            return "headword", 0
        if assignment.headword_key == headword_key:
            is_implied = form.key == headword_key and assignment.origin == "follower"
            return ("headword", 0) if is_implied else (assignment.origin, assignment.change_id)
        return "follower", families.overrides.get(assignment.headword_key, assignment).change_id
    if form.key == headword_key:
        return "headword", 0
    if assignment := families.overrides.get(form.headword_key) if form.headword_key != headword_key else None:
        return "follower", assignment.change_id
    # The run's source is "person" if it learned from an assignment that has since been undone.
    return ("taught" if form.headword_source == "person" else form.headword_source or "alignment"), 0
