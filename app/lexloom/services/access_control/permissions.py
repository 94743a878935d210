"""The permission matrix: which role may perform which action in a project."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from lexloom.common.errors import ForbiddenError, NotFoundError
from lexloom.storage.tables.accounts import Member, Role, User
from lexloom.storage.tables.projects import Project

ROLES: tuple[Role, ...] = get_args(Role)
"""In ascending order: a role has every permission of those before it."""

Action = Literal[
    "read_project",
    "translate",
    "cancel_own_jobs",
    "edit_pairs",
    "import_links",
    "edit_lexicon",
    "import_dictionaries",
    "edit_translator",
    "save_translations",
    "run_alignment",
    "compare_methods",
    "undo_own_changes",
    "undo_others_changes",
    "cancel_others_jobs",
    "manage_text",
    "remove_gold_files",
    "change_settings",
    "manage_team",
    "read_activity",
    "publish_lexicon",
    "export_archive",
    "delete_project",
]


class Permission(NamedTuple):
    min_role: Role
    description: str
    """A verb phrase, for error messages and the manual's table."""


PERMISSIONS: frozendict[Action, Permission] = frozendict(
    {
        "read_project": Permission("viewer", "read, search and download"),
        "translate": Permission("viewer", "translate text and files"),
        "cancel_own_jobs": Permission("viewer", "cancel their own jobs"),
        "edit_pairs": Permission("annotator", "correct, approve and exclude pairs"),
        "import_links": Permission("annotator", "import links for existing pairs"),
        "edit_lexicon": Permission("annotator", "edit the lexicon"),
        "import_dictionaries": Permission("annotator", "import dictionaries"),
        "edit_translator": Permission("annotator", "build the translator, ban phrases and edit language-model texts"),
        "save_translations": Permission("annotator", "save a corrected translation as a pair"),
        "run_alignment": Permission("annotator", "start an alignment"),
        "compare_methods": Permission("annotator", "add gold files and compare methods"),
        "undo_own_changes": Permission("annotator", "undo and redo their own changes"),
        "undo_others_changes": Permission("manager", "reverse another person's change or undo"),
        "cancel_others_jobs": Permission("manager", "cancel another person's job"),
        "manage_text": Permission("manager", "add, remove and restore text"),
        "remove_gold_files": Permission("manager", "remove gold files"),
        "change_settings": Permission("manager", "change the settings"),
        "manage_team": Permission("manager", "manage members, invitations and batches"),
        "read_activity": Permission("manager", "see how much each person did"),
        "publish_lexicon": Permission("manager", "publish the lexicon"),
        "export_archive": Permission("manager", "download the archive"),
        "delete_project": Permission("manager", "delete and restore the project"),
    }
)

_ACCESS_QUERY = (
    select(Project, Member.role)
    .join(Member)
    .where(Project.id == bindparam("project_id"), Member.user_id == bindparam("user_id"), Project.deleted_at.is_(None))
)


def list_permitted_roles(action: Action) -> tuple[Role, ...]:
    return ROLES[ROLES.index(PERMISSIONS[action].min_role) :]


def is_permitted(role: Role | None, action: Action) -> bool:
    return role in list_permitted_roles(action)


@dataclass(frozen=True)
class ProjectAccess:
    user: User
    project: Project
    role: Role | None
    """None if `user` is suspended or no longer a member, or `project` is deleted."""

    def can(self, action: Action) -> bool:
        return is_permitted(self.role, action)

    def require(self, action: Action) -> None:
        if self.role is None:
            raise _build_not_found_error()
        if not self.can(action):
            roles = " and ".join(f"{role}s" for role in list_permitted_roles(action))
            raise ForbiddenError(
                f"Only this project's {roles} can {PERMISSIONS[action].description}. Your role is {self.role}."
            )


def require_project_access(session: Session, user: User, project_id: int, action: Action) -> ProjectAccess:
    if not (row := session.execute(_ACCESS_QUERY, {"project_id": project_id, "user_id": user.id}).first()):
        raise _build_not_found_error()
    access = ProjectAccess(user, *row)
    access.require(action)
    return access


def _build_not_found_error() -> NotFoundError:
    """The error for a non-member, which does not disclose whether the project exists."""
    return NotFoundError("There is no such project, or you are not one of its members.")
