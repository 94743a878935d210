"""Archive export and import, and project deletion and restoration."""

from typing import Annotated

from fastapi import APIRouter, Query, Response, UploadFile

from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.archives.importer import get_archive_import, request_archive_import
from lexloom.services.archives.writer import stream_archive
from lexloom.services.projects import deletion
from lexloom.web.api.jobs import JobOut
from lexloom.web.commands import DeleteProjectCommand, ManageAccountCommand
from lexloom.web.dependencies import AppStore, CurrentUser, PathId, ReadSession, require_action
from lexloom.web.rendering import stream_download

router = APIRouter(tags=["Archives"])

IncludeRemoved = Annotated[bool, Query(description="Also archive removed imports, texts and dictionaries")]


@router.get("/projects/{project_id}/archive", response_class=Response)
def download_archive(
    store: AppStore,
    access: Annotated[ProjectAccess, require_action("export_archive")],
    include_removed: IncludeRemoved = False,
) -> Response:
    """All that people made in it. Removed text needs `include_removed`."""
    chunks = stream_archive(store, access.project.id, include_removed=include_removed)
    return stream_download(chunks, name=f"{access.project.name}.lexloom", media_type="application/octet-stream")


@router.post("/archives", status_code=202)
def import_archive(command: ManageAccountCommand, user: CurrentUser, file: UploadFile) -> JobOut:
    """Make a new project from an archive. Poll `/api/archives/{job_id}`: its result has the `project_id`."""
    return JobOut.model_validate(request_archive_import(command, user.id, file.file))


@router.get("/archives/{job_id}")
def read_archive_import(session: ReadSession, user: CurrentUser, job_id: PathId) -> JobOut:
    return JobOut.model_validate(get_archive_import(session, user.id, job_id))


@router.delete("/projects/{project_id}", status_code=204)
def delete_project(command: DeleteProjectCommand) -> None:
    """Its managers can restore it for 30 days."""
    command.run(deletion.delete_project)


@router.post("/projects/{project_id}/restore", status_code=204)
def restore_project(command: ManageAccountCommand, user: CurrentUser, project_id: PathId) -> None:
    command.run(deletion.restore_project, user.id, project_id)
