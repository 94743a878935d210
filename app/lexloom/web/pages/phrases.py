"""The phrase table."""

from typing import Annotated

from fastapi import APIRouter, Form, Path, Request, Response

from lexloom.alignment.diagram import render_alignment_diagram
from lexloom.common.sides import Side
from lexloom.services.translation import bans, models, phrases
from lexloom.translation.inspection.phrase_search import search_phrases
from lexloom.web.api.translation import export_model_part
from lexloom.web.commands import EditTranslatorCommand
from lexloom.web.dependencies import MAX_ID, AppStore, PageNumber, PathId, ReadSession, ViewerAccess
from lexloom.web.fields import PhraseField, SideField
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.route_support.translation import (
    PhraseQueryParameters,
    build_direction_context,
    build_status_context,
)

router = APIRouter(prefix="/projects/{project_id}/phrases")
router.get("/download")(export_model_part)

PAGE_SIZE = 30
MAX_EXAMPLES = 5


@router.get("")
def show_phrase_table(
    request: Request,
    store: AppStore,
    session: ReadSession,
    access: ViewerAccess,
    query: PhraseQueryParameters,
    side: Side = "source",
    page: PageNumber = 1,
) -> Response:
    context, rows, total = build_status_context(store, session, access, side), [], 0
    if context["status"].is_ready:
        model = models.open_model(store, session, access.project.id, side)
        phrase_pairs, total = search_phrases(model, query, (page - 1) * PAGE_SIZE, PAGE_SIZE)
        statuses = phrases.list_phrase_statuses(session, access.project.id, side, [pair.keys for pair in phrase_pairs])
        rows = list(zip(phrase_pairs, statuses, strict=True))
    return render_template(
        request,
        "translation/phrases.html",
        query=query,
        rows=rows,
        total=total,
        page=page,
        has_more=total > page * PAGE_SIZE,
        **context,
    )


@router.get("/rows/{row}")
def show_phrase_pair(
    request: Request,
    store: AppStore,
    session: ReadSession,
    access: ViewerAccess,
    row: Annotated[int, Path(ge=0, le=MAX_ID)],
    side: Side = "source",
) -> Response:
    model, context = models.open_model(store, session, access.project.id, side), build_direction_context(access, side)
    pair, examples = phrases.get_phrase_with_examples(session, access.project.id, side, model, row, MAX_EXAMPLES)
    diagram = render_alignment_diagram(
        pair.source,
        pair.target,
        dict.fromkeys(pair.links, "sure"),
        context["input_language"],
        context["output_language"],
    )
    return render_template(request, "translation/phrase.html", pair=pair, examples=examples, diagram=diagram, **context)


@router.post("/decisions")
def submit_decision(
    request: Request,
    command: EditTranslatorCommand,
    side: SideField,
    action: Annotated[phrases.PhraseDecision, Form()],
    phrase: PhraseField,
    translation: PhraseField,
) -> Response:
    """`phrase` and `translation` are stored keys. Retokenizing them would discard manual token splits and joins."""
    keys = phrase, translation
    status = command.run(phrases.apply_phrase_decision, side, keys, action)
    return render_template(request, "translation/decision.html", side=side, keys=keys, phrase_status=status)


@router.get("/banned")
def show_bans(request: Request, session: ReadSession, access: ViewerAccess, page: PageNumber = 1) -> Response:
    ban_rows = bans.list_bans(session, access.project.id, (page - 1) * PAGE_SIZE, PAGE_SIZE + 1)
    return render_template(
        request, "translation/banned.html", bans=ban_rows[:PAGE_SIZE], page=page, has_more=len(ban_rows) > PAGE_SIZE
    )


@router.post("/banned/{ban_id}/lift")
def remove_ban(request: Request, command: EditTranslatorCommand, ban_id: PathId) -> Response:
    command.run(bans.revoke_ban, ban_id)
    return build_redirect(request, f"/projects/{command.project_id}/phrases/banned")
