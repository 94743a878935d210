"""Route dependencies: the store, a read session, the current user, and access to the project in the path."""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Path, Query, Request
from sqlalchemy.orm import Session

from lexloom.services.access_control.permissions import Action, ProjectAccess, require_project_access
from lexloom.services.access_control.swap_guard import check_not_swapping, check_swap_count
from lexloom.services.jobs.job_queue import count_ended_jobs
from lexloom.storage.database import Store
from lexloom.storage.tables.accounts import User

MAX_ID = 2**53
_PATHS_OPEN_DURING_SWAP = re.compile(r"(/api)?/projects/\d+/(jobs(/\d+|/strip)?|settings/swap/resume)")
_PAGE_KEY_PREFIX = re.compile(r"page:([0-9]{1,9}):")
"""A page's idempotency keys start with its `Project.swap_count`, which thus stays with a write that is sent later."""

PathId = Annotated[int, Path(ge=1, le=MAX_ID)]
PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]


async def _get_store(request: Request) -> Store:
    return request.app.state.store


async def _get_current_user(request: Request) -> User:
    return request.state.user


AppStore = Annotated[Store, Depends(_get_store)]
CurrentUser = Annotated[User, Depends(_get_current_user)]


async def _open_read_session(store: AppStore) -> AsyncIterator[Session]:
    with store.read() as session:
        yield session


@dataclass(frozen=True)
class PermissionCheck:
    """The dependency by which a route declares its action."""

    action: Action
    is_status_bar: bool = False

    def __call__(self, request: Request, store: AppStore, user: CurrentUser, project_id: PathId) -> ProjectAccess:
        with store.read() as session:
            request.state.access = require_project_access(session, user, project_id, self.action)
            if not _PATHS_OPEN_DURING_SWAP.fullmatch(request.scope["path"]):
                _check_orientation(request, request.state.access)
            # Counted before a page reads anything, so that its job status bar detects every job that ends later.
            is_page = not self.is_status_bar and not request.scope["path"].startswith("/api/")
            request.state.ended_job_count = count_ended_jobs(session, project_id) if is_page else 0
        return request.state.access


def _check_orientation(request: Request, access: ProjectAccess) -> None:
    check_not_swapping(access.project)
    key = request.headers.get("idempotency-key") or request.query_params.get("idempotency_key", "")
    if match := _PAGE_KEY_PREFIX.match(key):
        check_swap_count(int(match[1]), access.project.swap_count)


def require_action(action: Action) -> Any:
    return Depends(PermissionCheck(action))


ReadSession = Annotated[Session, Depends(_open_read_session)]
ViewerAccess = Annotated[ProjectAccess, require_action("read_project")]
StatusBarAccess = Annotated[ProjectAccess, Depends(PermissionCheck("read_project", is_status_bar=True))]
"""The status bar counts ended jobs itself, in the same session that lists the unfinished ones."""
