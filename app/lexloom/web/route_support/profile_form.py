"""The language profile as the fields of a form, and back."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, Field

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_ALPHABET_CHARACTERS
from lexloom.common.sides import Side
from lexloom.text.profile import CaseRule, JoiningRule, LanguageProfile
from lexloom.text.profile_files import ProfileSettings, load_default_profile
from lexloom.web.fields import PastedText
from lexloom.web.route_support.form_revisions import FormRevision, merge_form

FIELD_LABELS = frozendict(
    alphabet="the alphabet",
    hyphens="the rule for hyphens",
    apostrophes="the rule for apostrophes",
    elisions="the shortened words",
    marked_words="the words that start or end with an apostrophe",
    case="the rule for capitals",
    spellings="the spellings that are one word",
    other_marks="the other marks that are letters",
    spaced="the rule for spaces",
    markup="the rule for tags and web addresses",
    zero_width_spaces="the rule for invisible spaces",
)


class ProfileForm(BaseModel):
    side: Side
    revision: FormRevision = ""
    alphabet: str = Field("", max_length=MAX_ALPHABET_CHARACTERS)
    hyphens: JoiningRule
    apostrophes: Literal["letter", JoiningRule]
    elisions: PastedText = ""
    marked_words: PastedText = ""
    case: CaseRule
    spellings: PastedText = ""
    other_marks: PastedText = ""
    spaced: Literal["yes", "no"]
    markup: Literal["yes", "no"]
    zero_width_spaces: JoiningRule


def to_form_fields(profile: LanguageProfile) -> dict[str, str]:
    """The default spellings are left out: most of them are invisible."""
    default_spellings = load_default_profile().spellings.items()
    spellings = (
        f"{old} = {new}".strip() for old, new in profile.spellings.items() if (old, new) not in default_spellings
    )
    return {
        "alphabet": profile.alphabet,
        "hyphens": profile.hyphens,
        "apostrophes": "letter" if profile.has_letter_apostrophe else profile.apostrophes,
        "elisions": " ".join(profile.elisions),
        "marked_words": " ".join(profile.marked_words),
        "case": profile.case,
        "spellings": "\n".join(spellings),
        "other_marks": " ".join(mark for mark in profile.letter_marks if mark != "'"),
        "spaced": "yes" if profile.spaced else "no",
        "markup": "yes" if profile.markup else "no",
        "zero_width_spaces": profile.zero_width_spaces,
    }


def parse_profile_form(form: ProfileForm, current: LanguageProfile) -> ProfileSettings:
    """Return the profile fields that the person changed. Raise ConflictError if someone else changed one of them."""
    current_fields = to_form_fields(current)
    submitted = {name: " ".join(getattr(form, name).split()) for name in current_fields}
    submitted["spellings"] = "\n".join(filter(None, map(str.strip, form.spellings.splitlines())))
    fields = merge_form(form.revision, submitted, current_fields, FIELD_LABELS)
    settings: dict[str, Any] = {}
    for name in (name for name, value in fields.items() if value != current_fields[name]):
        match name:
            case "apostrophes" | "other_marks":
                is_letter = fields["apostrophes"] == "letter"
                settings["letter_marks"] = ["'"] * is_letter + list(fields["other_marks"].replace(" ", ""))
                settings["apostrophes"] = current.apostrophes if is_letter else fields["apostrophes"]
            case "elisions" | "marked_words":
                settings[name] = fields[name].replace(",", " ").split()
            case "spaced" | "markup":
                settings[name] = fields[name] == "yes"
            case "spellings":
                settings[name] = _parse_spellings(fields[name], current)
            case _:
                settings[name] = fields[name]
    return settings


def _parse_spellings(text: str, current: LanguageProfile) -> Mapping[str, str]:
    spellings = {old: new for old, new in load_default_profile().spellings.items() if old in current.spellings}
    for line in text.splitlines():
        old, separator, new = map(str.strip, (line if current.case == "keep" else line.casefold()).partition("="))
        if not (old and separator):
            raise InputError(
                f"The spelling line “{line[:80]}” must be two spellings with = between them, as in aa = ā."
            )
        spellings[old] = new
    return spellings
