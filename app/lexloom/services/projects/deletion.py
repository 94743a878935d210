"""Soft deletion of projects. A manager can restore one within RETENTION_PERIOD."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from lexloom.common.errors import NotFoundError
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.access_control.permissions import list_permitted_roles
from lexloom.services.jobs.job_queue import cancel_job, is_cancellable, list_unfinished_jobs
from lexloom.storage.batch_deletion import delete_project_rows
from lexloom.storage.database import Store
from lexloom.storage.erasure import merge_search_index, request_erasure
from lexloom.storage.project_files import delete_empty_directories, sweep_project_files
from lexloom.storage.project_scope import list_project_tables
from lexloom.storage.tables.accounts import Invitation, Member
from lexloom.storage.tables.base import get_utc_now
from lexloom.storage.tables.projects import Project

RETENTION_PERIOD = timedelta(days=30)


def delete_project(context: CommandContext) -> None:
    """Also unpublishes the project and revokes its invitations, which restoring does not reverse."""
    context.project.deleted_at, context.project.public_key = get_utc_now(), None
    context.session.execute(delete(Invitation).where(Invitation.project_id == context.project_id))
    for job in filter(is_cancellable, list_unfinished_jobs(context.session, context.project_id)):
        cancel_job(context, job.id)


def list_deleted_projects(session: Session, user_id: int) -> Sequence[Project]:
    return session.scalars(_select_restorable_projects(user_id).order_by(Project.deleted_at.desc())).all()


def restore_project(session: Session, user_id: int, project_id: int) -> Project:
    if not (project := session.scalar(_select_restorable_projects(user_id).where(Project.id == project_id))):
        raise NotFoundError(f"You manage no such project that was deleted in the last {RETENTION_PERIOD.days} days.")
    project.deleted_at = None
    return project


def purge_expired_projects(store: Store) -> None:
    with store.read() as session:
        expired_ids = session.scalars(
            select(Project.id).where(Project.deleted_at < get_utc_now() - RETENTION_PERIOD)
        ).all()
    for project_id in expired_ids:
        request_erasure(store)
        delete_project_rows(store, project_id, list_project_tables())
        with store.write() as session:
            session.execute(delete(Project).where(Project.id == project_id))
        sweep_project_files(store)
        delete_empty_directories(store.data_directory, str(project_id))
    if expired_ids:
        merge_search_index(store)
        store.truncate_wal()


def _select_restorable_projects(user_id: int) -> Select:
    is_permitted = Member.role.in_(list_permitted_roles("delete_project"))
    query = select(Project).join(Member).where(Member.user_id == user_id, is_permitted)
    return query.where(Project.deleted_at >= get_utc_now() - RETENTION_PERIOD)
