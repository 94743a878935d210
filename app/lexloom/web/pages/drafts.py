"""Review the sentence alignment of two documents before import."""

from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from lexloom.services.corpus import drafts, uploads
from lexloom.web.api.drafts import DraftChange, change_rows
from lexloom.web.commands import ManageTextCommand
from lexloom.web.dependencies import MAX_ID, PageNumber, PathId, ReadSession
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.route_support.uploads import ManageTextAccess

router = APIRouter(prefix="/projects/{project_id}/add/{upload_id}/rows")

ROWS_PER_PAGE, MARKED_ROWS_PER_PAGE = 100, 30

DraftFilter = Literal["doubtful", "all"]


def _parse_draft_change(
    revision: Annotated[int, Form(ge=0, le=MAX_ID)],
    edit: Annotated[drafts.DraftOperation, Form()],
    position: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
) -> DraftChange:
    return DraftChange(revision=revision, edit=edit, position=position)


@router.get("")
def show_draft(
    request: Request,
    session: ReadSession,
    access: ManageTextAccess,
    upload_id: PathId,
    show: DraftFilter | None = None,
    page: PageNumber = 1,
) -> Response:
    upload = uploads.get_upload(session, access.project.id, upload_id)
    summary = drafts.summarize_draft(session, upload)
    show = show or ("doubtful" if summary.doubtful and summary.rows > ROWS_PER_PAGE else "all")
    if show == "doubtful":
        rows, has_more = drafts.list_marked_rows(
            session, upload, (page - 1) * MARKED_ROWS_PER_PAGE, MARKED_ROWS_PER_PAGE
        )
    else:
        rows = list(drafts.list_draft_rows(session, upload, (page - 1) * ROWS_PER_PAGE, ROWS_PER_PAGE))
        has_more = page * ROWS_PER_PAGE < summary.rows
    return render_template(
        request,
        "imports/draft.html",
        upload=upload,
        name=uploads.format_upload_name(upload),
        summary=summary,
        rows=rows,
        show=show,
        page=page,
        has_more=has_more,
    )


@router.post("")
def edit_draft(
    command: ManageTextCommand,
    upload_id: PathId,
    change: Annotated[DraftChange, Depends(_parse_draft_change)],
    show: Annotated[DraftFilter, Form()] = "all",
    page: Annotated[int, Form(ge=1, le=1_000_000)] = 1,
) -> Response:
    change_rows(command, upload_id, change)
    return RedirectResponse(f"/projects/{command.project_id}/add/{upload_id}/rows?show={show}&page={page}", 303)


@router.post("/start-again")
def realign_swapped(request: Request, command: ManageTextCommand, upload_id: PathId) -> Response:
    """Discard the draft and align the sentences again with source and target swapped."""
    command.run(drafts.realign_with_swapped_sides, upload_id)
    return build_redirect(request, f"/projects/{command.project_id}/add/{upload_id}")
