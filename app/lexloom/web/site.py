"""The server's allowed host names, public URL and session cookie."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import Response

from lexloom.common.errors import InputError
from lexloom.services.access_control.accounts import CREDENTIAL_LIFETIMES


@dataclass(frozen=True)
class Site:
    allowed_hosts: frozenset[str]
    public_url: str | None
    cookie_name: str

    @classmethod
    def from_settings(cls, data_directory: Path, allowed_hosts: frozenset[str], public_url: str | None) -> Site:
        if public_url:
            allowed_hosts |= {urlsplit(public_url).hostname or ""}
        # Browsers share cookies between the ports of a host, so each data directory has its own cookie name.
        return cls(
            allowed_hosts, public_url, f"lexloom_{hashlib.sha256(bytes(data_directory.resolve())).hexdigest()[:10]}"
        )


def parse_public_url(text: str) -> str:
    """Validate `text` and normalize it to the form of an Origin header."""
    invalid_url_error = InputError(
        f"The public address must be like https://lexicon.example.org, with no path. It is {text}"
    )
    try:
        parts = urlsplit(text.strip())
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise invalid_url_error from None
    default_port = {"http": 80, "https": 443}.get(parts.scheme)
    if not default_port or not host or parts.path.strip("/") or parts.query or parts.fragment or parts.username:
        raise invalid_url_error
    return f"{parts.scheme}://{format_url_host(host)}" + ("" if port in (None, default_port) else f":{port}")


def format_url_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def get_site(request: Request) -> Site:
    return request.app.state.site


def build_absolute_url(request: Request, path: str) -> str:
    """Return the URL of `path` under the public URL, or under the request's base URL if there is none."""
    return (get_site(request).public_url or str(request.base_url).rstrip("/")) + path


def build_published_url(request: Request, key: str | None) -> str | None:
    return build_absolute_url(request, f"/published/{key}") if key else None


def read_session_cookie(request: Request) -> str:
    return request.cookies.get(get_site(request).cookie_name, "")


def set_session_cookie(request: Request, response: Response, secret: str) -> Response:
    """Set the session cookie or, with an empty secret, clear it."""
    public_url_parts = urlsplit(get_site(request).public_url or "")
    secure = request.url.scheme == "https" or (
        public_url_parts.scheme == "https" and public_url_parts.hostname == request.url.hostname
    )
    max_age_seconds = int(CREDENTIAL_LIFETIMES["session"].total_seconds()) if secret else 0
    response.set_cookie(
        get_site(request).cookie_name, secret, max_age_seconds, secure=secure, httponly=True, samesite="lax"
    )
    return response
