"""Distinguish single quotation marks from apostrophes that are the first or last letter of a word."""

import re
from collections.abc import Collection, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from lexloom.text.characters import APOSTROPHES, GLOTTAL_MARK, LETTER

_QUOTE = "['‘’`]"
_WORD_CHARACTER = rf"(?:{LETTER}|[\d{APOSTROPHES}])"
_EDGE_MARK = re.compile(
    rf"{_QUOTE}(?:(?P<opening>(?<!{_WORD_CHARACTER}.)(?={_QUOTE}?(?:{LETTER}|\d)))|(?<=\S.)(?!{_WORD_CHARACTER}))"
)
_NEXT_WORD = re.compile(rf"{_WORD_CHARACTER}+")
_LAST_WORD = re.compile(rf"{_WORD_CHARACTER}*$")
_TO_GLOTTAL_MARK = str.maketrans(dict.fromkeys(APOSTROPHES, GLOTTAL_MARK))
_MAX_WORD_LENGTH = 60


class EdgeMark(NamedTuple):
    """An apostrophe that could open or close a quotation."""

    offset: int
    is_opening: bool
    word: str
    """The lower-case word with this mark, or "" if the mark adjoins no letter and so is punctuation."""


def iter_edge_marks(text: str) -> Iterator[EdgeMark]:
    for match in _EDGE_MARK.finditer(text):
        offset, is_opening = match.start(), match["opening"] is not None
        if is_opening:
            word = _NEXT_WORD.match(text, offset, offset + _MAX_WORD_LENGTH)[0]  # type: ignore[index]
            neighbor = word[1]
        else:
            word = _LAST_WORD.search(text[max(0, offset - _MAX_WORD_LENGTH) : offset + 1])[0]  # type: ignore[index]
            neighbor = word[-2:-1]
        is_punctuation = neighbor in APOSTROPHES or neighbor.isdigit()
        yield EdgeMark(offset, is_opening, "" if is_punctuation else word.casefold().translate(_TO_GLOTTAL_MARK))


def find_quotation_marks(text: str, marked_words: Collection[str]) -> list[int]:
    """Return the sorted offsets of the apostrophes that pair up as quotation marks.

    `marked_words` are known to start or end with a letter apostrophe.
    """

    def rank_opening(mark: EdgeMark) -> tuple[bool, ...]:
        follows_colon = text[max(0, mark.offset - 2) : mark.offset].rstrip().endswith(":")
        return not mark.word, mark.word not in marked_words, follows_colon, text[mark.offset + 1].isupper()

    offsets: list[int] = []
    best_opening: EdgeMark | None = None
    for is_opening, marks in groupby(iter_edge_marks(text), attrgetter("is_opening")):
        if is_opening:
            best_opening = max(filter(None, (best_opening, *marks)), key=rank_opening)
        elif best_opening and (candidates := [mark for mark in marks if mark.word not in marked_words]):
            closing = min(candidates, key=lambda mark: bool(mark.word))
            # After a letter, the mark closes only a quotation that has some evidence of being open.
            has_curly_shapes = text[best_opening.offset] + text[closing.offset] == "‘’"
            if not closing.word or has_curly_shapes or any(rank_opening(best_opening)[:3]):
                offsets += [best_opening.offset, closing.offset]
                best_opening = None
    return offsets
