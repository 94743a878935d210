"""`lexloom profile`: the language profile that the other commands use for a corpus."""

from typing import Annotated

import typer

from lexloom.cli.corpus_options import CorpusArguments, add_corpus_options
from lexloom.cli.option_groups import OutputOption
from lexloom.common.outputs import STANDARD_STREAM
from lexloom.common.sides import SIDES, Side
lazy from lexloom.api.profiles import check_profile_output, infer_profiles, save_profile

commands = typer.Typer()


@commands.command("profile")
@add_corpus_options
def run_profile(
    corpus: CorpusArguments,
    side: Annotated[Side, typer.Option(help="The language whose profile is written.")] = "source",
    output: OutputOption = STANDARD_STREAM,
) -> None:
    """Write the rules that define a language's words, as a TOML file to edit and give as --source-profile."""
    check_profile_output(output, corpus.paths)
    save_profile(infer_profiles(corpus.create_reader())[SIDES.index(side)], output)
