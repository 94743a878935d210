"""The command layer, which owns the transaction of every write that a person causes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Concatenate

from sqlalchemy.orm import Session

from lexloom.common.errors import ForbiddenError
from lexloom.services.access_control.idempotency import IdempotencyKey, open_idempotent_transaction
from lexloom.services.access_control.permissions import Action, ProjectAccess
from lexloom.services.access_control.swap_guard import check_swap_count
from lexloom.storage.database import Store
from lexloom.storage.project_files import stage_file
from lexloom.storage.tables.accounts import Role, User
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.projects import Project

# Plain SQL: this runs under the write lock in every save.
_SELECT_ROLE = (
    "SELECT role, swap_count FROM members JOIN projects ON projects.id = project_id JOIN users ON users.id = user_id "
    "WHERE project_id = ? AND user_id = ? AND deleted_at IS NULL AND NOT is_suspended"
)


@dataclass
class CommandContext:
    """The open transaction of a command."""

    session: Session
    access: ProjectAccess
    """Its role was read in this transaction. Its user and project are detached."""
    changeset: Changeset | None = None
    """Set by `ensure_changeset`, so a command that changes nothing has none."""

    @property
    def project_id(self) -> int:
        return self.access.project.id

    @property
    def user_id(self) -> int:
        return self.access.user.id

    @property
    def project(self) -> Project:
        """The project's current row, attached to `session`."""
        return self.session.get_one(Project, self.project_id)


@dataclass(frozen=True)
class Command:
    """One action of one user in one project."""

    store: Store
    access: ProjectAccess
    action: Action | None
    """None skips the permission check. It is for jobs that no longer depend on their author's role."""
    idempotency_key: IdempotencyKey | None = None

    @property
    def project_id(self) -> int:
        return self.access.project.id

    @property
    def user_id(self) -> int:
        return self.access.user.id

    def run[**Parameters, Result](
        self,
        function: Callable[Concatenate[CommandContext, Parameters], Result],
        /,
        *args: Parameters.args,
        **kwargs: Parameters.kwargs,
    ) -> Result:
        """Call `function(context, *args, **kwargs)` in one transaction."""
        with self.open_transaction() as context:
            return function(context, *args, **kwargs)

    @contextmanager
    def open_transaction(self) -> Iterator[CommandContext]:
        """Check the permission again under the write lock, since the role may have changed while the command waited."""
        with open_idempotent_transaction(self.store, self.idempotency_key) as session:
            role, swap_count = _read_role_and_swap_count(session, self.project_id, self.user_id)
            access = ProjectAccess(self.access.user, self.access.project, role)
            if self.action:
                access.require(self.action)
                check_swap_count(self.access.project.swap_count, swap_count)
            yield CommandContext(session, access)

    @contextmanager
    def open_transaction_with_file(self, stream: IO[bytes], destination: Path) -> Iterator[CommandContext]:
        """Also store `stream` at `destination`. The copy is made before the lock is taken."""
        with stage_file(self.store, stream) as staged_path, self.open_transaction() as context:
            yield context
            destination.parent.mkdir(parents=True, exist_ok=True)
            staged_path.replace(destination)


@dataclass(frozen=True)
class AccountCommand:
    """An action outside any project, such as signing in or creating a project."""

    store: Store
    user: User | None
    """None if nobody is signed in."""
    idempotency_key: IdempotencyKey | None = None

    def run[**Parameters, Result](
        self,
        function: Callable[Concatenate[Session, Parameters], Result],
        /,
        *args: Parameters.args,
        **kwargs: Parameters.kwargs,
    ) -> Result:
        """Call `function(session, *args, **kwargs)` in one transaction."""
        with open_idempotent_transaction(self.store, self.idempotency_key) as session:
            if self.user and session.get_one(User, self.user.id).is_suspended:
                raise ForbiddenError("Your account has been suspended.")
            return function(session, *args, **kwargs)


def build_command(store: Store, project_id: int, user_id: int, action: Action | None) -> Command:
    """Build a command outside a request. The permission is checked when its transaction opens."""
    with store.read() as session:
        user, project = session.get_one(User, user_id), session.get_one(Project, project_id)
        role, _ = _read_role_and_swap_count(session, project_id, user_id)
        return Command(store, ProjectAccess(user, project, role), action)


def _read_role_and_swap_count(session: Session, project_id: int, user_id: int) -> tuple[Role | None, int]:
    return session.connection().exec_driver_sql(_SELECT_ROLE, (project_id, user_id)).first() or (None, 0)
