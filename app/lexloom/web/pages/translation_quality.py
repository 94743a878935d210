"""Translation scores on held-out pairs: a fragment of the Quality page, and the scored outputs."""

from typing import Literal

from fastapi import APIRouter, Request, Response

from lexloom.common.sides import SIDES, Side
from lexloom.services.corpus.pairs import count_pairs
from lexloom.services.translation.models import get_translation_quality, is_outdated
from lexloom.translation.evaluation import MIN_EVALUATION_PAIRS
from lexloom.web.dependencies import PageNumber, ReadSession, ViewerAccess
from lexloom.web.rendering import render_template
from lexloom.web.route_support.translation import build_direction_context

router = APIRouter(prefix="/projects/{project_id}/translation-quality")

PAGE_SIZE = 30


@router.get("")
def show_summary(request: Request, session: ReadSession, access: ViewerAccess) -> Response:
    project_id = access.project.id
    results = [result for side in SIDES if (result := get_translation_quality(session, project_id, side))]
    return render_template(
        request,
        "translation/quality.html",
        results=results,
        is_outdated=any(is_outdated(session, result) for result in results),
        has_too_few_pairs=count_pairs(session, project_id) < MIN_EVALUATION_PAIRS,
        min_pairs=MIN_EVALUATION_PAIRS,
    )


@router.get("/outputs")
def show_outputs(
    request: Request,
    session: ReadSession,
    access: ViewerAccess,
    side: Side = "source",
    order: Literal["text", "best", "worst"] = "text",
    page: PageNumber = 1,
) -> Response:
    result = get_translation_quality(session, access.project.id, side)
    rows = result.outputs if result else []
    if order != "text":
        rows = sorted(rows, key=lambda row: row[-1], reverse=order == "best")
    return render_template(
        request,
        "translation/outputs.html",
        result=result,
        rows=rows[(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
        order=order,
        page=page,
        has_more=len(rows) > page * PAGE_SIZE,
        **build_direction_context(access, side),
    )
