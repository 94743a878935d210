"""Signing in by password or by a single-use link, and signing out."""

import logging
import re
from typing import Annotated
from unicodedata import normalize

from fastapi import APIRouter, Form, Request, Response
from pydantic import Field

from lexloom.common.errors import UserError
from lexloom.common.limits import MAX_TEXT_CHARACTERS, MAX_USER_NAME_CHARACTERS, check_length
from lexloom.services.access_control import accounts
from lexloom.services.access_control.passwords import WrongPasswordError, verify_password
from lexloom.storage.tables.accounts import User
from lexloom.web.commands import (
    ManageAccountCommand,
)
from lexloom.web.error_handlers import get_status_code, render_sign_in_page
from lexloom.web.fields import NameField, PasswordField, Phrase
from lexloom.web.rendering import build_redirect
from lexloom.web.site import read_session_cookie, set_session_cookie

router = APIRouter()

ReturnPath = Annotated[str, Field(max_length=MAX_TEXT_CHARACTERS)]

_LOCAL_PATH_PATTERN = re.compile(r"/(?![/\\])[^\x00-\x1f]*")

logger = logging.getLogger(__name__)


@router.get("/sign-in")
def show_sign_in_form(request: Request, then: ReturnPath = "/") -> Response:
    return render_sign_in_page(request, status=200, return_path=then)


@router.post("/sign-in")
def sign_in(
    request: Request,
    command: ManageAccountCommand,
    name: NameField = "",
    password: PasswordField = "",
    then: Annotated[ReturnPath, Form()] = "/",
) -> Response:
    with command.store.read() as session:
        user = accounts.find_user_by_name(session, name)
    try:
        user = check_password(request, user, name, password, "That name and password do not match.")
        session_token = command.run(accounts.start_password_session, user)
    except UserError as error:
        status = 401 if isinstance(error, WrongPasswordError) else get_status_code(error)
        return render_sign_in_page(request, status=status, return_path=then, name=name, error_message=str(error))
    logger.info("User %d signed in", user.id)
    return set_session_cookie(
        request, build_redirect(request, then if _LOCAL_PATH_PATTERN.fullmatch(then) else "/"), session_token
    )


@router.get("/sign-in/{secret}")
def sign_in_with_link(request: Request, command: ManageAccountCommand, secret: Phrase) -> Response:
    if session_token := command.run(accounts.redeem_sign_in_link, secret):
        return set_session_cookie(request, build_redirect(request, "/"), session_token)
    if request.state.user:
        return build_redirect(request, "/")
    return render_sign_in_page(request, error_message="That sign-in link has been used or has expired.")


@router.post("/sign-out")
def sign_out(request: Request, command: ManageAccountCommand) -> Response:
    command.run(accounts.revoke_secret, read_session_cookie(request))
    return set_session_cookie(request, build_redirect(request, "/sign-in"), "")


def check_password(request: Request, user: User | None, name: str, password: str, error_message: str) -> User:
    check_length("name", " ".join(normalize("NFC", name).split()), MAX_USER_NAME_CHARACTERS)
    client_address = request.client.host if request.client else ""
    with request.app.state.password_attempts.track_attempt(accounts.to_sign_in_key(name), client_address):
        if not verify_password(password, user.password_hash if user else None) or not user or user.is_suspended:
            # `name` is not logged: users sometimes type their password into that field.
            logger.warning("Wrong name or password from %s", client_address)
            raise WrongPasswordError(error_message)
    return user
