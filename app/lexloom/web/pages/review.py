"""The link editor's page. The editor reads and saves through the JSON API."""

from typing import Any

from fastapi import APIRouter, Request, Response
from sqlalchemy.orm import Session

from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.corpus.pairs import count_pairs
from lexloom.services.projects.status import get_project_status
from lexloom.services.review.progress import compute_review_progress
from lexloom.services.review.queues import QueueName, QueueQuery, list_next_pair_ids
from lexloom.services.review.reviewed_pairs import get_reviewed_pair
from lexloom.web.api.alignment import start_run
from lexloom.web.commands import RunAlignmentCommand
from lexloom.web.dependencies import PathId, ReadSession, ViewerAccess
from lexloom.web.fields import Phrase
from lexloom.web.rendering import render_template
from lexloom.web.route_support.pair_models import PairOut, serialize_languages, serialize_pair

router = APIRouter(prefix="/projects/{project_id}/review")

QUEUE_LABELS = frozendict(
    {
        "batch": "pairs handed to me",
        "useful": "the most useful pairs",
        "order": "pairs in order",
        "word": "pairs with a word",
        "flagged": "flagged pairs",
        "suspect": "pairs that may not be translations",
        "random": "pairs at random",
    }
)


@router.get("")
def open_editor(
    request: Request, session: ReadSession, access: ViewerAccess, queue: QueueName | None = None, word: Phrase = ""
) -> Response:
    if not access.can("edit_pairs") or not count_pairs(session, access.project.id):
        return render_template(request, "review/editor_unavailable.html", **_build_progress_context(session, access))
    return _render_editor(request, session, access, None, queue, word)


@router.get("/progress")
def show_progress(request: Request, session: ReadSession, access: ViewerAccess) -> Response:
    return render_template(request, "review/progress.html", **_build_progress_context(session, access))


@router.post("/learn")
def start_realignment(request: Request, command: RunAlignmentCommand) -> Response:
    start_run(command)
    with command.store.read() as session:
        return show_progress(request, session, command.access)


@router.get("/{pair_id:int}")
def open_editor_at_pair(
    request: Request,
    session: ReadSession,
    access: ViewerAccess,
    pair_id: PathId,
    queue: QueueName | None = None,
    word: Phrase = "",
) -> Response:
    pair = serialize_pair(session, get_reviewed_pair(session, access.project.id, pair_id))
    return _render_editor(request, session, access, pair, queue, word)


def _render_editor(
    request: Request, session: Session, access: ProjectAccess, pair: PairOut | None, queue: QueueName | None, word: str
) -> Response:
    project, user = access.project, access.user
    has_batch = queue == "batch" or bool(list_next_pair_ids(session, project.id, user.id, QueueQuery("batch"), 1))
    editor_config = {
        "projectId": project.id,
        # The storage key of unsent edits. The timestamp distinguishes data directories served at the same URL.
        "owner": f"{user.id}:{project.id}:{project.created_at.isoformat()}",
        "mayEdit": access.can("edit_pairs"),
        "languages": serialize_languages(project),
        "queue": queue or ("batch" if has_batch else "useful"),
        "word": word,
        "pair": pair.model_dump(mode="json") if pair else None,
    }
    queues = {name: label for name, label in QUEUE_LABELS.items() if name != "batch" or has_batch}
    return render_template(
        request, "review/editor.html", config=editor_config, queues=queues, **_build_progress_context(session, access)
    )


def _build_progress_context(session: Session, access: ProjectAccess) -> dict[str, Any]:
    return {
        "progress": compute_review_progress(session, access.project.id),
        "status": get_project_status(session, access.project.id),
    }
