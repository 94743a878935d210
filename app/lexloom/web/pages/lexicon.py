"""The lexicon list: search, verdicts, export, printing and corpus coverage."""

import math
from collections import Counter
from operator import attrgetter
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query, Request, Response
from pydantic import BaseModel, Field

from lexloom.common.sides import Side
from lexloom.formats.dictionary.records import SenseStatus
from lexloom.lexicon.parts_of_speech import OPEN_CLASSES
from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.corpus.current_run import get_current_run
from lexloom.services.corpus.pairs import count_pairs
from lexloom.services.lexicon.editing.bulk_verdicts import BulkVerdict, list_bulk_headword_keys, request_bulk_verdict
from lexloom.services.lexicon.editing.verdicts import record_verdict
from lexloom.services.lexicon.exchange.exporting import count_printed_initials
from lexloom.services.lexicon.queries.coverage import compute_coverage
from lexloom.services.lexicon.queries.search import (
    LexiconQuery,
    find_headwords,
    find_in_references,
    find_nearest_headwords,
    resolve_summaries,
)
from lexloom.services.lexicon.repository.alphabets import load_alphabet
from lexloom.services.lexicon.repository.changes import find_latest_applied_change
from lexloom.services.lexicon.resolver.headword_index import HeadwordIndex
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.services.profiles.collisions import count_collisions
from lexloom.text.alphabet import Alphabet
from lexloom.web.api.lexicon import download_lexicon
from lexloom.web.commands import EditLexiconCommand
from lexloom.web.dependencies import MAX_ID, ReadSession, ViewerAccess, require_action
from lexloom.web.fields import StoredKey
from lexloom.web.rendering import render_template
from lexloom.web.route_support.lexicon_notifications import render_change_notification
from lexloom.web.route_support.lexicon_preloading import PRELOAD_LEXICON, preload_on_startup

router = APIRouter(prefix="/projects/{project_id}", lifespan=preload_on_startup)
router.get("/lexicon/export")(download_lexicon)

PAGE_SIZE = 40
_MAX_REFERENCE_ROWS = 12
_BULK_SAMPLE_SIZE = 6
_MAX_PARTS_OF_SPEECH = 40


class LexiconPageQuery(LexiconQuery):
    page: int = Field(1, ge=1, le=1_000_000)


class VerdictForm(BaseModel):
    side: Side = "source"
    key: StoredKey
    translation: StoredKey
    status: SenseStatus
    revision: int | None = Field(None, ge=0, le=MAX_ID)
    in_list: bool = False
    with_noise: bool = False


@router.get("/lexicon", dependencies=[PRELOAD_LEXICON])
def show_lexicon(
    request: Request, session: ReadSession, access: ViewerAccess, query: Annotated[LexiconPageQuery, Query()]
) -> Response:
    resolver = LexiconResolver(session, access.project.id, query.side)
    # The list opens on ordinary words, and a search finds every category.
    category = None if query.q.strip() else query.category or "word"
    matches = find_headwords(resolver, query.model_copy(update={"category": None}))
    items = [summary for summary in matches if summary.category == category] if category else matches
    end_index = query.page * PAGE_SIZE
    context: dict[str, Any] = {
        "query": query,
        "side": query.side,
        "category": category,
        "category_counts": Counter(map(attrgetter("category"), matches)),
        "total": len(items),
        "headwords": resolve_summaries(resolver, items[end_index - PAGE_SIZE : end_index], query),
        "page_count": math.ceil(len(items) / PAGE_SIZE),
        "has_more": end_index < len(items),
        "references": find_in_references(resolver, query.q, _MAX_REFERENCE_ROWS) if query.page == 1 else [],
        "nearest_words": find_nearest_headwords(resolver, query.q, len(items)),
        "is_empty": not items and not HeadwordIndex.load_current(resolver).list_sorted(query.sort),
        "are_suggestions_withheld": not resolver.run and get_current_run(session, access.project.id) is not None,
        "latest_change": find_latest_applied_change(session, access.project.id, access.user.id),
        "has_text": bool(resolver.run or count_pairs(session, access.project.id)),
    }
    if request.headers.get("hx-target", "").endswith("results"):
        query_string = query.to_query_string(page=query.page) if query.page > 1 else query.to_query_string()
        headers = {"HX-Replace-Url": f"{request.url.path}?{query_string}".removesuffix("?")}
        return render_template(request, "lexicon/results.html", headers=headers, **context)
    return render_template(
        request,
        "lexicon/list.html",
        parts_of_speech=_list_parts_of_speech(resolver),
        collision_count=count_collisions(session, access.project),
        **context,
    )


