"""Edit scripts: how a form differs from its headword, in a way that applies to other words. Words are decomposed."""

import re
from difflib import SequenceMatcher
from functools import cache
from typing import Literal, NamedTuple

from lexloom.morphology.letters import compute_common_prefix_length

MIN_STEM_LENGTH = 2
_REDUPLICATION = re.compile(r"(.+)(-?)(?=\1)")
_MAX_PARTIAL_COPY_LENGTH = 3
_MAX_INFIX_OFFSET = 3


class EdgeEdit(NamedTuple):
    """A change at the start or the end of a word, from the form to the headword."""

    old: str = ""
    new: str = ""
    kind: Literal["affix", "infix", "reduplication"] = "affix"
    """An infix or stem change follows the word's first letters. Of a reduplication, `old` is the separator."""
    copy_length: int = 0
    """The number of reduplicated letters, or 0 for the whole stem."""

    def apply_to_start(self, word: str) -> str | None:
        if self.kind == "affix":
            return self.new + word[len(self.old) :] if word.startswith(self.old) else None
        match = _compile_pattern(self).match(word)
        return match and (match[1] + self.new if self.kind == "infix" else "") + word[match.end() :]


class Edit(NamedTuple):
    prefix: EdgeEdit
    suffix: EdgeEdit

    def apply_to_word(self, word: str) -> str | None:
        """Return the headword of `word`, or None if it lacks the affixes or has no stem besides them."""
        stem = self.prefix.apply_to_start(word.removesuffix(self.suffix.old))
        if not word.endswith(self.suffix.old) or not stem or len(stem) - len(self.prefix.new) < MIN_STEM_LENGTH:
            return None
        return stem + self.suffix.new


NO_CHANGE = EdgeEdit()
IDENTITY = Edit(NO_CHANGE, NO_CHANGE)


def find_edit(form: str, headword: str) -> Edit | None:
    """Return the edit around the longest common substring, or None for suppletion, which teaches no rule."""
    if form == headword:
        return IDENTITY
    if (copy := _REDUPLICATION.match(form)) and not headword.startswith(copy[0] + copy[1]):
        length = compute_common_prefix_length((remainder := form[copy.end() :]), headword)
        if length >= max(len(copy[1]), MIN_STEM_LENGTH + 1):
            is_partial = len(copy[1]) <= _MAX_PARTIAL_COPY_LENGTH
            prefix = EdgeEdit(copy[2], "", "reduplication", len(copy[1]) * is_partial)
            return Edit(prefix, EdgeEdit(remainder[length:], headword[length:]))
    form_start, headword_start, length = 0, 0, compute_common_prefix_length(form, headword)
    if 2 * length <= min(len(form), len(headword)):
        form_start, headword_start, length = SequenceMatcher(None, form, headword, False).find_longest_match()
    if length < MIN_STEM_LENGTH or 3 * length < len(headword):
        return None
    old, new = form[:form_start], headword[:headword_start]
    offset = compute_common_prefix_length(old, new)
    is_infix = 0 < offset <= _MAX_INFIX_OFFSET and offset < len(old)
    prefix = EdgeEdit(old[offset:], new[offset:], "infix") if is_infix else EdgeEdit(old, new)
    return Edit(prefix, EdgeEdit(form[form_start + length :], headword[headword_start + length :]))


@cache
def _compile_pattern(edit: EdgeEdit) -> re.Pattern[str]:
    if edit.kind == "infix":
        return re.compile(f"(.{{1,{_MAX_INFIX_OFFSET}}}?){re.escape(edit.old)}")
    repeat_count = edit.copy_length or f"{_MAX_PARTIAL_COPY_LENGTH},"
    return re.compile(rf"(.{{{repeat_count}}}){re.escape(edit.old)}(?=\1)")
