"""`lexloom translate` and `lexloom export-model`: the commands that read a trained model."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from lexloom.cli.option_groups import OutputOption
from lexloom.common.outputs import STANDARD_STREAM
lazy from lexloom.api.translator import load_translator

commands = typer.Typer()

ModelDirectoryArgument = Annotated[
    Path, typer.Argument(metavar="MODEL_DIR", help="A directory that `lexloom train` wrote.")
]


@commands.command("translate")
def run_translate(
    model_directory: ModelDirectoryArgument,
    file: Annotated[
        Path, typer.Argument(help="A text file. Standard input unless given.", show_default=False)
    ] = STANDARD_STREAM,
    output: OutputOption = STANDARD_STREAM,
    encoding: Annotated[str | None, typer.Option(help="Of FILE, such as utf-16 or cp1257.")] = None,
    n_best: Annotated[
        int | None,
        typer.Option(min=1, max=1000, help="Print so many for each line, as: line TAB score TAB translation."),
    ] = None,
    mark_unknown: Annotated[
        bool, typer.Option("--mark-unknown", help="Put * before each word that is copied.")
    ] = False,
    threads: Annotated[int | None, typer.Option(min=1, max=1024, help="One for each core unless given.")] = None,
) -> None:
    """Translate each line of the input into one line of the output."""
    load_translator(model_directory).translate_file(
        file, output, encoding=encoding, n_best=n_best, mark_unknown=mark_unknown, threads=threads
    )


@commands.command("export-model")
def run_export_model(
    model_directory: ModelDirectoryArgument,
    part: Annotated[
        Literal["moses", "csv", "arpa"],
        typer.Argument(help="The phrase table (moses, csv) or the language model (arpa)."),
    ],
    output: OutputOption = STANDARD_STREAM,
) -> None:
    """Write a model's phrase table or language model in a format that other tools read."""
    load_translator(model_directory).export(part, output)
