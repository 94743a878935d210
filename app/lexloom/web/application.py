"""The application factory."""

import mimetypes
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from lexloom.common.assets import STATIC_DIRECTORY
from lexloom.common.discovery import import_submodules
from lexloom.common.limits import MAX_LIST_ITEMS, MAX_REQUEST_BYTES
from lexloom.services.access_control.passwords import SignInRateLimiter
from lexloom.storage.database import Store
from lexloom.web.error_handlers import register_error_handlers
from lexloom.web.idempotency import IdempotencyMiddleware, ResponseCache
from lexloom.web.security_middleware import SecurityMiddleware
from lexloom.web.site import Site

# `mimetypes` lets the Windows registry override these, and browsers reject a module or style sheet of another type.
_STATIC_MEDIA_TYPES = frozendict(
    {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".woff2": "font/woff2"}
)


def create_app(store: Store, allowed_hosts: frozenset[str], public_url: str | None = None) -> FastAPI:
    application = FastAPI(
        title="Lexloom",
        version=version("lexloom"),
        description="Send a token from your account page or `lexloom token` as `Authorization: Bearer TOKEN`. "
        "A write that is repeated with the same `Idempotency-Key` header takes effect once.",
        openapi_url="/api/openapi.json",
        docs_url=None,
        redoc_url=None,
        # Above the limits of all fields, so that validation fails in the field and the message names it.
        form_limits={"max_part_size": MAX_REQUEST_BYTES, "max_fields": 2 * MAX_LIST_ITEMS},
    )
    application.state.store = store
    application.state.site = Site.from_settings(store.data_directory, allowed_hosts, public_url)
    application.state.response_cache = ResponseCache()
    application.state.preload_key = None
    application.state.password_attempts = SignInRateLimiter()
    for suffix, media_type in _STATIC_MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    application.mount("/static", StaticFiles(directory=STATIC_DIRECTORY))
    for module in import_submodules("lexloom.web.pages"):
        application.include_router(module.router, include_in_schema=False)
    # `SecurityMiddleware` validates the token; this dependency only declares it in the OpenAPI document.
    bearer_scheme = Depends(HTTPBearer(auto_error=False))
    for module in import_submodules("lexloom.web.api"):
        application.include_router(module.router, prefix="/api", dependencies=[bearer_scheme])
    register_error_handlers(application)
    application.add_middleware(IdempotencyMiddleware, cache=application.state.response_cache)
    application.add_middleware(SecurityMiddleware, store=store)
    return application
