"""The current user's name, password and API tokens; for the owner, also the suspension of other accounts."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response

from lexloom.common.errors import InputError
from lexloom.services.access_control import accounts
from lexloom.services.access_control.passwords import MIN_PASSWORD_LENGTH, hash_password
from lexloom.storage.tables.accounts import User
from lexloom.web.commands import (
    ManageAccountCommand,
)
from lexloom.web.dependencies import CurrentUser, PathId, ReadSession
from lexloom.web.fields import NameField, PasswordField
from lexloom.web.pages.sign_in import check_password
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.site import set_session_cookie

router = APIRouter(prefix="/account")


@router.get("")
def show_account(
    request: Request, session: ReadSession, user: CurrentUser, saved: Literal["name", "password"] | None = None
) -> Response:
    return render_template(
        request,
        "accounts/account.html",
        saved_field=saved,
        min_length=MIN_PASSWORD_LENGTH,
        tokens=accounts.list_api_tokens(session, user.id),
        new_token=None,
        other_users=[other_user for other_user in accounts.list_accounts(session) if not other_user.is_owner]
        if user.is_owner
        else [],
    )


@router.post("/name")
def rename_user(request: Request, command: ManageAccountCommand, user: CurrentUser, name: NameField = "") -> Response:
    command.run(lambda session: accounts.rename_user(session, session.get_one(User, user.id), name))
    return build_redirect(request, "/account?saved=name")


@router.post("/password")
def change_password(
    request: Request,
    command: ManageAccountCommand,
    user: CurrentUser,
    current: PasswordField = "",
    password: PasswordField = "",
    again: PasswordField = "",
) -> Response:
    if user.password_hash:
        check_password(request, user, user.name, current, "That is not your current password.")
    password_hash = hash_new_password(password, again)
    session_token = command.run(accounts.change_password, user.id, password_hash)
    return set_session_cookie(request, build_redirect(request, "/account?saved=password"), session_token)


@router.post("/tokens")
def create_token(
    request: Request, session: ReadSession, command: ManageAccountCommand, user: CurrentUser, label: NameField = ""
) -> Response:
    secret = command.run(accounts.issue_credential, user.id, "token", label)
    tokens = accounts.list_api_tokens(session, user.id)
    return render_template(request, "accounts/tokens.html", tokens=tokens, new_token=secret)


@router.delete("/tokens/{token_id}")
def revoke_token(
    request: Request, session: ReadSession, command: ManageAccountCommand, user: CurrentUser, token_id: PathId
) -> Response:
    command.run(accounts.revoke_api_token, user.id, token_id)
    tokens = accounts.list_api_tokens(session, user.id)
    return render_template(request, "accounts/tokens.html", tokens=tokens, new_token=None)


@router.post("/people/{user_id}")
def set_user_suspended(
    request: Request,
    command: ManageAccountCommand,
    user: CurrentUser,
    user_id: PathId,
    suspended: Annotated[bool, Form()] = True,
) -> Response:
    command.run(accounts.set_suspended, actor=user, user_id=user_id, suspended=suspended)
    return build_redirect(request, "/account")


def hash_new_password(password: str, confirmation: str) -> str:
    if password != confirmation:
        raise InputError("The two new passwords differ. Type them again.")
    return hash_password(password)
