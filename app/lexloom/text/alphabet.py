"""Collation by a user-editable alphabet.

An alphabet is a space-separated list of letters in sort order. A letter may be a multigraph (`ng`), and letters
with the same primary weight are joined by slashes (`a/ā`). A combining mark may be written on a dotted circle (`◌ം`).
"""

import re
import unicodedata

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_ALPHABET_LETTERS, check_count
from lexloom.text.keys import to_word_key
from lexloom.text.profile import BASIC_PROFILE, LanguageProfile

_SPACE_WEIGHT, _DIGIT_WEIGHT = "\0", "\U0010ffff"
_FIRST_PLACEHOLDER = 0xD800
"""In a sort key, each multigraph is replaced by one surrogate code point, which valid text never contains."""


class Alphabet:
    """An unlisted accented letter sorts with its base. Other unlisted letters follow in Unicode order, then numbers."""

    def __init__(self, text: str, profile: LanguageProfile = BASIC_PROFILE) -> None:
        self._profile = profile
        group_texts = re.findall(r"[^\s,]+", text.replace("◌", ""))
        groups = [[to_word_key(letter, profile) for letter in group.split("/") if letter] for group in group_texts]
        check_count("The alphabet", sum(map(len, groups)), "letters", MAX_ALPHABET_LETTERS)
        self._groups = [group for group in groups if group]
        ranks: dict[str, int] = {}
        for rank, group in enumerate(self._groups, 1):
            for letter in group:
                if ranks.setdefault(letter, rank) != rank:
                    raise InputError(f"The alphabet has “{letter}” twice.")
        multigraphs = sorted((letter for letter in ranks if len(letter) > 1), key=len, reverse=True)
        self._multigraph_pattern = re.compile("|".join(map(re.escape, multigraphs))) if multigraphs else None
        self._placeholders = {letter: chr(_FIRST_PLACEHOLDER + index) for index, letter in enumerate(multigraphs)}
        self._collation_table = _CollationTable(
            {self._placeholders.get(letter, letter): chr(rank) for letter, rank in ranks.items()}
        )

    def to_sort_key(self, word: str, *, is_key: bool = False) -> tuple[str, str, bool]:
        """Order by letters, word by word; ties put unaccented before accented, then lower before upper case."""
        key = word if is_key else to_word_key(word.strip(), self._profile)
        letters = (
            self._multigraph_pattern.sub(lambda match: self._placeholders[match[0]], key)
            if self._multigraph_pattern
            else key
        )
        return letters.translate(self._collation_table), key, not is_key and word != word.lower()

    def get_initial_letter(self, word: str) -> str:
        """Return the section heading for `word`: `Wh` for `whare`, and `#` for numbers and symbols."""
        first_weight = self.to_sort_key(word)[0][:1]
        if first_weight in ("", _SPACE_WEIGHT, _DIGIT_WEIGHT):
            return "#"
        weight = ord(first_weight)
        letter = chr(weight - MAX_ALPHABET_LETTERS) if weight > MAX_ALPHABET_LETTERS else self._groups[weight - 1][0]
        return self._profile.capitalize_word(letter)


class _CollationTable(dict[int, str]):
    """A `str.translate` table from a character to its collation weight, which is empty for ignored characters."""

    def __init__(self, letter_weights: dict[str, str]) -> None:
        self._letter_weights = letter_weights

    def __missing__(self, code_point: int) -> str:
        letter = chr(code_point)
        category = unicodedata.category(letter)
        if letter_weight := self._letter_weights.get(letter) or self._letter_weights.get(
            unicodedata.normalize("NFD", letter)[0]
        ):
            weight = letter_weight
        elif letter.isspace():
            weight = _SPACE_WEIGHT
        elif category[0] == "N":
            weight = _DIGIT_WEIGHT + letter
        else:
            weight = chr(MAX_ALPHABET_LETTERS + code_point) if category[0] in "LM" and category != "Lm" else ""
        self[code_point] = weight
        return weight
