"""The only tokenizer: Unicode word boundaries (UAX 29, by ICU), tailored by a language profile.

`split_chunks` resolves whatever depends on the whole sentence, and splits the rest at whitespace. Each chunk can then
be tokenized independently, and the result cached. Offsets count code points.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import NamedTuple

from icu4py.breakers import WordBreaker

from lexloom.text.characters import APOSTROPHES, GLOTTAL_MARK, LETTER, PUNCTUATION_APOSTROPHES, UNSPACED_RANGES
from lexloom.text.markup import (
    MARKUP,
    decode_references,
    decode_with_offsets,
    may_contain_markup,
)
from lexloom.text.profile import BASIC_PROFILE, LanguageProfile
from lexloom.text.quotation_marks import find_quotation_marks

TOKENIZER_VERSION = 1
"""Increment when any profile gives other tokens for some text, so that stored machine links are recomputed."""

CHUNK_SEPARATOR = "\n"
_FORCED_BREAK = "\r"
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")

Span = tuple[int, int]
type Chunk = str | tuple[str]
"""A string without whitespace that needs tokenizing, or a finished token in a tuple."""


class _Tailoring(NamedTuple):
    """ICU takes no custom rules, so it is given a copy of the text in which some characters are replaced."""

    breaks: list[re.Pattern[str]]
    """A token boundary is forced after each match."""
    substitutions: list[tuple[re.Pattern[str], str]]
    """Each matching character is replaced by one that ICU keeps inside a word."""


def find_token_spans(text: str, profile: LanguageProfile = BASIC_PROFILE, *, pretokenized: bool = False) -> list[Span]:
    """Return the (start, end) offsets of each word, number, punctuation mark and piece of markup."""
    if pretokenized:
        return _locate_tokens(text, tokenize_text(text, pretokenized=True))
    if profile.markup and "&" in text:
        decoded_text, offsets = decode_with_offsets(text)
        tokens = _tokenize_sentence(_split_decoded_text(decoded_text, profile), profile)
        return [(offsets[start], offsets[end]) for start, end in _locate_tokens(decoded_text, tokens)]
    return _locate_tokens(text, tokenize_text(text, profile))


def tokenize_text(text: str, profile: LanguageProfile = BASIC_PROFILE, *, pretokenized: bool = False) -> list[str]:
    """The tokens of a text, as written. Pretokenized text is split at ASCII spaces only."""
    if pretokenized:
        return [token for token in text.split(" ") if token]
    return _tokenize_sentence(split_chunks(text, profile), profile)


def split_chunks(text: str, profile: LanguageProfile) -> Sequence[Chunk]:
    if profile.markup and "&" in text and ";" in text:
        return [(text[start:end],) for start, end in find_token_spans(text, profile)]
    if profile.has_letter_apostrophe or may_contain_markup(text):
        return _split_decoded_text(text, profile)
    return text.split()


def tokenize_chunks(chunks: Sequence[str], profile: LanguageProfile) -> list[str]:
    """Tokenize `chunks` with one ICU call, for speed. `CHUNK_SEPARATOR` follows the tokens of each chunk."""
    text, tailoring = CHUNK_SEPARATOR.join([*chunks, ""]), _compile_tailoring(profile)
    for pattern in tailoring.breaks:
        text = pattern.sub(rf"\g<0>{_FORCED_BREAK}", text)
    tailored_text = text
    for pattern, replacement in tailoring.substitutions:
        tailored_text = pattern.sub(replacement, tailored_text)
    tokens = list(WordBreaker(tailored_text, "und"))
    if tailored_text != text:
        tokens = [text[start:end] for start, end in pairwise(accumulate(map(len, tokens), initial=0))]
    return [token for token in tokens if token.isprintable() or token == CHUNK_SEPARATOR or not _is_invisible(token)]


def find_overlapping_spans(spans: Sequence[Sequence[int]], start: int, end: int) -> range:
    """Return the indexes of the ordered `spans` that overlap the range from `start` to `end`."""
    return range(bisect_right(spans, start, key=itemgetter(1)), bisect_left(spans, end, key=itemgetter(0)))


def is_word(token: str) -> bool:
    """Whether a token or its key is a word or number, not punctuation, a symbol or markup.

    `<s>` is a word: it is the sentence boundary symbol of tokenized corpora.
    """
    if token.isalnum() or token == "<s>":
        return True
    token = decode_references(token)
    return has_letter_or_digit(token) and not (may_contain_markup(token) and MARKUP.fullmatch(token))


def has_letter_or_digit(text: str) -> bool:
    return _LETTER_OR_DIGIT.search(text) is not None


def _split_decoded_text(text: str, profile: LanguageProfile) -> Sequence[Chunk]:
    spans = [match.span() for match in MARKUP.finditer(text)] if profile.markup and may_contain_markup(text) else []
    if profile.has_letter_apostrophe:
        visible_text = MARKUP.sub(lambda match: " " * len(match[0]), text) if spans else text
        quote_offsets = find_quotation_marks(visible_text, profile.marked_words)
        spans = sorted([*spans, *((offset, offset + 1) for offset in quote_offsets)])
    return list(_iter_chunks_around(text, spans)) if spans else text.split()


def _iter_chunks_around(text: str, token_spans: list[Span]) -> Iterator[Chunk]:
    previous_end = 0
    for start, end in token_spans:
        yield from text[previous_end:start].split()
        yield (text[start:end],)
        previous_end = end
    yield from text[previous_end:].split()


def _tokenize_sentence(chunks: Sequence[Chunk], profile: LanguageProfile) -> list[str]:
    complex_chunks = [chunk for chunk in chunks if isinstance(chunk, str) and not (chunk.isascii() and chunk.isalnum())]
    complex_tokens = iter(tokenize_chunks(complex_chunks, profile) if complex_chunks else ())
    tokens: list[str] = []
    for chunk in chunks:
        if not isinstance(chunk, str):
            tokens += chunk
        elif chunk.isascii() and chunk.isalnum():
            tokens.append(chunk)
        else:
            tokens += iter(complex_tokens.__next__, CHUNK_SEPARATOR)
    return tokens


def _locate_tokens(text: str, tokens: list[str]) -> list[Span]:
    spans = []
    end = 0
    for token in tokens:
        start = text.index(token, end)
        end = start + len(token)
        spans.append((start, end))
    return spans


@lru_cache(maxsize=64)
def _compile_tailoring(profile: LanguageProfile) -> _Tailoring:
    """Patterns start with the mark and look behind it, so that the search for a first character is fast."""
    between_letters = f"(?<={LETTER}.)(?={LETTER})"
    breaks, substitutions = [], []
    if profile.elisions:
        proclitics = "|".join(rf"(?<=\b{re.escape(elision[:-1])}.)" for elision in profile.elisions)
        breaks.append(rf"(?i)[{APOSTROPHES}](?:{proclitics})(?={LETTER})")
        substitutions.append((f"[{APOSTROPHES}](?={_FORCED_BREAK})", GLOTTAL_MARK))
    if profile.apostrophes == "divide" and not profile.has_letter_apostrophe:
        breaks.append(rf"(?=['’]{LETTER})(?<={LETTER}|\d)")
        substitutions.append((f"['’](?<={_FORCED_BREAK}.)", GLOTTAL_MARK))
    if marks := re.escape("".join(profile.letter_marks).replace("'", PUNCTUATION_APOSTROPHES)):
        substitutions.append(
            (f"[{marks}](?:(?<={LETTER}.)|(?={LETTER}))(?<![{APOSTROPHES}].(?!{LETTER}))", GLOTTAL_MARK)
        )
    if profile.hyphens == "join":
        substitutions.append((f"[-‐‑]{between_letters}(?<![{UNSPACED_RANGES}].)(?![{UNSPACED_RANGES}])", "_"))
    if profile.zero_width_spaces == "join":
        substitutions.append(
            (
                f"\u200b(?<={LETTER}.|\u200b.)(?=\u200b*{LETTER})(?<![{UNSPACED_RANGES}].)(?![{UNSPACED_RANGES}])",
                "\u2060",
            )
        )
    return _Tailoring([*map(re.compile, breaks)], [(re.compile(pattern), text) for pattern, text in substitutions])


def _is_invisible(token: str) -> bool:
    return not token.isprintable() and all(unicodedata.category(character) in ("Cc", "Cf") for character in token)
