"""The phrase table and its bans."""

from typing import Annotated

from fastapi import APIRouter, Path, Query
from pydantic import BaseModel, Field

from lexloom.common.limits import MAX_PHRASE_CHARACTERS
from lexloom.services.translation import bans, models, phrases
from lexloom.text.keys import normalize_phrase_key
from lexloom.translation.inspection.phrase_search import PhrasePair, search_phrases
from lexloom.web.commands import EditTranslatorCommand
from lexloom.web.dependencies import MAX_ID, AppStore, PathId, ReadSession, ViewerAccess
from lexloom.web.route_support.translation import InputSide, PhraseQueryParameters

router = APIRouter(prefix="/projects/{project_id}/phrases", tags=["Phrases"])

Offset = Annotated[int, Query(ge=0, le=100_000_000)]
Limit = Annotated[int, Query(ge=1, le=500)]


class PhraseOut(BaseModel):
    row: int = Field(description="Holds until the model is built again")
    phrase: str
    translation: str
    count: int
    scores: dict[str, float] = Field(description="`forward` is P(translation | phrase)")
    links: list[tuple[int, int]]
    orientations: list[float] = Field(description="Monotone, swap, forward and back: on entering, then on leaving")


class PhrasesOut(BaseModel):
    total: int
    phrases: list[PhraseOut]


class ExampleOut(BaseModel):
    __module__ = "app.web.api.phrases"  # Pins the released OpenAPI schema name.

    pair_id: int
    text: tuple[str, str, str] = Field(description="Before the phrase, the phrase, and after it")
    translation: tuple[str, str, str]


class BanIn(BaseModel):
    source: str = Field(max_length=MAX_PHRASE_CHARACTERS)
    target: str = Field(max_length=MAX_PHRASE_CHARACTERS)


class BanOut(BaseModel, from_attributes=True):
    id: int
    source_key: str
    target_key: str


@router.get("")
def find_phrases(
    store: AppStore,
    session: ReadSession,
    access: ViewerAccess,
    query: PhraseQueryParameters,
    side: InputSide = "source",
    offset: Offset = 0,
    limit: Limit = 50,
) -> PhrasesOut:
    phrase_pairs, total = search_phrases(
        models.open_model(store, session, access.project.id, side), query, offset, limit
    )
    return PhrasesOut(total=total, phrases=[_serialize_phrase_pair(pair) for pair in phrase_pairs])


@router.get("/rows/{row}/examples")
def list_phrase_examples(
    store: AppStore,
    session: ReadSession,
    access: ViewerAccess,
    row: Annotated[int, Path(ge=0, le=MAX_ID)],
    side: InputSide = "source",
    limit: Limit = 10,
) -> list[ExampleOut]:
    model = models.open_model(store, session, access.project.id, side)
    _, examples = phrases.get_phrase_with_examples(session, access.project.id, side, model, row, limit)
    return [ExampleOut(**example._asdict()) for example in examples]


@router.get("/bans")
def list_bans(session: ReadSession, access: ViewerAccess, offset: Offset = 0, limit: Limit = 50) -> list[BanOut]:
    return [BanOut.model_validate(ban) for ban in bans.list_bans(session, access.project.id, offset, limit)]


@router.post("/bans", status_code=201)
def ban_phrase(command: EditTranslatorCommand, body: BanIn) -> BanOut:
    """Keep a phrase pair out of translations in both directions, from now on."""
    ban = command.run(
        bans.ban_phrase,
        source_key=normalize_phrase_key(body.source, command.access.project.get_profile("source")),
        target_key=normalize_phrase_key(body.target, command.access.project.get_profile("target")),
    )
    return BanOut.model_validate(ban)


@router.delete("/bans/{ban_id}", status_code=204, name="lift_ban")
def revoke_ban(command: EditTranslatorCommand, ban_id: PathId) -> None:
    command.run(bans.revoke_ban, ban_id)


def _serialize_phrase_pair(pair: PhrasePair) -> PhraseOut:
    phrase, translation = pair.keys
    return PhraseOut(
        row=pair.row,
        phrase=phrase,
        translation=translation,
        count=pair.occurrence_count,
        scores=pair.scores,
        links=pair.links,
        orientations=pair.orientations,
    )
