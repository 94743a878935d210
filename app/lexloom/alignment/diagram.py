"""Render a pair and its links as SVG. A pair that exceeds the width is wrapped into bands of two rows."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from markupsafe import Markup

from lexloom.alignment.links import Link
from lexloom.common.templates import templates
from lexloom.formats.files.xml_stream import sanitize_xml_text
from lexloom.text.languages import Language

LinkStyle = Literal["sure", "possible", "machine", "right", "wrong", "missed"]

_FONT_SIZE, _WORD_GAP, _MARGIN = 16, 10, 12
_LINK_TOP, _LINK_HEIGHT, _BAND_HEIGHT, _STUB_LENGTH = 31, 62, 146, 10
_STROKES = frozendict(
    {
        "sure": ("#0f6b63", 2, "none"),
        "possible": ("#0f6b63", 2, "7 4"),
        "machine": ("#6b7472", 1, "none"),
        "right": ("#1f6b35", 1.3, "none"),
        "wrong": ("#a8291f", 2.8, "none"),
        "missed": ("#8a5200", 2, "2 4"),
    }
)


class _PositionedWord(NamedTuple):
    text: str
    x: float
    band: int


def render_alignment_diagram(
    source: Sequence[str],
    target: Sequence[str],
    links: Mapping[Link, LinkStyle],
    source_language: Language,
    target_language: Language,
    width: int = 1100,
) -> Markup:
    """Return the SVG. Link styles differ in stroke and color; on a page, a style sheet applies the theme's colors."""
    widths = [[_estimate_word_width(word) + _WORD_GAP for word in words] for words in (source, target)]
    max_side_width = max(map(sum, widths))
    band_count = 1 if max_side_width <= width - 2 * _MARGIN else math.ceil(max_side_width / (0.9 * width))
    rows = [_wrap_rows(side, band_count) for side in widths]
    width = round(max((sum(row) for side in rows for row in side), default=0)) + 2 * _MARGIN
    source_words = _compute_word_positions(source, rows[0], width, source_language)
    target_words = _compute_word_positions(target, rows[1], width, target_language)
    lines = [
        (style, _build_link_path(source_words[i], target_words[j]), f"{source_words[i].text} – {target_words[j].text}")
        for (i, j), style in sorted(links.items())
    ]
    cross_band_links = [
        (source_words[i], target_words[j]) for i, j in sorted(links) if source_words[i].band != target_words[j].band
    ]
    return Markup(
        templates.get_template("review/picture.svg").render(
            width=width,
            height=band_count * _BAND_HEIGHT - 24,
            font_size=_FONT_SIZE,
            band_height=_BAND_HEIGHT,
            sides=[(source_words, source_language, 22), (target_words, target_language, 22 + _LINK_HEIGHT + 26)],
            lines=lines,
            labels=[
                *_build_stub_labels(cross_band_links, _LINK_TOP + 21),
                *_build_stub_labels([endpoints[::-1] for endpoints in cross_band_links], _LINK_TOP + _LINK_HEIGHT - 14),
            ],
            strokes=_STROKES,
        )
    )


def _estimate_word_width(word: str) -> float:
    """Overestimate the width in pixels, since the client's fonts are unknown."""
    return _FONT_SIZE * sum(map(_estimate_character_width, word))


def _estimate_character_width(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    if "\u0b80" <= character <= "\u0dff" or unicodedata.east_asian_width(character) in "WF":
        return 0.65 if unicodedata.category(character) == "Mc" else 0.95
    if character in "iljtfrī.,;:!'’|()":
        return 0.34
    return 0.9 if character in "mwMW" else 0.68 if character.isupper() else 0.6


def _wrap_rows(widths: list[float], band_count: int) -> list[list[float]]:
    rows: list[list[float]] = [[] for _ in range(band_count)]
    total_width = sum(widths)
    for width, end in zip(widths, accumulate(widths), strict=True):
        rows[int((end - width / 2) / total_width * band_count)].append(width)
    return rows


def _compute_word_positions(
    words: Sequence[str], rows: list[list[float]], width: int, language: Language
) -> list[_PositionedWord]:
    positioned_words: list[_PositionedWord] = []
    for band, row in enumerate(rows):
        for word_width, end in zip(row, accumulate(row), strict=True):
            x = (width - sum(row)) / 2 + end - word_width / 2
            x = width - x if language.direction == "rtl" else x
            positioned_words.append(_PositionedWord(sanitize_xml_text(words[len(positioned_words)]), round(x, 1), band))
    return positioned_words


def _build_link_path(source_word: _PositionedWord, target_word: _PositionedWord) -> str:
    """Return SVG path data: a Bézier curve within one band, or a stub at each endpoint across bands."""
    start, end = source_word.band * _BAND_HEIGHT + _LINK_TOP, target_word.band * _BAND_HEIGHT + _LINK_TOP + _LINK_HEIGHT
    if source_word.band != target_word.band:
        return f"M{source_word.x} {start}v{_STUB_LENGTH}M{target_word.x} {end}v-{_STUB_LENGTH}"
    return f"M{source_word.x} {start}C{source_word.x} {start + 26} {target_word.x} {end - 26} {target_word.x} {end}"


def _build_stub_labels(
    cross_band_links: list[tuple[_PositionedWord, _PositionedWord]], y_offset: int
) -> list[tuple[float, int, str]]:
    """Return (x, y, text) for each stub, where the text lists the words at the other end of its links."""
    linked_texts = defaultdict(list)
    for word, linked_word in cross_band_links:
        linked_texts[word].append(linked_word.text)
    return [(word.x, word.band * _BAND_HEIGHT + y_offset, " ".join(texts)) for word, texts in linked_texts.items()]
