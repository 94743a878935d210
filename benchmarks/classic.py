"""The classic methods against Thot's implementations: alignment error rate and whole-process time."""

import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks.gold_sets import XLWA_LANGUAGES, GoldSetResult, SupervisionCondition, evaluate_command, evaluate_lexloom
from benchmarks.measurement import create_argument_parser
from benchmarks.peers import build_peer_command
from benchmarks.tables import print_headings, print_row
from lexloom.alignment.method_descriptions import DICTIONARY_METHODS

METHODS = ("dice", "competitive", "ibm1", "ibm2", "ibm3", "hmm", "dictionary", "hybrid")
THOT_MODELS = {"ibm1": ["ibm1"], "ibm2": ["ibm2"], "ibm3": ["ibm3", "ibm3-from-hmm"], "hmm": ["hmm"]}


def print_method_row(label: str, evaluate_gold_set: Callable[[str], GoldSetResult], xlwa_only: bool = False) -> None:
    errors, timings = zip(*(evaluate_gold_set(f"xlwa-en-{code}") for code in XLWA_LANGUAGES), strict=True)
    seconds = mean(timing.wall_seconds for timing in timings)
    if xlwa_only:
        print_row(label, mean(errors), "", "", f"{seconds:.2f}", "")
    else:
        hindi, hansards = evaluate_gold_set("wpt05-hi-en"), evaluate_gold_set("hansards-fr-en")
        print_row(label, mean(errors), hindi.error, hansards.error, f"{seconds:.2f}", hansards.timing.wall_seconds)


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--lines", type=int, default=10_000, help="how many of the Hansards' training lines to use")
    arguments = parser.parse_args()
    print_headings("Method", "XL-WA", "Hindi", "Hansards", "XL-WA, s", "Hansards, s")
    with tempfile.TemporaryDirectory() as temporary_directory:
        directories = arguments.shared, Path(temporary_directory)
        for method in arguments.methods:
            supervision = SupervisionCondition.DICTIONARY if method in DICTIONARY_METHODS else SupervisionCondition.TEXT
            evaluate_method = partial(
                evaluate_lexloom, *directories, ["--method", method], supervision, training_lines=arguments.lines
            )
            evaluate_method("xlwa-en-ru")  # Compiles the kernels.
            print_method_row(f"`{method}`", evaluate_method, xlwa_only=method in DICTIONARY_METHODS)
            for model in THOT_MODELS.get(method, []) if arguments.peers else []:
                build_command = partial(build_peer_command, arguments.peers, "thot_models", model)
                print_method_row(
                    f"Thot, {model}",
                    partial(evaluate_command, *directories, build_command, training_lines=arguments.lines),
                )


if __name__ == "__main__":
    main()
