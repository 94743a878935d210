"""The records of dictionary files. Text is as written; an empty string is an unspecified value."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from lexloom.formats.records import SkippedRow
from lexloom.morphology.records import WordCategory
from lexloom.text.languages import Language
from lexloom.text.profile import LanguageProfile

SenseStatus = Literal["approved", "suggested", "rejected"]


class Example(NamedTuple):
    source: str
    target: str = ""
    origin: str = ""
    """The citation, for display: `RUT 1:4`."""


@dataclass(frozen=True, slots=True)
class Sense:
    translations: tuple[str, ...] = ()
    part_of_speech: str = ""
    definition: str = ""
    note: str = ""
    examples: tuple[Example, ...] = ()
    status: SenseStatus = "approved"
    kept: str = ""
    """The LIFT residue: XML of the sense's unmapped content, such as its id. Store it and pass it back unchanged."""
    id: str = field(default="", compare=False)
    """Identifies the sense within a stored entry, through edits and reordering. Empty until it is assigned."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A dictionary entry. In LIFT, subsenses follow their sense."""

    headword: str
    senses: tuple[Sense, ...] = ()
    id: str = ""
    homograph: int = 0
    """From 1 among entries with the same headword, else 0."""
    forms: tuple[str, ...] = ()
    """Inflected forms and other spellings, without the headword."""
    kept: str = ""
    """The LIFT residue: XML of the entry's unmapped content. Store it and pass it back unchanged."""
    is_reversed: bool = False
    """In a project whose sides were swapped: the headword and each example's `source` are in the target language."""


@dataclass(slots=True)
class LexiconRow:
    """One form with one translation from the corpus. In LIFT, TBX and print, a headword's rows make one entry.

    A form without links has the count 0 and its headword's best translation, which is empty if there is none.
    """

    source: str
    target: str
    count: int
    probability: float
    confidence: float
    headword: str
    target_headword: str
    part_of_speech: str = ""
    status: SenseStatus = "suggested"
    example: Example | None = None
    note: str = ""
    """Set if the headword has no translation of its own. Its entry then has this note in place of the rows."""
    category: WordCategory = "word"


@dataclass(frozen=True)
class DictionaryMetadata:
    """File-level properties of a dictionary. `source` is the language of the headwords."""

    source: Language
    target: Language
    title: str = ""
    alphabet: str = ""
    """For the printable page; the source language's own if empty."""
    stylesheets: tuple[str, ...] = ()
    """URLs of font stylesheets for the printable page."""
    lift_header: str = ""
    """From an imported LIFT file: it declares the custom fields that the entries keep."""
    profile: LanguageProfile | None = None
    """Of the source language; inferred from the headwords if None."""


@dataclass
class DictionaryFile:
    """An open dictionary file. `skipped_rows` is complete once `entries` is exhausted."""

    entries: Iterator[Entry]
    skipped_rows: list[SkippedRow]
    is_reversed: bool = False
    """Whether the file's headwords were in the target language, so that its entries were inverted."""
    lift_header: str = ""
