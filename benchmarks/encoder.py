"""The optional encoder: alignment error rate, lexicon accuracy with and without it, and speed against SimAlign."""

import argparse
import os
from functools import partial
from pathlib import Path
from statistics import mean

lazy from huggingface_hub.constants import HF_HOME

from benchmarks.corpora import DICTIONARIES, write_rows
from benchmarks.gold_sets import XLWA_LANGUAGES, SupervisionCondition, evaluate_lexloom, read_gold_text
from benchmarks.measurement import (
    LEXLOOM_COMMAND,
    create_argument_parser,
    run_reference_scorer,
    run_sections,
    time_process,
)
from benchmarks.peers import build_peer_command
from benchmarks.tables import print_headings, print_row, print_table
from lexloom.alignment.encoder.models import DEFAULT_ENCODER, KNOWN_ENCODERS
from lexloom.numeric.kernel import CACHE_ROOT


def measure_error(arguments: argparse.Namespace, temporary_directory: Path) -> None:
    print_headings("Given", *XLWA_LANGUAGES, "XL-WA", "Hindi")
    for supervision in (SupervisionCondition.TEXT, SupervisionCondition.CORRECTIONS):
        evaluate_gold_set = partial(
            evaluate_lexloom, arguments.shared, temporary_directory, ["--encoder", arguments.encoder], supervision
        )
        errors = [evaluate_gold_set(f"xlwa-en-{code}").error for code in XLWA_LANGUAGES]
        print_row(
            supervision,
            *errors,
            mean(errors),
            evaluate_gold_set("wpt05-hi-en").error if supervision is SupervisionCondition.TEXT else "",
        )


def measure_lexicons(arguments: argparse.Namespace, temporary_directory: Path) -> None:
    data_directory, output_path = arguments.shared / "data", temporary_directory / "lexicon.csv"

    def measure_accuracy(name: str, *options: str) -> float:
        corpus, dictionary = (
            data_directory / "parallel" / f"{name}.tsv",
            data_directory / "dictionaries" / f"{DICTIONARIES[name]}.tsv",
        )
        time_process([*LEXLOOM_COMMAND, "lexicon", corpus, "-o", output_path, *options])
        return run_reference_scorer(arguments.shared, "lexicon", corpus, dictionary, output_path)["top1"]

    rows = (
        [name, measure_accuracy(name), measure_accuracy(name, "--encoder", arguments.encoder)]
        for name in arguments.corpora
    )
    print_table(["Corpus", "Without", f"With {arguments.encoder}"], rows)


def measure_speed(arguments: argparse.Namespace, temporary_directory: Path) -> None:
    corpus = write_rows(temporary_directory / "corpus.tsv", read_gold_text(arguments.shared, "xlwa-en-ru"))
    # Use an empty similarity cache, but keep the compiled kernels and the downloaded model.
    os.environ.update(NUMBA_CACHE_DIR=str(CACHE_ROOT), HF_HOME=HF_HOME, XDG_CACHE_HOME=str(temporary_directory))
    command = [*LEXLOOM_COMMAND, "align", corpus, "--pretokenized", "--encoder", arguments.encoder]
    rows = [["Lexloom", *time_process(command)], ["Lexloom again", *time_process(command)]]
    if arguments.peers:
        layer = KNOWN_ENCODERS[arguments.encoder].layer
        simalign_command = build_peer_command(arguments.peers, "simalign_links", arguments.encoder, layer, corpus)
        rows.append(["SimAlign", *time_process(simalign_command)])
    print_table([arguments.encoder, "Seconds", "CPU s", "MB"], rows)


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--encoder", choices=KNOWN_ENCODERS, default=DEFAULT_ENCODER)
    parser.add_argument(
        "--corpora", nargs="+", choices=DICTIONARIES, default=[name for name in DICTIONARIES if "ntrex" in name]
    )
    run_sections(parser, error=measure_error, lexicons=measure_lexicons, speed=measure_speed)


if __name__ == "__main__":
    main()
