"""Undo and redo changes to imports, bans, monolingual texts and the project's settings."""

from sqlalchemy.orm import Session

from lexloom.services.change_log.field_changes import ResolvedField, resolve_field_changes
from lexloom.services.change_log.reversals import FieldOutcome, Reversal, ReversalHandler, ReversalReport
from lexloom.services.corpus.current_run import request_alignment
from lexloom.services.corpus.pairs import has_pairs
from lexloom.services.profiles.requested_profiles import request_profile_update
from lexloom.services.projects.import_removal import update_removal_time
from lexloom.services.projects.language_swap import submit_swap_job
from lexloom.services.translation.bans import format_ban
from lexloom.services.translation.models import request_retraining
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.pairs import Import
from lexloom.storage.tables.translation import BannedPhrase, MonolingualText

_PROJECT_FIELD_LABELS = frozendict(
    custom_name="name",
    languages="languages",
    alignment_settings="alignment settings",
    source_profile_settings="profile of the first language",
    target_profile_settings="profile of the second language",
    orientation="order of the languages (a job then swaps the text)",
)


def _apply_reversal(session: Session, reversal: Reversal, plan: None, changeset: Changeset) -> ReversalReport:
    report, changed_fields = ReversalReport(), set()
    for resolved in resolve_field_changes(session, reversal):
        is_changed = getattr(resolved.row, resolved.field) != resolved.value
        outcome = _describe_field(resolved, is_changed)
        if not is_changed:
            reason = "" if resolved.later_changeset_id else "Other changes leave it as it is."
            report.unchanged.append(outcome._replace(later_changeset_id=resolved.later_changeset_id, reason=reason))
            continue
        setattr(resolved.row, resolved.field, resolved.value)
        if isinstance(resolved.row, Import):
            update_removal_time(resolved.row)
        report.changed.append(outcome)
        changed_fields.add(resolved.field)
    project_id, author_id = reversal.project_id, reversal.author_id
    has_new_settings = changed_fields & {"languages", "alignment_settings"}
    if "state" in changed_fields or (has_new_settings and has_pairs(session, project_id)):
        request_alignment(session, project_id=project_id, author_id=author_id)
    if changed_fields & {"state", "is_removed", "languages"}:
        request_retraining(session, project_id=project_id, author_id=author_id)
    if changed_fields & {"source_profile_settings", "target_profile_settings"}:
        request_profile_update(session, project_id=project_id, author_id=author_id)
    if "orientation" in changed_fields:
        submit_swap_job(session, project_id, author_id)
    session.flush()
    return report


def _describe_field(resolved: ResolvedField, is_changed: bool) -> FieldOutcome:
    """The label of a two-valued field gives its value after the reversal."""
    prefix = "" if is_changed else "still "
    match row := resolved.row:
        case Import():
            state = "in the project" if resolved.value == "published" else "removed"
            return FieldOutcome(f"Import “{row.name}”", prefix + state, f"/imports/{row.id}")
        case BannedPhrase():
            state = "allowed" if resolved.value else "banned"
            return FieldOutcome(f"Phrase {format_ban(row)}", prefix + state, "/phrases/banned")
        case MonolingualText():
            state = "removed" if resolved.value else "in use"
            return FieldOutcome(f"Language-model text “{row.name}”", prefix + state, "/translate/language-model")
    return FieldOutcome("Project", _PROJECT_FIELD_LABELS[resolved.field], "/settings")


REVERSAL_HANDLER = ReversalHandler(
    needs_job=lambda session, reversal: False, plan=lambda store, reversal: None, apply=_apply_reversal
)
