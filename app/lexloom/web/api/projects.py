"""Projects."""

from fastapi import APIRouter
from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from lexloom.services.access_control.commands import CommandContext
from lexloom.services.access_control.revisions import check_revision
from lexloom.services.corpus.pairs import count_pairs
from lexloom.services.projects.language_swap import request_swap
from lexloom.services.projects.management import create_project, list_user_projects, update_project
from lexloom.storage.tables.projects import Project
from lexloom.text.languages import Language
from lexloom.web.api.jobs import JobOut
from lexloom.web.commands import (
    ChangeSettingsCommand,
    ManageAccountCommand,
)
from lexloom.web.dependencies import CurrentUser, ReadSession, ViewerAccess
from lexloom.web.fields import ProjectName
from lexloom.web.route_support.form_revisions import ExpectedRevision, encode_form_revision

router = APIRouter(prefix="/projects", tags=["Projects"])


class ProjectIn(BaseModel):
    name: ProjectName = ""
    source_lang: ProjectName = Field(description="A BCP 47 tag or a name", examples=["mi"])
    target_lang: ProjectName = Field(examples=["English"])


class SwapIn(BaseModel):
    keep_languages: bool = Field(
        description="True if the text is under the wrong languages. False to make the target language the source"
    )


class ProjectOut(BaseModel):
    id: int
    name: str
    source: Language
    target: Language
    pairs: int
    revision: str = Field(description="Of the name and languages")


@router.get("")
def list_projects(session: ReadSession, user: CurrentUser) -> list[ProjectOut]:
    return [_serialize_project(session, project) for project in list_user_projects(session, user.id)]


@router.post("", status_code=201)
def add_project(session: ReadSession, command: ManageAccountCommand, user: CurrentUser, body: ProjectIn) -> ProjectOut:
    return _serialize_project(session, command.run(create_project, user_id=user.id, **body.model_dump()))


@router.get("/{project_id}")
def read_project(session: ReadSession, access: ViewerAccess) -> ProjectOut:
    return _serialize_project(session, access.project)


@router.put("/{project_id}")
def change_project(
    session: ReadSession, command: ChangeSettingsCommand, body: ProjectIn, expected_revision: ExpectedRevision = None
) -> ProjectOut:
    def save_details(context: CommandContext) -> None:
        message = "Someone has changed the project's name or languages since expected_revision. Read the project again."
        check_revision(expected_revision, _compute_revision(context.project), message)
        update_project(context, **body.model_dump())

    command.run(save_details)
    return _serialize_project(session, session.get_one(Project, command.project_id))


@router.post("/{project_id}/swap", status_code=202)
def swap_languages(command: ChangeSettingsCommand, body: SwapIn) -> JobOut:
    """Exchange source and target, with all hand work. While the job runs, the project answers 503, except for its jobs.

    If other jobs were queued behind it, the job's result has the `next_job_id` of the one that swaps after them.
    """
    return JobOut.model_validate(command.run(request_swap, keep_languages=body.keep_languages))


def _serialize_project(session: Session, project: Project) -> ProjectOut:
    return ProjectOut(
        id=project.id,
        name=project.name,
        source=project.source,
        target=project.target,
        pairs=count_pairs(session, project.id),
        revision=_compute_revision(project),
    )


def _compute_revision(project: Project) -> str:
    return encode_form_revision({"details": (project.name, project.source, project.target)})
