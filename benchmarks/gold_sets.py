"""Alignment of a gold set's text, and scoring of its test pairs."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import read_pairs, write_rows
from benchmarks.measurement import LEXLOOM_COMMAND, ProcessTiming, run_reference_scorer, time_process

XLWA_LANGUAGES = ("bg", "es", "et", "nl", "ru")
TRAINING_LINES = 100_000


class SupervisionCondition(StrEnum):
    TEXT = "text only"
    DICTIONARY = "a dictionary"
    CORRECTIONS = "about 100 corrected pairs"
    BOTH = "both"


class GoldSetResult(NamedTuple):
    error: float
    timing: ProcessTiming


def read_gold_text(shared_directory: Path, name: str, training_lines: int = TRAINING_LINES) -> list[list[str]]:
    """The test, dev and training text, in that order."""
    split_paths = (shared_directory / "data" / "gold" / name / f"{part}.tsv" for part in ("test", "dev", "train"))
    return list(chain.from_iterable(read_pairs(part, training_lines) for part in split_paths if part.exists()))


def evaluate_command(
    shared_directory: Path,
    temporary_directory: Path,
    build_command: Callable[[Path], list],
    name: str,
    training_lines: int = TRAINING_LINES,
) -> GoldSetResult:
    """`build_command` maps a corpus path to a command that prints the links."""
    corpus = write_rows(temporary_directory / "corpus.tsv", read_gold_text(shared_directory, name, training_lines))
    links_path, test_path = temporary_directory / "links.txt", shared_directory / "data" / "gold" / name / "test.tsv"
    timing = time_process(build_command(corpus), stdout=links_path)
    return GoldSetResult(run_reference_scorer(shared_directory, "links", test_path, links_path)["aer"], timing)


def evaluate_lexloom(
    shared_directory: Path,
    temporary_directory: Path,
    options: Sequence[str],
    supervision: SupervisionCondition,
    name: str,
    training_lines: int = TRAINING_LINES,
) -> GoldSetResult:
    command = [*LEXLOOM_COMMAND, "align", "--pretokenized", *options]
    if supervision in (SupervisionCondition.DICTIONARY, SupervisionCondition.BOTH):
        command += [
            "--dictionary",
            shared_directory / "data" / "dictionaries" / f"{name.removeprefix('xlwa-')}.muse.tsv",
        ]
    if supervision in (SupervisionCondition.CORRECTIONS, SupervisionCondition.BOTH):
        command += ["--corrections", shared_directory / "data" / "gold" / name / "dev.tsv"]
    return evaluate_command(
        shared_directory, temporary_directory, lambda corpus: [*command, corpus], name, training_lines
    )
