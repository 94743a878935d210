"""`lexloom convert`: any readable input to pairs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from lexloom.cli.console import show_progress_bar
from lexloom.cli.corpus_options import CorpusArguments, add_corpus_options
from lexloom.common.errors import InputError
from lexloom.common.outputs import STANDARD_STREAM
from lexloom.formats.records import RawPair
lazy from lexloom.api.corpus import write_pairs
lazy from lexloom.api.dictionary import load_word_pairs

commands = typer.Typer()


@commands.command("convert")
@add_corpus_options
def run_convert(
    corpus: CorpusArguments,
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            help="A .tsv, .csv, .xlsx or .tmx file, or a .zip of two line files. Give it twice for two line files.",
        ),
    ] = None,
    dictionary: Annotated[Path | None, typer.Option(help="Helps to pair sentences, with --documents.")] = None,
) -> None:
    """Read translated text in any format, and write it as pairs."""
    outputs = output or [STANDARD_STREAM]
    if len(outputs) > 2 or len(set(outputs)) < len(outputs):
        raise InputError("Give -o once, or twice with different names for a source file and a target file.")
    reader = corpus.create_reader()

    # The pairs are streamed, which saves the temporary copy that `read_corpus` would make.
    def iter_pairs() -> Iterator[RawPair]:
        word_pairs = load_word_pairs(dictionary, corpus.options)
        with show_progress_bar() as progress:
            pairs = reader.iter_pairs(word_pairs, progress)
            yield from pairs if reader.pretokenized else (pair for pair in pairs if pair.source or pair.target)

    write_pairs(iter_pairs(), reader, outputs, [*corpus.paths, *filter(None, [dictionary])])
