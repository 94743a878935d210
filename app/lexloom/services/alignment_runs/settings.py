"""A project's stored alignment settings."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated

from pydantic import Field

from lexloom.alignment.encoder.models import KNOWN_ENCODERS, require_installed
from lexloom.alignment.method_names import AlignmentMethod, Symmetrization
from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_LIST_ITEMS, MAX_PHRASE_CHARACTERS, check_length
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.change_log.changesets import ensure_changeset
from lexloom.services.change_log.field_changes import record_field_change
from lexloom.storage.tables.projects import Project
from lexloom.text.keys import to_word_key

# The limits are only declared here: `set_alignment_choices` enforces them if a list changes.
_StopWord = Annotated[str, Field(json_schema_extra={"maxLength": MAX_PHRASE_CHARACTERS})]
StopWords = Annotated[list[_StopWord], Field(json_schema_extra={"maxItems": MAX_LIST_ITEMS})]


@dataclass(frozen=True)
class AlignmentChoices:
    method: AlignmentMethod = "auto"
    symmetrisation: Symmetrization = "grow-diag-final-and"
    skip_stop_words: bool = False
    stop_words: tuple[StopWords, StopWords] | None = None
    """The edited source and target lists. If None, they are learned from the corpus."""
    encoder: Annotated[str, Field(max_length=MAX_PHRASE_CHARACTERS)] | None = None


def get_alignment_choices(project: Project) -> AlignmentChoices:
    choices = AlignmentChoices(**project.alignment_settings)
    return replace(choices, stop_words=choices.stop_words and (choices.stop_words[0], choices.stop_words[1]))


def set_alignment_choices(context: CommandContext, choices: AlignmentChoices) -> AlignmentChoices:
    """The choices apply from the next run."""
    if choices.encoder is not None:
        # An arbitrary name would let a manager make the server read any directory or download any model.
        if choices.encoder not in KNOWN_ENCODERS:
            raise InputError(f"The encoder must be one of {', '.join(KNOWN_ENCODERS)}.")
        require_installed()
    project = context.project
    if choices.stop_words:
        for words, stored_words in zip(
            choices.stop_words, get_alignment_choices(project).stop_words or ([], []), strict=True
        ):
            if words != stored_words:
                check_length("stop_words", words, MAX_LIST_ITEMS)
                check_length("A stop word", max(words, key=len, default=""), MAX_PHRASE_CHARACTERS)
        source, target = (
            list(dict.fromkeys(to_word_key(word, profile) for word in words))
            for words, profile in zip(choices.stop_words, project.profiles, strict=True)
        )
        choices = replace(choices, stop_words=(source, target))
    if choices != get_alignment_choices(project):
        changeset = ensure_changeset(context, "project", "Changed the alignment settings")
        record_field_change(
            context.session,
            changeset,
            project,
            "alignment_settings",
            before=project.alignment_settings,
            after=asdict(choices),
        )
    return choices
