"""Compile `romanization.toml` and Unicode's character data into a weighted transducer from Latin letters to a script.

The transducer is plain data with two states. Only the Unicode block of a word selects it, never a language.
"""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from anyascii import anyascii

SYLLABLE_START, AFTER_CONSONANT = range(2)
"""The states. `AFTER_CONSONANT` expects a vowel sign, a virama or the inherent vowel. `SYLLABLE_START` accepts."""

_VIRAMA_CLASS, _NUKTA_CLASS = 9, 7
_BLOCK_ALIGNMENT = 16
_LATIN_RANGE = range(ord("a"), 0x2B0)
_NAME_PREFIX = re.compile("^.*? (?:VOWEL SIGN|LETTER|SIGN|(?=AU LENGTH|TIPPI|ADDAK)) ?")
_PREPOSED_VOWELS = "เแโใไເແໂໃໄ"
"""Stored before the consonant that they follow in speech (Unicode's Logical_Order_Exception)."""
_SMALL_KANA = frozendict(zip("ゃゅょャュョ", ("ya", "yu", "yo") * 2, strict=True))

type _Costs = dict[str, int]
"""The cost of each Latin spelling. A spelling that ends with `$` is word-final."""


class Transition(NamedTuple):
    letters: str
    cost: int
    next_state: int
    is_word_final: bool = False


class Transducer(NamedTuple):
    transitions: tuple[Mapping[str, list[Transition]], ...]
    """By state, then by the Latin letters that are consumed, which may be none."""
    consonants: frozenset[str] = frozenset()
    """The letters that lead to `AFTER_CONSONANT`."""


@cache
def get_block_range(letter: str) -> range:
    """Return the code points of the Unicode block of `letter`."""
    block, start = unicodedata.block(letter), ord(letter) - ord(letter) % _BLOCK_ALIGNMENT
    end = start + _BLOCK_ALIGNMENT
    if block != "No_Block":
        while start and unicodedata.block(chr(start - 1)) == block:
            start -= _BLOCK_ALIGNMENT
        while end < 0x110000 and unicodedata.block(chr(end)) == block:
            end += _BLOCK_ALIGNMENT
    return range(start, end)


@cache
def build_transducer(block_range: range) -> Transducer:
    """Return the transducer for words that start in `block_range`. It is empty for Latin letters and for symbols."""
    rules, block = _load_rules(), unicodedata.block(chr(block_range.start))
    letters = _list_letters(block_range)
    if group := next((group for group in rules["block_groups"] if block in map(unicodedata.block, group)), None):
        block = unicodedata.block(group[0])
        letters = [letter for sample in group for letter in _list_letters(get_block_range(sample))]
    viramas = [letter for letter in letters if unicodedata.combining(letter) == _VIRAMA_CLASS]
    is_abjad = block in rules["abjads"]
    spellings = _collect_spellings(letters, is_brahmic=bool(viramas))
    consonants = frozenset(letter for letter in letters if is_abjad or (viramas and _is_consonant(letter)))
    _add_derived_spellings(spellings, sorted(filter(str.isalpha, consonants)), "".join(viramas[:1]))
    transitions: tuple[defaultdict[str, list[Transition]], ...] = defaultdict(list), defaultdict(list)
    if consonants:
        spellings[""] = _parse_costs(rules["abjads"].get(block, rules["inherent_vowel"]))
    for sequence, costs in spellings.items():
        state = AFTER_CONSONANT if not sequence or (consonants and _is_dependent(sequence[0])) else SYLLABLE_START
        next_state = AFTER_CONSONANT if sequence[-1:] in consonants else SYLLABLE_START
        for spelling, cost in costs.items():
            transition = Transition(sequence, cost, next_state, spelling.endswith("$"))
            transitions[state][spelling.removesuffix("$")].append(transition)
            if is_abjad and state == SYLLABLE_START and not sequence.isalpha():
                transitions[AFTER_CONSONANT][spelling].append(transition)
    return Transducer(tuple(map(dict, transitions)), consonants)


@cache
def build_latin_transducer() -> Transducer:
    """Return the transducer for Latin letters that a search key keeps, because they have no accent to remove."""
    transitions = defaultdict(list)
    for letter in map(chr, _LATIN_RANGE):
        if (
            letter == letter.casefold()
            and unicodedata.category(letter) == "Ll"
            and not unicodedata.decomposition(letter)
        ):
            spellings = {_strip_punctuation(anyascii(letter).lower()): 0} | _parse_costs(
                _load_rules()["latin"].get(letter, "")
            )
            for spelling in filter(None, spellings):
                transitions[spelling].append(Transition(letter, spellings[spelling], SYLLABLE_START))
    return Transducer((dict(transitions), {}))


def _list_letters(block_range: range) -> list[str]:
    letters = [
        letter for letter in map(chr, block_range) if unicodedata.category(letter) in ("Lo", "Ll", "Lm", "Mn", "Mc")
    ]
    return letters if any(map(str.isalpha, letters)) and "Latin" not in unicodedata.block(letters[0]) else []


