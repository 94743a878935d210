"""Which spellings may be one word, according to a language profile."""

import re
import unicodedata
from collections.abc import Collection

from lexloom.text.characters import GLOTTAL_MARK
from lexloom.text.profile import LanguageProfile

_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u05b0-\u05bd\u05c1\u05c2\u064b-\u0652]")
"""Diacritics, and the vowel points of the Hebrew and Arabic scripts."""
_MACRON_VOWEL = re.compile("[āēīōū]")
_DOUBLED_VOWEL = re.compile("a(?=a)|e(?=e)|i(?=i)|o(?=o)|u(?=u)")
_MIN_MACRON_FRACTION = 0.01


class VariantRules:
    """Writers may omit a hyphen, a glottal mark, and any diacritic that does not make a letter of its own in the
    alphabet. Where macrons are used, they may double the vowel instead.
    """

    def __init__(self, profile: LanguageProfile, keys: Collection[str]) -> None:
        """`keys` is the vocabulary, which shows whether macrons are used."""
        groups = [group.split("/") for group in unicodedata.normalize("NFC", profile.alphabet.lower()).split()]
        own_letters = {group[0] for group in groups}
        self._table = _VariantTable(own_letters, "-" + GLOTTAL_MARK * profile.has_letter_apostrophe)
        listed_letters = "".join(letter for group in groups for letter in group[1:])
        self.has_listed_marks = profile.has_letter_apostrophe or listed_letters != listed_letters.translate(self._table)
        """Whether the profile itself names optional marks. Otherwise a diacritic may well be an inflection."""
        macron_count = len(
            _MACRON_VOWEL.findall("".join(keys).translate(dict.fromkeys(map(ord, own_letters & {*"āēīōū"}))))
        )
        self._doubles_vowels = bool(_MACRON_VOWEL.search(listed_letters)) or macron_count > _MIN_MACRON_FRACTION * len(
            keys
        )

    def to_variant_key(self, key: str) -> str:
        """Spellings with the same variant key are candidates. `key` may be many keys, joined by line feeds."""
        key = key.translate(self._table)
        return _DOUBLED_VOWEL.sub("", key) if self._doubles_vowels else key

    def count_marks(self, key: str) -> int:
        """Return the number of diacritics and glottal marks that a variant of `key` may omit."""
        return sum(self._table[ord(letter)] != letter for letter in key.replace("-", ""))


class _VariantTable(dict[int, str]):
    """A `str.translate` table that removes optional marks."""

    def __init__(self, own_letters: Collection[str], optional_letters: str) -> None:
        super().__init__(dict.fromkeys(map(ord, optional_letters), ""))
        self._own_letters = own_letters

    def __missing__(self, code_point: int) -> str:
        letter = chr(code_point)
        if letter not in self._own_letters:
            letter = unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", letter)))
        self[code_point] = letter
        return letter
