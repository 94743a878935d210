"""A project's imports with their reports, and its text as a download."""

from itertools import islice

from fastapi import APIRouter, Request, Response

from lexloom.services.corpus import import_reports
from lexloom.services.corpus.current_run import get_current_run
from lexloom.services.corpus.pairs import count_pairs
from lexloom.services.projects import import_removal
from lexloom.web.api.imports import download_report, export_text
from lexloom.web.commands import ManageTextCommand
from lexloom.web.dependencies import PathId, ReadSession, ViewerAccess
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.route_support.uploads import ManageTextAccess

router = APIRouter(prefix="/projects/{project_id}")
router.get("/export")(export_text)
router.get("/imports/{import_id}/report.csv")(download_report)

MAX_REPORT_ROWS = 10


@router.get("/imports")
def list_imports(request: Request, session: ReadSession, access: ViewerAccess) -> Response:
    records = [
        (record, import_reports.count_findings(session, record))
        for record in import_reports.list_imports(session, access.project.id)
    ]
    return render_template(
        request, "imports/list.html", records=records, pair_count=count_pairs(session, access.project.id)
    )


@router.get("/imports/{import_id}")
def show_report(request: Request, session: ReadSession, access: ViewerAccess, import_id: PathId) -> Response:
    record = import_reports.get_import(session, access.project.id, import_id)
    counts = import_reports.count_findings(session, record)
    rows = {
        kind: kind_rows
        for kind, count in counts.items()
        if count
        and (kind_rows := list(islice(import_reports.iter_report_rows(session, record.id, kind), MAX_REPORT_ROWS)))
    }
    run = get_current_run(session, access.project.id)
    is_aligned = bool(run and run.created_at >= record.created_at)
    return render_template(
        request,
        "imports/report.html",
        record=record,
        counts=counts,
        rows=rows,
        notes=import_reports.list_notes(record),
        is_aligned=is_aligned,
    )


@router.get("/imports/{import_id}/remove")
def confirm_removal(request: Request, session: ReadSession, access: ManageTextAccess, import_id: PathId) -> Response:
    record = import_reports.get_import(session, access.project.id, import_id)
    return render_template(
        request, "imports/remove.html", record=record, impact=import_removal.compute_removal_impact(session, record)
    )


@router.post("/imports/{import_id}/remove")
def remove_import(request: Request, command: ManageTextCommand, import_id: PathId) -> Response:
    command.run(import_removal.set_import_state, import_id, "removed")
    return build_redirect(request, f"/projects/{command.project_id}/imports/{import_id}")


@router.post("/imports/{import_id}/restore")
def restore_import(request: Request, command: ManageTextCommand, import_id: PathId) -> Response:
    command.run(import_removal.set_import_state, import_id, "published")
    return build_redirect(request, f"/projects/{command.project_id}/imports/{import_id}")
