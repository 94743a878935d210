"""Changes to many pairs: decisions on occurrences, bulk approval and link imports."""

from typing import Annotated
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, Depends, Form, Request, Response, UploadFile
from sqlalchemy.orm import Session

from lexloom.common.limits import MAX_LIST_ITEMS, MAX_PAIRS_PER_TRANSACTION, MAX_TEXT_CHARACTERS, check_length
from lexloom.services.history.selection import can_reverse
from lexloom.services.history.steps import list_recent_steps
from lexloom.services.jobs.job_queue import list_recent_jobs
from lexloom.services.review import occurrences
from lexloom.services.review.bulk_decisions import LinkDecision, OccurrenceDecision, approve_in_bulk, decide_occurrences
from lexloom.services.review.bulk_saving import get_run_id
from lexloom.services.review.excerpts import build_excerpts
from lexloom.services.review.occurrences import CooccurrenceQuery
from lexloom.services.review.pair_state import Approval
from lexloom.services.review.progress import compute_review_progress
from lexloom.storage.tables.changesets import Changeset
from lexloom.web.api import review
from lexloom.web.api.review import OCCURRENCES_PER_PAGE, WordParameter
from lexloom.web.commands import EditPairsCommand, ImportLinksCommand
from lexloom.web.dependencies import PageNumber, ReadSession, ViewerAccess
from lexloom.web.fields import PhraseField
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.route_support.bulk_forms import (
    BulkNotice,
    ResultParameters,
    SelectionForm,
    build_result_parameters,
    format_versions,
)

router = APIRouter(prefix="/projects/{project_id}/review")


def _parse_decision_form(
    source: PhraseField,
    target: PhraseField,
    decision: Annotated[LinkDecision, Form()],
    applies_to_all: Annotated[bool, Form(alias="all")] = False,
) -> OccurrenceDecision:
    return OccurrenceDecision(source, target, decision, applies_to_all)


@router.get("/occurrences")
def list_occurrences(
    request: Request,
    session: ReadSession,
    access: ViewerAccess,
    notice: BulkNotice,
    source: WordParameter = "",
    target: WordParameter = "",
    page: PageNumber = 1,
) -> Response:
    project_id, word_pair = access.project.id, CooccurrenceQuery(source.strip(), target.strip())
    offset = (page - 1) * OCCURRENCES_PER_PAGE
    total = (
        occurrences.count_occurrences(session, project_id, word_pair) if word_pair.source and word_pair.target else 0
    )
    page_occurrences = (
        occurrences.find_occurrences(session, project_id, word_pair, offset, OCCURRENCES_PER_PAGE) if total else []
    )
    first_index = offset if total > MAX_LIST_ITEMS else 0
    can_decide = total and access.can("edit_pairs")
    versions = occurrences.list_occurrence_versions(session, project_id, word_pair, first_index) if can_decide else {}
    return render_template(
        request,
        "review/occurrences.html",
        source=word_pair.source,
        target=word_pair.target,
        total=total,
        rows=[
            (occurrence, build_excerpts(occurrence.reviewed.state, occurrence.links)) for occurrence in page_occurrences
        ],
        page=page,
        has_more=offset + OCCURRENCES_PER_PAGE < total,
        notice=notice,
        versions=format_versions(versions.items()),
        selectable_count=len(versions),
        run_id=get_run_id(session, project_id),
    )


@router.post("/occurrences")
def submit_occurrence_decision(
    request: Request,
    command: EditPairsCommand,
    decision: Annotated[OccurrenceDecision, Depends(_parse_decision_form)],
    selection: SelectionForm,
    page: Annotated[int, Form()] = 1,
) -> Response:
    result = decide_occurrences(command, decision, selection)
    query = {"source": decision.source, "target": decision.target, "page": page} | build_result_parameters(result)
    return build_redirect(request, f"/projects/{command.project_id}/review/occurrences?{urlencode(query)}")


@router.post("/approvals")
def approve_pairs(
    request: Request,
    command: EditPairsCommand,
    selection: SelectionForm,
    query: Annotated[str, Form(max_length=MAX_TEXT_CHARACTERS)] = "",
) -> Response:
    check_length("pair_ids", selection.versions, MAX_PAIRS_PER_TRANSACTION)
    search = {name: value for name, value in parse_qsl(query) if name not in ResultParameters._fields}
    parameters = search | build_result_parameters(approve_in_bulk(command, selection))
    return build_redirect(request, f"/projects/{command.project_id}/pairs?{urlencode(parameters)}")


@router.get("/files")
def show_link_files(request: Request, session: ReadSession, access: ViewerAccess) -> Response:
    project_id = access.project.id
    return render_template(
        request,
        "review/files.html",
        progress=compute_review_progress(session, project_id),
        steps=[(step, can_reverse(session, access, step)) for step in list_recent_steps(session, project_id)],
        result=_load_last_import_result(session, project_id),
    )


def _load_last_import_result(session: Session, project_id: int) -> dict[str, int] | None:
    """Return None unless the last link import is done and its changeset is not undone."""
    job = next((job for job in list_recent_jobs(session, project_id) if job.kind == "import_links"), None)
    if not job or job.state != "done":
        return None
    changeset = session.get(Changeset, job.result.get("changeset_id", 0))
    return None if changeset and changeset.state == "undone" else job.result


@router.post("/files")
def upload_link_file(
    request: Request,
    command: ImportLinksCommand,
    file: UploadFile,
    by: Annotated[Approval, Form()],
    overwrite: Annotated[bool, Form()] = False,
) -> Response:
    review.upload_links(command, file, by, overwrite)
    return build_redirect(request, f"/projects/{command.project_id}/review/files")
