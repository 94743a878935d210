"""The inputs and results of morphological analysis. All words are word keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

type HeadwordSource = Literal["person", "taught", "dictionary", "library", "profile", "corpus", "variant", ""]
"""Why a form has its headword, the strongest source first.

`taught` is a rule learned from people's corrections of other forms. `variant` is another spelling of the
headword. Empty if no source knows the form.
"""
WordCategory = Literal["word", "name", "number", "function_word", "foreign"]


class Correction(NamedTuple):
    """A person's headword for one form."""

    headword: str
    """As written. It need not occur in the corpus."""
    part_of_speech: str = ""


type DictionaryWord = tuple[str, str, str]
"""A dictionary's headword, one translation and its part of speech, as written. The last two may be empty."""


@dataclass(frozen=True)
class MorphologySupervision:
    """What people and dictionaries say about the words of one language."""

    corrections: Mapping[str, Correction] = field(default_factory=dict)
    """By the form's key."""
    entries: Sequence[DictionaryWord] = ()
    """The project's own entries. Each is its own headword, unless it is corrected."""
    references: Sequence[DictionaryWord] = ()
    """Other dictionaries. They are weighed, since a listed word can also be a form of another."""
    applies_corrections: bool = True
    """If false, corrections only teach: the caller applies them to the result, so that it can also undo them."""


type SupervisionBySide = tuple[MorphologySupervision, MorphologySupervision]
NO_SUPERVISION = MorphologySupervision()


class Analyses(NamedTuple):
    """Parallel lists, by word id."""

    headword_keys: list[str]
    """A headword that is itself a word of the corpus is its own headword."""
    headwords: list[str]
    """As written."""
    sources: list[HeadwordSource]
    parts_of_speech: list[str]
    """As a person, a dictionary or a profile's rule gives it; otherwise empty."""
