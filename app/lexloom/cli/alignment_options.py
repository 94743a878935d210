"""The options of every command that aligns."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from lexloom.alignment.method_names import AlignmentMethod, Symmetrization
from lexloom.cli.option_groups import create_option_group

_HELP_PANEL = "Aligning"


@dataclass(frozen=True)
class AlignmentOptionGroup:
    """The fields are the command-line options."""

    method: Annotated[
        AlignmentMethod, typer.Option(help="`auto` is the most accurate.", rich_help_panel=_HELP_PANEL)
    ] = "auto"
    dictionary: Annotated[
        Path | None,
        typer.Option(help="Source and target columns, or any readable dictionary.", rich_help_panel=_HELP_PANEL),
    ] = None
    corrections: Annotated[
        Path | None, typer.Option(help="Approved pairs as: tokens TAB tokens TAB links.", rich_help_panel=_HELP_PANEL)
    ] = None
    headwords: Annotated[
        Path | None,
        typer.Option(
            help="People's headwords as: form TAB headword TAB part of speech (optional).",
            rich_help_panel=_HELP_PANEL,
        ),
    ] = None
    source_profile: Annotated[
        Path | None, typer.Option(help="A TOML file as `lexloom profile` writes it.", rich_help_panel=_HELP_PANEL)
    ] = None
    target_profile: Annotated[
        Path | None, typer.Option(help="The same for the target language.", rich_help_panel=_HELP_PANEL)
    ] = None
    encoder: Annotated[
        str | None,
        typer.Option(help="A Hugging Face name or a folder. Needs the `encoder` extra.", rich_help_panel=_HELP_PANEL),
    ] = None
    symmetrisation: Annotated[
        Symmetrization,
        typer.Option(help="How a one-way method's two directions are joined.", rich_help_panel=_HELP_PANEL),
    ] = "grow-diag-final-and"
    skip_stop_words: Annotated[
        bool, typer.Option("--skip-stop-words", help="Leave grammatical words unlinked.", rich_help_panel=_HELP_PANEL)
    ] = False
    threads: Annotated[
        int | None, typer.Option(min=1, max=1024, help="One for each core unless given.", rich_help_panel=_HELP_PANEL)
    ] = None
    scheduler: Annotated[
        str | None,
        typer.Option(help="The address of a Dask scheduler. Needs the `cluster` extra.", rich_help_panel=_HELP_PANEL),
    ] = None

    @property
    def input_paths(self) -> list[Path]:
        """The files that the options name, which no output may overwrite."""
        paths = self.dictionary, self.corrections, self.headwords, self.source_profile, self.target_profile
        input_paths = [path for path in paths if path]
        return [*input_paths, *(Path(self.encoder).rglob("*") if self.encoder else ())]


add_alignment_options = create_option_group("alignment_options", AlignmentOptionGroup)
