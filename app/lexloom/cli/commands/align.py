"""`lexloom align`: the links of every pair."""

from typing import Annotated

import typer

from lexloom.cli.alignment_options import AlignmentOptionGroup, add_alignment_options
from lexloom.cli.console import show_progress_bar
from lexloom.cli.corpus_options import CorpusArguments, add_corpus_options
from lexloom.cli.option_groups import OutputOption
from lexloom.common.outputs import STANDARD_STREAM
lazy from lexloom.api.alignment import align_corpus, check_links_output

commands = typer.Typer()


@commands.command("align")
@add_corpus_options
@add_alignment_options
def run_align(
    corpus: CorpusArguments,
    alignment_options: AlignmentOptionGroup,
    output: OutputOption = STANDARD_STREAM,
    with_tokens: Annotated[bool, typer.Option("--with-tokens", help="Print tokens TAB tokens TAB links.")] = False,
) -> None:
    """Link the words of each pair: one line of i-j links per pair, counted from 0, in input order."""
    check_links_output(output, [*corpus.paths, *alignment_options.input_paths])
    with show_progress_bar() as progress:
        alignment = align_corpus(corpus.create_reader(), progress=progress, **vars(alignment_options))
    alignment.save(output, with_tokens=with_tokens)
