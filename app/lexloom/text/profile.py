"""The language profile: plain data that defines the words of one language, and which spellings share a key."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Literal

from lexloom.text.characters import APOSTROPHES, UNSPACED_CHARACTER

JoiningRule = Literal["join", "divide"]
CaseRule = Literal["fold", "turkic", "keep"]


@dataclass(frozen=True, kw_only=True)
class LanguageProfile:
    """The defaults are the rules of tokenizer version 1. Stored keys and models depend on them, so they are fixed."""

    letter_marks: tuple[str, ...] = ()
    """Punctuation marks that are letters in any position of a word. `'` stands for every shape of apostrophe."""
    marked_words: tuple[str, ...] = ()
    """Keys of words whose initial or final apostrophe is a letter even if it could pair with a quotation mark."""
    hyphens: JoiningRule = "divide"
    """Applies to a hyphen between two letters."""
    apostrophes: JoiningRule = "join"
    """Applies to an apostrophe inside a word, unless it is a letter. With `divide`, it starts the second token."""
    elisions: tuple[str, ...] = ()
    """Keys of proclitics that are tokens of their own, each with its apostrophe."""
    case: CaseRule = "fold"
    spellings: Mapping[str, str] = frozendict(
        {f"{consonant}\u0d4d\u200d": chillu for consonant, chillu in zip("ണനരലളക", "ൺൻർൽൾൿ", strict=True)}
        | dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", "")
    )
    """Substring replacements that are applied in order to a case-folded word."""
    zero_width_spaces: JoiningRule = "divide"
    """Applies to U+200B between letters. In a script without spaces it always divides."""
    spaced: bool = True
    """Whether spaces are written between words."""
    markup: bool = False
    """Whether tags, placeholders and URLs are single tokens, and character references are decoded."""
    alphabet: str = ""
    """The collation order, in the notation of `lexloom.text.alphabet`."""

    def to_json(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        lists = {name: list(value) for name, value in values.items() if isinstance(value, tuple)}
        return values | lists | {"spellings": dict(self.spellings)}

    def has_same_words(self, other: LanguageProfile) -> bool:
        """Whether both profiles have the same rules for tokens and keys."""
        return self.to_json() | {"alphabet": ""} == other.to_json() | {"alphabet": ""}

    def requires_space(self, left: str, right: str) -> bool:
        """Whether a space is written between two adjacent words."""
        return self.spaced or not (UNSPACED_CHARACTER.match(left[-1:]) or UNSPACED_CHARACTER.match(right))

    def is_clitic_boundary(self, left: str, right: str) -> bool:
        """Whether two adjacent tokens are the parts of one written word that divides at its apostrophe."""
        if self.apostrophes == "divide" and len(right) > 1 and right[0] in "'’":
            return True
        return left[-1:] in "'’" and f"{left[:-1].casefold()}'" in self.elisions

    def join_words(self, words: Iterable[str]) -> str:
        """Write adjacent words or word keys as one phrase."""
        text = previous = ""
        for word in words:
            has_space = previous and self.requires_space(previous, word) and not self.is_clitic_boundary(previous, word)
            text += f" {word}" if has_space else word
            previous = word
        return text

    def capitalize_word(self, word: str) -> str:
        """Return `word` with its first letter in title case. A glottal mark before that letter is skipped."""
        start = int(self.has_letter_apostrophe and word[:1] in APOSTROPHES)
        letter = word[start : start + 1]
        return word[:start] + ("İ" if self.case == "turkic" and letter == "i" else letter.title()) + word[start + 1 :]

    @cached_property
    def has_letter_apostrophe(self) -> bool:
        return "'" in self.letter_marks

    @cached_property
    def spelling_pattern(self) -> re.Pattern[str]:
        """Matches wherever one of `spellings` applies. For speed, it omits those that contain another."""
        spellings = [
            text for text in self.spellings if not any(other in text for other in self.spellings.keys() - {text})
        ]
        return re.compile("|".join(map(re.escape, spellings)) or "(?!)")

    @cached_property
    def has_plain_ascii_keys(self) -> bool:
        """Whether the key of an alphanumeric ASCII word is its lower case."""
        return self.case == "fold" and not any(spelling.isascii() for spelling in self.spellings)


BASIC_PROFILE = LanguageProfile()
"""For text in no particular language, such as user names and column headings, and for data of tokenizer version 1."""

type ProfilePair = tuple[LanguageProfile, LanguageProfile]
"""Source, then target."""

BASIC_PROFILES: ProfilePair = (BASIC_PROFILE, BASIC_PROFILE)
