"""Resolve languages by BCP 47 tag or by name. Unregistered languages are allowed."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

lazy import langcodes
lazy from babel import Locale

from lexloom.text.keys import compute_search_key
from lexloom.text.language_names import NameIndex, find_code_and_name, get_cldr_index, get_cldr_names, get_iso_index
from lexloom.text.language_tags import normalize_tag, parse_tag

UNKNOWN_TAG = "und"
_RIGHT_TO_LEFT_SCRIPTS = {"Adlm", "Arab", "Aran", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa"}
_TAG_SHAPE = re.compile(r"([a-z]{2,3}|x)([-_][a-z0-9]{1,8})*(@[a-z]+)?", re.ASCII | re.IGNORECASE)
_NAME_WITH_CODE = re.compile(r"(.+) \(([a-z]{2,3})\)")


@dataclass(frozen=True)
class Language:
    tag: str
    name: str

    @property
    def code(self) -> str:
        """The tag without script or region: `en` for `en-NZ`."""
        return self.tag.split("-")[0]

    @property
    def direction(self) -> str:
        """The value of HTML's `dir` for text in this language."""
        if self.script is None:
            return "auto"
        return "rtl" if self.script in _RIGHT_TO_LEFT_SCRIPTS else "ltr"

    @property
    def script(self) -> str | None:
        """The ISO 15924 code of the script that it is usually written in."""
        parsed = parse_tag(self.tag)
        return parsed.script if parsed else None

    @property
    def script_name(self) -> str | None:
        return Locale("en").scripts.get(self.script)

    @property
    def is_listed(self) -> bool:
        """Whether ISO 639 has its code."""
        return find_code_and_name(self.code) is not None

    @property
    def is_common(self) -> bool:
        """Whether CLDR names it, so that its name is recognized in a table heading."""
        return self.code in get_cldr_names()


class LanguageSuggestion(NamedTuple):
    value: str
    """Resolves to the language: its name, with its code where the name alone is ambiguous."""
    label: str


def resolve_language(text: str) -> Language:
    """The language for a tag or name. An unknown name is kept, with the tag `und`."""
    return find_language(text) or Language(UNKNOWN_TAG, text.strip())


def find_language(text: str) -> Language | None:
    """The language with this BCP 47 tag, ISO 639 code or name. A code goes before a name, unless capitalized."""
    if not (text := text.strip()):
        return None
    if (
        _TAG_SHAPE.fullmatch(text)
        and not _is_capitalized_name(text, get_iso_index)
        and (language := _find_by_tag(text))
    ):
        return language
    if (parts := _NAME_WITH_CODE.fullmatch(text)) and (language := _find_by_tag(parts[2])):
        return language if language.name == parts[1] else _find_by_name(text)
    return _find_by_name(text)


def find_common_language(text: str) -> Language | None:
    """As `find_language`, among the languages that CLDR names. Most short words are some ISO 639-3 code or name."""
    text = text.strip()
    if _TAG_SHAPE.fullmatch(text) and not _is_capitalized_name(text, get_cldr_index):
        code = normalize_tag(text).partition("-")[0]
        is_common = code in get_cldr_names() or ((parsed := parse_tag(code)) and parsed.language in get_cldr_names())
        if is_common and (language := _find_by_tag(text)):
            return language
    code_of_name = get_cldr_index().find_exact(text) or get_cldr_index().find_loose(text)
    return _find_by_tag(code_of_name) if code_of_name else None


def suggest_languages(query: str, limit: int) -> list[LanguageSuggestion]:
    """The language that `query` resolves to, then those with a name that starts with it, then with one that has it."""
    folded_query = query.strip().casefold()
    if not (query_key := compute_search_key(folded_query)):
        return []
    matched_names = {exact.tag: exact.name} if (exact := find_language(query)) and exact.is_listed else {}
    matches = [entry for entry in _list_search_entries() if query_key in entry[0]]
    for _, name, code in sorted(
        matches,
        key=lambda entry: (not entry[1].casefold().startswith(folded_query), not entry[0].startswith(query_key)),
    ):
        if len(matched_names) == limit:
            break
        matched_names.setdefault(code, name)
    suggestions = []
    for tag, matched_name in matched_names.items():
        language = resolve_language(tag)
        label = f"{language.name} ({tag})"
        value = tag if tag != language.code else language.name if find_language(language.name) == language else label
        # Browsers hide an option whose label lacks the typed text.
        if folded_query not in label.casefold():
            label += f", {matched_name if folded_query in matched_name.casefold() else query.strip()}"
        suggestions.append(LanguageSuggestion(value, label))
    return suggestions


def _is_capitalized_name(text: str, get_index: Callable[[], NameIndex]) -> bool:
    """`Kwa`, `Ho` and `Aka-Bo` are names, although they have the form of other languages' tags. `En` is English."""
    if not text[:2].istitle() or text == "En":
        return False
    return (len(text) > 2 and text.isalpha()) or get_index().find_exact(text) is not None


def _find_by_tag(text: str) -> Language | None:
    code, separator, subtags = normalize_tag(text).partition("-")
    code_and_name = find_code_and_name(code)
    # The subtags are checked alone, because langcodes' registry lacks the newest ISO 639-3 codes.
    if code_and_name and (not subtags or _is_valid_subtag_sequence(subtags)):
        return Language(code_and_name[0] + separator + subtags, code_and_name[1])
    if not langcodes.tag_is_valid(tag := normalize_tag(text)):
        return None
    # A private-use, collective or deprecated code, or a language with an extended subtag such as `zh-yue`.
    standard_tag = langcodes.standardize_tag(tag)
    return Language(standard_tag if code_and_name else tag, get_cldr_names().get(standard_tag.partition("-")[0], text))


def _is_valid_subtag_sequence(subtags: str) -> bool:
    is_extended_language = re.match("[a-z]{3}(-|$)", subtags)
    return not is_extended_language and langcodes.tag_is_valid(f"{UNKNOWN_TAG}-{subtags}")


def _find_by_name(name: str) -> Language | None:
    code = (
        get_cldr_index().find_exact(name)
        or get_iso_index().find_exact(name)
        or get_cldr_index().find_loose(name)
        or get_iso_index().find_loose(name)
    )
    return _find_by_tag(code) if code else None


@cache
def _list_search_entries() -> list[tuple[str, str, str]]:
    """Each name's search key, the name and its code. CLDR's languages come first."""
    return [
        entry
        for index in (get_cldr_index(), get_iso_index())
        for entry in sorted((compute_search_key(name), name, code) for name, code in index.names)
    ]
