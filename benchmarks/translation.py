"""Translation quality on every set, and speed against Thot.

Of each corpus, line i is for testing when i % 30 = 0, for tuning when i % 30 = 15, and otherwise for training.
"""

import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import read_pairs, write_rows
from benchmarks.measurement import (
    LEXLOOM_COMMAND,
    ProcessTiming,
    create_argument_parser,
    run_reference_scorer,
    time_process,
)
from benchmarks.peers import build_peer_command
from benchmarks.tables import print_headings, print_row
from lexloom.text.keys import to_phrase_key

DATASETS = {
    "mi-en": ("Māori to English", "mi-en.bible", False),
    "ml-en": ("Malayalam to English", "ml-en.bible", False),
    "kn-en": ("Kannada to English", "kn-en.bible", False),
    "en-mi": ("English to Māori", "mi-en.bible", True),
    "en-kn": ("English to Kannada", "kn-en.bible", True),
    "seed": ("Māori to English, 6,193 pairs", "mi-en.seed", False),
}
THOT_SENTENCE_COUNT = 150
"""Thot decodes an evenly spaced sample of this size; the full test set would take minutes."""

SentencePairs = list[list[str]]


class TranslationBenchmarkResult(NamedTuple):
    training: ProcessTiming
    decoding: ProcessTiming
    scores: dict[str, float]


def split_dataset(shared_directory: Path, name: str, line_limit: int | None) -> dict[str, SentencePairs]:
    _, corpus, reverse = DATASETS[name]
    splits: dict[str, SentencePairs] = {"train": [], "dev": [], "test": []}
    for i, pair in enumerate(read_pairs(shared_directory / "data" / "parallel" / f"{corpus}.tsv", line_limit)):
        splits[{0: "test", 15: "dev"}.get(i % 30, "train")].append(pair[::-1] if reverse else pair)
    return splits


def run_lexloom(
    shared_directory: Path, work_directory: Path, splits: dict[str, SentencePairs], *, tuned: bool
) -> TranslationBenchmarkResult:
    files = {split_name: write_rows(work_directory / f"{split_name}.tsv", rows) for split_name, rows in splits.items()}
    dev = ["--dev", files["dev"]] if tuned else []
    training = time_process([*LEXLOOM_COMMAND, "train", files["train"], *dev, "-o", work_directory / "model"])
    sources = write_rows(work_directory / "sources.txt", [row[:1] for row in splits["test"]])
    decoding = time_process(
        [*LEXLOOM_COMMAND, "translate", work_directory / "model"], sources, work_directory / "output.txt"
    )
    return TranslationBenchmarkResult(
        training,
        decoding,
        run_reference_scorer(shared_directory, "translations", files["test"], work_directory / "output.txt"),
    )


def run_thot(
    shared_directory: Path, peers_directory: Path, work_directory: Path, train: SentencePairs, test: SentencePairs
) -> TranslationBenchmarkResult:
    """Train and run Thot. The decoding time excludes model loading."""
    model = work_directory / "thot"
    pairs = write_rows(work_directory / "thot.tsv", [[to_phrase_key(text) for text in row] for row in train])
    training = time_process(build_peer_command(peers_directory, "thot_translation", "train", model), pairs)
    sources = write_rows(work_directory / "sources.txt", [[to_phrase_key(row[0])] for row in test])
    total_timing = time_process(
        build_peer_command(peers_directory, "thot_translation", "translate", model),
        sources,
        work_directory / "output.txt",
    )
    wall, cpu = map(float, (model / "loading").read_text().split())
    decoding = total_timing._replace(
        wall_seconds=total_timing.wall_seconds - wall, cpu_seconds=total_timing.cpu_seconds - cpu
    )
    scores = run_reference_scorer(
        shared_directory, "translations", write_rows(work_directory / "test.tsv", test), work_directory / "output.txt"
    )
    return TranslationBenchmarkResult(training, decoding, scores)


def print_result(system: str, result: TranslationBenchmarkResult, sentence_count: int) -> None:
    rates = sentence_count / result.decoding.wall_seconds, sentence_count / result.decoding.cpu_seconds
    print_row(system, result.scores["bleu"], result.scores["chrf"], *result.training, *rates)


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--sets", nargs="+", choices=DATASETS, default=list(DATASETS))
    parser.add_argument("--systems", nargs="+", choices=["untuned", "tuned"], default=["untuned", "tuned"])
    parser.add_argument("--thot-sets", nargs="*", choices=DATASETS, default=["mi-en"], help="where Thot runs too")
    parser.add_argument("--lines", type=int, help="use only so many lines of each corpus, for a quick check")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as temporary_directory:
        work_directory = Path(temporary_directory)
        warm_up_splits = split_dataset(arguments.shared, "ml-en", 900)
        run_lexloom(arguments.shared, work_directory, warm_up_splits, tuned=True)  # Compiles the kernels.
        print_headings(
            "Set and system", "BLEU", "chrF", "Training, s", "CPU s", "MB", "Sentences a second", "A CPU second"
        )
        for name in arguments.sets:
            splits, title = split_dataset(arguments.shared, name, arguments.lines), DATASETS[name][0]
            for system in arguments.systems:
                result = run_lexloom(arguments.shared, work_directory, splits, tuned=system == "tuned")
                print_result(f"{title}: Lexloom, {system}", result, len(splits["test"]))
            if arguments.peers and name in arguments.thot_sets:
                test = splits["test"][:: -(-len(splits["test"]) // THOT_SENTENCE_COUNT)]
                result = run_thot(arguments.shared, arguments.peers, work_directory, splits["train"], test)
                print_result(f"{title}: Thot, untuned, on {len(test)} test sentences", result, len(test))


if __name__ == "__main__":
    main()
