"""Aligning a project: its settings, starting a run, and the current run."""

from dataclasses import asdict, dataclass
from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field

from lexloom.alignment.method_names import AlignmentMethod
from lexloom.common.errors import NotFoundError
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.access_control.revisions import check_revision
from lexloom.services.alignment_runs.settings import AlignmentChoices, get_alignment_choices, set_alignment_choices
from lexloom.services.corpus.current_run import get_current_run, get_lexicon_run, request_alignment
from lexloom.web.api.jobs import JobOut
from lexloom.web.commands import (
    ChangeSettingsCommand,
    RunAlignmentCommand,
)
from lexloom.web.dependencies import ReadSession, ViewerAccess
from lexloom.web.route_support.form_revisions import ExpectedRevision, encode_form_revision

router = APIRouter(prefix="/projects/{project_id}/alignment", tags=["Alignment"])


class RunOut(BaseModel, from_attributes=True):
    id: int
    method: AlignmentMethod
    created_at: datetime
    pair_count: int
    correction_count: int
    log_likelihoods: dict[str, list[float]] = Field(description="One value per round of training, by stage")
    stop_words: list[list[str]] = Field(description="The source and target lists that the text suggests")


@dataclass(frozen=True, kw_only=True)
class AlignmentSettingsOut(AlignmentChoices):
    revision: str


@router.get("")
def read_current_run(session: ReadSession, access: ViewerAccess) -> RunOut:
    if not (run := get_current_run(session, access.project.id)):
        raise NotFoundError("This project has not been aligned yet.")
    stop_words = run.stop_words if get_lexicon_run(session, access.project.id) else [[], []]
    return RunOut.model_validate(run).model_copy(update={"stop_words": stop_words})


@router.post("", status_code=202)
def start_run(command: RunAlignmentCommand) -> JobOut:
    """Align again with the project's settings, learning from its corrections, verdicts and dictionaries."""
    job = command.run(
        lambda context: request_alignment(context.session, project_id=context.project_id, author_id=context.user_id)
    )
    return JobOut.model_validate(job)


@router.get("/settings")
def read_settings(access: ViewerAccess) -> AlignmentSettingsOut:
    return _serialize_settings(get_alignment_choices(access.project))


@router.put("/settings")
def change_settings(
    command: ChangeSettingsCommand, body: AlignmentChoices, expected_revision: ExpectedRevision = None
) -> AlignmentSettingsOut:
    """They hold from the next run on."""

    def save_settings(context: CommandContext) -> AlignmentChoices:
        message = "Someone has changed the alignment settings since expected_revision. Read them again."
        check_revision(expected_revision, _serialize_settings(get_alignment_choices(context.project)).revision, message)
        return set_alignment_choices(context, body)

    return _serialize_settings(command.run(save_settings))


def _serialize_settings(choices: AlignmentChoices) -> AlignmentSettingsOut:
    return AlignmentSettingsOut(**asdict(choices), revision=encode_form_revision({"settings": choices}))
