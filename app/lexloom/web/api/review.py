"""Review queues and progress, multi-pair steps, and link import and export."""

from datetime import datetime
from itertools import repeat
from typing import Annotated, Self

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import BaseModel, Field, model_validator

from lexloom.common.errors import InputError
from lexloom.common.limits import (
    MAX_FILE_NAME_CHARACTERS,
    MAX_LIST_ITEMS,
    MAX_PAIRS_PER_TRANSACTION,
    MAX_PHRASE_CHARACTERS,
    check_length,
)
from lexloom.services.history.reports import load_report
from lexloom.services.history.reversal import reverse_changeset
from lexloom.services.history.steps import count_step_pairs, get_step, list_recent_steps, load_undo_time
from lexloom.services.review import bulk_decisions, occurrences, queues
from lexloom.services.review.bulk_decisions import BulkResult, LinkDecision, OccurrenceDecision, Selection, SkipReason
from lexloom.services.review.link_export import export_links
from lexloom.services.review.link_import import LinkImportOptions, request_link_import
from lexloom.services.review.occurrences import CooccurrenceQuery, OccurrenceStatus
from lexloom.services.review.pair_state import Approval
from lexloom.services.review.progress import ReviewProgress, compute_review_progress
from lexloom.services.review.queues import QueueName, QueueQuery, claim_next_pair
from lexloom.services.review.reviewed_pairs import get_reviewed_pair
from lexloom.storage.tables.jobs import Job
from lexloom.web.api.jobs import JobOut
from lexloom.web.commands import EditPairsCommand, ImportLinksCommand, UndoOwnChangesCommand
from lexloom.web.dependencies import AppStore, PageNumber, PathId, ReadSession, ViewerAccess
from lexloom.web.fields import declare_max_items
from lexloom.web.rendering import stream_download
from lexloom.web.route_support.pair_models import NonNegativeInt, PairOut, StrictModel, serialize_pair

router = APIRouter(prefix="/projects/{project_id}/review", tags=["Review"])

OCCURRENCES_PER_PAGE = 50

WordParameter = Annotated[str, Query(max_length=MAX_PHRASE_CHARACTERS)]


class QueueIn(StrictModel):
    name: QueueName = "useful"
    word: str = Field("", max_length=MAX_PHRASE_CHARACTERS, description="For the queue `word`")
    after: NonNegativeInt = Field(0, description="Queues in corpus order go on from this pair")
    skip: list[NonNegativeInt] = Field([], max_length=MAX_LIST_ITEMS)


class ClaimOut(BaseModel):
    held_by: str | None = Field(description="Who else has the pair open")


class OccurrenceOut(BaseModel):
    pair: PairOut
    links: list[tuple[int, int]] = Field(description="What accepting or rejecting applies to")
    standing: OccurrenceStatus


class PairIds(StrictModel):
    pair_ids: Annotated[list[NonNegativeInt], declare_max_items(MAX_PAIRS_PER_TRANSACTION)]
    versions: list[NonNegativeInt] | None = Field(
        None, max_length=MAX_LIST_ITEMS, description="One for each pair. A pair at another version is skipped"
    )

    @model_validator(mode="after")
    def check_version_count(self) -> Self:
        if self.versions is not None and len(self.versions) != len(self.pair_ids):
            raise ValueError(f"versions has {len(self.versions):,} items, but pair_ids has {len(self.pair_ids):,}.")
        return self

    def to_selection(self) -> Selection:
        return Selection(dict(zip(self.pair_ids, self.versions or repeat(None), strict=False)))


class DecisionIn(PairIds):
    pair_ids: list[NonNegativeInt] = Field([], max_length=MAX_LIST_ITEMS)
    source: str = Field(max_length=MAX_PHRASE_CHARACTERS)
    target: str = Field(max_length=MAX_PHRASE_CHARACTERS)
    decision: LinkDecision
    all_occurrences: bool = Field(
        False, description="In place of `pair_ids`. Links made by hand are kept, and accepting adds no new link"
    )


class StepOut(BaseModel):
    id: int = Field(description="The id of the change in the project's history")
    title: str
    pair_count: int
    undone_at: datetime | None


class SavedStepOut(StepOut):
    skipped: dict[SkipReason, int] = Field(description="The number of pairs left unchanged for each reason")


class UndoneOut(BaseModel):
    changed: int = 0
    left: int = Field(default=0, description="Pairs that stay as they are, because later work builds on the step")
    job: JobOut | None = Field(default=None, description="A large step is undone in the background")


@router.post("/next", name="next_pair")
def claim_next_queued_pair(command: EditPairsCommand, body: QueueIn) -> PairOut | None:
    """The queue's next pair, or null at its end. For 15 minutes it is offered to nobody else."""
    pair_id = command.run(claim_next_pair, QueueQuery(**body.model_dump()))
    with command.store.read() as session:
        return serialize_pair(session, get_reviewed_pair(session, command.project_id, pair_id)) if pair_id else None


