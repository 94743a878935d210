"""The limits on a dictionary entry, for typed entries and for files alike."""

from collections.abc import Iterable, Iterator

from lexloom.common import limits
from lexloom.common.errors import InputError
from lexloom.formats.dictionary.records import Entry
from lexloom.formats.records import SkippedRow

_EMPTY_ENTRY = Entry("")
_EXCERPT_CHARACTERS = 60


def validate_entry(entry: Entry, stored: Entry = _EMPTY_ENTRY) -> None:
    """Raise InputError for a value above its limit, unless `stored`, the previous version, already has it."""
    stored_counts = _count_items(stored)
    for name, count in _count_items(entry).items():
        if count > stored_counts[name]:
            limits.check_count(name, count, "items", limits.MAX_ENTRY_ITEMS)
    # A form changes white space: it sends line breaks as CRLF, or drops them.
    stored_lengths = {(name, _remove_whitespace(text)): len(text) for name, text, _ in _iter_fields(stored)}
    total_length = new_length = 0
    for name, text, maximum in _iter_fields(entry):
        total_length += len(text)
        if len(text) > stored_lengths.get((name, _remove_whitespace(text)), 0):
            limits.check_length(name, text, maximum)
            new_length += len(text)
    was_oversized = sum(len(text) for _, text, _ in _iter_fields(stored)) > limits.MAX_ENTRY_CHARACTERS
    limits.check_count(
        "entry", new_length if was_oversized else total_length, "characters", limits.MAX_ENTRY_CHARACTERS
    )


def skip_oversized_entries(entries: Iterable[Entry], file_name: str, skipped: list[SkippedRow]) -> Iterator[Entry]:
    """The entries within the limits. The others are appended to `skipped`."""
    for entry in entries:
        try:
            if not _is_small(entry):
                validate_entry(entry)
        except InputError as error:
            excerpt = entry.headword[:_EXCERPT_CHARACTERS]
            skipped.append(SkippedRow(file_name, f"the entry {excerpt}", str(error).removesuffix("."), excerpt))
        else:
            yield entry


def find_row_limit_violation(headword: str, translation: str) -> str | None:
    """The reason to skip a row of a plain word list, if it is above a limit."""
    for name, text in (("headword", headword), ("translation", translation)):
        if len(text) > limits.MAX_PHRASE_CHARACTERS:
            message = limits.format_limit_message(name, len(text), "characters", limits.MAX_PHRASE_CHARACTERS)
            return message.removesuffix(".")
    return None


def _is_small(entry: Entry) -> bool:
    """A fast sufficient test: all of the entry, counting 1 for each item, is within the lowest limit."""
    size = len(entry.headword) + len(entry.forms) + sum(map(len, entry.forms))
    for sense in entry.senses:
        size += 1 + len(sense.part_of_speech) + len(sense.definition) + len(sense.note)
        size += len(sense.translations) + sum(map(len, sense.translations))
        for example in sense.examples:
            size += 1 + sum(map(len, example))
    return size <= min(limits.MAX_PHRASE_CHARACTERS, limits.MAX_ENTRY_ITEMS)


def _count_items(entry: Entry) -> dict[str, int]:
    return {
        "senses": len(entry.senses),
        "forms": len(entry.forms),
        "translations": sum(len(sense.translations) for sense in entry.senses),
        "examples": sum(len(sense.examples) for sense in entry.senses),
    }


def _iter_fields(entry: Entry) -> Iterator[tuple[str, str, int]]:
    """Each text with its parameter name and its maximum length."""
    yield "headword", entry.headword, limits.MAX_PHRASE_CHARACTERS
    for form in entry.forms:
        yield "form", form, limits.MAX_PHRASE_CHARACTERS
    yield "forms", "".join(entry.forms), limits.MAX_TEXT_CHARACTERS
    for sense in entry.senses:
        for translation in sense.translations:
            yield "translation", translation, limits.MAX_PHRASE_CHARACTERS
        yield "part_of_speech", sense.part_of_speech, limits.MAX_PHRASE_CHARACTERS
        yield "definition", sense.definition, limits.MAX_TEXT_CHARACTERS
        yield "note", sense.note, limits.MAX_TEXT_CHARACTERS
        for example in sense.examples:
            yield "example.source", example.source, limits.MAX_TEXT_CHARACTERS
            yield "example.target", example.target, limits.MAX_TEXT_CHARACTERS
            yield "example.origin", example.origin, limits.MAX_PHRASE_CHARACTERS


def _remove_whitespace(text: str) -> str:
    return "".join(text.split())
