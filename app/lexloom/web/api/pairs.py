"""Sentence pairs: their links, their text and their history."""

from datetime import UTC, datetime
from typing import Annotated

from fastapi import APIRouter, Path, Query, Response
from pydantic import Field

from lexloom.alignment.diagram import LinkStyle, render_alignment_diagram
from lexloom.alignment.links import Link
from lexloom.common.limits import MAX_EDITED_WORDS, MAX_LINKS, MAX_TEXT_CHARACTERS
from lexloom.common.sides import Side
from lexloom.services.access_control.commands import Command
from lexloom.services.corpus.nearest_words import find_nearest_queries
from lexloom.services.corpus.pairs import get_pair
from lexloom.services.lexicon.word_help import WordHelp, get_word_help
from lexloom.services.review.browsing import PairFilter, list_reviewed_pairs
from lexloom.services.review.editing import PairEdit, SentenceEdit, edit_pair, edit_text
from lexloom.services.review.reviewed_pairs import ReviewedPair, get_reviewed_pair
from lexloom.services.review.serialization import deserialize_state
from lexloom.services.review.versions import list_pair_versions, restore_version
from lexloom.storage.tables.accounts import User
from lexloom.storage.tables.reviews import ReviewAction
from lexloom.web.commands import EditPairsCommand
from lexloom.web.dependencies import PageNumber, PathId, ReadSession, ViewerAccess
from lexloom.web.fields import Phrase, declare_max_items, declare_max_length
from lexloom.web.rendering import stream_download
from lexloom.web.route_support.pair_models import (
    LinkModel,
    NonNegativeInt,
    PairOut,
    StateOut,
    StrictModel,
    serialize_pair,
    serialize_state,
)

router = APIRouter(prefix="/projects/{project_id}/pairs", tags=["Pairs and links"])

_VERSION_CONFLICT_RESPONSE: dict = {
    409: {"description": "The pair has changed since that version, so nothing was saved"}
}


class PairChange(StrictModel):
    version: NonNegativeInt
    links: list[LinkModel] | None = Field(None, max_length=MAX_LINKS, description="All of the pair's links")
    approved: bool | None = None
    flagged: bool | None = None
    note: str | None = Field(None, max_length=MAX_TEXT_CHARACTERS)
    excluded: bool | None = None


class SentenceChange(StrictModel):
    text: Annotated[str, declare_max_length(MAX_TEXT_CHARACTERS)] | None = None
    spans: Annotated[list[tuple[NonNegativeInt, NonNegativeInt]], declare_max_items(MAX_EDITED_WORDS)] | None = Field(
        default=None, description="Every word, to split or join some"
    )


class TextChange(StrictModel):
    version: NonNegativeInt
    source: SentenceChange = SentenceChange()
    target: SentenceChange = SentenceChange()


class Restoring(StrictModel):
    version: NonNegativeInt
    old_version: NonNegativeInt


class VersionOut(StateOut):
    version: int
    action: ReviewAction
    changeset_id: int | None = Field(description="The change in the project's history; null for version 0")
    author: str
    created_at: datetime


@router.get("")
def list_pairs(
    session: ReadSession,
    access: ViewerAccess,
    query: Phrase = "",
    side: Side | None = None,
    show: PairFilter = "all",
    page: PageNumber = 1,
    size: Annotated[int, Query(ge=1, le=500)] = 50,
) -> list[PairOut]:
    """In corpus order. With a query, exact matches come before other spellings and words typed in Latin letters."""
    pairs = list_reviewed_pairs(
        session, access.project.id, query=query, side=side, pair_filter=show, offset=(page - 1) * size, limit=size
    )
    return [serialize_pair(session, pair) for pair in pairs]


@router.get("/nearest-words")
def list_nearest_words(
    session: ReadSession, access: ViewerAccess, query: Phrase = "", side: Side | None = None
) -> list[str]:
    """If one word of `query` is not in the text: `query` with each word that is one typing error from it."""
    return [word.text for word in find_nearest_queries(session, access.project.id, query, side)]


@router.get("/{pair_id}")
def read_pair(session: ReadSession, access: ViewerAccess, pair_id: PathId) -> PairOut:
    return serialize_pair(session, get_reviewed_pair(session, access.project.id, pair_id))


@router.patch("/{pair_id}", responses=_VERSION_CONFLICT_RESPONSE)
def change_pair(command: EditPairsCommand, pair_id: PathId, body: PairChange) -> PairOut:
    """Write links, approve, flag, note or exclude. Whatever is left out stays as it is."""
    links = None if body.links is None else [link.to_annotation() for link in body.links]
    edit = PairEdit(links, body.approved, body.flagged, body.note, body.excluded)
    return _serialize_saved_pair(command, command.run(edit_pair, pair_id, body.version, edit))


@router.patch("/{pair_id}/text", responses=_VERSION_CONFLICT_RESPONSE)
def change_text(command: EditPairsCommand, pair_id: PathId, body: TextChange) -> PairOut:
    """Fix the text, or split and join words. Links of changed words get `check`; the others stay as they are."""
    source, target = (SentenceEdit(side.text, side.spans) for side in (body.source, body.target))
    return _serialize_saved_pair(command, edit_text(command, pair_id, body.version, source, target))


@router.get("/{pair_id}/history")
def read_history(session: ReadSession, access: ViewerAccess, pair_id: PathId, every: bool = False) -> list[VersionOut]:
    """Newest first. Unless `every` is set, a burst of one person's edits shows as its last version."""
    return [
        VersionOut(
            **serialize_state(deserialize_state(version.state, access.project.profiles)),
            version=version.version,
            action=version.action,
            changeset_id=version.changeset_id,
            author=session.get_one(User, version.author_id).name,
            created_at=version.created_at.replace(tzinfo=UTC),
        )
        for version in list_pair_versions(session, get_pair(session, access.project.id, pair_id).id, include_all=every)
    ]


@router.post("/{pair_id}/restore", responses=_VERSION_CONFLICT_RESPONSE)
def restore(command: EditPairsCommand, pair_id: PathId, body: Restoring) -> PairOut:
    """Save an old version as the newest."""
    return _serialize_saved_pair(command, command.run(restore_version, pair_id, body.version, body.old_version))


@router.get("/{pair_id}/picture.svg", response_class=Response, responses={200: {"content": {"image/svg+xml": {}}}})
def read_picture(session: ReadSession, access: ViewerAccess, pair_id: PathId) -> Response:
    state = get_reviewed_pair(session, access.project.id, pair_id).state
    links: dict[Link, LinkStyle] = {
        (annotation.source, annotation.target): "machine" if annotation.by == "machine" else annotation.kind
        for annotation in state.annotations
        if annotation.source is not None and annotation.target is not None and annotation.kind != "rejected"
    }
    diagram = render_alignment_diagram(
        state.source.words, state.target.words, links, access.project.source, access.project.target
    )
    return stream_download([str(diagram)], name=f"pair-{pair_id}.svg", media_type="image/svg+xml")


@router.get("/{pair_id}/words/{side}/{position}")
def read_word(
    session: ReadSession, access: ViewerAccess, pair_id: PathId, side: Side, position: Annotated[int, Path(ge=0)]
) -> WordHelp:
    """A word's likely translations and dictionary entries, and where they stand in the other sentence."""
    return get_word_help(
        session, access.project.id, get_reviewed_pair(session, access.project.id, pair_id).state, side, position
    )


def _serialize_saved_pair(command: Command, saved_pair: ReviewedPair) -> PairOut:
    with command.store.read() as session:
        return serialize_pair(session, saved_pair)
