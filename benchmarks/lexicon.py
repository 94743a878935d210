"""Lexicon accuracy against dictionaries, by corpus and by confidence, and speed compared with eflomal."""

import csv
import importlib.util
import tempfile
import zlib
from pathlib import Path
from statistics import mean
from types import ModuleType

import numpy as np

from benchmarks.corpora import BIBLES, DICTIONARIES
from benchmarks.lexicon_confidence import iter_confidence_bins
from benchmarks.measurement import LEXLOOM_COMMAND, create_argument_parser, time_process
from benchmarks.peers import run_eflomal
from benchmarks.tables import print_table

PREFIXES = ("--source-prefix", 4, "--target-prefix", 4)


def load_scoring_module(shared_directory: Path) -> ModuleType:
    """Import `score.py` as a module, because the confidence bins need per-row results."""
    spec = importlib.util.spec_from_file_location("score", shared_directory / "score.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def select_held_out_words(test_words: dict) -> dict:
    """Select the words with an odd checksum; hyperparameters were chosen on the others."""
    return {word: glosses for word, glosses in test_words.items() if zlib.crc32(word.encode()) % 2}


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--corpora", nargs="+", choices=DICTIONARIES, default=list(DICTIONARIES))
    arguments = parser.parse_args()
    scoring, data = load_scoring_module(arguments.shared), arguments.shared / "data"
    accuracy, speed, outcomes = [], [], []
    with tempfile.TemporaryDirectory() as name:
        work_directory, output = Path(name), Path(name) / "lexicon.csv"
        time_process([*LEXLOOM_COMMAND, "lexicon", data / "parallel" / "mi-en.ntrex.tsv"])
        for corpus in arguments.corpora:
            path = data / "parallel" / f"{corpus}.tsv"
            lexloom_timing = time_process([*LEXLOOM_COMMAND, "lexicon", path, "-o", output])
            pairs = scoring.read_rows(path)
            test_words = scoring.select_test_words(
                pairs, scoring.read_rows(data / "dictionaries" / f"{DICTIONARIES[corpus]}.tsv")
            )
            with output.open(encoding="utf-8-sig", newline="") as file:
                rows = [(row["source"], row["target"], float(row["confidence"])) for row in csv.DictReader(file)]
            entries = [row[:2] for row in rows]
            accuracy.append([corpus, len(test_words)])
            accuracy[-1] += [
                scoring.score_lexicon(words, entries)["top1"]
                for words in (test_words, select_held_out_words(test_words))
            ]
            top_translations = {
                scoring.normalize_text(source): (target, confidence) for source, target, confidence in reversed(rows)
            }
            outcomes += [
                (top_translations[word][1], scoring.stem_phrase(top_translations[word][0]) in test_words[word])
                for word in test_words
                if word in top_translations
            ]
            if arguments.peers:
                sentences = [(scoring.split_words(pair[0]), scoring.split_words(pair[1])) for pair in pairs]
                _, eflomal_entries = run_eflomal(arguments.peers, sentences, work_directory, *PREFIXES)
                accuracy[-1].append(scoring.score_lexicon(test_words, eflomal_entries)["top1"])
                if corpus in BIBLES:
                    eflomal_timing, _ = run_eflomal(arguments.peers, sentences, work_directory)
                    speed.append(
                        [
                            corpus,
                            *lexloom_timing,
                            *eflomal_timing[:2],
                            eflomal_timing.wall_seconds / lexloom_timing.wall_seconds,
                        ]
                    )
    means = ["Mean", "", *map(mean, list(zip(*accuracy, strict=True))[2:])]
    headings = ["Corpus", "Test words", "Lexloom", "Held-out half", "eflomal with prefixes"]
    print_table(headings[: len(means)], [*accuracy, means])
    confidence, is_correct = np.array(outcomes).T
    bin_rows = (
        [name, int(in_bin.sum()), 100 * is_correct[in_bin].mean()] for name, in_bin in iter_confidence_bins(confidence)
    )
    print_table(["Confidence", "First translations", "In the dictionary (%)"], bin_rows)
    if speed:
        print_table(["Corpus", "Lexloom, s", "CPU s", "MB", "eflomal, s", "CPU s", "Times as fast"], speed)


if __name__ == "__main__":
    main()
