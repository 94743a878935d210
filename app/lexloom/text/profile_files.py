"""Read, validate and write language profiles, and look up those that are shipped in `profiles/`."""

import json
import tomllib
import unicodedata
from collections.abc import Mapping
from dataclasses import fields, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, get_args

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_PROFILE_ITEM_LENGTH, MAX_PROFILE_ITEMS, check_count
from lexloom.text.alphabet import Alphabet
from lexloom.text.characters import APOSTROPHES, GLOTTAL_MARK
from lexloom.text.language_tags import parse_tag
from lexloom.text.profile import BASIC_PROFILE, CaseRule, JoiningRule, LanguageProfile

type ProfileSettings = Mapping[str, Any]
"""Some or all fields of a `LanguageProfile`, as in a TOML or JSON document."""

_DIRECTORY = Path(__file__).with_name("profiles")
_DEFAULTS_NAME = "defaults"
_CUE_WORDS_FIELD = "cue_words"
"""Only in a shipped file: frequent words, by which a text without a language tag is recognized."""
_CHOICES = frozendict(
    dict.fromkeys(("hyphens", "apostrophes", "zero_width_spaces"), get_args(JoiningRule)) | {"case": get_args(CaseRule)}
)


def build_profile(settings: ProfileSettings, base: LanguageProfile = BASIC_PROFILE) -> LanguageProfile:
    """Return `base` with the fields of `settings` replaced. Raise `InputError` for an invalid field or value."""
    return replace(base, **{name: _parse_value(name, value) for name, value in settings.items()})


@lru_cache(maxsize=256)
def deserialize_profile(document: str) -> LanguageProfile:
    """Build a profile from JSON text. Equal texts give the same object, which keeps its compiled patterns."""
    return build_profile(json.loads(document))


def read_profile_settings(path: Path) -> ProfileSettings:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        build_profile(settings)
    except (UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise InputError(f"{path} is not a TOML file in UTF-8: {error}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return settings


def serialize_profile(profile: LanguageProfile) -> str:
    """Return a TOML document. Invisible characters are escaped."""
    settings = profile.to_json()
    spellings = [f"{_format_value(old)} = {_format_value(new)}" for old, new in settings.pop("spellings").items()]
    lines = [f"{name} = {_format_value(value)}" for name, value in settings.items()]
    return "\n".join([*lines, "", "[spellings]", *spellings, ""])


@cache
def load_default_profile() -> LanguageProfile:
    """The rules that apply to any language, where neither a shipped profile nor the text decides otherwise."""
    return build_profile(_load_shipped_files()[_DEFAULTS_NAME])


def get_shipped_settings(tag: str) -> ProfileSettings:
    """Return the fields that are shipped for a language, if any. Its spellings follow the default ones."""
    parsed_tag = parse_tag(tag)
    settings = dict(_load_shipped_files().get(parsed_tag.language, {}) if parsed_tag else {})
    settings.pop(_CUE_WORDS_FIELD, None)
    if "spellings" in settings:
        settings["spellings"] = {**load_default_profile().spellings, **settings["spellings"]}
    return settings


def list_cue_words() -> dict[str, list[str]]:
    """Return the cue words of each shipped profile that has them, by language tag."""
    shipped_files = _load_shipped_files().items()
    return {tag: settings[_CUE_WORDS_FIELD] for tag, settings in shipped_files if _CUE_WORDS_FIELD in settings}


def get_default_alphabet(tag: str) -> str:
    return get_shipped_settings(tag).get("alphabet") or load_default_profile().alphabet


@cache
def _load_shipped_files() -> dict[str, dict[str, Any]]:
    paths = sorted(path for path in _DIRECTORY.glob("*.toml") if "." not in path.stem)
    return {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in paths}


def _parse_value(name: str, value: Any) -> Any:
    field_names = [field.name for field in fields(LanguageProfile)]
    if name not in field_names:
        raise InputError(f"A profile has no field {name!r:.40}. The fields are {', '.join(field_names)}.")
    default = getattr(BASIC_PROFILE, name)
    if name in _CHOICES:
        _check_value(name, value, value in _CHOICES[name], " or ".join(map(repr, _CHOICES[name])))
    elif isinstance(default, bool):
        _check_value(name, value, isinstance(value, bool), "true or false")
    elif name == "alphabet":
        _check_value(name, value, isinstance(value, str), "a string")
        Alphabet(value)
        return " ".join(value.split())
    elif name == "spellings":
        _check_value(name, value, isinstance(value, Mapping), "a table of strings")
        _check_items(name, [*value])
        _check_items(name, [replacement for replacement in value.values() if replacement != ""])
        return frozendict({_normalize_text(old): _normalize_text(new) for old, new in value.items()})
    else:
        _check_value(name, value, isinstance(value, list | tuple), "a list of strings")
        _check_items(name, value)
        return tuple(dict.fromkeys(_parse_list_item(name, item) for item in value))
    return value


def _parse_list_item(name: str, item: str) -> str:
    apostrophe = GLOTTAL_MARK if name == "marked_words" else "'"
    key = _normalize_text(item.casefold()).translate(dict.fromkeys(map(ord, APOSTROPHES), apostrophe))
    if name == "letter_marks":
        _check_value(name, item, len(key) == 1 and unicodedata.category(key)[0] in "PS", "one punctuation mark")
    elif name == "elisions":
        _check_value(name, item, key[-1] == "'" and key[:-1].isalpha(), "letters followed by an apostrophe")
    else:
        _check_value(name, item, apostrophe in (key[0], key[-1]), "a word that starts or ends with an apostrophe")
    return key


def _check_items(name: str, items: list[Any] | tuple[Any, ...]) -> None:
    check_count(name, len(items), "items", MAX_PROFILE_ITEMS)
    for item in items:
        is_valid = isinstance(item, str) and item.split() == [item] and len(item) <= MAX_PROFILE_ITEM_LENGTH
        _check_value(name, item, is_valid, f"1 to {MAX_PROFILE_ITEM_LENGTH} characters without spaces")


def _check_value(name: str, value: object, is_valid: bool, expected: str) -> None:
    if not is_valid:
        raise InputError(f"{name} has the value {value!r:.80}; expected {expected}.")


def _normalize_text(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _format_value(value: object) -> str:
    """JSON's strings, booleans and arrays are valid TOML."""
    text = json.dumps(value, ensure_ascii=False)
    return "".join(character if character.isprintable() else _escape_character(character) for character in text)


def _escape_character(character: str) -> str:
    return f"\\u{ord(character):04X}" if character <= "\uffff" else f"\\U{ord(character):08X}"
