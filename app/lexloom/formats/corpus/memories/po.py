"""Gettext catalogues, read line by line.

Babel's reader holds the whole catalogue in memory, and refuses one whose header has a date with seconds.
"""

import gettext
import re
from collections.abc import Iterator

from lexloom.common.errors import InputError
from lexloom.formats.corpus.memories.units import TranslationUnit, read_units
from lexloom.formats.corpus.pair_stream import PairStream
from lexloom.formats.files.input_file import TextFile
from lexloom.formats.options import ReadOptions
from lexloom.text.language_tags import normalize_tag

_LINE = re.compile(r'(msgctxt|msgid|msgid_plural|msgstr(?:\s*\[\s*\d+\s*\])?)?\s*"(.*)"(?:\s*#[^"]*)?')
_ESCAPE = re.compile(r'((?:\\[0-7]{1,3}|\\x[\da-fA-F]{1,2})+)|\\(.)|"\s*"')
"""A run of escaped bytes, another escape, or the boundary between two strings on one line."""
_SPACE_ESCAPES = "ntrfvab"
_PLURAL_EXPRESSION = re.compile(r"(?i)(?:^|\\n)Plural-Forms:[^\\]*?\bplural\s*=([^;\\]+)")
_MAX_LABEL_LENGTH = 60
_ACCELERATOR = re.compile(r"(?<![&_~])([&_~])(?!\w+;)[^\W_]")
_LANGUAGE = re.compile(r"(?:^|\\n)(?:X-)?Language: *([\w@.-]+)")


def read_po(text: TextFile, options: ReadOptions) -> PairStream:
    return read_units(text.file.name, "PO catalogue", lambda: _iter_units(text), options, text.encoding)


def _iter_units(text: TextFile) -> Iterator[TranslationUnit]:
    tag, form_indices = "msgstr", None
    for line, fields, is_fuzzy in _parse_entries(text):
        if not fields.get("msgid"):
            header = fields.get("msgstr", "") if "msgctxt" not in fields else ""
            if declared := _LANGUAGE.search(header):
                tag = normalize_tag(declared[1])
            form_indices = _find_form_indices(header) or form_indices
            continue
        skip_reason = "marked fuzzy: an unchecked guess" if is_fuzzy else ""
        if "msgid_plural" in fields and not form_indices and "msgstr[2]" in fields:
            skip_reason = "more than two plural forms, and no valid Plural-Forms header"
        singular, plural = (f"msgstr[{index}]" for index in form_indices or (0, 1))
        forms = [(fields["msgid"], fields.get("msgstr", fields.get(singular, "")))]
        if "msgid_plural" in fields and plural in fields and plural != singular:
            forms.append((fields["msgid_plural"], fields[plural]))
        for form in forms:
            try:
                original, translation = _strip_accelerators(*(_unescape_string(part, text.encoding) for part in form))
                reason = skip_reason if translation else "not translated"
            except UnicodeError:
                (original, translation), reason = form, f"escaped bytes are not {text.encoding}"
            yield TranslationUnit(f"line {line}", {"msgid": original, tag: translation}, reason)


def _find_form_indices(header: str) -> tuple[int, int] | None:
    """The indices of the singular and the plural form. The plural is sought from n = 3, since n = 2 may be a dual."""
    if not (expression := _PLURAL_EXPRESSION.search(header)):
        return None
    try:
        select_form = gettext.c2py(expression[1].strip())
        singular = select_form(1)
        return singular, next((index for index in map(select_form, (*range(3, 112), 2)) if index != singular), singular)
    except ValueError, ZeroDivisionError, SyntaxError:
        return None


def _parse_entries(text: TextFile) -> Iterator[tuple[int, dict[str, str], bool]]:
    """Each entry's first line, its strings by keyword, and whether it is fuzzy."""
    parts: dict[str, list[str]] = {}
    start_line, is_fuzzy, keyword = 0, False, ""
    for line_number, line in enumerate(map(str.strip, text.iter_lines()), 1):
        if not line or line.startswith("domain "):
            continue
        if keyword.startswith("msgstr") and line.startswith(("#", "msgctxt", "msgid")):
            yield start_line, {name: "".join(strings) for name, strings in parts.items()}, is_fuzzy
            parts, is_fuzzy, keyword = {}, False, ""
        if line.startswith("#"):
            # The flags above an obsolete entry are its own.
            is_fuzzy = (is_fuzzy and not line.startswith("#~")) or (line.startswith(("#,", "#=")) and "fuzzy" in line)
            continue
        match = _LINE.fullmatch(line)
        if not match or not (match[1] or keyword):
            raise InputError(f"{text.file.name}, line {line_number}: this is neither a comment nor a quoted PO string.")
        keyword = "".join((match[1] or keyword).split())
        start_line = start_line if parts else line_number
        parts.setdefault(keyword, []).append(match[2])
    if parts:
        yield start_line, {name: "".join(strings) for name, strings in parts.items()}, is_fuzzy


def _unescape_string(string: str, encoding: str) -> str:
    """Octal and hex escapes are bytes in `encoding`. Line breaks are layout on screen, so they become spaces."""

    def decode_escape(escape: re.Match[str]) -> str:
        if escape[1]:
            codes = (int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in escape[1].split("\\")[1:])
            decoded = bytes(code & 0xFF for code in codes).decode("utf-8" if encoding.startswith("utf") else encoding)
            return re.sub(r"[\0-\x1f]", " ", decoded)
        return " " if escape[2] and escape[2] in _SPACE_ESCAPES else escape[2] or ""

    return _ESCAPE.sub(decode_escape, string).strip()


def _strip_accelerators(original: str, translation: str) -> tuple[str, str]:
    """Remove the accelerator marker (`E&xit`, `Save _As`) from a capitalized label that has one on each side.

    `R&D`, `file_name` and a word that both sides share are text.
    """
    if len(original) > _MAX_LABEL_LENGTH or not (match := _ACCELERATOR.search(original)):
        return original, translation
    marker = match[1]
    word = next(word for word in original.split() if marker in word)
    if original.count(marker) != 1 or translation.count(marker) != 1 or not _ACCELERATOR.search(translation):
        return original, translation
    if not original.lstrip(marker)[0].isupper() or not (word[0] == marker or word.replace(marker, "").istitle()):
        return original, translation
    if word in translation and not (word[0] == marker and original == word):
        return original, translation
    # Chinese and Japanese labels append the key in parentheses.
    return original.replace(marker, ""), re.sub(rf"\s*[(（]{marker}\w[)）]|{marker}", "", translation)
