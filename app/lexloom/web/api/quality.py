"""Gold files, and comparisons of alignment methods."""

from datetime import datetime
from typing import Any

from fastapi import APIRouter, UploadFile
from pydantic import BaseModel, Field, computed_field

from lexloom.alignment.evaluation.metrics import MIN_RELIABLE_GOLD_PAIRS, LinkOutcome
from lexloom.alignment.method_descriptions import METHOD_DESCRIPTIONS
from lexloom.alignment.method_names import AlignmentMethod
from lexloom.common.limits import MAX_LIST_ITEMS
from lexloom.services.evaluation import comparisons, gold_files
from lexloom.web.api.jobs import JobOut
from lexloom.web.commands import (
    CompareMethodsCommand,
    RemoveGoldFilesCommand,
)
from lexloom.web.dependencies import (
    MAX_ID,
    PathId,
    ReadSession,
    ViewerAccess,
)
from lexloom.web.route_support.uploads import UploadRoute

router = APIRouter(prefix="/projects/{project_id}/quality", tags=["Quality"], route_class=UploadRoute)


class GoldFileOut(BaseModel, from_attributes=True):
    id: int
    name: str
    pair_count: int


class ComparisonIn(BaseModel):
    gold_file_id: int | None = Field(None, ge=1, le=MAX_ID, description="Without one, the approved pairs are held out")
    methods: list[AlignmentMethod] = Field(
        list(METHOD_DESCRIPTIONS),
        max_length=MAX_LIST_ITEMS,
        description="Those that need a dictionary are skipped without one",
    )
    curve: bool = Field(True, description="Also measure the project's method against the number of corrections")


class MethodOut(BaseModel):
    """Rates are from 0 to 1."""

    method: AlignmentMethod
    precision: float
    recall: float
    f_measure: float
    error: float
    margin: float = Field(description="Of the error, either way, at 95%")
    found: int
    sure: int
    found_sure: int
    found_allowed: int = Field(description="Found links that are sure or possible")
    log_likelihoods: dict[str, list[float]] = Field(description="One value per round, by model")


class CurvePointOut(BaseModel):
    corrected_pairs: int
    error: float


class ComparisonOut(BaseModel, from_attributes=True):
    id: int
    created_at: datetime
    gold_name: str | None = Field(description="Null for the project's approved pairs")
    pair_count: int
    corrections_used: int = Field(description="Approved pairs, none of them scored on, that the methods learnt from")
    settings: dict[str, Any]
    methods: list[MethodOut] = Field(description="The lowest error first")
    curve: list[CurvePointOut]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def too_few(self) -> bool:
        """Whether there are too few pairs to judge by."""
        return self.pair_count < MIN_RELIABLE_GOLD_PAIRS


class JudgedLinkOut(BaseModel):
    source: int
    target: int
    verdict: LinkOutcome


class ComparedPairOut(BaseModel):
    source: list[str]
    target: list[str]
    links: dict[str, list[JudgedLinkOut]] = Field(description="By method")


@router.get("/gold-files")
def list_gold_files(session: ReadSession, access: ViewerAccess) -> list[GoldFileOut]:
    return [
        GoldFileOut.model_validate(gold_file) for gold_file in gold_files.list_gold_files(session, access.project.id)
    ]


@router.post("/gold-files", status_code=201)
def upload_gold_file(command: CompareMethodsCommand, file: UploadFile) -> GoldFileOut:
    """Rows of tokens TAB tokens TAB links, with `i-j` for a sure link and `ipj` for a possible one, counted from 0."""
    gold_file = gold_files.read_gold_file(
        file.file, name=file.filename or "", project_id=command.project_id, author_id=command.user_id
    )
    return GoldFileOut.model_validate(command.run(gold_files.add_gold_file, gold_file))


@router.delete("/gold-files/{gold_file_id}", status_code=204)
def remove_gold_file(command: RemoveGoldFilesCommand, gold_file_id: PathId) -> None:
    command.run(gold_files.remove_gold_file, gold_file_id)


@router.post("/comparisons", status_code=202)
def start_comparison(command: CompareMethodsCommand, body: ComparisonIn) -> JobOut:
    """The finished job's result has the `comparison_id`. The project's links and lexicon do not change."""
    job = command.run(
        comparisons.request_comparison, gold_file_id=body.gold_file_id, methods=body.methods, with_curve=body.curve
    )
    return JobOut.model_validate(job)


@router.get("/comparisons")
def list_comparisons(session: ReadSession, access: ViewerAccess) -> list[ComparisonOut]:
    """The latest ones, newest first."""
    return [
        ComparisonOut.model_validate(comparison)
        for comparison in comparisons.list_comparisons(session, access.project.id)
    ]


@router.get("/comparisons/{comparison_id}")
def read_comparison(session: ReadSession, access: ViewerAccess, comparison_id: PathId) -> ComparisonOut:
    return ComparisonOut.model_validate(comparisons.get_comparison(session, access.project.id, comparison_id))


@router.get("/comparisons/{comparison_id}/pairs/{number}")
def read_compared_pair(
    session: ReadSession, access: ViewerAccess, comparison_id: PathId, number: PathId
) -> ComparedPairOut:
    """One gold pair, counted from 1, with each method's right, wrong and missed links."""
    comparison = comparisons.get_comparison(session, access.project.id, comparison_id)
    pair = comparisons.get_compared_pair(session, comparison, number)
    links = {
        method: [
            JudgedLinkOut(source=i, target=j, verdict=verdict)
            for (i, j), verdict in comparisons.evaluate_compared_pair(pair, method)[0].items()
        ]
        for method in pair.links
    }
    return ComparedPairOut(source=pair.source, target=pair.target, links=links)
