"""A project's status, including whether it should be aligned again."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lexloom.services.corpus.current_run import get_current_run, get_lexicon_run
from lexloom.services.corpus.pairs import count_pairs
from lexloom.services.jobs.job_queue import list_unfinished_jobs
from lexloom.services.profiles.requested_profiles import has_pending_profiles
from lexloom.services.review.reviewed_pairs import count_approved_pairs
from lexloom.storage.tables.entries import LexiconChange
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.runs import AlignmentRun
from lexloom.text.tokenizer import TOKENIZER_VERSION

MIN_CORRECTIONS_TO_REALIGN = 10


@dataclass(frozen=True)
class ProjectStatus:
    run: AlignmentRun | None
    is_busy: bool
    pairs: int
    approved_pairs: int
    new_corrections: int
    new_lexicon_changes: int
    has_removed_text: bool
    """The run includes a removed import, so its suggestions are withheld."""
    has_pending_profiles: bool
    """The job that applies the language profiles was cancelled, or has not finished."""

    @property
    def should_realign(self) -> bool:
        if self.is_busy or not self.run:
            return False
        return (
            self.has_removed_text
            or self.has_pending_profiles
            or self.new_corrections >= MIN_CORRECTIONS_TO_REALIGN
            or self.run.tokeniser_version != TOKENIZER_VERSION
        )


def get_project_status(session: Session, project_id: int) -> ProjectStatus:
    run, approved_count = get_current_run(session, project_id), count_approved_pairs(session, project_id)
    change_query = select(func.count()).where(LexiconChange.project_id == project_id, LexiconChange.state != "hidden")
    return ProjectStatus(
        run=run,
        has_pending_profiles=has_pending_profiles(session.get_one(Project, project_id)),
        is_busy=any(job.kind in ("align", "import_text") for job in list_unfinished_jobs(session, project_id)),
        pairs=count_pairs(session, project_id),
        approved_pairs=approved_count,
        new_corrections=max(0, approved_count - run.correction_count) if run else 0,
        new_lexicon_changes=session.scalar(change_query.where(LexiconChange.created_at > run.created_at)) or 0
        if run
        else 0,
        has_removed_text=bool(run) and not get_lexicon_run(session, project_id),
    )
