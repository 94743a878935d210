"""The language model page, and its monolingual training texts."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile

from lexloom.common.limits import MAX_TRANSLATION_INPUT_CHARACTERS
from lexloom.common.sides import Side, get_opposite_side
from lexloom.services.translation import models, monolingual_texts
from lexloom.translation.inspection.sentence_scoring import compute_sentence_probability
from lexloom.web.commands import EditTranslatorCommand
from lexloom.web.dependencies import AppStore, PathId, ReadSession, ViewerAccess
from lexloom.web.fields import PastedText, SideField
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.route_support.translation import build_direction_context, build_status_context
from lexloom.web.route_support.uploads import UploadRoute

router = APIRouter(prefix="/projects/{project_id}/translate/language-model", route_class=UploadRoute)


@router.get("")
def show_language_model(
    request: Request, store: AppStore, session: ReadSession, access: ViewerAccess, side: Side = "source"
) -> Response:
    return render_template(
        request,
        "translation/language_model.html",
        texts=monolingual_texts.list_texts(session, access.project.id, get_opposite_side(side)),
        **build_status_context(store, session, access, side),
    )


@router.post("")
def show_fluency(
    request: Request,
    store: AppStore,
    session: ReadSession,
    access: ViewerAccess,
    side: SideField,
    text: Annotated[str, Form(max_length=MAX_TRANSLATION_INPUT_CHARACTERS)] = "",
) -> Response:
    fluency = compute_sentence_probability(models.open_model(store, session, access.project.id, side), text)
    return render_template(
        request, "translation/fluency.html", fluency=fluency, **build_direction_context(access, side)
    )


@router.post("/texts")
def add_text(
    request: Request,
    command: EditTranslatorCommand,
    side: SideField,
    pasted: Annotated[PastedText, Form()] = "",
    file: UploadFile | None = None,
) -> Response:
    name, text = "Pasted text", pasted
    if file and file.filename:
        name, text = file.filename, f"{monolingual_texts.read_plain_text(file.file, file.filename)}\n{pasted}"
    project_id, author_id = command.project_id, command.user_id
    record = monolingual_texts.build_text_record(
        project_id=project_id, author_id=author_id, side=get_opposite_side(side), name=name, text=text
    )
    command.run(monolingual_texts.add_text, record, train=True)
    return build_redirect(request, f"/projects/{project_id}/translate/language-model?side={side}")


@router.post("/texts/{text_id}")
def set_text_removed(
    request: Request, command: EditTranslatorCommand, text_id: PathId, removed: Annotated[bool, Form()]
) -> Response:
    record = command.run(monolingual_texts.set_removed, text_id, removed)
    return build_redirect(
        request, f"/projects/{command.project_id}/translate/language-model?side={get_opposite_side(record.side)}"
    )