@router.put("/claims/{pair_id}")
def claim_pair(command: EditPairsCommand, pair_id: PathId) -> ClaimOut:
    """Keep a pair out of other people's queues for another 15 minutes."""
    return ClaimOut(held_by=command.run(queues.claim_pair, pair_id))


@router.get("/progress")
def read_progress(session: ReadSession, access: ViewerAccess) -> ReviewProgress:
    return compute_review_progress(session, access.project.id)


@router.get("/occurrences")
def list_occurrences(
    session: ReadSession, access: ViewerAccess, source: WordParameter, target: WordParameter, page: PageNumber = 1
) -> list[OccurrenceOut]:
    offset = (page - 1) * OCCURRENCES_PER_PAGE
    page_occurrences = occurrences.find_occurrences(
        session, access.project.id, CooccurrenceQuery(source, target), offset, OCCURRENCES_PER_PAGE
    )
    return [
        OccurrenceOut(
            pair=serialize_pair(session, occurrence.reviewed), links=occurrence.links, standing=occurrence.standing
        )
        for occurrence in page_occurrences
    ]


@router.post(
    "/occurrences",
    name="decide_occurrences",
    responses={200: {"model": SavedStepOut}, 202: {"model": JobOut, "description": "More than 500 pairs"}},
    response_model=None,
)
def apply_link_decision(command: EditPairsCommand, response: Response, body: DecisionIn) -> SavedStepOut | JobOut:
    """Accept or reject the link between two words in many pairs, as one step."""
    selection = body.to_selection()
    if body.all_occurrences:
        if body.pair_ids:
            raise InputError("Give pair_ids or all_occurrences, not both.")
        with command.store.read() as session:
            query = CooccurrenceQuery(body.source, body.target)
            selection = bulk_decisions.select_all_occurrences(session, command.project_id, query)
    decision = OccurrenceDecision(body.source, body.target, body.decision, body.all_occurrences)
    result = bulk_decisions.decide_occurrences(command, decision, selection)
    if isinstance(result, Job):
        response.status_code = 202
        return JobOut.model_validate(result)
    return _serialize_saved_step(result)


@router.post("/approvals", name="approve_many")
def approve_pairs(command: EditPairsCommand, body: PairIds) -> SavedStepOut:
    """Approve pairs as they are, as one step. The aligner does not learn from these."""
    check_length("pair_ids", body.pair_ids, MAX_PAIRS_PER_TRANSACTION)
    return _serialize_saved_step(bulk_decisions.approve_in_bulk(command, body.to_selection()))


@router.get("/steps")
def list_steps(session: ReadSession, access: ViewerAccess) -> list[StepOut]:
    return [
        StepOut(
            id=step.id,
            title=step.summary,
            pair_count=count_step_pairs(session, step),
            undone_at=load_undo_time(session, step),
        )
        for step in list_recent_steps(session, access.project.id)
    ]


@router.post("/steps/{step_id}/undo", name="undo")
def undo_review_step(command: UndoOwnChangesCommand, step_id: PathId) -> UndoneOut:
    with command.store.read() as session:
        get_step(session, command.project_id, step_id)
    result = reverse_changeset(command, step_id)
    if isinstance(result, Job):
        return UndoneOut(job=JobOut.model_validate(result))
    with command.store.read() as session:
        report = load_report(session, result)
    assert report
    return UndoneOut(changed=report.changed_pair_count, left=report.unchanged_pair_count)


@router.get("/links", response_class=Response, responses={200: {"content": {"text/tab-separated-values": {}}}})
def download_links(store: AppStore, access: ViewerAccess, approved: bool = False) -> Response:
    """Rows of tokens TAB tokens TAB links, for all pairs or for those approved one by one."""
    name = f"{access.project.name} {'approved ' if approved else ''}links.tsv"
    rows = export_links(store, access.project.id, approved_only=approved)
    return stream_download(rows, name=name, media_type="text/tab-separated-values")


@router.post("/links", status_code=202)
def upload_links(
    command: ImportLinksCommand,
    file: UploadFile,
    by: Annotated[Approval, Form(description="`person` only if people made or checked every row")] = "bulk",
    overwrite: Annotated[bool, Form(description="Also replace links that people made here")] = False,
) -> JobOut:
    """Approve pairs with a file's links, as one step. Text that the project lacks is added if you may add text."""
    options = LinkImportOptions((file.filename or "the file")[-MAX_FILE_NAME_CHARACTERS:], by, overwrite)
    return JobOut.model_validate(request_link_import(command, file.file, options))


def _serialize_saved_step(result: BulkResult) -> SavedStepOut:
    step, skipped = result
    return SavedStepOut(id=step.id, title=step.summary, pair_count=step.change_count, undone_at=None, skipped=skipped)
