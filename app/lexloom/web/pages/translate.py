"""Interactive translation and file translation."""

from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Depends, Form, Query, Request, Response, UploadFile

from lexloom.common.limits import MAX_TRANSLATION_INPUT_CHARACTERS
from lexloom.common.sides import Side
from lexloom.services.translation import files, models, passages, phrases, translation_memory
from lexloom.web.api.translation import download_translated_file
from lexloom.web.commands import EditTranslatorCommand, SaveTranslationsCommand, TranslateCommand
from lexloom.web.dependencies import AppStore, ReadSession, ViewerAccess
from lexloom.web.fields import BoxText, SavedText, SideField
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.route_support.translation import build_direction_context, build_status_context

router = APIRouter(prefix="/projects/{project_id}/translate")
router.get("/files/{job_id}")(download_translated_file)

TokenIndex = Annotated[int, Query(ge=0, le=10_000)]

N_BEST_SIZE = 4


@router.get("")
def show_translator(
    request: Request,
    background_tasks: BackgroundTasks,
    store: AppStore,
    session: ReadSession,
    access: ViewerAccess,
    side: Side = "source",
) -> Response:
    context = build_status_context(store, session, access, side)
    if context["status"].is_ready:
        background_tasks.add_task(passages.preload_model, models.open_model(store, session, access.project.id, side))
    return render_template(request, "translation/translator.html", **context)


@router.post("")
def translate_text(
    request: Request,
    store: AppStore,
    session: ReadSession,
    access: ViewerAccess,
    side: SideField = "source",
    text: Annotated[BoxText, Form()] = "",
) -> Response:
    text, passage = text.replace("\r\n", "\n"), None
    if len(text) <= MAX_TRANSLATION_INPUT_CHARACTERS:
        passage = passages.translate_passage(store, session, access.project.id, side, text, N_BEST_SIZE)
    return render_template(
        request,
        "translation/result.html",
        text=text,
        passage=passage,
        **build_direction_context(access, side),
    )


def _parse_span(first: TokenIndex, end: TokenIndex) -> tuple[int, int]:
    return first, end


@router.get("/choices")
def list_alternatives(
    request: Request,
    store: AppStore,
    session: ReadSession,
    access: ViewerAccess,
    words: Annotated[str, Query(max_length=MAX_TRANSLATION_INPUT_CHARACTERS)],
    span: Annotated[tuple[int, int], Depends(_parse_span)],
    side: Side = "source",
) -> Response:
    model = models.open_model(store, session, access.project.id, side)
    alternatives = phrases.list_alternatives_with_examples(session, access.project.id, side, model, words, span)
    return render_template(
        request,
        "translation/alternatives.html",
        words=words,
        alternatives=alternatives,
        **build_direction_context(access, side),
    )


@router.post("/pairs")
def save_pair(
    request: Request,
    command: SaveTranslationsCommand,
    side: SideField,
    text: Annotated[SavedText, Form()] = "",
    translation: Annotated[SavedText, Form()] = "",
) -> Response:
    saved_import = command.run(translation_memory.save_translation, side=side, text=text, translation=translation)
    return render_template(request, "translation/saved.html", saved_import=saved_import)


@router.post("/train")
def start_training(command: EditTranslatorCommand) -> Response:
    command.run(models.start_training)
    return Response(status_code=204)


@router.post("/tune")
def start_tuning(command: EditTranslatorCommand) -> Response:
    command.run(models.start_tuning)
    return Response(status_code=204)


@router.get("/files")
def show_files(
    request: Request, store: AppStore, session: ReadSession, access: ViewerAccess, side: Side = "source"
) -> Response:
    return render_template(
        request,
        "translation/files.html",
        jobs=files.list_file_jobs(session, access.project.id),
        **build_status_context(store, session, access, side),
    )


@router.post("/files")
def upload_file(request: Request, command: TranslateCommand, side: SideField, file: UploadFile) -> Response:
    files.request_file_translation(command, side=side, name=file.filename or "Unnamed file", stream=file.file)
    return build_redirect(request, f"/projects/{command.project_id}/translate/files?side={side}")
