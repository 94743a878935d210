"""Read the language profiles of a project's stored tokens and keys."""

from sqlalchemy.orm import Session

from lexloom.storage.tables.projects import Project
from lexloom.text.profile import ProfilePair


def load_profiles(session: Session, project_id: int) -> ProfilePair:
    """Read the tokens, keys and machine links in the same session: one transaction changes them with the profiles."""
    return session.get_one(Project, project_id).profiles
