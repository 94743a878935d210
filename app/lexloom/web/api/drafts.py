"""The sentence alignment of uploaded documents, before import."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from lexloom.services.corpus import drafts, uploads
from lexloom.web.commands import ManageTextCommand
from lexloom.web.dependencies import MAX_ID, PathId, ReadSession
from lexloom.web.route_support.uploads import ManageTextAccess

router = APIRouter(prefix="/projects/{project_id}/uploads/{upload_id}/rows", tags=["Adding text"])


class DraftRowOut(BaseModel):
    position: int
    source: list[str]
    target: list[str]
    doubtful: bool


class DraftOut(BaseModel):
    revision: int
    row_count: int
    doubtful_count: int
    rows: list[DraftRowOut]


class DraftChange(BaseModel):
    revision: int = Field(description="As last read; 409 if the rows have changed since")
    edit: drafts.DraftOperation
    position: int = Field(0, ge=0, le=MAX_ID)


@router.get("")
def read_rows(
    session: ReadSession,
    access: ManageTextAccess,
    upload_id: PathId,
    offset: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> DraftOut:
    """There once the upload has been confirmed with `documents` and `review`."""
    upload = uploads.get_upload(session, access.project.id, upload_id)
    summary = drafts.summarize_draft(session, upload)
    rows = [
        DraftRowOut(
            position=row.position,
            source=[text for text, _ in row.source],
            target=[text for text, _ in row.target],
            doubtful=row.mark == "doubtful",
        )
        for row in drafts.list_draft_rows(session, upload, offset, limit)
    ]
    return DraftOut(revision=upload.draft_revision, row_count=summary.rows, doubtful_count=summary.doubtful, rows=rows)


@router.post("", status_code=204)
def change_rows(command: ManageTextCommand, upload_id: PathId, change: DraftChange) -> None:
    """Join a row to the next, split it, or shift one side's first sentence up or last sentence down."""
    command.run(drafts.edit_draft, upload_id, change.revision, change.position, change.edit)
