"""Search texts: the search keys of one item, written `| one | two words |`, so that a match is a substring."""

from collections.abc import Sequence

import numpy as np

from lexloom.text.characters import UNSPACED_CHARACTER


class SubstringIndex[Item]:
    """The items' search texts concatenated, because one scan is much faster than many short ones."""

    def __init__(self, items: Sequence[Item], search_texts: list[str]) -> None:
        self._items, self.text = items, "".join(search_texts)
        self._ends = np.cumsum(np.fromiter(map(len, search_texts), np.int64, len(search_texts)))

    def find_substring(self, text: str) -> list[Item]:
        starts, start = [], -1
        while (start := self.text.find(text, start + 1)) >= 0:
            starts.append(start)
        return [self._items[index] for index in np.unique(np.searchsorted(self._ends, starts, "right")).tolist()]


def split_search_text(search_text: str) -> set[str]:
    """Return the phrases of `search_text`, and each of their words."""
    phrases = {phrase.strip() for phrase in search_text.split("|")}
    return phrases.union(*(phrase.split() for phrase in phrases if " " in phrase)) - {""}


def build_inner_pattern(search_key: str) -> str:
    """Return the substring that finds `search_key` inside a word: after a hyphen, or anywhere in an unspaced script."""
    return search_key if UNSPACED_CHARACTER.match(search_key) else f"-{search_key}"
