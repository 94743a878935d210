"""`lexloom evaluate`: compare alignment methods against a gold file."""

from pathlib import Path
from typing import Annotated

import typer

from lexloom.cli.alignment_options import AlignmentOptionGroup, add_alignment_options
from lexloom.cli.console import show_progress_bar
from lexloom.cli.corpus_options import CorpusArguments, add_corpus_options
from lexloom.cli.option_groups import OutputOption
from lexloom.common.errors import InputError
from lexloom.common.outputs import STANDARD_STREAM
lazy from lexloom.alignment.pharaoh import read_gold_file
lazy from lexloom.api.evaluation import check_scores_output, compare_methods

commands = typer.Typer()


@commands.command("evaluate")
@add_corpus_options
@add_alignment_options
def run_evaluate(
    context: typer.Context,
    corpus: CorpusArguments,
    alignment_options: AlignmentOptionGroup,
    gold: Annotated[
        Path, typer.Option(help="The right answers as: tokens TAB tokens TAB links (i-j sure, ipj possible).")
    ],
    methods: Annotated[
        str | None, typer.Option(help="Names with commas between. All of them, unless this or --method is given.")
    ] = None,
    curve: Annotated[bool, typer.Option(help="Also measure how the error of --method falls with corrections.")] = True,
    show: Annotated[
        int | None, typer.Option(min=1, help="List the right, wrong and missed links of this gold pair.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Add counts, settings and log-likelihoods, as JSON.")] = False,
    output: OutputOption = STANDARD_STREAM,
) -> None:
    """Score alignment methods against a gold file. No method learns from the links that it is scored on."""
    check_scores_output(output, [*corpus.paths, *alignment_options.input_paths, gold])
    if show and show > (gold_pair_count := len(read_gold_file(gold))):
        raise InputError(f"--show {show}: {gold.name} has only {gold_pair_count:,} pairs.")
    options = dict(vars(alignment_options))
    if (method_source := context.get_parameter_source("method")) and method_source.name == "DEFAULT":
        del options["method"]
    with show_progress_bar() as progress:
        scores = compare_methods(
            corpus.create_reader(), gold, methods=methods, curve=curve, progress=progress, **options
        )
    scores.save(output, as_json=as_json, show=show)
