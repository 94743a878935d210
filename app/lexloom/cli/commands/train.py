"""`lexloom train`: a translation model from a corpus."""

from pathlib import Path
from typing import Annotated

import typer

from lexloom.cli.alignment_options import AlignmentOptionGroup, add_alignment_options
from lexloom.cli.console import show_progress_bar
from lexloom.cli.corpus_options import CorpusArguments, add_corpus_options
lazy from lexloom.api.training import train_translator
lazy from lexloom.api.translator import check_model_output

commands = typer.Typer()


@commands.command("train")
@add_corpus_options
@add_alignment_options
def run_train(
    corpus: CorpusArguments,
    alignment_options: AlignmentOptionGroup,
    output: Annotated[
        Path,
        typer.Option("--output", "-o", metavar="MODEL_DIR", help="A new or empty directory, or a model to replace."),
    ],
    dev: Annotated[
        list[Path] | None,
        typer.Option(help="Other pairs, to tune the weights on. Give it twice for a file per language."),
    ] = None,
    target_text: Annotated[
        Path | None, typer.Option(help="More text in the target language alone, for the language model.")
    ] = None,
    order: Annotated[int, typer.Option(min=2, max=8, help="The language model's longest n-gram.")] = 5,
) -> None:
    """Train a model that translates from the source language into the target language."""
    check_model_output(
        output, [*corpus.paths, *alignment_options.input_paths, *(dev or ()), *filter(None, [target_text])]
    )
    with show_progress_bar() as progress:
        translator = train_translator(
            corpus.create_reader(),
            dev=dev or None,
            target_text=target_text,
            order=order,
            progress=progress,
            **vars(alignment_options),
        )
    translator.save(output)
