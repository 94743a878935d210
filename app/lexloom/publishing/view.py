"""The published view: plain data whose fields are the allowlist of what readers may see.

Values are copied field by field, so a new field of a stored entry is private until it is added here.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from lexloom.formats.dictionary.records import Entry, Sense, SenseStatus
from lexloom.text.languages import Language


class PublishedExample(NamedTuple):
    source: str
    target: str


@dataclass(frozen=True, slots=True)
class PublishedSense:
    translations: tuple[str, ...]
    part_of_speech: str = ""
    definition: str = ""
    examples: tuple[PublishedExample, ...] = ()


@dataclass(frozen=True, slots=True)
class PublishedEntry:
    headword: str
    senses: tuple[PublishedSense, ...] = ()
    homograph: int = 0
    """From 1 among the published entries with this headword, or 0 if there is only one."""


@dataclass(frozen=True)
class PublishedView:
    title: str
    source: Language
    target: Language
    entries: tuple[PublishedEntry, ...]
    """In the alphabetical order of the source language."""


def publish_entry(entry: Entry, verdicts: Mapping[str, SenseStatus]) -> PublishedEntry | None:
    """Return the approved part of `entry`, or None. `verdicts`, by translation, override the status of a sense."""
    senses = tuple(filter(None, (_publish_sense(sense, verdicts) for sense in entry.senses)))
    return PublishedEntry(entry.headword, senses) if senses or not entry.senses else None


def assign_homograph_numbers(sorted_entries: Iterable[PublishedEntry]) -> tuple[PublishedEntry, ...]:
    """Stored homograph numbers are not used, because a gap would reveal an unpublished entry."""
    numbered: list[PublishedEntry] = []
    for _, group in groupby(sorted_entries, key=lambda entry: entry.headword):
        homographs = list(group)
        if len(homographs) > 1:
            homographs = [replace(entry, homograph=number) for number, entry in enumerate(homographs, 1)]
        numbered += homographs
    return tuple(numbered)


def _publish_sense(sense: Sense, verdicts: Mapping[str, SenseStatus]) -> PublishedSense | None:
    translations = tuple(text for text in sense.translations if verdicts.get(text, sense.status) == "approved")
    if sense.status != "approved":
        # A verdict approves a translation, not the definition and examples that were suggested with it.
        return PublishedSense(translations) if translations else None
    if sense.translations and not translations:
        return None
    examples = tuple(PublishedExample(example.source, example.target) for example in sense.examples)
    return PublishedSense(translations, sense.part_of_speech, sense.definition, examples)
