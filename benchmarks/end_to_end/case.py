"""One benchmark corpus and its companion files."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import read_pairs, write_rows

SENTENCES_TO_TRANSLATE = 100
GOLD_PAIR_COUNT = 100

ResultRecorder = Callable[[str, str], None]
"""Takes a row's name and its cell for this corpus."""


class BenchmarkCase(NamedTuple):
    corpus: Path
    pair_count: int
    target_lang: str
    sentences: Path
    """A file of English sentences from the corpus, modified so that none is an exact match."""

    @property
    def directory(self) -> Path:
        return self.corpus.parent


def write_case(corpus_path: Path, pair_count: int, target_lang: str, directory: Path) -> BenchmarkCase:
    """Write the files with English as the source language, a direction that no parameter was tuned on."""
    rows = [(english, translation) for translation, english in read_pairs(corpus_path, pair_count)]
    sampled_rows = rows[:: len(rows) // SENTENCES_TO_TRANSLATE][:SENTENCES_TO_TRANSLATE]
    sentences = write_rows(directory / "sentences.txt", ([f"Then {english}"] for english, _ in sampled_rows))
    return BenchmarkCase(write_rows(directory / "corpus.tsv", rows), len(rows), target_lang, sentences)
