"""What one corrected part of speech teaches about other headwords."""

from bisect import bisect_left
from collections.abc import Callable, Iterable

from lexloom.morphology.edits import MIN_STEM_LENGTH
from lexloom.morphology.letters import decompose_word, decompose_words

_MIN_ENDING_LENGTH = 4


class EndingIndex:
    """Finds the headwords that end alike, since a derivational suffix decides the part of speech."""

    def __init__(self, keys: Iterable[str]) -> None:
        keys = list(keys)
        self._rows = sorted(zip((word[::-1] for word in decompose_words(keys)), keys, strict=True))

    def propagate_part_of_speech(
        self, key: str, old_value: str, new_value: str, get_part_of_speech: Callable[[str], str | None]
    ) -> list[str]:
        """Return the other headwords that probably have the same error as `key`: `old_value` for `new_value`.

        The ending is the shortest that mostly has `new_value`, or else the longest that a word with `old_value` shares.
        `get_part_of_speech` returns None for a word to ignore.
        """
        word, matches = decompose_word(key)[::-1], list[str]()
        for length in range(_MIN_ENDING_LENGTH, len(word) - MIN_STEM_LENGTH + 1):
            start, end = (bisect_left(self._rows, (text,)) for text in (word[:length], word[:length] + "\U0010ffff"))
            values = {
                other_key: value
                for other, other_key in self._rows[start:end]
                if other_key != key and len(other) >= length + MIN_STEM_LENGTH
                if (value := get_part_of_speech(other_key)) is not None
            }
            if not (errors := [other_key for other_key, value in values.items() if value == old_value]):
                break
            matches = errors
            if 2 * (1 + [*values.values()].count(new_value)) > sum(map(bool, values.values())):
                break
        return matches
