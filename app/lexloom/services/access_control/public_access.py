"""Anonymous read access to a project's published lexicon, by a secret URL key."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.common.errors import NotFoundError
from lexloom.services.access_control.accounts import generate_secret
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.access_control.revisions import check_revision
from lexloom.services.access_control.swap_guard import check_not_swapping
from lexloom.storage.tables.projects import Project


def set_published(context: CommandContext, published: bool, expected_key: str | None = None) -> Project:
    """Unpublishing discards the key, so publishing again gives a new URL."""
    project = context.project
    if project.public_key and not published:
        message = "Someone has published the lexicon at a new address, so nothing was changed. Reload the page."
        check_revision(expected_key, project.public_key, message)
    project.public_key = (project.public_key or generate_secret()[:24]) if published else None
    return project


def get_published_project(session: Session, key: str) -> Project:
    if not (project := session.scalar(select(Project).where(Project.public_key == key, Project.deleted_at.is_(None)))):
        raise NotFoundError("No lexicon is published at this address. Its owners may have closed it.")
    check_not_swapping(project)
    return project
