"""Convert exceptions to an HTML error page, or to `{"detail": message}` for htmx and API clients."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException

from lexloom.common.errors import ConflictError, ForbiddenError, NotFoundError, UserError
from lexloom.common.limits import format_limit_message
from lexloom.services.access_control.accounts import has_password_accounts
from lexloom.services.access_control.idempotency import AlreadyAppliedError
from lexloom.services.access_control.passwords import TooManyAttemptsError
from lexloom.services.access_control.swap_guard import SwapInProgressError
from lexloom.services.projects.language_swap import has_swap_job
from lexloom.storage.resource_errors import format_resource_error
from lexloom.web.idempotency import REPLAYED_HEADERS, RepeatedRequestError
from lexloom.web.rendering import render_template

_STATUS_CODES = frozendict({NotFoundError: 404, ForbiddenError: 403, ConflictError: 409, TooManyAttemptsError: 429})


def is_page_request(request: Request) -> bool:
    return not request.scope["path"].startswith("/api/") and "hx-request" not in request.headers


def build_error_response(
    request: Request, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    message = message.encode(errors="replace").decode()  # It may quote text that is not valid Unicode.
    if is_page_request(request):
        return render_template(request, "error.html", status_code=status, status=status, message=message)
    return JSONResponse({"detail": message}, status, headers)


def get_status_code(error: UserError) -> int:
    return next((status for error_type, status in _STATUS_CODES.items() if isinstance(error, error_type)), 400)


def render_sign_in_page(
    request: Request, *, status: int = 401, return_path: str = "/", name: str = "", error_message: str = ""
) -> Response:
    """Render the sign-in form, which redirects to `return_path` on success."""
    with request.app.state.store.read() as session:
        context: dict[str, Any] = {
            "has_passwords": has_password_accounts(session),
            "return_path": return_path,
            "name": name,
            "error_message": error_message,
        }
    return render_template(request, "accounts/sign_in.html", status_code=status, **context)


def build_server_error_response(request: Request, error: BaseException) -> Response:
    if storage_message := format_resource_error(error):
        return build_error_response(request, 507, storage_message)
    return build_error_response(request, 500, "Lexloom met an unexpected fault. The server's log has the details.")


def _format_validation_error(error: Mapping[str, Any]) -> str:
    parameter, context = ".".join(map(str, error["loc"][1:] or error["loc"])), error.get("ctx", {})
    match error["type"]:
        case "string_too_long":
            return format_limit_message(parameter, len(error["input"]), "characters", context["max_length"])
        case "too_long":
            return format_limit_message(parameter, len(error["input"]), "items", context["max_length"])
        case "less_than_equal":
            return f"{parameter} is {error['input']!s:.40}; the maximum is {context['le']:,}."
        case "greater_than_equal":
            return f"{parameter} is {error['input']!s:.40}; the minimum is {context['ge']:,}."
    return f"{'.'.join(map(str, error['loc']))}: {error['msg']}."


def register_error_handlers(application: FastAPI) -> None:
    @application.exception_handler(UserError)
    def handle_user_error(request: Request, error: UserError) -> Response:
        return build_error_response(request, get_status_code(error), str(error))

    @application.exception_handler(SwapInProgressError)
    def handle_swap_in_progress(request: Request, error: SwapInProgressError) -> Response:
        if not is_page_request(request):
            return JSONResponse({"detail": str(error)}, 503, {"Retry-After": "2"})
        with request.app.state.store.read() as session:
            is_running = has_swap_job(session, error.project_id)
        headers = {"Refresh": "2"} if request.method == "GET" else {}
        return render_template(
            request, "projects/swapping.html", status_code=503, headers=headers, is_running=is_running
        )

    @application.exception_handler(RepeatedRequestError)
    async def handle_repeated_request(request: Request, error: RepeatedRequestError) -> Response:
        return error.response

    @application.exception_handler(AlreadyAppliedError)
    def handle_already_applied(request: Request, error: AlreadyAppliedError) -> Response:
        return build_error_response(request, 409, str(error), REPLAYED_HEADERS)

    @application.exception_handler(RequestValidationError)
    def handle_validation_error(request: Request, error: RequestValidationError) -> Response:
        return build_error_response(request, 422, " ".join(map(_format_validation_error, error.errors()[:5])))

    @application.exception_handler(HTTPException)
    def handle_http_error(request: Request, error: HTTPException) -> Response:
        if format_resource_error(error):  # A full disk during an upload surfaces as a body parsing error.
            return build_server_error_response(request, error)
        return build_error_response(request, error.status_code, error.detail, error.headers)

    @application.exception_handler(UnicodeEncodeError)
    def handle_lone_surrogate(request: Request, error: UnicodeEncodeError) -> Response:
        return build_error_response(request, 400, "The text holds half of a surrogate pair, which is not a character.")
