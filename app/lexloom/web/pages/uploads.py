"""The upload workflow: select files, preview them, set read options, and confirm."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, File, Form, Request, Response, UploadFile

from lexloom.common.limits import MAX_FILES
from lexloom.formats.files.encodings import ENCODINGS
from lexloom.services.corpus import uploads
from lexloom.services.corpus.previews import preview_upload
from lexloom.storage.tables.jobs import UNFINISHED_STATES
from lexloom.storage.tables.uploads import Upload
from lexloom.web.commands import ManageTextCommand
from lexloom.web.dependencies import AppStore, PathId, ReadSession, ViewerAccess
from lexloom.web.fields import PastedText, Phrase, PhraseField
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.route_support.uploads import ManageTextAccess, UploadRoute, collect_incoming_files

router = APIRouter(prefix="/projects/{project_id}/add", route_class=UploadRoute)

PastedTextField = Annotated[PastedText, Form()]
FilesField = Annotated[list[UploadFile | Phrase], File(default_factory=list, max_length=MAX_FILES)]


@router.get("")
def show_upload_form(request: Request, session: ReadSession, access: ViewerAccess) -> Response:
    pending_uploads = [
        (upload, uploads.format_upload_name(upload))
        for upload in uploads.list_pending_uploads(session, access.project.id)
    ]
    return render_template(request, "imports/add.html", pending_uploads=pending_uploads)


@router.post("")
def create_upload(
    request: Request,
    command: ManageTextCommand,
    files: FilesField,
    text: PastedTextField = "",
    translation: PastedTextField = "",
) -> Response:
    upload = uploads.receive_files(command, collect_incoming_files(files, text, translation))
    return _redirect_to_upload(request, upload)


@router.get("/{upload_id}")
def show_upload(
    request: Request, store: AppStore, session: ReadSession, access: ManageTextAccess, upload_id: PathId
) -> Response:
    project = access.project
    if import_id := uploads.find_import_id(session, project.id, upload_id):
        return build_redirect(request, f"/projects/{project.id}/imports/{import_id}")
    upload = uploads.get_upload(session, project.id, upload_id)
    job = uploads.get_latest_job(session, upload)
    context: dict[str, Any] = {"upload": upload, "name": uploads.format_upload_name(upload), "job": job}
    if job and job.state in UNFINISHED_STATES:
        return render_template(request, "imports/progress.html", **context)
    if upload.draft_ready:
        return build_redirect(request, f"/projects/{project.id}/add/{upload.id}/rows")
    preview = preview_upload(store, session, project, upload)
    return render_template(request, "imports/preview.html", preview=preview, encodings=ENCODINGS, **context)


@router.get("/{upload_id}/wait")
def poll_upload(request: Request, session: ReadSession, access: ManageTextAccess, upload_id: PathId) -> Response:
    """Return 204 while the upload's job runs, then redirect to its result."""
    if uploads.is_busy(session, access.project.id, upload_id):
        return Response(status_code=204)
    if uploads.is_discarded(session, access.project.id, upload_id):
        return build_redirect(request, f"/projects/{access.project.id}/add")
    return build_redirect(request, f"/projects/{access.project.id}/add/{upload_id}")


@router.post("/{upload_id}/files")
def add_files(request: Request, command: ManageTextCommand, upload_id: PathId, files: FilesField) -> Response:
    upload = uploads.receive_files(command, collect_incoming_files(files, "", ""), upload_id)
    return _redirect_to_upload(request, upload)


@router.post("/{upload_id}/leave-out")
def exclude_file(request: Request, command: ManageTextCommand, upload_id: PathId, name: PhraseField) -> Response:
    upload = command.run(uploads.remove_file, upload_id, name)
    return _redirect_to_upload(request, upload)


@router.post("/{upload_id}/swap")
def swap_sides(
    request: Request,
    command: ManageTextCommand,
    upload_id: PathId,
    swap: Annotated[bool, Form()],
    part: PhraseField = "",
) -> Response:
    return set_read_options(request, command, upload_id, {"swap": swap}, part)


@router.post("/{upload_id}/columns")
def set_columns(
    request: Request,
    command: ManageTextCommand,
    upload_id: PathId,
    source: PhraseField,
    target: PhraseField,
    part: PhraseField = "",
) -> Response:
    return set_read_options(request, command, upload_id, {"columns": [source, target]}, part)


def _parse_read_options(
    sheet: PhraseField = "",
    encoding: PhraseField = "",
    separator: PhraseField = "",
    header: Annotated[Literal["", "yes", "no"], Form()] = "",
) -> dict[str, Any]:
    """An empty field selects automatic detection."""
    return {
        "sheet": sheet or None,
        "encoding": encoding or None,
        "separator": separator or None,
        "header": header == "yes" if header else None,
    }


@router.post("/{upload_id}/reading")
def set_read_options(
    request: Request,
    command: ManageTextCommand,
    upload_id: PathId,
    options: Annotated[dict[str, Any], Depends(_parse_read_options)],
    part: PhraseField = "",
) -> Response:
    upload = command.run(uploads.set_read_options, upload_id, part, options)
    return _redirect_to_upload(request, upload)


@router.post("/{upload_id}/confirm")
def confirm_upload(
    request: Request,
    command: ManageTextCommand,
    upload_id: PathId,
    documents: Annotated[bool, Form()] = False,
) -> Response:
    command.run(uploads.confirm_upload, upload_id, documents=documents, review=True)
    return build_redirect(request, f"/projects/{command.project_id}/add/{upload_id}")


@router.post("/{upload_id}/discard")
def discard_upload(request: Request, command: ManageTextCommand, upload_id: PathId) -> Response:
    uploads.discard_upload(command, upload_id)
    return build_redirect(request, f"/projects/{command.project_id}/add")


def _redirect_to_upload(request: Request, upload: Upload) -> Response:
    return build_redirect(request, f"/projects/{upload.project_id}/add" + ("" if upload.closed else f"/{upload.id}"))
