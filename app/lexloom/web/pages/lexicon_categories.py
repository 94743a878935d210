"""Changing a word's category, and the "Same word?" queue."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from lexloom.common.sides import Side
from lexloom.services.lexicon.editing import families
from lexloom.services.lexicon.editing.categories import set_category
from lexloom.services.lexicon.queries.concordance import build_concordance
from lexloom.services.lexicon.queries.variant_questions import list_open_pairs, resolve_question
from lexloom.services.lexicon.repository.changes import find_latest_applied_change
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.web.api.lexicon_categories import CategoryIn
from lexloom.web.commands import EditLexiconCommand
from lexloom.web.dependencies import MAX_ID, ReadSession, ViewerAccess
from lexloom.web.fields import SideField, StoredKey
from lexloom.web.rendering import render_template
from lexloom.web.route_support.lexicon_notifications import render_change_notification

router = APIRouter(prefix="/projects/{project_id}/lexicon")

_SENTENCES_PER_SPELLING = 3


@router.post("/categories")
def submit_category(request: Request, command: EditLexiconCommand, form: Annotated[CategoryIn, Form()]) -> Response:
    return render_change_notification(request, set_category(command, **form.model_dump()))


@router.get("/variants")
def show_variant_queue(
    request: Request,
    session: ReadSession,
    access: ViewerAccess,
    side: Side = "source",
    offset: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
) -> Response:
    """`offset` is the number of skipped questions."""
    resolver = LexiconResolver(session, access.project.id, side)
    pairs = list_open_pairs(resolver)
    headwords = resolve_question(resolver, pairs[offset]) if offset < len(pairs) else ()
    return render_template(
        request,
        "lexicon/variant_queue.html",
        side=side,
        offset=offset,
        total=len(pairs),
        headwords=headwords,
        sentences=[build_concordance(resolver, item, None).lines[:_SENTENCES_PER_SPELLING] for item in headwords],
        has_run=bool(resolver.run),
        latest_change=find_latest_applied_change(session, access.project.id, access.user.id),
    )


@router.post("/variants")
def submit_variant_answer(
    request: Request,
    command: EditLexiconCommand,
    standard: Annotated[StoredKey, Form()],
    variant: Annotated[StoredKey, Form()],
    is_same: Annotated[bool, Form()],
    side: SideField = "source",
) -> Response:
    """If the spellings have opposite verdicts, respond with a form that asks which to keep."""
    try:
        change = families.answer_variant_question(
            command, side=side, standard=standard, variant=variant, is_same=is_same, verdicts={}
        )
    except families.VerdictConflictError as error:
        form = {"key": standard, "word": variant}
        return render_template(request, "lexicon/merge_conflicts.html", form=form, side=side, conflicts=error.conflicts)
    return render_change_notification(request, change)
