"""Publishing the approved lexicon, and the public page itself."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.access_control.public_access import get_published_project, set_published
from lexloom.services.lexicon.queries.published_view import load_published_view
from lexloom.web.commands import (
    PublishLexiconCommand,
)
from lexloom.web.dependencies import PageNumber, ReadSession, require_action
from lexloom.web.fields import Phrase
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.site import build_published_url

router = APIRouter()

PAGE_SIZE = 90


@router.get("/projects/{project_id}/team/publishing")
def show_publishing(request: Request, access: Annotated[ProjectAccess, require_action("publish_lexicon")]) -> Response:
    return render_template(
        request, "team/publishing.html", public_url=build_published_url(request, access.project.public_key)
    )


@router.post("/projects/{project_id}/team/publishing")
def update_publishing(
    request: Request,
    command: PublishLexiconCommand,
    published: Annotated[bool, Form()],
    expected_key: Annotated[Phrase | None, Form()] = None,
) -> Response:
    command.run(set_published, published, expected_key)
    return build_redirect(request, f"/projects/{command.project_id}/team/publishing")


@router.get("/published/{key}")
def show_published_lexicon(
    request: Request, session: ReadSession, key: Phrase, q: Phrase = "", page: PageNumber = 1
) -> Response:
    project = get_published_project(session, key)
    view, index = load_published_view(session, project)
    matches = index.search_entries(q)
    return render_template(
        request,
        "team/published.html",
        headers={"X-Robots-Tag": "noindex"},
        view=view,
        query=q,
        entries=matches[(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
        match_count=len(matches),
        nearest_words=index.find_nearest_words(q, len(matches)),
        page=page,
        has_more=page * PAGE_SIZE < len(matches),
    )
