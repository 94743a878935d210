"""The list of projects, a new project, and a project's overview."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from lexloom.alignment.method_descriptions import METHOD_DESCRIPTIONS
from lexloom.services.corpus.current_run import request_alignment
from lexloom.services.corpus.pairs import count_pairs
from lexloom.services.profiles.collisions import count_collisions
from lexloom.services.projects.management import create_project, list_user_projects
from lexloom.services.projects.sample import create_sample_project
from lexloom.services.projects.status import get_project_status
from lexloom.text.languages import suggest_languages
from lexloom.web.commands import (
    ManageAccountCommand,
    RunAlignmentCommand,
)
from lexloom.web.dependencies import CurrentUser, ReadSession, ViewerAccess
from lexloom.web.fields import ProjectName
from lexloom.web.rendering import build_redirect, render_template

router = APIRouter()

MAX_LANGUAGE_OPTIONS = 20

ProjectNameField = Annotated[ProjectName, Form()]


@router.get("/")
def show_home(request: Request, session: ReadSession, user: CurrentUser) -> Response:
    projects = [(project, count_pairs(session, project.id)) for project in list_user_projects(session, user.id)]
    return render_template(request, "projects/home.html", projects=projects)


@router.get("/languages")
def list_language_options(
    request: Request, user: CurrentUser, source_lang: ProjectName = "", target_lang: ProjectName = ""
) -> Response:
    """Options for the datalist of whichever language input sent its value."""
    suggestions = suggest_languages(source_lang or target_lang, MAX_LANGUAGE_OPTIONS)
    return render_template(request, "projects/language_options.html", suggestions=suggestions)


@router.post("/projects")
def submit_project_form(
    request: Request,
    command: ManageAccountCommand,
    user: CurrentUser,
    name: ProjectNameField = "",
    source_lang: ProjectNameField = "",
    target_lang: ProjectNameField = "",
) -> Response:
    project = command.run(create_project, user_id=user.id, name=name, source_lang=source_lang, target_lang=target_lang)
    return build_redirect(request, f"/projects/{project.id}/add")


@router.post("/sample")
def create_sample(request: Request, command: ManageAccountCommand, user: CurrentUser) -> Response:
    project = command.run(create_sample_project, user.id)
    return build_redirect(request, f"/projects/{project.id}")


@router.get("/projects/{project_id}")
def show_overview(request: Request, session: ReadSession, access: ViewerAccess) -> Response:
    return render_template(
        request,
        "projects/overview.html",
        status=get_project_status(session, access.project.id),
        methods=METHOD_DESCRIPTIONS,
        collision_count=count_collisions(session, access.project),
    )


@router.post("/projects/{project_id}/align")
def start_alignment(request: Request, command: RunAlignmentCommand) -> Response:
    command.run(
        lambda context: request_alignment(context.session, project_id=context.project_id, author_id=context.user_id)
    )
    return build_redirect(request, f"/projects/{command.project_id}")
