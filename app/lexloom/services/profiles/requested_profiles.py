"""The profiles that a project should have: those inferred from its text, with a manager's overrides."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from lexloom.common.sides import SIDES, Side, order_by_side
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.change_log.changesets import ensure_changeset
from lexloom.services.change_log.field_changes import record_field_change
from lexloom.services.corpus.pairs import build_visible_pair_filter
from lexloom.services.jobs.job_queue import submit_job
from lexloom.services.lexicon.repository.alphabets import load_alphabet, set_alphabet
from lexloom.storage.database import BATCH_ROWS
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.entries import CategoryAssignment, EntryVersion, FamilyAssignment, Verdict
from lexloom.storage.tables.jobs import Job
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.reviews import Review
from lexloom.storage.tables.translation import BannedPhrase
from lexloom.text.key_mapping import Sentence
from lexloom.text.profile import LanguageProfile, ProfilePair
from lexloom.text.profile_files import ProfileSettings, build_profile
from lexloom.text.profile_inference import infer_profile, select_sample_indices

_SUMMARY_PREFIX = "Changed the language profile of "

type Inference = dict[str, Any]
"""One item of `Project.inferred_profiles`."""


def initialize_profiles(project: Project) -> None:
    """Give a new project the profiles that follow from its language tags alone."""
    project.inferred_profiles = [_build_inference([], tag) for tag, _ in project.languages]
    project.stored_profiles = [inference["profile"] for inference in project.inferred_profiles]


def load_requested_profile(session: Session, project: Project, side: Side) -> LanguageProfile:
    """Return the profile that a manager sees and edits, with its alphabet. A job may still have to apply it."""
    profile = build_profile(_get_settings(project, side), _load_inferred_profile(session, project, side))
    return replace(profile, alphabet=load_alphabet(session, project, side))


def has_pending_profiles(project: Project) -> bool:
    """Whether the stored tokens and keys are still those of other profiles than the requested ones."""
    if not project.inferred_profiles:
        return True
    requested_profiles = build_requested_profiles(project, project.inferred_profiles)
    return not all(map(LanguageProfile.has_same_words, requested_profiles, project.profiles, strict=True))


def change_profile(context: CommandContext, side: Side, settings: ProfileSettings) -> Job | None:
    """Set some fields of a profile, as one changeset. Return the job that applies them, unless no word rule changed."""
    context.access.require("change_settings")
    session, project = context.session, context.project
    current = load_requested_profile(session, project, side)
    requested = build_changed_profile(session, project, side, current, settings)
    if requested == current:
        return None
    language = order_by_side(side, project.source_name, project.target_name)[0]
    changeset = ensure_changeset(context, "project", _SUMMARY_PREFIX + language)
    set_alphabet(context, side, requested.alphabet)
    if requested.has_same_words(current):
        return None
    before, current_values = _get_settings(project, side), current.to_json() | {"alphabet": requested.alphabet}
    after = before | {name: value for name, value in requested.to_json().items() if value != current_values[name]}
    record_field_change(session, changeset, project, f"{side}_profile_settings", before=before, after=after)
    return request_profile_update(session, project_id=project.id, author_id=context.user_id)


def list_profile_changeset_ids(session: Session, project_id: int, limit: int) -> list[int]:
    """Return the latest changes of either profile, newest first."""
    query = select(Changeset.id).filter_by(project_id=project_id, kind="project")
    query = query.where(Changeset.summary.startswith(_SUMMARY_PREFIX), Changeset.state != "hidden")
    return list(session.scalars(query.order_by(Changeset.id.desc()).limit(limit)))


def build_changed_profile(
    session: Session, project: Project, side: Side, current: LanguageProfile, settings: ProfileSettings
) -> LanguageProfile:
    """Return `current` with `settings`. If the apostrophe becomes a letter, its marked words are inferred."""
    profile = build_profile(settings, current)
    if profile.has_letter_apostrophe and not current.has_letter_apostrophe and not profile.marked_words:
        inferred = infer_profile(load_sample_texts(session, project.id, side), settings={"letter_marks": ["'"]})
        return replace(profile, marked_words=inferred.marked_words)
    return profile


def request_profile_update(session: Session, *, project_id: int, author_id: int) -> Job:
    """Queue a job that applies the requested profiles, and aligns again if they change any word."""
    title = "Applying the language profiles"
    return submit_job(session, project_id=project_id, author_id=author_id, kind="update_profiles", title=title)


def infer_project_profile(session: Session, project: Project, side: Side) -> LanguageProfile:
    """Return what the present text suggests, without the overrides."""
    return infer_profile(load_sample_texts(session, project.id, side), project.languages[SIDES.index(side)][0])


def update_inferences(session: Session, project: Project) -> list[Inference]:
    """Infer from the present text, unless people's work rests on an inference from text in the same language."""
    has_manual_work = _has_manual_work(session, project.id)
    inferences = []
    for side, (tag, _), stored in zip(SIDES, project.languages, project.inferred_profiles or (None, None), strict=True):
        is_fixed = stored and stored["tag"] == tag and stored["had_text"] and has_manual_work
        inferences.append(
            stored if stored and is_fixed else _build_inference(load_sample_texts(session, project.id, side), tag)
        )
    return inferences


def build_requested_profiles(project: Project, inferences: list[Inference]) -> ProfilePair:
    source, target = (
        build_profile(inference["profile"] | _get_settings(project, side))
        for side, inference in zip(SIDES, inferences, strict=True)
    )
    return source, target


def load_sample_texts(session: Session, project_id: int, side: Side) -> list[str]:
    id_query = select(Pair.id).where(build_visible_pair_filter(project_id)).order_by(Pair.id)
    pair_ids = session.connection().scalars(id_query).all()
    is_sampled = build_in_clause(Pair.id, [pair_ids[index] for index in select_sample_indices(len(pair_ids))])
    return list(session.scalars(select(getattr(Pair, side)).where(is_sampled).order_by(Pair.id)))


def iter_sentence_batches(session: Session, project_id: int, side: Side) -> Iterator[list[Sentence]]:
    query = select(getattr(Pair, side), getattr(Pair, f"{side}_spans")).where(build_visible_pair_filter(project_id))
    with session.connection().execute(query.order_by(Pair.id)) as rows:
        for batch in rows.partitions(BATCH_ROWS):
            yield [(text, spans) for text, spans in batch]


def _get_settings(project: Project, side: Side) -> dict[str, Any]:
    return order_by_side(side, project.source_profile_settings, project.target_profile_settings)[0]


def _load_inferred_profile(session: Session, project: Project, side: Side) -> LanguageProfile:
    if project.inferred_profiles:
        return build_profile(project.inferred_profiles[SIDES.index(side)]["profile"])
    return infer_project_profile(session, project, side)


def _build_inference(texts: list[str], tag: str) -> Inference:
    return {"tag": tag, "had_text": bool(texts), "profile": infer_profile(texts, tag).to_json()}


def _has_manual_work(session: Session, project_id: int) -> bool:
    conditions = [
        table.project_id == project_id
        for table in (Review, Verdict, FamilyAssignment, CategoryAssignment, BannedPhrase)
    ]
    conditions.append((EntryVersion.project_id == project_id) & ~EntryVersion.is_reference)
    return any(session.scalar(select(exists().where(condition))) for condition in conditions)
