"""Single-request corpus import, import reports, removal and restoration, and corpus export."""

from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Response
from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_PHRASE_CHARACTERS
from lexloom.formats.corpus.writer import ExportFormat
from lexloom.formats.options import parse_column_names
from lexloom.services.corpus import import_reports, uploads
from lexloom.services.corpus.export import export_corpus
from lexloom.services.corpus.previews import preview_upload
from lexloom.services.projects import import_removal
from lexloom.storage.tables.pairs import Import, ImportState
from lexloom.web.api.jobs import JobOut
from lexloom.web.api.uploads import FilesField, PastedTextField
from lexloom.web.commands import ManageTextCommand
from lexloom.web.dependencies import AppStore, PathId, ReadSession, ViewerAccess
from lexloom.web.rendering import stream_download
from lexloom.web.route_support.uploads import UploadRoute, collect_incoming_files

router = APIRouter(prefix="/projects/{project_id}", tags=["Adding text"], route_class=UploadRoute)

ReadOptionField = Annotated[str | None, Form(max_length=MAX_PHRASE_CHARACTERS)]


class ImportOut(BaseModel):
    id: int
    name: str
    state: ImportState
    created_at: datetime
    added: int = Field(description="Includes the one-sided, too long and suspect pairs")
    duplicate: int
    one_sided: int
    too_long: int
    suspect: int
    skipped: int
    notes: list[str]


def _parse_import_options(
    columns: Annotated[
        str | None, Form(max_length=MAX_PHRASE_CHARACTERS, description="Source and target, such as `2,4`")
    ] = None,
    header: Annotated[bool | None, Form()] = None,
    sheet: ReadOptionField = None,
    separator: ReadOptionField = None,
    encoding: ReadOptionField = None,
    swap: Annotated[bool, Form()] = False,
    documents: Annotated[bool, Form(description="The files are texts whose sentences are not paired yet")] = False,
) -> tuple[dict[str, Any], bool]:
    """Return the read options, and `documents`."""
    options = {"header": header, "sheet": sheet, "separator": separator, "encoding": encoding, "swap": swap}
    return options | ({"columns": parse_column_names(columns)} if columns else {}), documents


@router.post("/imports", status_code=202)
def import_text(
    command: ManageTextCommand,
    files: FilesField,
    options: Annotated[tuple[dict[str, Any], bool], Depends(_parse_import_options)],
    text: PastedTextField = "",
    translation: PastedTextField = "",
) -> JobOut:
    """Upload and confirm at once. The finished job's result has the `import_id` and the `alignment_job_id`."""
    read_options, documents = options
    # Only the transaction that queues the import stores the idempotency key.
    preparation = replace(command, idempotency_key=None)
    upload = uploads.receive_files(preparation, collect_incoming_files(files, text, translation))
    upload = preparation.run(uploads.set_read_options, upload.id, uploads.ALL_PARTS, read_options)
    with command.store.read() as session:
        parts = [] if documents else preview_upload(command.store, session, command.access.project, upload).parts
    if error := next((part.error for part in parts if part.error), None):
        uploads.discard_upload(preparation, upload.id)
        raise InputError(error)
    return JobOut.model_validate(command.run(uploads.confirm_upload, upload.id, documents=documents, review=False))


@router.get("/imports")
def list_imports(session: ReadSession, access: ViewerAccess) -> list[ImportOut]:
    """Newest first, removed ones too."""
    return [_serialize_import(session, record) for record in import_reports.list_imports(session, access.project.id)]


@router.get("/imports/{import_id}")
def read_import(session: ReadSession, access: ViewerAccess, import_id: PathId) -> ImportOut:
    return _serialize_import(session, import_reports.get_import(session, access.project.id, import_id))


@router.get("/imports/{import_id}/report.csv", response_class=Response)
def download_report(store: AppStore, session: ReadSession, access: ViewerAccess, import_id: PathId) -> Response:
    """Every row that was skipped or marked, with its file and line."""
    record = import_reports.get_import(session, access.project.id, import_id)
    return stream_download(
        import_reports.stream_report_csv(store, record.id), name=f"import-{record.id}.csv", media_type="text/csv"
    )


@router.delete("/imports/{import_id}")
def remove_import(
    command: ManageTextCommand, session: ReadSession, import_id: PathId, with_corrections: bool = False
) -> ImportOut:
    """Pairs that another import contains stay. Answers 409 if people have worked on any other, unless
    `with_corrections`. Restoring brings everything back."""
    if not with_corrections:
        import_removal.check_has_no_corrections(
            session, import_reports.get_import(session, command.project_id, import_id)
        )
    return _serialize_import(session, command.run(import_removal.set_import_state, import_id, "removed"))


@router.post("/imports/{import_id}/restore")
def restore_import(command: ManageTextCommand, session: ReadSession, import_id: PathId) -> ImportOut:
    return _serialize_import(session, command.run(import_removal.set_import_state, import_id, "published"))


@router.get("/export", response_class=Response)
def export_text(store: AppStore, access: ViewerAccess, format: ExportFormat = "tsv") -> Response:
    """Every pair as written. `zip` holds two line files."""
    chunks, name, media_type = export_corpus(store, access.project, format)
    return stream_download(chunks, name=name, media_type=media_type)


def _serialize_import(session: Session, record: Import) -> ImportOut:
    return ImportOut.model_validate(
        {
            "id": record.id,
            "name": record.name,
            "state": record.state,
            "created_at": record.created_at.replace(tzinfo=UTC),
            "added": record.pair_count,
            "notes": import_reports.list_notes(record),
            **import_reports.count_findings(session, record),
        }
    )
