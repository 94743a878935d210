"""Browsing and searching a project's pairs, with their links drawn."""

from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response

from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH
from lexloom.common.sides import Side
from lexloom.services.corpus.nearest_words import find_nearest_queries
from lexloom.services.corpus.pairs import count_pairs
from lexloom.services.review.browsing import PairFilter, find_matching_tokens, list_reviewed_pairs
from lexloom.services.review.bulk_saving import get_run_id
from lexloom.services.review.pair_state import PairState
from lexloom.web.dependencies import PageNumber, ReadSession, ViewerAccess
from lexloom.web.fields import Phrase
from lexloom.web.rendering import render_template
from lexloom.web.route_support.bulk_forms import BulkNotice, format_versions
from lexloom.web.route_support.pair_models import StateOut, serialize_languages, serialize_state

router = APIRouter(prefix="/projects/{project_id}")

PAIRS_PER_PAGE = 20


class PairSearch(NamedTuple):
    q: Phrase = ""
    side: Literal["", Side] = ""
    show: PairFilter = "all"


@router.get("/pairs")
def show_pairs(
    request: Request,
    session: ReadSession,
    access: ViewerAccess,
    search: Annotated[PairSearch, Depends()],
    notice: BulkNotice,
    page: PageNumber = 1,
) -> Response:
    q, side, show = search
    project, offset = access.project, (page - 1) * PAIRS_PER_PAGE
    pairs = list_reviewed_pairs(
        session, project.id, query=q, side=side or None, pair_filter=show, offset=offset, limit=PAIRS_PER_PAGE + 1
    )
    queue_parameters: dict[str, str] = {"queue": show if show in ("flagged", "suspect") else "order"}
    if len(q.split()) == 1:
        queue_parameters = {"queue": "word", "word": _find_written_word(pairs[0].state, q) if pairs else q.strip()}
    return render_template(
        request,
        "review/pairs.html",
        total=count_pairs(session, project.id),
        rows=[(pair, _build_diagram_data(pair.state, q, side)) for pair in pairs[:PAIRS_PER_PAGE]],
        nearest_words=find_nearest_queries(session, project.id, q, side or None, offset + len(pairs)),
        has_more=len(pairs) > PAIRS_PER_PAGE,
        languages=serialize_languages(project),
        editor_query="?" + urlencode(queue_parameters),
        notice=notice,
        versions=format_versions((reviewed.pair.id, reviewed.version) for reviewed in pairs),
        run_id=get_run_id(session, project.id),
        q=q,
        side=side,
        show=show,
        page=page,
    )


def _find_written_word(state: PairState, query: str) -> str:
    """Return the token that `query` matches, if there is only one, because the word queue needs the exact spelling."""
    words = {
        sentence.keys[index]: sentence.words[index]
        for sentence in (state.source, state.target)
        for index in find_matching_tokens(sentence, query)
    }
    return next(iter(words.values())) if len(words) == 1 else query.strip()


def _build_diagram_data(state: PairState, query: str, searched_side: str) -> dict[str, Any] | None:
    sentences = {"source": state.source, "target": state.target}
    if max(len(sentence.spans) for sentence in sentences.values()) > MAX_SENTENCE_LENGTH:
        return None
    matched_indices = {
        side: find_matching_tokens(sentence, query)
        for side, sentence in sentences.items()
        if searched_side in ("", side)
    }
    return StateOut(**serialize_state(state)).model_dump(include={"source", "target", "links"}) | {
        "found": matched_indices
    }