@router.post("/lexicon/verdicts")
def submit_verdict(request: Request, command: EditLexiconCommand, form: Annotated[VerdictForm, Form()]) -> Response:
    change = record_verdict(command, **form.model_dump(exclude={"in_list", "with_noise"}))
    if not form.in_list:
        return render_change_notification(request, change)
    with command.store.read() as session:
        resolver = LexiconResolver(session, command.project_id, form.side)
        (headword,) = resolver.resolve_headwords(
            [resolver.families.get_headword_key(form.key)], with_noise=form.with_noise
        )
        latest_change = find_latest_applied_change(session, command.project_id, command.user_id)
    query = LexiconQuery(side=form.side, with_noise=form.with_noise)
    context: dict[str, Any] = {
        "headword": headword,
        "change": change,
        "latest_change": latest_change,
        "query": query,
        "side": form.side,
    }
    return render_template(request, "lexicon/verdict_row.html", **context)


@router.get("/lexicon/bulk")
def preview_bulk_verdict(
    request: Request,
    session: ReadSession,
    access: Annotated[ProjectAccess, require_action("edit_lexicon")],
    bulk_verdict: Annotated[BulkVerdict, Query()],
) -> Response:
    resolver = LexiconResolver(session, access.project.id, bulk_verdict.side)
    headword_keys = list_bulk_headword_keys(resolver, bulk_verdict)
    sample = resolver.resolve_headwords(headword_keys[:_BULK_SAMPLE_SIZE], with_noise=False)
    return render_template(
        request, "lexicon/bulk.html", bulk=bulk_verdict, side=bulk_verdict.side, count=len(headword_keys), sample=sample
    )


@router.post("/lexicon/bulk")
def start_bulk_verdict(
    request: Request, command: EditLexiconCommand, bulk_verdict: Annotated[BulkVerdict, Form()]
) -> Response:
    job = command.run(request_bulk_verdict, bulk_verdict)
    return render_template(request, "lexicon/job_progress.html", job=job)


@router.get("/lexicon/print")
def show_print_options(
    request: Request, session: ReadSession, access: ViewerAccess, query: Annotated[LexiconQuery, Query()]
) -> Response:
    resolver = LexiconResolver(session, access.project.id, query.side)
    letters = load_alphabet(session, access.project, query.side)
    initials, is_exact = count_printed_initials(resolver, query, Alphabet(letters, resolver.profile))
    return render_template(
        request,
        "lexicon/print.html",
        query=query,
        side=query.side,
        initials=initials,
        is_exact=is_exact,
    )


@router.get("/coverage", dependencies=[PRELOAD_LEXICON])
def show_coverage(request: Request, session: ReadSession, access: ViewerAccess) -> Response:
    resolver = LexiconResolver(session, access.project.id)
    return render_template(request, "lexicon/coverage.html", side="source", coverage=compute_coverage(resolver))


def _list_parts_of_speech(resolver: LexiconResolver) -> list[str]:
    """Return the open classes, then the other labels of this side's headwords."""
    summaries = HeadwordIndex.load_current(resolver).list_sorted("frequency")
    counts = Counter(map(attrgetter("part_of_speech"), summaries))
    return [
        *OPEN_CLASSES,
        *sorted({name for name, _ in counts.most_common(_MAX_PARTS_OF_SPEECH)} - {"", *OPEN_CLASSES}),
    ]
