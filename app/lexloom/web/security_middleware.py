"""Host and origin checks, authentication, security headers and logging, applied before routing."""

import logging
import re
import time

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from lexloom.services.access_control.accounts import authenticate_secret
from lexloom.storage.database import Store
from lexloom.storage.tables.accounts import User
from lexloom.web.body_limit import limit_body_size
from lexloom.web.error_handlers import (
    build_error_response,
    build_server_error_response,
    is_page_request,
    render_sign_in_page,
)
from lexloom.web.site import get_site, read_session_cookie

LOOPBACK_HOSTS = frozenset({"localhost", "127.0.0.1", "::1"})
SECURITY_HEADERS = frozendict(
    {
        "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'",
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "same-origin",
    }
)
_PUBLIC_PATH_PATTERN = re.compile(r"/sign-in|/(sign-in|invitations|published)/[^/]+")
_SECRET_PATTERN = re.compile(r"[0-9a-f]{20,}")
_UNKNOWN_HOST_MESSAGE = "Lexloom does not answer to this host name. To allow it, start Lexloom with --public-url."

logger = logging.getLogger(__name__)
request_logger = logging.getLogger("lexloom.requests")


class SecurityMiddleware:
    def __init__(self, app: ASGIApp, store: Store) -> None:
        self.app, self.store = app, store

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request, start_time, status = Request(scope), time.perf_counter(), 0
        request.state.user = None

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                for name, value in SECURITY_HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
                # With no-cache, a browser still stores the response and shows it on Back without revalidating.
                is_static = request.scope["path"].startswith("/static/")
                MutableHeaders(scope=message)["Cache-Control"] = "no-cache" if is_static else "no-store"
            await send(message)

        try:
            if rejection := await self._check_request(request):
                await rejection(scope, receive, send_with_headers)
            else:
                await self.app(scope, limit_body_size(request, receive), send_with_headers)
        except Exception as error:
            if not status:
                await build_server_error_response(request, error)(scope, receive, send_with_headers)
            if status != 507:
                raise
            logger.error(
                "A request failed for lack of disk space or memory, or on a database lock: %r",
                getattr(error, "orig", error),
            )
        finally:
            _log_request(request, status, time.perf_counter() - start_time)

    async def _check_request(self, request: Request) -> Response | None:
        """Set `request.state.user`. Return the error response if the request is rejected, otherwise None."""
        path = request.scope["path"]
        if _parse_host_name(request) not in get_site(request).allowed_hosts:
            return PlainTextResponse(_UNKNOWN_HOST_MESSAGE, 400)
        if request.method not in ("GET", "HEAD") and _is_cross_site(request):
            return build_error_response(request, 403, "This request came from another site, so it was refused.")
        if path.startswith("/static/") or path == "/health":
            return None
        request.state.user = await run_in_threadpool(self._authenticate_user, request)
        if request.state.user or _PUBLIC_PATH_PATTERN.fullmatch(path):
            return None
        if is_page_request(request):
            return_path = f"{request.url.path}?{request.url.query}".rstrip("?") if request.method == "GET" else "/"
            return await run_in_threadpool(render_sign_in_page, request, return_path=return_path)
        return build_error_response(
            request, 401, "Sign in again, or send a valid API token.", {"WWW-Authenticate": "Bearer"}
        )

    def _authenticate_user(self, request: Request) -> User | None:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        with self.store.read() as session:
            if scheme.lower() == "bearer":
                return authenticate_secret(session, token.strip(), "token")
            return authenticate_secret(session, read_session_cookie(request), "session")


def _parse_host_name(request: Request) -> str:
    return re.sub(r":\d+$", "", request.headers.get("host", "")).strip("[]").lower()


def _is_cross_site(request: Request) -> bool:
    if fetch_site := request.headers.get("sec-fetch-site"):
        return fetch_site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    if origin is None or origin == get_site(request).public_url:
        return False
    return origin.partition("://")[2] != request.headers["host"]


def _log_request(request: Request, status: int, seconds: float) -> None:
    """Log without the query string, which holds user text, and with secrets in the path redacted."""
    level = logging.ERROR if status >= 500 else logging.DEBUG
    if request_logger.isEnabledFor(level):
        path = _SECRET_PATTERN.sub("SECRET", request.scope["path"])
        user_label = f"user {request.state.user.id}" if request.state.user else "signed out"
        request_logger.log(level, "%s %r %d in %.0f ms, %s", request.method, path, status, 1000 * seconds, user_label)
