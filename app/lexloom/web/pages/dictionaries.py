"""Importing dictionaries and lexicon files, and each import's report."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from lexloom.services.lexicon.exchange.dictionaries import get_dictionary, list_dictionaries
from lexloom.web.api.dictionaries import ImportForm, start_import
from lexloom.web.commands import ImportDictionariesCommand
from lexloom.web.dependencies import PathId, ReadSession, ViewerAccess
from lexloom.web.rendering import render_template
from lexloom.web.route_support.lexicon_preloading import PRELOAD_LEXICON
from lexloom.web.route_support.uploads import UploadRoute

router = APIRouter(prefix="/projects/{project_id}/dictionaries", route_class=UploadRoute)


@router.get("")
def show_dictionaries(request: Request, session: ReadSession, access: ViewerAccess) -> Response:
    return render_template(
        request, "lexicon/dictionaries.html", dictionary_imports=list_dictionaries(session, access.project.id)
    )


@router.post("")
def upload_dictionary(
    request: Request, command: ImportDictionariesCommand, form: Annotated[ImportForm, Form()]
) -> Response:
    return render_template(request, "lexicon/job_progress.html", job=start_import(command, form))


@router.get("/{dictionary_id}", dependencies=[PRELOAD_LEXICON])
def show_import_report(request: Request, session: ReadSession, access: ViewerAccess, dictionary_id: PathId) -> Response:
    dictionary_import = get_dictionary(session, access.project.id, dictionary_id)
    return render_template(
        request, "lexicon/import_report.html", report=dictionary_import.report, **dictionary_import._asdict()
    )
