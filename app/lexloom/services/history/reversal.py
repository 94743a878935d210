"""The entry point for every undo and redo."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial

from sqlalchemy import insert, literal, select, update
from sqlalchemy.orm import Session, aliased

from lexloom.common.errors import ConflictError
from lexloom.common.progress import ProgressCallback
from lexloom.services.access_control.commands import Command, CommandContext
from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.change_log.changesets import create_changeset, publish_changeset
from lexloom.services.change_log.reversals import Reversal, ReversalHandler, ReversalReport, StalePlanError
from lexloom.services.history.periods import Period
from lexloom.services.history.reports import store_report
from lexloom.services.history.selection import Selection, list_required_actions, select_changeset, select_period
from lexloom.services.jobs.job_queue import submit_job
from lexloom.services.lexicon.editing.reversal import REVERSAL_HANDLER as LEXICON_HANDLER
from lexloom.services.projects.reversal import REVERSAL_HANDLER as FIELD_HANDLER
from lexloom.services.review.reversal import REVERSAL_HANDLER as PAIR_HANDLER
from lexloom.storage.batch_deletion import delete_with_children
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.base import Base
from lexloom.storage.tables.changesets import Changeset, ReversalTarget
from lexloom.storage.tables.jobs import Job

HANDLERS: tuple[ReversalHandler, ...] = (FIELD_HANDLER, PAIR_HANDLER, LEXICON_HANDLER)
"""In the order of application: field changes, pairs, lexicon."""

_MAX_ATTEMPTS = 5

type Selector = Callable[[Session, ProjectAccess], Selection]
"""Runs before the plan, and again under the write lock."""


def reverse_changeset(
    command: Command, changeset_id: int, *, is_redo: bool = False, allow_job: bool = True
) -> Changeset | Job:
    """Undo or redo a changeset. Return the changeset that logs this, or a job if the change is large."""
    selector = partial(select_permitted_changeset, changeset_id=changeset_id, is_redo=is_redo)
    with command.store.read() as session:
        reversal = _build_reversal(command, selector(session, command.access))
        needs_job = allow_job and any(handler.needs_job(session, reversal) for handler in HANDLERS)
    if not needs_job:
        return run_reversal(command, selector, command.open_transaction)
    with command.open_transaction() as context:
        selector(context.session, context.access)
        return submit_job(
            context.session,
            project_id=context.project_id,
            author_id=context.user_id,
            kind="undo_step",
            title=f"{'Redoing' if is_redo else 'Undoing'} change {changeset_id}",
            payload={"changeset_id": changeset_id, "is_redo": is_redo},
        )


def request_period_undo(context: CommandContext, person_id: int, period: Period) -> Job:
    """Queue the undo of a person's changes in `period`. It is one reversal, which can itself be undone."""
    selection = select_period(context.session, context.project_id, person_id, period)
    return submit_job(
        context.session,
        project_id=context.project_id,
        author_id=context.user_id,
        kind="undo_person",
        title=f"Undoing changes by {selection.person_name}",
        payload={"person_id": person_id, "period": [timestamp.isoformat() for timestamp in period]},
    )


def select_permitted_changeset(
    session: Session, access: ProjectAccess, *, changeset_id: int, is_redo: bool
) -> Selection:
    selection = select_changeset(session, access.project.id, changeset_id, is_redo)
    for action in list_required_actions(session, access.user.id, selection.changeset_ids):
        access.require(action)
    return selection


def run_reversal(
    command: Command,
    selector: Selector,
    open_transaction: Callable[[], AbstractContextManager[CommandContext]],
    job_progress: ProgressCallback | None = None,
    on_applied: Callable[[Session, Changeset], None] | None = None,
) -> Changeset:
    """Plan outside the write lock, then apply in one transaction, in which `on_applied` also runs.

    Only a job passes `job_progress`, which lets handlers stage rows.
    """
    for _ in range(_MAX_ATTEMPTS):
        with command.store.read() as session:
            selection = selector(session, command.access)
        reversal = _build_reversal(command, selection)
        if job_progress:
            with command.store.write() as session:
                reversal = replace(reversal, staging_id=_create_log_entry(session, reversal).id, progress=job_progress)
        plans = [handler.plan(command.store, reversal) for handler in HANDLERS]
        try:
            with open_transaction() as context:
                if selector(context.session, context.access) != selection:
                    raise StalePlanError
                changeset = context.changeset = _log_reversal(context.session, reversal)
                report = ReversalReport(unchanged=list(selection.skipped))
                for handler, plan in zip(HANDLERS, plans, strict=True):
                    handler_report = handler.apply(context.session, reversal, plan, changeset)
                    report.changed += handler_report.changed
                    report.unchanged += handler_report.unchanged
                    report.orphaned += handler_report.orphaned
                store_report(changeset, selection, report)
                if on_applied:
                    on_applied(context.session, changeset)
            return changeset
        except StalePlanError:
            if reversal.staging_id:
                delete_with_children(command.store, Base.metadata.tables["changesets"], reversal.staging_id)
    raise ConflictError(f"Nothing was changed: other edits invalidated the plan {_MAX_ATTEMPTS} times. Try again.")


def _build_reversal(command: Command, selection: Selection) -> Reversal:
    return Reversal(command.project_id, command.user_id, selection.changeset_ids, selection.is_redo)


def _create_log_entry(session: Session, reversal: Reversal) -> Changeset:
    return create_changeset(
        session,
        project_id=reversal.project_id,
        author_id=reversal.author_id,
        kind="redo" if reversal.is_redo else "undo",
        summary="",
        change_count=len(reversal.changeset_ids),
        state="hidden",
    )


def _log_reversal(session: Session, reversal: Reversal) -> Changeset:
    """Set the targets' states. An earlier reversal counts as undone once it is the latest for none of its targets."""
    is_target = build_in_clause(Changeset.id, reversal.changeset_ids)
    connection = session.connection()
    connection.execute(update(Changeset).where(is_target).values(state="applied" if reversal.is_redo else "undone"))
    if reversal.staging_id:
        changeset = session.get_one(Changeset, reversal.staging_id)
    else:
        changeset = _create_log_entry(session, reversal)
    targets = select(literal(changeset.id), Changeset.id).where(is_target)
    connection.execute(insert(ReversalTarget).from_select(["reversal_id", "changeset_id"], targets))

    own, later = aliased(ReversalTarget), aliased(ReversalTarget)
    is_superseded = select(later.id).where(later.changeset_id == own.changeset_id, later.id > own.id)
    is_latest = select(own.id).where(own.reversal_id == Changeset.id, ~is_superseded.exists()).exists()
    earlier_ids = select(ReversalTarget.reversal_id).where(
        build_in_clause(ReversalTarget.changeset_id, reversal.changeset_ids)
    )
    connection.execute(update(Changeset).where(Changeset.id.in_(earlier_ids), ~is_latest).values(state="undone"))
    session.flush()
    session.expire_all()
    session.refresh(changeset)
    publish_changeset(changeset)
    session.flush()
    return changeset
