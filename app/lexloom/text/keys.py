"""The normalized key, which defines word identity, and the more lenient search key, which is only for lookup."""

import re
import unicodedata
from collections.abc import Iterable
from functools import partial

from lexloom.text.batch_tokenizer import BatchTokenizer
from lexloom.text.characters import APOSTROPHES, GLOTTAL_MARK, UNSPACED_RANGES
from lexloom.text.markup import decode_references
from lexloom.text.profile import BASIC_PROFILE, LanguageProfile
from lexloom.text.tokenizer import has_letter_or_digit, tokenize_text

_TURKIC_CASE = str.maketrans("Iİ", "ıi")
_APOSTROPHE = re.compile(f"[{APOSTROPHES}]")
_ACCENTS = re.compile("[\u0300-\u036f]+")
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_LATIN_LETTER = re.compile("[a-z\u00c0-\u024f\u1e00-\u1eff]")
_IGNORED_IN_SEARCH = re.compile(
    f"a(?=a)|e(?=e)|i(?=i)|o(?=o)|u(?=u)|[\u200c\u200d'ʻʼ]| (?<=[{UNSPACED_RANGES}] )(?=[{UNSPACED_RANGES}])"
)


def to_word_key(word: str, profile: LanguageProfile = BASIC_PROFILE) -> str:
    """NFC, with the profile's case rule and spellings, and one shape of apostrophe. `keke` and `kēkē` stay apart."""
    if word.isascii() and word.isalnum() and profile.has_plain_ascii_keys:
        return word.lower()
    key = decode_references(word) if profile.markup and "&" in word else word
    if profile.case == "turkic":
        key = unicodedata.normalize("NFC", key).translate(_TURKIC_CASE)
    key = unicodedata.normalize("NFC", key if profile.case == "keep" else key.casefold())
    key = key.replace("’", "'").replace("‘", "'")
    if profile.spelling_pattern.search(key):
        respelled_key = key
        for spelling, replacement in profile.spellings.items():
            respelled_key = respelled_key.replace(spelling, replacement)
        key = unicodedata.normalize("NFC", respelled_key) or key
    return _APOSTROPHE.sub(GLOTTAL_MARK, key) if profile.has_letter_apostrophe and len(key) > 1 else key


def to_phrase_key(text: str, profile: LanguageProfile = BASIC_PROFILE) -> str:
    """The word keys of a text's tokens, joined by single spaces. `profile.join_words` gives their written form."""
    return _join_word_keys(profile, tokenize_text(text, profile))


def normalize_phrase_key(text: str, profile: LanguageProfile) -> str:
    """Like `to_phrase_key`, for a text that may be a key already: `l' homme` would otherwise divide again."""
    return text if to_phrase_key(profile.join_words(text.split()), profile) == text else to_phrase_key(text, profile)


class PhraseKeyCache(dict[str, str]):
    """Maps a text to its phrase key, which is computed on first access."""

    def __init__(self, profile: LanguageProfile = BASIC_PROFILE) -> None:
        self._profile = profile

    def precompute_keys(self, texts: Iterable[str]) -> None:
        """Tokenize `texts` in one batch, which is several times faster than one call per text."""
        uncached_texts = list(set(texts).difference(self))
        tokenizer = BatchTokenizer(partial(_join_word_keys, self._profile), self._profile)
        self.update(zip(uncached_texts, tokenizer.tokenize_sentences(uncached_texts), strict=True))

    def __missing__(self, text: str) -> str:
        key = self[text] = to_phrase_key(text, self._profile)
        return key


def compute_search_key(word: str, profile: LanguageProfile = BASIC_PROFILE) -> str:
    """The word key without macrons, Latin accents, doubled vowels or joiners. Indic vowel signs stay."""
    return to_search_key(to_word_key(word, profile))


def to_search_key(key: str) -> str:
    """Convert a word key or a phrase key to its search key. Words of an unspaced script are concatenated."""
    if not key.isascii() and _LATIN_LETTER.search(key):
        key = unicodedata.normalize("NFC", strip_accents(key, latin_only=True))
    return _IGNORED_IN_SEARCH.sub("", key)


def strip_accents(text: str, *, latin_only: bool = False) -> str:
    """Return lower-case `text` in NFD without combining diacritics. Indic vowel signs stay.

    With `latin_only`, only the letters a to z lose them, so that `й` stays distinct from `и`.
    """
    return (_LATIN_ACCENTS if latin_only else _ACCENTS).sub("", unicodedata.normalize("NFD", text))


def list_search_keys(text: str, profile: LanguageProfile = BASIC_PROFILE) -> list[str]:
    """The search keys of a text's words, without its punctuation."""
    words = filter(has_letter_or_digit, tokenize_text(text, profile))
    return [key for word in words if (key := compute_search_key(word, profile))]


def _join_word_keys(profile: LanguageProfile, tokens: Iterable[str]) -> str:
    return " ".join([to_word_key(token, profile) for token in tokens])
