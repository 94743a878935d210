"""Character classes, as regular expression fragments."""

import re

COMBINING_MARKS = (
    "\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u064b-\u065f\u0900-\u0963\u0971-\u0df3"
    "\u1ab0-\u1aff\u1dc0-\u1dff\u200c\u200d"
)
LETTER = rf"(?:[^\W\d_]|[{COMBINING_MARKS}])"
"""One code point of a word. `\\w` alone excludes combining marks, such as Indic vowel signs."""

PUNCTUATION_APOSTROPHES = "'‘’`´"
LETTER_APOSTROPHES = "ʻʼꞌ"
APOSTROPHES = PUNCTUATION_APOSTROPHES + LETTER_APOSTROPHES
GLOTTAL_MARK = "ʻ"
"""Replaces every apostrophe in the keys of a language in which it is a letter."""

UNSPACED_RANGES = (
    "\u0e00-\u0eff\u0f00-\u0fff\u1000-\u109f\u1780-\u17ff\u1950-\u19df\u1a20-\u1aaf\u3005-\u3007\u3040-\u30ff"
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
"""The scripts that are written without spaces between words."""
UNSPACED_CHARACTER = re.compile(f"[{UNSPACED_RANGES}]")
