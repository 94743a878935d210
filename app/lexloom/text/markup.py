"""Find the parts of a text that are not language: tags, placeholders, addresses and character references."""

import html
import re
from html.entities import html5

from lexloom.text.characters import UNSPACED_RANGES

_ATTRIBUTE = r"""\s+[a-z][\w:.-]*\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|\\"[^"<>]*"|[^\s"'<>]+)"""
_URL_EXCLUSIONS = rf"""\s<>"“”‘’«»\u3000-\u303f\uff00-\uffef{UNSPACED_RANGES}"""
_URL_PART = rf"(?:[^(){_URL_EXCLUSIONS}]|\([^(){_URL_EXCLUSIONS}]*\))"
MARKUP = re.compile(
    "|".join(
        (
            rf"</?(?:[a-z][a-z0-9:_-]*|[0-9]{{1,3}})(?:(?:{_ATTRIBUTE})(?:{_ATTRIBUTE}|\s+[a-z-]+)*+)?\s?/?>",
            r"(?<![0-9])%(?:[0-9]+\$|\([a-z0-9_]+\))?[-+#0]?[0-9]*(?:\.[0-9]+)?l{0,2}[sdiufx@](?![a-z])",
            r"\{\{ ?[a-z0-9_.]+ ?\}\}|[$%]?\{[a-z0-9_][a-z0-9_.]*(?:[:!][^\s{}]{1,20})?\}",
            rf"(?<![a-z0-9])(?:(?:https?|ftp)://|www\.){_URL_PART}+(?<![.,;:!?'\]}}।॥؟،])",
            r"(?<![a-z0-9_.+-])[a-z0-9_.+-]{1,64}@[a-z0-9-]+(?:\.[a-z0-9-]+)+",
            r"(?<![a-z0-9])[a-z]:(?:\\[\w.-]*\w){2,}",
            r"\\(?-i:[nrt])",
        )
    ),
    re.IGNORECASE,
)
"""Tags, printf and brace placeholders, URLs, email addresses, Windows paths and backslash escapes."""
CHARACTER_REFERENCE = re.compile(r"&(?:amp;)?(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")


def may_contain_markup(text: str) -> bool:
    """A filter that is much faster than `MARKUP.search`."""
    return "<" in text or "%" in text or "{" in text or "@" in text or "\\" in text or "/" in text or "www." in text


def decode_reference(reference: str) -> str:
    """Return the character of a `CHARACTER_REFERENCE`, or `reference` itself if it names no single character."""
    name = reference[1:] if reference == "&amp;" else reference[1:].removeprefix("amp;")
    character = html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, "")
    return character if len(character) == 1 else reference


def decode_references(text: str) -> str:
    return CHARACTER_REFERENCE.sub(lambda match: decode_reference(match[0]), text) if "&" in text else text


def decode_with_offsets(text: str) -> tuple[str, list[int]]:
    """Return `decode_references(text)`, and the offset in `text` of each of its code points and of its end."""
    offsets: list[int] = []
    end = 0
    for match in CHARACTER_REFERENCE.finditer(text):
        if decode_reference(match[0]) != match[0]:
            offsets += range(end, match.start() + 1)
            end = match.end()
    return decode_references(text), [*offsets, *range(end, len(text) + 1)]