def _collect_spellings(letters: list[str], *, is_brahmic: bool) -> defaultdict[str, _Costs]:
    rules, letter_set = _load_rules(), set(letters)
    spellings: defaultdict[str, _Costs] = defaultdict(dict)
    for letter in letters:
        reading = anyascii(letter).lower()
        if is_brahmic:
            for name in _list_rule_names(letter, reading):
                _merge_costs(spellings[letter], _parse_costs(rules["names"].get(name, "")))
        _merge_costs(spellings[letter], {_strip_punctuation(reading): int(bool(spellings[letter]))})
        for old, new in rules["substitutions"].get(unicodedata.block(letter), {}).items():
            if old.strip("^$") in reading:
                variants = spellings[letter].items()
                _merge_costs(spellings[letter], {re.sub(old, new, text): cost + 1 for text, cost in variants})
    if is_brahmic:
        by_name = {_get_short_name(letter): letter for letter in letters}
        for names, value in rules["names"].items():
            if " + " in names and by_name.keys() >= set(parts := names.split(" + ")):
                spellings["".join(by_name[name] for name in parts)] = _parse_costs(value)
    accented_letters = defaultdict(list)
    for letter in letters:
        if unicodedata.decomposition(letter) and not is_brahmic and letter.islower() and letter not in rules["letters"]:
            accented_letters[unicodedata.normalize("NFD", letter)[0]].append(letter)
    for text, value in rules["letters"].items():
        if letter_set.issuperset(sequence := unicodedata.normalize("NFC", text)):
            for last_letter in (sequence[-1], *accented_letters[sequence[-1]]):
                _merge_costs(spellings[sequence[:-1] + last_letter], _parse_costs(value))
    return spellings


def _add_derived_spellings(spellings: defaultdict[str, _Costs], consonants: list[str], virama: str) -> None:
    """Add geminates typed once, single consonants typed twice, preposed vowels and contracted kana."""
    for consonant in consonants:
        costs = {text: cost for text, cost in spellings[consonant].items() if text.isalpha()}
        _merge_costs(spellings[consonant], {2 * text: 2 if virama else 1 for text in costs if len(text) == 1})
        if virama:
            for second in (consonant, chr(ord(consonant) + 1)):  # An aspirate follows its plain stop.
                if second == consonant or _get_short_name(second) == _get_short_name(consonant)[:-1] + "HA":
                    geminate_costs = {text: cost + 1 for text, cost in spellings[second].items()}
                    _merge_costs(spellings[consonant + virama + second], geminate_costs)
        for vowel in filter(spellings.__contains__, _PREPOSED_VOWELS):
            for vowel_text, vowel_cost in (spellings[vowel] | {"": 1}).items():
                syllable_costs = {text + vowel_text: cost + vowel_cost for text, cost in costs.items()}
                _merge_costs(spellings[vowel + consonant], syllable_costs)
    for small_kana, ending in _SMALL_KANA.items():
        for kana in map(chr, get_block_range(small_kana) if small_kana in spellings else ()):
            if len(reading := anyascii(kana)) > 1 and reading.endswith("i"):
                stem = reading[:-1]
                _merge_costs(spellings[kana + small_kana], {stem + ending: 0, stem + ending[1:]: 1})


def _list_rule_names(letter: str, reading: str) -> list[str]:
    """A letter with a name of its own script's tradition, such as `KO KAI`, takes the rows of its reading."""
    if (name := _get_short_name(letter)) in _load_rules()["names"]:
        return [name]
    if unicodedata.combining(letter) == _VIRAMA_CLASS:
        return ["VIRAMA"]
    return [f"{reading.upper()}A"] if _is_consonant(letter) else [reading.upper(), 2 * reading.upper()]


def _is_consonant(letter: str) -> bool:
    """Whether the inherent vowel can follow `letter`. That holds for a nukta and a medial consonant too."""
    name = unicodedata.name(letter, "")
    if not letter.isalpha():
        return unicodedata.combining(letter) == _NUKTA_CLASS or "CONSONANT SIGN" in name or "SUBJOINED" in name
    return anyascii(letter).lower()[:1] not in "aeiou" and not re.search("CHILLU|KHANDA|VOCALIC|SIGN", name)


def _is_dependent(letter: str) -> bool:
    """Whether `letter` replaces or postpones the inherent vowel of the preceding consonant."""
    if unicodedata.combining(letter) in (_VIRAMA_CLASS, _NUKTA_CLASS):
        return True
    pattern = "VOWEL SIGN|LENGTH MARK|CONSONANT SIGN|SUBJOINED|SARA|HAN-AKAT"
    return not letter.isalpha() and re.search(pattern, unicodedata.name(letter, "")) is not None


def _get_short_name(letter: str) -> str:
    return _NAME_PREFIX.sub("", unicodedata.name(letter, ""))


def _strip_punctuation(reading: str) -> str:
    return reading if reading.isalnum() else "".join(filter(str.isalnum, reading))


def _parse_costs(value: str) -> _Costs:
    return {text.replace("-", ""): cost for cost, group in enumerate(value.split("|")) for text in group.split()}


def _merge_costs(costs: _Costs, additions: _Costs) -> None:
    for text, cost in additions.items():
        costs[text] = min(cost, costs.get(text, cost))


@cache
def _load_rules() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
