"""Correcting a form's headword or part of speech, answering what follows from it, and the queue of forms to check."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Form, Query, Request, Response
from pydantic import BaseModel, Field

from lexloom.common.limits import MAX_LIST_ITEMS
from lexloom.common.sides import Side
from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.lexicon.editing import corrections
from lexloom.services.lexicon.queries.concordance import build_concordance
from lexloom.services.lexicon.queries.proposals import (
    find_open_correction,
    list_proposals,
    list_questions,
    preload_teaching_index,
)
from lexloom.services.lexicon.repository.changes import find_latest_applied_change
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.web.commands import EditLexiconCommand
from lexloom.web.dependencies import MAX_ID, AppStore, PathId, ReadSession, ViewerAccess, require_action
from lexloom.web.fields import Phrase, StoredKey
from lexloom.web.rendering import render_template
from lexloom.web.route_support.lexicon_notifications import render_change_notification

router = APIRouter(prefix="/projects/{project_id}/lexicon")

_MAX_SKIPPED_FORMS = 50
"""They are kept in the URL."""


class CorrectionForm(BaseModel):
    side: Side = "source"
    key: StoredKey
    headword: Phrase = ""
    part_of_speech: Phrase = ""
    revision: int = Field(ge=0, le=MAX_ID)
    shown_headword: StoredKey = ""
    """Empty in the queue, where an unchanged headword is an answer."""
    shown_part_of_speech: StoredKey = ""


class AnswersForm(BaseModel):
    shown: list[StoredKey] = Field([], max_length=MAX_LIST_ITEMS)
    """Each is a form's key, a tab, and the key of its proposed headword."""
    selected: list[StoredKey] = Field([], max_length=MAX_LIST_ITEMS)
    declines_all: bool = False


class QueueQuery(BaseModel):
    side: Side = "source"
    skipped: list[StoredKey] = Field([], max_length=_MAX_SKIPPED_FORMS)
    skipped_change: int = Field(0, ge=0, le=MAX_ID)
    """The id of a correction whose proposals are not to be shown."""


@router.get("/correction")
def show_correction_form(
    request: Request,
    session: ReadSession,
    access: Annotated[ProjectAccess, require_action("edit_lexicon")],
    store: AppStore,
    tasks: BackgroundTasks,
    key: StoredKey,
    side: Side = "source",
) -> Response:
    resolver = LexiconResolver(session, access.project.id, side)
    form = corrections.get_correctable_form(resolver, key)
    # The index is built while the person types.
    tasks.add_task(preload_teaching_index, store, access.project.id, side)
    return render_template(
        request,
        "lexicon/correction.html",
        side=side,
        form=form,
        headword=resolver.resolve_headword(form.key),
        families=resolver.families,
    )


@router.post("/corrections")
def submit_correction(
    request: Request, command: EditLexiconCommand, form: Annotated[CorrectionForm, Form()]
) -> Response:
    """Store only the edited fields. With neither edited, the headword is confirmed."""
    is_class_edited = form.part_of_speech.strip() != form.shown_part_of_speech
    keeps_headword = is_class_edited and form.shown_headword and form.headword.strip() == form.shown_headword
    change = corrections.correct_form(
        command,
        side=form.side,
        key=form.key,
        headword=None if keeps_headword else form.headword,
        part_of_speech=form.part_of_speech if is_class_edited else None,
        revision=form.revision,
    )
    return render_change_notification(request, change)


@router.post("/corrections/{change_id}/answers")
def submit_answers(
    request: Request, command: EditLexiconCommand, change_id: PathId, form: Annotated[AnswersForm, Form()]
) -> Response:
    """The shown proposals that are not selected are declined."""
    shown = dict(value.partition("\t")[::2] for value in form.shown)
    accepted = {} if form.declines_all else {key: shown[key] for key in form.selected if key in shown}
    change = corrections.answer_proposals(command, change_id, accepted=accepted, declined=shown.keys() - accepted)
    return render_change_notification(request, change)


@router.get("/questions")
def show_question(
    request: Request, session: ReadSession, access: ViewerAccess, query: Annotated[QueueQuery, Query()]
) -> Response:
    resolver = LexiconResolver(session, access.project.id, query.side)
    correction = find_open_correction(session, access.project.id, access.user.id, query.side)
    is_open = correction and correction.change.id != query.skipped_change and access.can("edit_lexicon")
    proposals = list_proposals(resolver, correction) if correction and is_open else []
    question = None if proposals else next(iter(list_questions(resolver, 1, query.skipped)), None)
    headword = question and resolver.resolve_headword(question.form.key)
    return render_template(
        request,
        "lexicon/headword_queue.html",
        side=query.side,
        query=query,
        max_skipped_count=_MAX_SKIPPED_FORMS,
        correction=correction,
        proposals=proposals,
        question=question,
        headword=headword,
        families=resolver.families,
        concordance=question
        and headword
        and build_concordance(resolver, replace(headword, forms=[question.form], translations=[]), None),
        latest_change=find_latest_applied_change(session, access.project.id, access.user.id),
    )
