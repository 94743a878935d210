"""A project's archive and its deletion; importing an archive and restoring a deleted project."""

from typing import Annotated

from fastapi import APIRouter, Request, Response, UploadFile

from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.archives.importer import list_archive_imports, request_archive_import
from lexloom.services.projects import deletion
from lexloom.web.api.archives import download_archive
from lexloom.web.commands import DeleteProjectCommand, ManageAccountCommand
from lexloom.web.dependencies import CurrentUser, PathId, ReadSession, require_action
from lexloom.web.rendering import build_redirect, render_template

router = APIRouter()

router.get("/projects/{project_id}/data/archive")(download_archive)


@router.get("/projects/{project_id}/data")
def show_project_data(request: Request, access: Annotated[ProjectAccess, require_action("export_archive")]) -> Response:
    return render_template(request, "data/project.html", retention_period=deletion.RETENTION_PERIOD)


@router.post("/projects/{project_id}/data/delete")
def delete_project(request: Request, command: DeleteProjectCommand) -> Response:
    command.run(deletion.delete_project)
    return build_redirect(request, "/archives")


@router.get("/archives")
def show_archives(request: Request, session: ReadSession, user: CurrentUser) -> Response:
    deleted, imports = deletion.list_deleted_projects(session, user.id), list_archive_imports(session, user.id)
    return render_template(
        request,
        "data/archives.html",
        deleted_projects=deleted,
        imports=imports,
        retention_period=deletion.RETENTION_PERIOD,
    )


@router.post("/archives")
def import_archive(request: Request, command: ManageAccountCommand, user: CurrentUser, file: UploadFile) -> Response:
    request_archive_import(command, user.id, file.file)
    return build_redirect(request, "/archives")


@router.post("/projects/{project_id}/restore")
def restore_project(request: Request, command: ManageAccountCommand, user: CurrentUser, project_id: PathId) -> Response:
    command.run(deletion.restore_project, user.id, project_id)
    return build_redirect(request, f"/projects/{project_id}")
