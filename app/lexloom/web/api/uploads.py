"""The upload workflow: upload, preview, set read options, and confirm."""

from typing import Annotated

from fastapi import APIRouter, File, Form, UploadFile
from pydantic import BaseModel, Field

from lexloom.common.limits import MAX_FILES, MAX_PHRASE_CHARACTERS
from lexloom.formats.options import OptionName
from lexloom.services.corpus import uploads
from lexloom.services.corpus.previews import preview_upload
from lexloom.web.api.jobs import JobOut
from lexloom.web.commands import ManageTextCommand
from lexloom.web.dependencies import AppStore, PathId
from lexloom.web.fields import PastedText
from lexloom.web.route_support.uploads import ManageTextAccess, UploadRoute, collect_incoming_files

router = APIRouter(prefix="/projects/{project_id}/uploads", tags=["Adding text"], route_class=UploadRoute)

FilesField = Annotated[
    list[UploadFile],
    File(default_factory=list, max_length=MAX_FILES, description="Any readable files, or archives of them"),
]
PastedTextField = Annotated[PastedText, Form(description="Instead of a file")]
OptionValue = Annotated[str, Field(min_length=1, max_length=MAX_PHRASE_CHARACTERS, pattern=r"^[^\x00]*$")]


class Choices(BaseModel):
    """What is left out stays as it is; null goes back to working it out from the file."""

    part: OptionValue | None = Field(None, description="The name of one part of the preview. Without it, all")
    columns: tuple[OptionValue, OptionValue] | None = Field(
        None, description="Headings, numbers from 1, letters or language tags"
    )
    header: bool | None = None
    sheet: OptionValue | None = None
    separator: OptionValue | None = None
    encoding: OptionValue | None = None
    swap: bool = False


class Confirmation(BaseModel):
    documents: bool = Field(False, description="The files are texts whose sentences are not paired yet")
    review: bool = Field(False, description="For documents: only pair the sentences now, and confirm again later")


class PreviewPair(BaseModel, from_attributes=True):
    source: str
    target: str
    place: str


class PreviewSkipped(BaseModel, from_attributes=True):
    place: str
    reason: str
    text: str


class PartOut(BaseModel, from_attributes=True):
    """One file with both languages, or two that belong together."""

    name: str
    format: str
    encoding: str | None
    sheets: list[str]
    sheet: str | None
    columns: list[str]
    chosen: tuple[int, int] | None = Field(description="Places in `columns`, from 0")
    header: bool | None
    notes: list[str]
    pairs: list[PreviewPair] = Field(description="The first few")
    skipped: list[PreviewSkipped] = Field(description="The first few")
    pair_count: int | None = Field(description="Null for a large file")
    error: str | None
    needs: OptionName | None = Field(description="The choice that would clear the error")


class UploadOut(BaseModel):
    id: int
    files: list[str]
    ready: bool
    already_imported_as: int | None
    parts: list[PartOut]


@router.post("", status_code=201)
def create_upload(
    command: ManageTextCommand,
    files: FilesField,
    text: PastedTextField = "",
    translation: PastedTextField = "",
) -> UploadOut:
    """Nothing enters the project until the upload is confirmed."""
    upload = uploads.receive_files(command, collect_incoming_files(files, text, translation))
    return read_upload(command.store, command.access, upload.id)


@router.get("/{upload_id}")
def read_upload(store: AppStore, access: ManageTextAccess, upload_id: PathId) -> UploadOut:
    with store.read() as session:
        upload = uploads.get_upload(session, access.project.id, upload_id)
        preview = preview_upload(store, session, access.project, upload)
    return UploadOut(
        id=upload.id,
        files=[entry["name"] for entry in upload.files],
        ready=preview.ready,
        already_imported_as=preview.same_as.id if preview.same_as else None,
        parts=[PartOut.model_validate(part) for part in preview.parts],
    )


@router.patch("/{upload_id}")
def change_upload(command: ManageTextCommand, upload_id: PathId, choices: Choices) -> UploadOut:
    options = choices.model_dump(exclude_unset=True, exclude={"part"})
    command.run(uploads.set_read_options, upload_id, choices.part or uploads.ALL_PARTS, options)
    return read_upload(command.store, command.access, upload_id)


@router.post("/{upload_id}/confirm", status_code=202)
def confirm_upload(command: ManageTextCommand, upload_id: PathId, confirmation: Confirmation | None = None) -> JobOut:
    """The finished job's result has the `import_id`, and the `alignment_job_id` of the job that follows."""
    confirmation = confirmation or Confirmation.model_validate({})
    return JobOut.model_validate(command.run(uploads.confirm_upload, upload_id, **confirmation.model_dump()))


@router.delete("/{upload_id}", status_code=204)
def discard_upload(command: ManageTextCommand, upload_id: PathId) -> None:
    uploads.discard_upload(command, upload_id)
