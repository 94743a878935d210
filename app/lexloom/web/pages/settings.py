"""A project's name, languages and alignment settings."""

from datetime import timedelta
from typing import Annotated, Any, get_args

from babel.dates import format_timedelta
from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel
from sqlalchemy.orm import Session

from lexloom.alignment.encoder import models
from lexloom.alignment.method_descriptions import METHOD_DESCRIPTIONS
from lexloom.alignment.method_names import AlignmentMethod, Symmetrization
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.alignment_runs.settings import AlignmentChoices, get_alignment_choices, set_alignment_choices
from lexloom.services.corpus.current_run import get_lexicon_run, request_alignment
from lexloom.services.corpus.pairs import count_pairs, estimate_character_count
from lexloom.services.projects.management import update_project
from lexloom.storage.tables.projects import Project
from lexloom.web.api.projects import ProjectIn
from lexloom.web.commands import (
    ChangeSettingsCommand,
)
from lexloom.web.dependencies import ReadSession, require_action
from lexloom.web.fields import PastedText, Phrase
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.route_support.form_revisions import FormRevision, encode_form_revision, merge_form

router = APIRouter(prefix="/projects/{project_id}/settings")


_FIELD_LABELS = frozendict(
    name="the name",
    source_lang="the language of the headwords",
    target_lang="the language of the translations",
    method="the method",
    symmetrisation="the joining of the two directions",
    skip_stop_words="whether stop words are linked",
    source_stop_words="the first list of stop words",
    target_stop_words="the second list of stop words",
    use_encoder="whether the encoder is used",
    encoder="the encoder",
)


class DetailsForm(ProjectIn):
    revision: FormRevision = ""


class AlignmentForm(BaseModel):
    revision: FormRevision = ""
    method: AlignmentMethod
    symmetrisation: Symmetrization
    skip_stop_words: bool = False
    source_stop_words: PastedText = ""
    target_stop_words: PastedText = ""
    use_encoder: bool = False
    encoder: Phrase = models.DEFAULT_ENCODER


@router.get("")
def show_settings(
    request: Request, session: ReadSession, access: Annotated[ProjectAccess, require_action("change_settings")]
) -> Response:
    alignment_fields = _load_alignment_fields(session, access.project)
    encoding_seconds = models.estimate_encoding_seconds(estimate_character_count(session, access.project.id))
    return render_template(
        request,
        "projects/settings.html",
        settings=get_alignment_choices(access.project),
        methods=METHOD_DESCRIPTIONS,
        symmetrizations=get_args(Symmetrization),
        stop_words=(alignment_fields["source_stop_words"], alignment_fields["target_stop_words"]),
        encoders=models,
        encoding_time=format_timedelta(timedelta(seconds=encoding_seconds), threshold=1.5, locale="en"),
        details_revision=encode_form_revision(_get_detail_fields(access.project)),
        alignment_revision=encode_form_revision(alignment_fields),
    )


@router.post("/name")
def submit_project_details(
    request: Request, command: ChangeSettingsCommand, form: Annotated[DetailsForm, Form()]
) -> Response:
    command.run(_save_details, form)
    return build_redirect(request, f"/projects/{command.project_id}")


@router.post("/alignment")
def submit_alignment_settings(
    request: Request, command: ChangeSettingsCommand, form: Annotated[AlignmentForm, Form()]
) -> Response:
    command.run(_save_alignment_settings, form)
    return build_redirect(request, f"/projects/{command.project_id}")


def _get_detail_fields(project: Project) -> dict[str, Any]:
    return {"name": project.custom_name, "source_lang": project.source_name, "target_lang": project.target_name}


def _save_details(context: CommandContext, form: DetailsForm) -> None:
    fields = merge_form(form.revision, form.model_dump(), _get_detail_fields(context.project), _FIELD_LABELS)
    update_project(context, **fields)


def _load_alignment_fields(session: Session, project: Project) -> dict[str, Any]:
    choices, run = get_alignment_choices(project), get_lexicon_run(session, project.id)
    source_words, target_words = choices.stop_words or (run.stop_words if run else ([], []))
    return {
        "method": choices.method,
        "symmetrisation": choices.symmetrisation,
        "skip_stop_words": choices.skip_stop_words,
        "source_stop_words": " ".join(source_words).split(),
        "target_stop_words": " ".join(target_words).split(),
        "use_encoder": bool(choices.encoder),
        "encoder": choices.encoder or models.DEFAULT_ENCODER,
    }


def _save_alignment_settings(context: CommandContext, form: AlignmentForm) -> None:
    session, project = context.session, context.project
    submitted_lists = {
        "source_stop_words": form.source_stop_words.split(),
        "target_stop_words": form.target_stop_words.split(),
    }
    current_fields = _load_alignment_fields(session, project)
    fields = merge_form(form.revision, form.model_dump() | submitted_lists, current_fields, _FIELD_LABELS)
    stop_words, run = (fields["source_stop_words"], fields["target_stop_words"]), get_lexicon_run(session, project.id)
    # Unedited lists are stored as None, so each run infers them from the corpus again.
    is_edited = any(stop_words) and not (run and list(stop_words) == run.stop_words)
    choices = AlignmentChoices(
        method=fields["method"],
        symmetrisation=fields["symmetrisation"],
        skip_stop_words=fields["skip_stop_words"],
        stop_words=stop_words if is_edited else None,
        encoder=fields["encoder"] if fields["use_encoder"] else None,
    )
    set_alignment_choices(context, choices)
    if count_pairs(session, project.id):
        request_alignment(session, project_id=project.id, author_id=context.user_id)
