"""Keeping a restored database from granting access that was withdrawn after its backup was made.

The replaced database is the record of what is still open. A user or project is the same in both if its id and
`created_at` are. A secret that the replaced database cannot confirm is revoked.
"""

import sqlite3
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, get_args

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.storage.snapshots import connect_for_reading
from lexloom.storage.tables.accounts import Credential, Invitation, Member, Role, User
from lexloom.storage.tables.projects import Project

_ROLES: tuple[Role, ...] = get_args(Role)
_CREDENTIAL_LABELS = frozendict(token="API tokens", session="Browser sessions", link="Sign-in links")

type Identity = tuple[int, datetime]


class AccountState(NamedTuple):
    name: str
    sign_in_key: str | None
    password_hash: str | None
    is_suspended: bool


@dataclass
class AccessState:
    accounts: dict[Identity, AccountState] = field(default_factory=dict)
    public_keys: dict[Identity, str | None] = field(default_factory=dict)
    """The public key of every project; None if it is not published."""
    roles: dict[tuple[int, int], Role] = field(default_factory=dict)
    """Keyed by (project id, user id)."""
    digests: set[str] = field(default_factory=set)
    """The digests of credentials and invitations."""


def read_access_state(database_path: Path) -> AccessState:
    """Read the state with plain SQL, since the format may differ. It is empty if the file is missing or damaged."""
    with suppress(sqlite3.DatabaseError), closing(connect_for_reading(database_path)) as connection:
        users = connection.execute("SELECT id, created_at, name, sign_in_key, password_hash, is_suspended FROM users")
        projects = connection.execute("SELECT id, created_at, public_key FROM projects")
        members = connection.execute("SELECT project_id, user_id, role FROM members")
        digests = connection.execute("SELECT digest FROM credentials UNION SELECT digest FROM invitations")
        return AccessState(
            {
                (user_id, datetime.fromisoformat(created_at)): AccountState(*account)
                for user_id, created_at, *account in users
            },
            {(project_id, datetime.fromisoformat(created_at)): key for project_id, created_at, key in projects},
            {(project_id, user_id): role for project_id, user_id, role in members},
            {digest for (digest,) in digests},
        )
    return AccessState()


def restrict_access(session: Session, current: AccessState) -> list[str]:
    """Reduce the access in the restored database to what `current` still grants. Returns a report, line by line."""
    changes: dict[str, list[str]] = defaultdict(list)
    users = {user.id: user for user in session.scalars(select(User).order_by(User.id))}
    known_users = {user.id: user for user in users.values() if (user.id, user.created_at) in current.accounts}
    _copy_current_accounts(session, users, known_users, current, changes)
    for credential in session.scalars(select(Credential)).all():
        if credential.digest not in current.digests:
            session.delete(credential)
            changes[f"{_CREDENTIAL_LABELS[credential.kind]} revoked"].append(users[credential.user_id].name)
    for project in session.scalars(select(Project).order_by(Project.id)).all():
        identity = (project.id, project.created_at)
        if project.public_key and project.public_key != current.public_keys.get(identity):
            project.public_key = None
            changes["Public pages closed"].append(project.name)
        for invitation in session.scalars(select(Invitation).filter_by(project_id=project.id)).all():
            if invitation.digest not in current.digests:
                session.delete(invitation)
                changes["Invitations withdrawn"].append(project.name)
        if identity in current.public_keys:
            _restrict_members(session, project, users, known_users, current, changes)
        elif session.scalars(select(Member).filter_by(project_id=project.id).offset(1)).first():
            changes["Members as in the backup, with no later record to check them against"].append(project.name)
    return [f"{label} ({len(names):,}): {', '.join(dict.fromkeys(names))}." for label, names in changes.items()]


def _copy_current_accounts(
    session: Session,
    users: dict[int, User],
    known_users: dict[int, User],
    current: AccessState,
    changes: dict[str, list[str]],
) -> None:
    """Copy current names, password hashes and suspensions. Sign-in needs the name and password together."""
    for user in known_users.values():
        user.sign_in_key = None  # Two people may have swapped names, and the column is unique.
    session.flush()
    taken_keys = {user.sign_in_key for user in users.values()} - {None}
    for user in users.values():
        if user.id not in known_users:
            if user.password_hash:
                changes["Passwords as in the backup, with no later record to check them against"].append(user.name)
            continue
        account = current.accounts[user.id, user.created_at]
        if account.password_hash != user.password_hash:
            changes["Newer passwords kept"].append(account.name)
        if account.is_suspended and not user.is_suspended:
            changes["Suspensions kept"].append(account.name)
        user.name, user.password_hash, user.is_suspended = account.name, account.password_hash, account.is_suspended
        if account.sign_in_key in taken_keys:
            changes["Cannot sign in, since another account in the backup has the name"].append(account.name)
        else:
            user.sign_in_key = account.sign_in_key


def _restrict_members(
    session: Session,
    project: Project,
    users: dict[int, User],
    known_users: dict[int, User],
    current: AccessState,
    changes: dict[str, list[str]],
) -> None:
    current_roles = {user_id: current.roles.get((project.id, user_id)) for user_id in known_users}
    members = session.scalars(select(Member).filter_by(project_id=project.id)).all()
    has_manager = False
    for member in members:
        role, label = current_roles.get(member.user_id, member.role), f"{users[member.user_id].name} in {project.name}"
        if role is None:
            session.delete(member)
            changes["Removed members kept out"].append(label)
            continue
        if _ROLES.index(role) < _ROLES.index(member.role):
            member.role = role
            changes["Lowered roles kept"].append(label)
        has_manager |= member.role == "manager" and not users[member.user_id].is_suspended
    if members and not has_manager:
        session.flush()
        managers = [users[user_id] for user_id, role in current_roles.items() if role == "manager"]
        owners = [user for user in users.values() if user.is_owner]
        for user in [manager for manager in managers if not manager.is_suspended] or owners:
            session.merge(Member(project_id=project.id, user_id=user.id, role="manager"))
            changes["Made manager, since no other is left"].append(f"{user.name} in {project.name}")
