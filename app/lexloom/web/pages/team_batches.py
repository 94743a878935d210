"""Batch assignment."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from lexloom.services.access_control.members import list_members
from lexloom.services.access_control.permissions import is_permitted
from lexloom.services.review import batches
from lexloom.web.api.team import BatchIn
from lexloom.web.commands import (
    ManageTeamCommand,
)
from lexloom.web.dependencies import (
    PathId,
    ReadSession,
    ViewerAccess,
)
from lexloom.web.rendering import build_redirect, render_template

router = APIRouter(prefix="/projects/{project_id}/team")


@router.get("/batches")
def list_batches(request: Request, session: ReadSession, access: ViewerAccess) -> Response:
    members = list_members(session, access.project.id)
    return render_template(
        request,
        "team/batches.html",
        batches=batches.list_batches(session, access.project.id),
        annotators=[
            (user.id, user.name) for user, role in members if is_permitted(role, "edit_pairs") and not user.is_suspended
        ],
        queues=batches.QUEUE_TITLES.items(),
    )


@router.post("/batches")
def assign_batch(request: Request, command: ManageTeamCommand, form: Annotated[BatchIn, Form()]) -> Response:
    batches.assign_batch(command, **form.model_dump())
    return build_redirect(request, f"/projects/{command.project_id}/team/batches")


@router.delete("/batches/{batch_id}")
def delete_batch(request: Request, command: ManageTeamCommand, batch_id: PathId) -> Response:
    command.run(batches.delete_batch, batch_id)
    return build_redirect(request, f"/projects/{command.project_id}/team/batches")
