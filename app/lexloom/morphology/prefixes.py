"""Word prefixes, for pooling statistics where no links exist yet or where headwords measure worse.

docs/benchmarks/headwords.md compares the two. Unlike `letters`, the spelling here is lossy, so that a final consonant
equals its combining form (മകൻ, മകനെ). Translation models store it in their subwords, so it must not change.
"""

from collections.abc import Iterable

from lexloom.text.keys import strip_accents

_NO_VOWEL = "\0"


def _build_decomposition_table() -> dict[int, str]:
    """The nine Indic blocks from Devanagari to Malayalam share one layout."""
    table = {0x200C: "", 0x200D: ""}
    for block in range(0x900, 0xD80, 0x80):
        table |= {block + letter: chr(block + letter) + "a" for letter in range(0x15, 0x3A)}
        table |= {block + sign: _NO_VOWEL + chr(block + sign - 0x38) for sign in range(0x3E, 0x4D)}
        table |= {block + 0x05: "a", block + 0x3C: "", block + 0x4D: _NO_VOWEL}
    return table | dict(zip(map(ord, "ൺൻർൽൾൿം"), "ണനരലളകമ", strict=True)) | {ord("ൗ"): _NO_VOWEL + "ഔ"}


_DECOMPOSITION_TABLE = _build_decomposition_table()


def decompose_syllables(text: str) -> str:
    """Decompose Indic syllables into consonants and vowels, for comparison only. Other scripts are unchanged."""
    return text if text.isascii() else text.translate(_DECOMPOSITION_TABLE).replace("a" + _NO_VOWEL, "")


def truncate_words(words: Iterable[str], length: int) -> list[str]:
    """Return the first `length` letters of each word, without accents and with Indic syllables decomposed."""
    text = strip_accents(decompose_syllables("".join([word.replace("\n", " ") + "\n" for word in words])))
    return [word[:length] for word in text.split("\n")[:-1]]
