"""Infer a column's role and language from its heading."""

import re
from collections.abc import Sequence
from typing import Literal

from lexloom.text.keys import compute_search_key, to_word_key
from lexloom.text.language_tags import match_tag
from lexloom.text.languages import Language, find_common_language, find_language, resolve_language

ColumnRole = Literal["source", "target", "part of speech", "other"]

MAX_HEADING_WORDS = 5
_ROLES: dict[ColumnRole, str] = {
    "source": "source src original headword head word lexeme lemma term form vernacular entry msgid l1 kupu വാക്ക് പദം ಪದ",
    "target": "target tgt trg translation translations translated gloss glosses meaning equivalent msgstr l2 "
    "whakamārama whakamāramatanga അർത്ഥം ಅರ್ಥ",
    "part of speech": "pos speech class category",
    "other": "id key no number ref reference verse chapter book line row index note notes comment comments status "
    "date author url page context score count probability confidence links file place definition example",
}
_ROLE_OF_WORD = {word: role for role, words in _ROLES.items() for word in words.split()}
_FILLER_WORDS = frozenset("text sentence sentences segment phrase language lang version part of free in te reo".split())  # noqa: SIM905
_NAMES_OF_ENGLISH = {"ingarihi", "reo pākehā", "te reo pākehā", "ഇംഗ്ലീഷ്", "ಇಂಗ್ಲಿಷ್", "ಇಂಗ್ಲೀಷ್"}
_WORD = re.compile(r"[^\s_():\[\]./#,-]+")


def is_heading_candidate(cell: str) -> bool:
    return len(cell) <= 60 and len(cell.split()) <= MAX_HEADING_WORDS and not cell.endswith(("?", "!"))


def infer_heading_role(heading: str) -> ColumnRole | None:
    words = [word for word in _WORD.findall(heading.lower()) if word not in _FILLER_WORDS]
    roles = [_ROLE_OF_WORD.get(word) for word in words]
    if heading == "#":
        return "other"
    if not roles or None in roles:
        return None
    return next(role for role in reversed(_ROLES) if role in roles)


def infer_heading_language(heading: str, *, include_rare: bool = False) -> Language | None:
    """The language of `English`, `en-NZ`, `Text (Māori)` or `source_mi`, but not of `English notes`.

    Many ordinary words are ISO 639-3 codes or names, so `include_rare` is for text that is known to be a heading.
    """
    if not heading or not is_heading_candidate(heading) or infer_heading_role(heading):
        return None
    words = [word for word in _WORD.findall(heading) if word.lower() not in _FILLER_WORDS]
    name_words = [word for word in words if _ROLE_OF_WORD.get(word.lower()) not in ("source", "target")]
    first_name = re.split("[(/]", heading)[0].strip()
    find = find_language if include_rare else find_common_language
    names = (
        "en" if name.lower() in _NAMES_OF_ENGLISH else name for name in (heading, " ".join(name_words), first_name)
    )
    return next(filter(None, map(find, names)), None)


def is_bare_tag(heading: str) -> bool:
    """Short words such as `he`, `ko` and `is` are language tags too, so they are weak evidence."""
    return len(heading) <= 3


def find_language_column(headings: Sequence[str], requested_language: str | None) -> int | None:
    """The one column in this language: by its name, or else by `match_tag`."""
    if not requested_language:
        return None
    language = resolve_language(requested_language)
    languages = [infer_heading_language(heading, include_rare=not language.is_common) for heading in headings]
    matched_tag = match_tag(language.tag, [column_language.tag for column_language in languages if column_language])
    requested_key, name_key = to_word_key(requested_language), compute_search_key(language.name)
    masks = (
        [to_word_key(heading) == requested_key and heading != "id" for heading in headings],
        [column_language is not None and column_language.tag == matched_tag for column_language in languages],
        [compute_search_key(heading) == name_key for heading in headings],
    )
    return next((mask.index(True) for mask in masks if sum(mask) == 1), None)
