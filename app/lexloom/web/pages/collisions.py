"""Decisions that contradict each other since a language profile made their words one."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from lexloom.services.profiles.collisions import list_collisions, settle_collision
from lexloom.services.profiles.link_collisions import list_link_collisions, settle_link_collisions
from lexloom.web.api.collisions import LinkSettlementIn, SettlementIn
from lexloom.web.commands import EditLexiconCommand, EditPairsCommand
from lexloom.web.dependencies import ReadSession, ViewerAccess
from lexloom.web.rendering import build_redirect, render_template

router = APIRouter(prefix="/projects/{project_id}/lexicon/collisions")

_MAX_LISTED_COLLISIONS = 100


@router.get("")
def show_collisions(request: Request, session: ReadSession, access: ViewerAccess) -> Response:
    return render_template(
        request,
        "lexicon/collisions.html",
        collisions=list_collisions(session, access.project.id),
        link_collisions=list_link_collisions(session, access.project),
        limit=_MAX_LISTED_COLLISIONS,
    )


@router.post("")
def submit_settlement(request: Request, command: EditLexiconCommand, form: Annotated[SettlementIn, Form()]) -> Response:
    command.run(settle_collision, form.id, form.keep)
    return build_redirect(request, f"/projects/{command.project_id}/lexicon/collisions")


@router.post("/links")
def submit_link_settlement(
    request: Request, command: EditPairsCommand, form: Annotated[LinkSettlementIn, Form()]
) -> Response:
    command.run(settle_link_collisions, form.pair_id, form.keep)
    return build_redirect(request, f"/projects/{command.project_id}/lexicon/collisions")
