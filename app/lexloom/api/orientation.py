"""Detect whether a companion file, such as a dictionary, has the same direction as the corpus."""

from collections.abc import Iterable, Sequence

from lexloom.text.keys import to_word_key
from lexloom.text.tokenizer import is_word, tokenize_text

_SAMPLE_SIZE = 2_000


class DirectionDetector:
    """Holds the word keys that occur on only one side of a corpus."""

    def __init__(self, source_words: Iterable[str], target_words: Iterable[str]) -> None:
        source, target = set(source_words), set(target_words)
        self.source_only, self.target_only = source - target, target - source

    def count_matches(self, first_texts: Sequence[str], second_texts: Sequence[str]) -> tuple[int, int]:
        """How many words of two columns match the corpus in the same order, and how many in the reverse order."""
        first_words, second_words = sample_words(first_texts), sample_words(second_texts)
        return (
            len(first_words & self.source_only) + len(second_words & self.target_only),
            len(first_words & self.target_only) + len(second_words & self.source_only),
        )

    def is_reversed(self, rows: Sequence[Sequence[str]], *, default: bool) -> bool:
        """Whether the first column is in the target language. `default` applies where the words do not show it."""
        forward_count, reverse_count = self.count_matches([row[0] for row in rows], [row[1] for row in rows])
        return (
            reverse_count > forward_count
            if max(forward_count, reverse_count) > 2 * min(forward_count, reverse_count)
            else default
        )


def sample_words(texts: Sequence[str]) -> set[str]:
    """The word keys of evenly spaced texts."""
    sample = texts[:: len(texts) // _SAMPLE_SIZE + 1]
    return set(map(to_word_key, filter(is_word, {token for text in sample for token in tokenize_text(text)})))
