"""Detect that the source and target languages are swapped."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from lexloom.text.languages import resolve_language

SAMPLE_PAIRS = 200
# English words that are rare in other languages: `a`, `i`, `he` and `to` are Māori too.
_ENGLISH_FUNCTION_WORDS = frozenset(
    """the and that you with this have from they are his her not will what which were there would your has been it
    she their when who how""".split()  # noqa: SIM905
)


def is_swapped_text(pairs: Sequence[tuple[str, str]], source_lang: str | None, target_lang: str | None) -> bool:
    """True only on clear evidence: each side in the other language's script, or English on the wrong side."""
    if not (source_lang or target_lang):
        return False
    source, target = (resolve_language(tag or "") for tag in (source_lang, target_lang))
    source_text, target_text = (" ".join(pair[side][:300] for pair in pairs[:SAMPLE_PAIRS]) for side in (0, 1))
    if (source.code == "en") != (target.code == "en"):
        expected_count, opposite_count = map(
            _count_english_words, (source_text, target_text) if source.code == "en" else (target_text, source_text)
        )
        if max(expected_count, opposite_count) >= 2 + 4 * min(expected_count, opposite_count):
            return opposite_count > expected_count
    scripts = _detect_script(source_text), _detect_script(target_text)
    if scripts[0] == scripts[1]:
        return False
    expected_scripts = source.script_name, target.script_name
    match_count = (scripts[0] == expected_scripts[0]) + (scripts[1] == expected_scripts[1])
    return not match_count and (scripts[0] == expected_scripts[1] or scripts[1] == expected_scripts[0])


def _count_english_words(text: str) -> int:
    return sum(word.strip('.,;:?!"“”') in _ENGLISH_FUNCTION_WORDS for word in text.lower().split())


def _detect_script(text: str) -> str:
    """The first word of most letters' Unicode names, such as `Malayalam`."""
    scripts: Counter[str] = Counter()
    for character, count in Counter(text).items():
        if character.isalpha():
            scripts[unicodedata.name(character, "").partition(" ")[0].title()] += count
    return max(scripts, key=scripts.__getitem__, default="")
