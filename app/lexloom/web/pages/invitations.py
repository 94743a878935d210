"""Accept an invitation. GET does not consume it, because mail clients prefetch links."""

from fastapi import APIRouter, Request, Response

from lexloom.services.access_control import members
from lexloom.services.access_control.passwords import MIN_PASSWORD_LENGTH
from lexloom.storage.tables.accounts import Member, User
from lexloom.storage.tables.projects import Project
from lexloom.web.commands import (
    ManageAccountCommand,
)
from lexloom.web.dependencies import ReadSession
from lexloom.web.fields import NameField, PasswordField, Phrase
from lexloom.web.pages.account import hash_new_password
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.site import set_session_cookie

router = APIRouter(prefix="/invitations/{secret}")


@router.get("")
def show_invitation(request: Request, session: ReadSession, secret: Phrase) -> Response:
    invitation, user = members.find_invitation(session, secret), request.state.user
    return render_template(
        request,
        "accounts/invitation.html",
        invitation=invitation,
        invited_project=session.get_one(Project, invitation.project_id),
        inviter=session.get_one(User, invitation.author_id),
        is_member=bool(user and session.get(Member, (invitation.project_id, user.id))),
        min_length=MIN_PASSWORD_LENGTH,
    )


@router.post("")
def accept_invitation(
    request: Request,
    command: ManageAccountCommand,
    secret: Phrase,
    name: NameField = "",
    password: PasswordField = "",
    again: PasswordField = "",
) -> Response:
    with command.store.read() as session:
        project_id = members.find_invitation(session, secret).project_id
    response = build_redirect(request, f"/projects/{project_id}")
    if command.user:
        command.run(members.accept_invitation, secret, command.user.id)
        return response
    session_token = command.run(members.sign_up_by_invitation, secret, name, hash_new_password(password, again))
    return set_session_cookie(request, response, session_token)
