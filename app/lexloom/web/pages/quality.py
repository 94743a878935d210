"""The Quality page: a comparison of alignment methods, one pair under two methods, and plots."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response, UploadFile
from sqlalchemy.orm import Session

from lexloom.alignment.diagram import render_alignment_diagram
from lexloom.alignment.evaluation.metrics import MIN_RELIABLE_GOLD_PAIRS, MIN_TRAINING_PAIRS
from lexloom.alignment.method_descriptions import METHOD_DESCRIPTIONS, UNSUPERVISED_ONLY_METHODS
from lexloom.alignment.method_names import AlignmentMethod
from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_LIST_ITEMS
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.corpus.current_run import get_current_run
from lexloom.services.evaluation import comparisons, gold_files
from lexloom.services.review.reviewed_pairs import count_approved_pairs
from lexloom.storage.tables.evaluation import Comparison
from lexloom.web.commands import (
    CompareMethodsCommand,
    RemoveGoldFilesCommand,
)
from lexloom.web.dependencies import PathId, ReadSession, ViewerAccess
from lexloom.web.fields import Phrase
from lexloom.web.graphics.plots import render_error_plot, render_likelihood_plot
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.route_support.uploads import UploadRoute

router = APIRouter(prefix="/projects/{project_id}/quality", route_class=UploadRoute)


@router.get("")
def show_latest_comparison(request: Request, session: ReadSession, access: ViewerAccess) -> Response:
    return _render_overview(request, session, access, None)


@router.get("/{comparison_id}")
def show_comparison(request: Request, session: ReadSession, access: ViewerAccess, comparison_id: PathId) -> Response:
    return _render_overview(
        request, session, access, comparisons.get_comparison(session, access.project.id, comparison_id)
    )


@router.post("")
def start_comparison(
    request: Request,
    command: CompareMethodsCommand,
    against: Annotated[str, Form(pattern=r"^(approved|upload|[0-9]{1,15})$")],
    methods: Annotated[list[AlignmentMethod] | None, Form(max_length=MAX_LIST_ITEMS)] = None,
    curve: Annotated[bool, Form()] = False,
    file: UploadFile | Phrase = "",
) -> Response:
    uploaded_gold_file = None
    if against == "upload":
        if isinstance(file, str) or not file.filename:
            raise InputError("Choose a gold file first.")
        uploaded_gold_file = gold_files.read_gold_file(
            file.file, name=file.filename, project_id=command.project_id, author_id=command.user_id
        )

    def request_comparison(context: CommandContext) -> None:
        gold_file_id = int(against) if against.isdigit() else None
        if uploaded_gold_file:
            gold_file_id = gold_files.add_gold_file(context, uploaded_gold_file).id
        comparisons.request_comparison(context, gold_file_id=gold_file_id, methods=methods or [], with_curve=curve)

    command.run(request_comparison)
    return build_redirect(request, f"/projects/{command.project_id}/quality")


@router.post("/gold-files/{gold_file_id}/remove")
def remove_gold_file(request: Request, command: RemoveGoldFilesCommand, gold_file_id: PathId) -> Response:
    command.run(gold_files.remove_gold_file, gold_file_id)
    return build_redirect(request, f"/projects/{command.project_id}/quality")


@router.get("/{comparison_id}/pairs/{number}")
def show_compared_pair(
    request: Request,
    session: ReadSession,
    access: ViewerAccess,
    comparison_id: PathId,
    number: PathId,
    first: AlignmentMethod | None = None,
    second: AlignmentMethod | None = None,
) -> Response:
    project = access.project
    comparison = comparisons.get_comparison(session, project.id, comparison_id)
    pair = comparisons.get_compared_pair(session, comparison, number)
    ranked_methods: list[Any] = [result["method"] for result in comparison.methods]
    first_method = first or next((method for method in ranked_methods if method != second), ranked_methods[0])
    remaining_methods = [method for method in ranked_methods if method != first_method] or ranked_methods
    second_method = second or ("ibm3" if "ibm3" in remaining_methods else remaining_methods[0])
    views = []
    for method in (first_method, second_method):
        verdicts, score = comparisons.evaluate_compared_pair(pair, method)
        diagram = render_alignment_diagram(pair.source, pair.target, verdicts, project.source, project.target)
        views.append({"method": method, "verdicts": verdicts, "score": score, "diagram": diagram})
    return render_template(
        request,
        "quality/pair.html",
        comparison=comparison,
        pair=pair,
        stored_pair_count=comparisons.count_compared_pairs(session, comparison),
        views=views,
        method_options=[(method, METHOD_DESCRIPTIONS[method].title) for method in ranked_methods],
    )


def _render_overview(
    request: Request, session: Session, access: ProjectAccess, comparison: Comparison | None
) -> Response:
    project_id = access.project.id
    recent_comparisons = comparisons.list_comparisons(session, project_id)
    comparison = comparison or next(iter(recent_comparisons), None)
    return render_template(
        request,
        "quality/overview.html",
        comparison=comparison,
        comparisons=recent_comparisons,
        results_by_method={result["method"]: result for result in comparison.methods} if comparison else {},
        approved_count=count_approved_pairs(session, project_id),
        gold_files=gold_files.list_gold_files(session, project_id),
        run=get_current_run(session, project_id),
        methods=METHOD_DESCRIPTIONS,
        unsupervised_methods=UNSUPERVISED_ONLY_METHODS,
        unusable_approvals=comparisons.describe_unusable_approvals(session, project_id),
        min_reliable_pairs=MIN_RELIABLE_GOLD_PAIRS,
        min_curve_pairs=2 * MIN_TRAINING_PAIRS,
        render_error_plot=render_error_plot,
        render_likelihood_plot=render_likelihood_plot,
    )
