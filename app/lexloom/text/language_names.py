"""English language names and codes: CLDR's for the common languages, and ISO 639-3's for all others.

The ISO 639-3 tables are slow to import, so they are consulted only when CLDR has no answer.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

lazy import iso639
lazy from babel import Locale

from lexloom.text.keys import compute_search_key

_SPECIAL_CODES = frozenset({"und", "mul", "zxx", "mis"})
_NATIVE_NAMES = frozendict({"te reo māori": "mi", "te reo": "mi", "മലയാളം": "ml", "ಕನ್ನಡ": "kn", "reo pākehā": "en"})
_MIN_LOOSE_NAME_LENGTH = 4


class NameIndex:
    """Codes by name. Case is ignored; accents are ignored where only one language matches without them."""

    def __init__(self, names: Iterable[tuple[str, str]], alternative_names: Iterable[tuple[str, str]]) -> None:
        names, alternative_names = list(names), list(alternative_names)
        self.names = names + alternative_names
        """(name, code) pairs."""
        self._exact = _index_unique((_fold_case(name), code) for name, code in alternative_names)
        self._exact |= {_fold_case(name): code for name, code in names}
        self._loose = _index_unique((compute_search_key(name), code) for name, code in self.names)

    def find_exact(self, name: str) -> str | None:
        return self._exact.get(_fold_case(name))

    def find_loose(self, name: str) -> str | None:
        return self._loose.get(compute_search_key(name)) if len(name) >= _MIN_LOOSE_NAME_LENGTH else None


@cache
def get_cldr_names() -> dict[str, str]:
    """English names by code."""
    return {
        code: name for code, name in Locale("en").languages.items() if code.isalpha() and code not in _SPECIAL_CODES
    }


@cache
def get_cldr_index() -> NameIndex:
    return NameIndex(((name, code) for code, name in get_cldr_names().items()), _NATIVE_NAMES.items())


@cache
def get_iso_index() -> NameIndex:
    languages = [
        (language.part1 or language.part3, language)
        for language in sorted(iso639.ALL_LANGUAGES, key=lambda language: language.part3)
        if language.status == "A" and language.part3 not in _SPECIAL_CODES
    ]
    return NameIndex(
        ((language.name, code) for code, language in languages),
        (
            (name, code)
            for code, language in languages
            for other_name in language.other_names or ()
            for name in (other_name.print, other_name.inverted)
        ),
    )


def find_code_and_name(code: str) -> tuple[str, str] | None:
    """The BCP 47 subtag and name for a lower-case ISO 639 code: `mri` gives `mi`, and a subtag stays itself."""
    if name := get_cldr_names().get(code):
        return code, name
    if code in _SPECIAL_CODES:
        return None
    for find in (iso639.Language.from_part3, iso639.Language.from_part2b, iso639.Language.from_part1):
        try:
            language = find(code)
        except iso639.LanguageNotFoundError:
            continue
        subtag = language.part1 or language.part3
        return subtag, get_cldr_names().get(subtag, language.name)
    return None


def _fold_case(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.casefold().split()))


def _index_unique(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    codes_by_key = defaultdict(set)
    for key, code in pairs:
        codes_by_key[key].add(code)
    return {key: codes.pop() for key, codes in codes_by_key.items() if len(codes) == 1}
