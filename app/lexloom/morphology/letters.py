"""A reversible spelling with one character per consonant and per vowel.

Indic scripts and Hangul write a syllable as one unit, so an affix often starts inside a written letter: ಮನೆ and ಮನ
differ by a vowel that only one of them shows. Affix rules therefore work on *decomposed* words.
"""

import re
import unicodedata
from collections.abc import Iterable

_INDIC_BLOCKS = range(0x900, 0xD80, 0x80)
"""The nine blocks from Devanagari to Malayalam share one layout, of which these are offsets."""
_CONSONANTS, _VOWEL_SIGNS, _INHERENT_VOWEL, _NUKTA, _VIRAMA = range(0x15, 0x3A), range(0x3E, 0x4D), 0x05, 0x3C, 0x4D
_SIGN_TO_VOWEL = -0x38
_LENGTH_MARK = "\u0d57"
"""Malayalam's modern `au` sign, which has no independent vowel of its own."""
_DELETE_PREVIOUS = "\0"
_HANGUL = re.compile("[\uac00-\ud7a3]+")


def _build_decomposition_table() -> dict[int, str]:
    table = {ord(_LENGTH_MARK): _DELETE_PREVIOUS + _LENGTH_MARK}
    for block in _INDIC_BLOCKS:
        inherent_vowel = chr(block + _INHERENT_VOWEL)
        table |= {block + letter: chr(block + letter) + inherent_vowel for letter in _CONSONANTS}
        table |= {block + sign: _DELETE_PREVIOUS + chr(block + sign + _SIGN_TO_VOWEL) for sign in _VOWEL_SIGNS}
        table[block + _NUKTA] = _DELETE_PREVIOUS + chr(block + _NUKTA) + inherent_vowel
        table[block + _VIRAMA] = _DELETE_PREVIOUS
    return table


def _build_composition_table() -> dict[int, str]:
    table = {ord(_LENGTH_MARK): _DELETE_PREVIOUS + _LENGTH_MARK}
    for block in _INDIC_BLOCKS:
        virama = chr(block + _VIRAMA)
        table |= {block + letter: chr(block + letter) + virama for letter in _CONSONANTS}
        table[block + _NUKTA] = _DELETE_PREVIOUS + chr(block + _NUKTA) + virama
    return table


_DECOMPOSITION_TABLE, _COMPOSITION_TABLE = _build_decomposition_table(), _build_composition_table()
_INHERENT_VOWELS = [chr(block + _INHERENT_VOWEL) for block in _INDIC_BLOCKS]
_VOWEL_SIGN_BY_SEQUENCE = frozendict(
    {
        chr(block + _VIRAMA) + chr(block + sign + _SIGN_TO_VOWEL): chr(block + sign)
        for block in _INDIC_BLOCKS
        for sign in _VOWEL_SIGNS
    }
    | {chr(block + _VIRAMA) + chr(block + _INHERENT_VOWEL): "" for block in _INDIC_BLOCKS}
    | {chr(block + _VIRAMA) + _DELETE_PREVIOUS: "" for block in _INDIC_BLOCKS}
)
_VIRAMA_SEQUENCE = re.compile(f"[{''.join(chr(block + _VIRAMA) for block in _INDIC_BLOCKS)}][^\n]")


def decompose_word(word: str) -> str:
    """Spell Indic and Hangul syllables as consonants and vowels. Other scripts are unchanged."""
    if word.isascii():
        return word
    letters = _HANGUL.sub(lambda match: unicodedata.normalize("NFD", match[0]), word).translate(_DECOMPOSITION_TABLE)
    if _DELETE_PREVIOUS in letters:
        for vowel in _INHERENT_VOWELS:
            letters = letters.replace(vowel + _DELETE_PREVIOUS, "")
    return letters.replace(_DELETE_PREVIOUS, "")


def decompose_words(words: Iterable[str]) -> list[str]:
    """Decompose `words` in one pass. A line feed in a word becomes a space."""
    return decompose_word("".join([word.replace("\n", " ") + "\n" for word in words])).split("\n")[:-1]


def compose_word(letters: str) -> str:
    """Invert `decompose_word`."""
    if letters.isascii():
        return letters
    text = _VIRAMA_SEQUENCE.sub(
        lambda match: _VOWEL_SIGN_BY_SEQUENCE.get(match[0], match[0]), letters.translate(_COMPOSITION_TABLE)
    )
    return unicodedata.normalize("NFC", text.replace(_DELETE_PREVIOUS, ""))


def compose_words(words: Iterable[str]) -> list[str]:
    """Invert `decompose_words`."""
    return compose_word("".join([f"{word}\n" for word in words])).split("\n")[:-1]


def compute_common_prefix_length(first: str, second: str) -> int:
    """How many characters two words share at their start."""
    for index, (first_character, second_character) in enumerate(zip(first, second, strict=False)):
        if first_character != second_character:
            return index
    return min(len(first), len(second))
