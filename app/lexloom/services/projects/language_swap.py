"""Swap a project's source and target sides.

A request, an undo or a redo only sets `Project.orientation`. A job then rewrites the rows in short transactions, each
with a checkpoint, so it resumes after a crash. The project is unavailable meanwhile: nobody sees a partial swap.
"""

from array import array
from typing import Any

from sqlalchemy import Connection, Integer, Table, bindparam, delete, literal_column, select, update
from sqlalchemy.orm import Session, make_transient, undefer

from lexloom.common.errors import ConflictError
from lexloom.common.progress import ProgressCallback, scale_progress
from lexloom.common.sides import get_opposite_side
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.change_log.changesets import ensure_changeset
from lexloom.services.change_log.field_changes import record_field_change
from lexloom.services.corpus.current_run import request_alignment
from lexloom.services.corpus.pair_search import swap_indexed_sides
from lexloom.services.corpus.pairs import has_pairs
from lexloom.services.jobs.job_queue import SWAP_JOB_KIND, list_unfinished_jobs, submit_job
from lexloom.services.projects.mirroring import MIRROR_STEPS, mirror_alignment_settings
from lexloom.services.translation.models import request_training
from lexloom.storage.batch_deletion import delete_with_children
from lexloom.storage.database import Store, iter_batches
from lexloom.storage.project_scope import build_project_filter
from lexloom.storage.tables.base import Base
from lexloom.storage.tables.evaluation import Comparison
from lexloom.storage.tables.jobs import Job
from lexloom.storage.tables.projects import Project, Swap
from lexloom.storage.tables.runs import AlignmentRun
from lexloom.storage.tables.translation import TranslationModel, TranslationQuality

_ROWS_PER_BATCH = 250
_ROWID = literal_column("rowid", Integer)


def request_swap(context: CommandContext, *, keep_languages: bool) -> Job:
    """Move each side's text to the other side: with its language, or, if `keep_languages`, to the other language."""
    project = context.project
    if get_pending_swap(project):
        raise ConflictError("A swap of this project's languages has not finished yet.")
    if keep_languages:
        swap, summary = Swap.TEXT, f"Swapped the text under {project.source_name} and {project.target_name}"
    else:
        swap = Swap.TEXT | Swap.LANGUAGES
        summary = f"Made {project.target_name} the language of the headwords, in place of {project.source_name}"
    changeset, before = ensure_changeset(context, "project", summary), project.orientation
    record_field_change(context.session, changeset, project, "orientation", before=before, after=int(before ^ swap))
    return submit_swap_job(context.session, project.id, context.user_id)


def resume_swap(context: CommandContext) -> None:
    """Queue the job again if it failed, or if the project was archived before it ran."""
    if get_pending_swap(context.project) and not has_swap_job(context.session, context.project_id):
        submit_swap_job(context.session, context.project_id, context.user_id)


def get_pending_swap(project: Project) -> Swap:
    return Swap(project.orientation ^ project.stored_orientation)


def has_swap_job(session: Session, project_id: int) -> bool:
    return any(job.kind == SWAP_JOB_KIND for job in list_unfinished_jobs(session, project_id))


def submit_swap_job(session: Session, project_id: int, author_id: int) -> Job:
    title = "Swapping the languages"
    return submit_job(session, project_id=project_id, author_id=author_id, kind=SWAP_JOB_KIND, title=title)


def begin_swap(session: Session, project: Project) -> bool:
    """Make the project unavailable. Return False if it has queued jobs: their payloads refer to the present sides."""
    if project.swap_checkpoint is None:
        if any(job.state == "queued" for job in list_unfinished_jobs(session, project.id)):
            return False
        project.swap_checkpoint, project.swap_count = [0, 0], project.swap_count + 1
    return True


