"""The CORPUS argument and the reading options, for every command that takes a corpus."""

from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from lexloom.cli.option_groups import create_option_group
from lexloom.formats.options import ReadOptions, parse_column_names
lazy from lexloom.api.corpus_reader import CorpusReader

_HELP_PANEL = "Reading the corpus"


class CorpusArguments(NamedTuple):
    paths: list[Path]
    options: ReadOptions

    def create_reader(self) -> CorpusReader:
        """The API reads it only after checking its other arguments, so that an invalid option fails early."""
        return CorpusReader(self.paths, self.options)


def _parse_corpus_arguments(
    corpus: Annotated[
        list[Path],
        typer.Argument(help="One file with both languages, a source file and a target file, or several of these."),
    ],
    source_lang: Annotated[
        str | None, typer.Option(help="A BCP 47 tag or a name.", rich_help_panel=_HELP_PANEL)
    ] = None,
    target_lang: Annotated[
        str | None, typer.Option(help="A BCP 47 tag or a name.", rich_help_panel=_HELP_PANEL)
    ] = None,
    pretokenized: Annotated[
        bool,
        typer.Option(
            "--pretokenized", help="Split at ASCII spaces only, and keep every line.", rich_help_panel=_HELP_PANEL
        ),
    ] = False,
    documents: Annotated[
        bool,
        typer.Option("--documents", help="Split two texts into sentences and pair them.", rich_help_panel=_HELP_PANEL),
    ] = False,
    columns: Annotated[
        str | None,
        typer.Option(help="SOURCE,TARGET as headings, numbers, letters or language tags.", rich_help_panel=_HELP_PANEL),
    ] = None,
    swap: Annotated[bool, typer.Option("--swap", help="Exchange the two sides.", rich_help_panel=_HELP_PANEL)] = False,
    header: Annotated[
        bool | None, typer.Option(help="Whether the table has a row of headings.", rich_help_panel=_HELP_PANEL)
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="A sheet's name or number.", rich_help_panel=_HELP_PANEL)] = None,
    separator: Annotated[
        str | None, typer.Option(help="What divides the columns: tab, or any text.", rich_help_panel=_HELP_PANEL)
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as utf-16 or cp1257.", rich_help_panel=_HELP_PANEL)] = None,
) -> CorpusArguments:
    options = ReadOptions(
        source_lang=source_lang,
        target_lang=target_lang,
        columns=parse_column_names(columns) if columns else None,
        swap=swap,
        header=header,
        sheet=sheet,
        separator=separator,
        encoding=encoding,
        keep_every_line=pretokenized,
        documents=documents,
    )
    return CorpusArguments(corpus, options)


add_corpus_options = create_option_group("corpus", _parse_corpus_arguments)
