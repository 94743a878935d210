"""The page on which a manager reads, previews and changes a language's profile."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from lexloom.common.errors import ConflictError, InputError
from lexloom.common.sides import Side
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.history.activity import load_history_entries
from lexloom.services.profiles.collisions import count_collisions
from lexloom.services.profiles.previews import list_profile_examples, preview_profile_change
from lexloom.services.profiles.requested_profiles import (
    change_profile,
    has_pending_profiles,
    infer_project_profile,
    list_profile_changeset_ids,
    load_requested_profile,
)
from lexloom.web.api.profiles import download_profile
from lexloom.web.commands import ChangeSettingsCommand
from lexloom.web.dependencies import ReadSession, require_action
from lexloom.web.rendering import build_redirect, render_template
from lexloom.web.route_support.form_revisions import encode_form_revision
from lexloom.web.route_support.profile_form import FIELD_LABELS, ProfileForm, parse_profile_form, to_form_fields

router = APIRouter(prefix="/projects/{project_id}/settings/profile")
router.get("/export")(download_profile)

_MAX_LISTED_CHANGES = 5

SettingsAccess = Annotated[ProjectAccess, require_action("change_settings")]


@router.get("")
def show_profile(
    request: Request, session: ReadSession, access: SettingsAccess, side: Side = "source", suggested: bool = False
) -> Response:
    """With `suggested`, the form is filled with the profile that the text suggests."""
    project = access.project
    if "hx-request" in request.headers:
        # After the job, only a page that is loaded in full has the project's new `swap_count` and can save.
        return build_redirect(request, f"{request.url.path}?side={side}")
    profile = load_requested_profile(session, project, side)
    shown = replace(infer_project_profile(session, project, side), alphabet=profile.alphabet) if suggested else profile
    changeset_ids = list_profile_changeset_ids(session, project.id, _MAX_LISTED_CHANGES)
    entries = load_history_entries(session, project.id, changeset_ids)
    return render_template(
        request,
        "projects/profile.html",
        side=side,
        fields=to_form_fields(shown),
        revision=encode_form_revision(to_form_fields(profile)),
        is_suggested=suggested,
        examples=list_profile_examples(session, project, side),
        is_pending=has_pending_profiles(project),
        collision_count=count_collisions(session, project),
        entries=[entries[changeset_id] for changeset_id in changeset_ids],
    )


@router.post("/preview")
def preview_profile_form(
    request: Request, session: ReadSession, access: SettingsAccess, form: Annotated[ProfileForm, Form()]
) -> Response:
    """An error is shown in place of the preview, because the form is sent while the person types."""
    current = load_requested_profile(session, access.project, form.side)
    try:
        preview = preview_profile_change(session, access.project, form.side, parse_profile_form(form, current))
    except (InputError, ConflictError) as error:
        return render_template(request, "projects/profile_preview.html", error=str(error), side=form.side)
    old_fields, new_fields = to_form_fields(current), to_form_fields(preview.profile)
    return render_template(
        request,
        "projects/profile_preview.html",
        error="",
        side=form.side,
        form=form,
        preview=preview,
        changed_labels=[label for name, label in FIELD_LABELS.items() if old_fields[name] != new_fields[name]],
        changes_rules=not current.has_same_words(preview.profile),
    )


@router.post("")
def submit_profile(request: Request, command: ChangeSettingsCommand, form: Annotated[ProfileForm, Form()]) -> Response:
    command.run(_save_profile, form)
    return build_redirect(request, f"/projects/{command.project_id}/settings/profile?side={form.side}")


def _save_profile(context: CommandContext, form: ProfileForm) -> None:
    current = load_requested_profile(context.session, context.project, form.side)
    change_profile(context, form.side, parse_profile_form(form, current))
