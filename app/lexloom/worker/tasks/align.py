"""Word alignment of a project, and the updates of its language profiles, on which the tokens depend."""

from lexloom.common.progress import ProgressCallback, scale_progress
from lexloom.services.alignment_runs.runs import align_pairs_incrementally, create_staged_run, publish_run
from lexloom.services.corpus.index_repair import repair_search_index
from lexloom.services.profiles.reference_keys import repair_reference_keys
from lexloom.services.profiles.updates import apply_profile_update, plan_profile_update, plan_rekeying
from lexloom.storage.tables.projects import Project
from lexloom.worker.job_context import JobContext


def run_alignment(job: JobContext) -> None:
    """Align a project and rebuild its lexicon."""
    if not _update_profiles(job):
        align_pairs_incrementally(job.store, job.project_id)
        new_run = create_staged_run(job.store, job.project_id, job.report_progress)
        with job.open_final_transaction() as context:
            publish_run(context.session, new_run)


def run_profile_update(job: JobContext) -> None:
    _update_profiles(job)


def run_new_pair_alignment(job: JobContext) -> None:
    """Align a few new pairs with the current run's saved model."""
    align_pairs_incrementally(job.store, job.project_id)


def _update_profiles(job: JobContext) -> bool:
    """Apply the requested profiles, if they differ. Return whether that included a new run. It can be repeated."""
    new_run = None
    if update := plan_profile_update(job.store, job.project_id):
        progress: ProgressCallback = scale_progress(job.report_progress, 0, 0)
        if update.needs_run:
            new_run = create_staged_run(
                job.store, job.project_id, scale_progress(job.report_progress, 0, 0.9), update.new
            )
            progress = scale_progress(job.report_progress, 0.9, 1)
        rekeying = plan_rekeying(job.store, update, progress)
        progress("Applying the language profiles", 1)
        with job.open_publishing_transaction() as context:
            apply_profile_update(context, update, rekeying)
            if new_run:
                publish_run(context.session, new_run)
    with job.store.read() as session:
        has_stale_index = session.get_one(Project, job.project_id).has_stale_index
    if has_stale_index:
        repair_reference_keys(job.store, job.project_id)
        repair_search_index(job.store, job.project_id)
        with job.store.write() as session:
            session.get_one(Project, job.project_id).has_stale_index = False
    return new_run is not None
