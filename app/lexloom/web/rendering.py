"""Templates, redirects and downloads."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any
from urllib.parse import quote

from babel.dates import format_timedelta
from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse
from markupsafe import Markup

from lexloom.common import limits
from lexloom.common.templates import templates
from lexloom.storage.tables.base import get_utc_now
from lexloom.text.languages import Language


def render_template(
    request: Request, template: str, *, status_code: int = 200, headers: Mapping[str, str] | None = None, **context: Any
) -> HTMLResponse:
    """Add `request` and `user` to `context`; in a project also `access`, `project` and `project_url`."""
    access = getattr(request.state, "access", None)
    base_context = {"request": request, "user": getattr(request.state, "user", None), "access": access}
    if access:
        base_context |= {"project": access.project, "project_url": f"/projects/{access.project.id}"}
    return HTMLResponse(templates.get_template(template).render(base_context | context), status_code, headers)


def build_redirect(request: Request, url: str) -> Response:
    """Redirect after a form submission: by `HX-Redirect` for htmx, otherwise with status 303."""
    if "hx-request" in request.headers:
        return Response(status_code=204, headers={"HX-Redirect": url})
    return RedirectResponse(url, 303)


def stream_download(chunks: Iterable[bytes] | Iterable[str], *, name: str, media_type: str) -> StreamingResponse:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return StreamingResponse(chunks, media_type=media_type, headers={"Content-Disposition": disposition})


def _format_count(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def _format_relative_time(timestamp: datetime) -> Markup:
    elapsed = timestamp - get_utc_now()
    label = "just now" if elapsed.total_seconds() > -60 else format_timedelta(elapsed, add_direction=True, locale="en")
    return Markup('<time datetime="{0}Z" title="{0} UTC">{1}</time>').format(
        timestamp.isoformat(timespec="seconds"), label
    )


def _format_language_attributes(language: Language) -> Markup:
    return Markup('lang="{}" dir="{}"').format(language.tag, language.direction)


def _build_url(request: Request, **query_parameters: object) -> str:
    """Return the request's path and query, with `query_parameters` added or replaced."""
    url = request.url.include_query_params(**query_parameters)
    return f"{url.path}?{url.query}"


templates.filters |= {
    "format_number": "{:,}".format,
    "format_percent": "{:.0%}".format,
    "format_count": _format_count,
    "format_relative_time": _format_relative_time,
}
templates.globals |= {"format_lang_attributes": _format_language_attributes, "build_url": _build_url, "limits": limits}
