"""Make a project's stored profiles equal to the requested ones. An upgrade, a change and its undo all run this."""

from dataclasses import dataclass

from sqlalchemy.orm import Session

from lexloom.common.progress import ProgressCallback
from lexloom.common.sides import SIDES, Side
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.corpus.current_run import get_current_run
from lexloom.services.profiles.rekeying import Rekeying
from lexloom.services.profiles.requested_profiles import (
    Inference,
    build_requested_profiles,
    iter_sentence_batches,
    update_inferences,
)
from lexloom.services.translation.models import request_retraining
from lexloom.storage.database import Store
from lexloom.storage.tables.projects import Project
from lexloom.text.key_mapping import SentenceComparer
from lexloom.text.profile import LanguageProfile, ProfilePair


@dataclass(frozen=True)
class ProfileUpdate:
    project_id: int
    inferences: list[Inference]
    old: ProfilePair
    new: ProfilePair
    changes_text: bool
    """Whether any sentence gets other tokens or keys."""
    needs_run: bool
    """Whether the current run would be invalid, so that its replacement must be published in the same transaction."""

    @property
    def changes_rules(self) -> bool:
        return not all(map(LanguageProfile.has_same_words, self.old, self.new, strict=True))


def plan_profile_update(store: Store, project_id: int) -> ProfileUpdate | None:
    """Return None if the stored profiles are up to date."""
    with store.read() as session:
        project = session.get_one(Project, project_id)
        inferences = update_inferences(session, project)
        old, new = project.profiles, build_requested_profiles(project, inferences)
        if (inferences, new) == (project.inferred_profiles, old):
            return None
        changes_text = any(_changes_text(session, project_id, *item) for item in zip(SIDES, old, new, strict=True))
        has_run = get_current_run(session, project_id) is not None
    return ProfileUpdate(project_id, inferences, old, new, changes_text, needs_run=changes_text and has_run)


def plan_rekeying(store: Store, update: ProfileUpdate, progress: ProgressCallback) -> Rekeying | None:
    with store.read() as session:
        return Rekeying(session, update.project_id, update.old, update.new, progress) if update.changes_rules else None


def apply_profile_update(context: CommandContext, update: ProfileUpdate, rekeying: Rekeying | None) -> None:
    """The caller then repairs the search index and the reference keys, if the project's `has_stale_index` is set."""
    project = context.project
    project.inferred_profiles, project.stored_profiles = (
        update.inferences,
        [profile.to_json() for profile in update.new],
    )
    project.has_stale_index |= update.changes_rules
    if (rekeying and rekeying.apply_updates(context.session)) or update.needs_run:
        project.swap_count += 1
    if update.changes_text:
        request_retraining(context.session, project_id=project.id, author_id=context.user_id)
    context.session.flush()


def _changes_text(session: Session, project_id: int, side: Side, old: LanguageProfile, new: LanguageProfile) -> bool:
    if old.has_same_words(new):
        return False
    comparer = SentenceComparer(old, new)
    return any(
        None in comparer.list_unchanged_keys(batch) for batch in iter_sentence_batches(session, project_id, side)
    )
