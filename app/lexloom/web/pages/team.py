"""A project's members and invitations."""

from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Form, Request, Response

from lexloom.services.access_control import members
from lexloom.services.access_control.permissions import PERMISSIONS
from lexloom.storage.tables.accounts import Role
from lexloom.web.commands import (
    ManageTeamCommand,
)
from lexloom.web.dependencies import PathId, ReadSession, ViewerAccess
from lexloom.web.fields import NameField
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.security_middleware import LOOPBACK_HOSTS
from lexloom.web.site import build_absolute_url

router = APIRouter(prefix="/projects/{project_id}/team")

RoleField = Annotated[Role, Form()]


@router.get("")
def show_members(request: Request, session: ReadSession, access: ViewerAccess) -> Response:
    return render_template(
        request,
        "team/members.html",
        members=members.list_members(session, access.project.id),
        invitations=members.list_pending_invitations(session, access.project.id),
        invitation_url=None,
        permissions=PERMISSIONS.values(),
        is_local=urlsplit(build_absolute_url(request, "")).hostname in LOOPBACK_HOSTS,
    )


@router.post("/members/{user_id}")
def change_role(
    request: Request, command: ManageTeamCommand, user_id: PathId, role: RoleField, expected_role: Role | None = None
) -> Response:
    command.run(members.change_role, user_id, role, expected_role)
    return build_redirect(request, f"/projects/{command.project_id}/team")


@router.delete("/members/{user_id}")
def remove_member(
    request: Request, command: ManageTeamCommand, user_id: PathId, expected_role: Role | None = None
) -> Response:
    command.run(members.remove_member, user_id, expected_role)
    return build_redirect(request, "/" if user_id == command.user_id else f"/projects/{command.project_id}/team")


@router.post("/invitations")
def create_invitation(
    request: Request, session: ReadSession, command: ManageTeamCommand, role: RoleField, label: NameField = ""
) -> Response:
    secret = command.run(members.create_invitation, role=role, label=label)
    invitations = members.list_pending_invitations(session, command.project_id)
    invitation_url = build_absolute_url(request, f"/invitations/{secret}")
    return render_template(request, "team/invitations.html", invitations=invitations, invitation_url=invitation_url)


@router.delete("/invitations/{invitation_id}")
def revoke_invitation(
    request: Request, session: ReadSession, command: ManageTeamCommand, invitation_id: PathId
) -> Response:
    command.run(members.revoke_invitation, invitation_id)
    invitations = members.list_pending_invitations(session, command.project_id)
    return render_template(request, "team/invitations.html", invitations=invitations, invitation_url=None)
