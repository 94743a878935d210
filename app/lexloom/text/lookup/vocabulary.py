"""A sorted set of search keys, traversed as a trie through one operation: the first key at or after a string."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator

from lexloom.text.lookup.romanization import get_block_range

_END_OF_KEYS = "\U0010ffff"
_SURROGATES = range(0xD800, 0xE000)


class Vocabulary:
    """Keys in an external index. Create one per search: it caches the gaps between the keys that it has seen."""

    def __init__(self, find_key: Callable[[str], str | None], separator: str = "") -> None:
        """`find_key` returns the first key that is not less than its argument, in code point order.

        If `separator` is given, each stored key is followed by it and by text that is ignored.
        """
        self._find_key, self._separator = find_key, separator
        self._gap_starts, self._gap_ends = [""], [""]

    def find_successor(self, text: str) -> str:
        index = bisect_right(self._gap_starts, text)
        if text <= (key := self._gap_ends[index - 1]):
            return key
        key = self._find_key(text) or _END_OF_KEYS
        self._gap_starts.insert(index, text)
        self._gap_ends.insert(index, key)
        return key

    def has_prefix(self, prefix: str) -> bool:
        return not prefix or self.find_successor(prefix).startswith(prefix)

    def __contains__(self, key: str) -> bool:
        return self.has_prefix(key + self._separator) if self._separator else self.find_successor(key) == key

    def iter_next_letters(self, prefix: str, code_points: range | None = None) -> Iterator[str]:
        """Yield each letter in `code_points` that follows `prefix` in a key."""
        code_points = range(0x20, ord(_END_OF_KEYS)) if code_points is None else code_points
        start = max(code_points.start, 1)
        while (key := self.find_successor(prefix + _to_character(start))).startswith(prefix):
            if key == _END_OF_KEYS or ord(letter := key[len(prefix)]) not in code_points:
                return
            if letter != self._separator:
                yield letter
            start = ord(letter) + 1

    def iter_blocks(self, start: int) -> Iterator[range]:
        """Yield the Unicode blocks, from the code point `start` on, in which a key starts."""
        while (letter := self.find_successor(_to_character(start))[0]) < "\U000f0000":
            yield (block_range := get_block_range(letter))
            start = block_range.stop


class ListVocabulary(Vocabulary):
    """Keys in memory. Threads may share it."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys, self._separator = [*sorted(keys), _END_OF_KEYS], ""

    def find_successor(self, text: str) -> str:
        return self._keys[bisect_left(self._keys, text, hi=len(self._keys) - 1)]

    def add_keys(self, keys: Iterable[str]) -> None:
        if new_keys := [key for key in keys if key not in self]:
            self._keys = [*sorted(self._keys[:-1] + new_keys), _END_OF_KEYS]


def _to_character(code_point: int) -> str:
    return chr(_SURROGATES.stop if code_point in _SURROGATES else code_point)
