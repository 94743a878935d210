"""Lemmas from simplemma, for the languages that it has a table of."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

lazy from simplemma.strategies import DefaultStrategy

from lexloom.morphology.simplemma_table import LemmaTable, find_table_path

_LANGUAGE_CODES = frozendict({"sr": "hbs", "hr": "hbs", "bs": "hbs", "sh": "hbs", "no": "nb", "fil": "tl", "zsm": "ms"})
"""simplemma's code, where it differs from the language subtag."""
_MIN_FIRST_PART_LENGTH, _MAX_FIRST_PART_LENGTH, _MIN_LAST_PART_LENGTH = 2, 24, 5


class LemmaLibrary:
    """Words are as written: the tables are case-sensitive."""

    def __init__(self, language_code: str, table: LemmaTable) -> None:
        self._language_code, self._table = language_code, table

    def find_lemmas(self, words: Sequence[str]) -> list[str]:
        """Return the listed lemma of each word, or an empty string."""
        return self._table.find_lemmas(words)

    def guess_lemmas(self, words: Sequence[str]) -> list[str]:
        """Apply simplemma's rules for letter case, clitics, compounds and affixes; empty where none applies."""
        strategy = DefaultStrategy(dictionary_factory=self)
        return [strategy.get_lemma(word, self._language_code) or "" for word in words]

    def find_compound_lemmas(self, words: Sequence[str]) -> list[str]:
        """Lemmatize the longest listed ending of each word, as the last part of a compound or a prefixed word."""
        lemmas = [""] * len(words)
        for start in range(_MIN_FIRST_PART_LENGTH, _MAX_FIRST_PART_LENGTH + 1):
            indices = [
                i for i, word in enumerate(words) if not lemmas[i] and len(word) - start >= _MIN_LAST_PART_LENGTH
            ]
            for index, lemma in zip(indices, self.find_lemmas([words[i][start:] for i in indices]), strict=True):
                lemmas[index] = lemma and words[index][:start] + lemma
        return lemmas

    def get_dictionary(self, lang: str) -> Mapping[str, str]:
        """Implement simplemma's `DictionaryFactory`."""
        return self._table


@lru_cache(maxsize=2)
def load_library(language: str) -> LemmaLibrary | None:
    """Return the library for the tag `language`, or None if simplemma lacks it."""
    subtag = language.partition("-")[0]
    code = _LANGUAGE_CODES.get(subtag, subtag)
    return LemmaLibrary(code, LemmaTable(path)) if (path := find_table_path(code)) else None
