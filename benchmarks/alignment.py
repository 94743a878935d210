"""The default aligner: error rate on every gold set, and whole-process time and memory against the peer tools."""

import argparse
from functools import partial
from pathlib import Path
from statistics import geometric_mean, mean

from benchmarks.corpora import BIBLES, read_pairs, write_rows
from benchmarks.gold_sets import XLWA_LANGUAGES, SupervisionCondition, evaluate_lexloom, read_gold_text
from benchmarks.measurement import LEXLOOM_COMMAND, create_argument_parser, run_sections, time_process
from benchmarks.peers import build_peer_command, run_eflomal
from benchmarks.tables import print_headings, print_row
from lexloom.text.tokenizer import tokenize_text

SMALL_CORPUS = "xlwa-en-es"


def measure_error(arguments: argparse.Namespace, temporary_directory: Path) -> None:
    print_headings("Method", "Given", *XLWA_LANGUAGES, "XL-WA", "Hindi", "Hansards")
    for method, supervision in [
        ("joint", SupervisionCondition.TEXT),
        *(("auto", supervision) for supervision in SupervisionCondition),
    ]:
        evaluate_gold_set = partial(
            evaluate_lexloom, arguments.shared, temporary_directory, ["--method", method], supervision
        )
        errors = [evaluate_gold_set(f"xlwa-en-{code}").error for code in XLWA_LANGUAGES]
        extra_errors = [
            evaluate_gold_set(name).error if supervision is SupervisionCondition.TEXT else ""
            for name in ("wpt05-hi-en", "hansards-fr-en")
        ]
        print_row(f"`{method}`", supervision, *errors, mean(errors), *extra_errors)


def measure_speed(arguments: argparse.Namespace, temporary_directory: Path) -> None:
    """The peers get tokenized, lower-cased text. Lexloom gets the raw Bibles."""
    small_corpus = write_rows(temporary_directory / "small.tsv", read_gold_text(arguments.shared, SMALL_CORPUS))
    time_process([*LEXLOOM_COMMAND, "align", small_corpus, "--pretokenized"])  # Compiles the kernels.
    peer_headings = ("eflomal, s", "CPU s", "Times as fast", "fast_align, s", "CPU s") if arguments.peers else ()
    print_headings("Corpus", "Lexloom, s", "CPU s", "MB", *peer_headings)
    ratios = {}
    for name in arguments.corpora:
        corpus = small_corpus if name == SMALL_CORPUS else arguments.shared / "data" / "parallel" / f"{name}.tsv"
        lexloom_timing = time_process(
            [*LEXLOOM_COMMAND, "align", corpus, *(["--pretokenized"] if name == SMALL_CORPUS else [])]
        )
        row = [name, *lexloom_timing]
        if arguments.peers:
            sentences = [
                [tokenize_text(side.lower(), pretokenized=name == SMALL_CORPUS) for side in pair]
                for pair in read_pairs(corpus)
            ]
            eflomal_timing, _ = run_eflomal(arguments.peers, sentences, temporary_directory)
            tokenized_corpus = write_rows(
                temporary_directory / "split.tsv", ([*map(" ".join, pair)] for pair in sentences)
            )
            thot_timing = time_process(
                build_peer_command(arguments.peers, "thot_models", "fast_align", tokenized_corpus)
            )
            ratios[name] = eflomal_timing.wall_seconds / lexloom_timing.wall_seconds
            row += [*eflomal_timing[:2], ratios[name], *thot_timing[:2]]
        print_row(*row)
    if ratios.keys() >= set(BIBLES):
        print(f"\nGeometric mean over the Bibles: {geometric_mean(ratios[name] for name in BIBLES):.1f} times eflomal.")


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument(
        "--corpora", nargs="+", choices=(SMALL_CORPUS, *BIBLES), default=(SMALL_CORPUS, *BIBLES), help="for speed"
    )
    run_sections(parser, error=measure_error, speed=measure_speed)


if __name__ == "__main__":
    main()
