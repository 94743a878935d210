"""Swapping a project's two languages."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.corpus.pair_search import search_pairs
from lexloom.services.projects import language_swap
from lexloom.web.commands import ChangeSettingsCommand
from lexloom.web.dependencies import ReadSession, require_action
from lexloom.web.rendering import build_redirect, render_template

router = APIRouter(prefix="/projects/{project_id}/settings/swap")


@router.get("")
def show_swap_form(
    request: Request, session: ReadSession, access: Annotated[ProjectAccess, require_action("change_settings")]
) -> Response:
    pairs = search_pairs(session, access.project.id, "", limit=1)
    return render_template(
        request,
        "projects/swap.html",
        pair=pairs[0] if pairs else None,
        is_pending=bool(language_swap.get_pending_swap(access.project)),
        has_job=language_swap.has_swap_job(session, access.project.id),
    )


@router.post("")
def submit_swap(request: Request, command: ChangeSettingsCommand, keep_languages: Annotated[bool, Form()]) -> Response:
    command.run(language_swap.request_swap, keep_languages=keep_languages)
    return build_redirect(request, f"/projects/{command.project_id}")


@router.post("/resume")
def resume_swap(request: Request, command: ChangeSettingsCommand) -> Response:
    command.run(language_swap.resume_swap)
    return build_redirect(request, f"/projects/{command.project_id}")
