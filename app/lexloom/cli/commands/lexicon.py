"""`lexloom lexicon`: the lexicon of a corpus, as a file."""

import gc
from typing import Annotated

import typer

from lexloom.cli.alignment_options import AlignmentOptionGroup, add_alignment_options
from lexloom.cli.console import show_progress_bar
from lexloom.cli.corpus_options import CorpusArguments, add_corpus_options
from lexloom.cli.option_groups import OutputOption
from lexloom.common.outputs import STANDARD_STREAM
from lexloom.common.progress import scale_progress
lazy from lexloom.api.alignment import align_corpus
lazy from lexloom.api.dictionary import check_dictionary_output
lazy from lexloom.api.lexicon import ALIGNMENT_FRACTION, build_lexicon

commands = typer.Typer()
_HELP_PANEL = "Choosing entries"


@commands.command("lexicon")
@add_corpus_options
@add_alignment_options
def run_lexicon(
    corpus: CorpusArguments,
    alignment_options: AlignmentOptionGroup,
    output: OutputOption = STANDARD_STREAM,
    format_name: Annotated[
        str | None, typer.Option("--format", help="csv, tsv, xlsx, lift, tbx or html. By the output's name, or csv.")
    ] = None,
    alphabet: Annotated[str, typer.Option(help="The letters for sorting an HTML page, such as 'a/ā e/ē n ng'.")] = "",
    reverse: Annotated[
        bool, typer.Option("--reverse", help="From the target language to the source.", rich_help_panel=_HELP_PANEL)
    ] = False,
    with_noise: Annotated[
        bool, typer.Option("--with-noise", help="Keep stray translations too.", rich_help_panel=_HELP_PANEL)
    ] = False,
    function_words: Annotated[
        bool, typer.Option(help="Entries for words such as 'the' and 'of'.", rich_help_panel=_HELP_PANEL)
    ] = True,
    min_count: Annotated[int, typer.Option(min=0, help="The fewest links.", rich_help_panel=_HELP_PANEL)] = 0,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, help="From 0 to 1.", rich_help_panel=_HELP_PANEL)] = 0,
) -> None:
    """Make a lexicon: one row for each form and translation, the best translation first."""
    check_dictionary_output(output, [*corpus.paths, *alignment_options.input_paths], format_name, alphabet)
    with show_progress_bar() as progress:
        alignment = align_corpus(
            corpus.create_reader(), progress=scale_progress(progress, 0, ALIGNMENT_FRACTION), **vars(alignment_options)
        )
        # Every existing object lives until exit, so the garbage collector need not traverse them again.
        gc.freeze()
        lexicon = build_lexicon(
            alignment,
            reverse=reverse,
            with_noise=with_noise,
            function_words=function_words,
            min_count=min_count,
            min_confidence=min_confidence,
            progress=scale_progress(progress, ALIGNMENT_FRACTION, 1),
        )
    lexicon.save(output, format=format_name, alphabet=alphabet)