def mirror_rows(store: Store, project: Project, progress: ProgressCallback) -> None:
    """Rewrite the rows after `project.swap_checkpoint`."""
    assert project.swap_checkpoint
    swap, (first_index, last_rowid) = get_pending_swap(project), project.swap_checkpoint
    for index in range(first_index, len(MIRROR_STEPS)):
        if MIRROR_STEPS[index].swap in swap:
            # The pairs take most of the time.
            step_progress = scale_progress(progress, 0.9, 0.9) if index else scale_progress(progress, 0, 0.9)
            _run_mirror_step(store, project.id, index, last_rowid if index == first_index else 0, step_progress)
    with store.read() as session:
        comparison_ids = session.scalars(select(Comparison.id).filter_by(project_id=project.id)).all()
    for comparison_id in comparison_ids:
        delete_with_children(store, Base.metadata.tables["comparisons"], comparison_id)


def finish_swap(context: CommandContext) -> None:
    """Make the project available, without its derived data, and queue the jobs that rebuild that."""
    session, project = context.session, context.project
    swap = get_pending_swap(project)
    has_translator = session.get(TranslationModel, (project.id, "source")) is not None
    if Swap.LANGUAGES in swap:
        project.languages = project.languages[::-1]
    if Swap.TEXT in swap:
        project.alignment_settings = mirror_alignment_settings(project.alignment_settings)
        project.stored_profiles = project.stored_profiles and project.stored_profiles[::-1]
        project.inferred_profiles = project.inferred_profiles and project.inferred_profiles[::-1]
        settings = project.source_profile_settings, project.target_profile_settings
        project.target_profile_settings, project.source_profile_settings = settings
        session.execute(update(AlignmentRun).filter_by(project_id=project.id, state="current").values(state="replaced"))
        session.execute(delete(TranslationModel).filter_by(project_id=project.id))
        _swap_tuning_results(session, project.id)
    project.stored_orientation, project.swap_checkpoint = project.orientation, None
    project.swap_count += 1
    if has_pairs(session, project.id):
        request_alignment(session, project_id=project.id, author_id=context.user_id)
        if has_translator:
            request_training(session, project_id=project.id, author_id=context.user_id)


def _run_mirror_step(store: Store, project_id: int, index: int, last_rowid: int, progress: ProgressCallback) -> None:
    step = MIRROR_STEPS[index]
    table = Base.metadata.tables[step.table_name]
    project_filter = build_project_filter(table, project_id)
    assert project_filter is not None
    with store.read() as session:
        rowid_query = select(_ROWID).select_from(table).where(project_filter, last_rowid < _ROWID).order_by(_ROWID)
        rowids = array("q", session.connection().scalars(rowid_query))
    row_query = select(_ROWID.label("row_number"), table, *step.extra_columns)
    for batch_index, batch in enumerate(iter_batches(rowids, _ROWS_PER_BATCH)):
        progress("Swapping the sides", batch_index * _ROWS_PER_BATCH / len(rowids))
        with store.read() as session:
            rows = session.connection().execute(row_query.where(_ROWID.in_(batch))).mappings().all()
        updates = [{**values, "row_number": row["row_number"]} for row in rows if (values := step.mirror_row({**row}))]
        with store.write_batch() as connection:
            _update_rows(connection, table, updates)
            connection.execute(update(Project).filter_by(id=project_id).values(swap_checkpoint=[index, batch[-1]]))


def _update_rows(connection: Connection, table: Table, updates: list[dict[str, Any]]) -> None:
    if updates:
        connection.execute(update(table).where(bindparam("row_number") == _ROWID), updates)
        if table.name == "pairs":
            swap_indexed_sides(connection, [values["row_number"] for values in updates])


def _swap_tuning_results(session: Session, project_id: int) -> None:
    """`side` is part of the primary key, so the rows are deleted and inserted again."""
    query = select(TranslationQuality).filter_by(project_id=project_id).options(undefer(TranslationQuality.outputs))
    results = session.scalars(query).all()
    for result in results:
        make_transient(result)
        result.side = get_opposite_side(result.side)
    session.execute(delete(TranslationQuality).filter_by(project_id=project_id))
    session.add_all(results)
