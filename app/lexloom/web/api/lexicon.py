"""Reading and exporting the lexicon."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from lexloom.common.errors import NotFoundError
from lexloom.common.sides import Side
from lexloom.formats.dictionary.files import MEDIA_TYPES
from lexloom.formats.dictionary.records import SenseStatus
from lexloom.lexicon.resolver.records import Headword
from lexloom.morphology.records import WordCategory
from lexloom.services.lexicon.exchange.exporting import ExportQuery
from lexloom.services.lexicon.queries.concordance import build_concordance
from lexloom.services.lexicon.queries.coverage import compute_coverage
from lexloom.services.lexicon.queries.search import (
    LexiconQuery,
    find_headwords,
    find_nearest_headwords,
    resolve_summaries,
)
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.web.dependencies import MAX_ID, AppStore, ReadSession, ViewerAccess
from lexloom.web.fields import StoredKey
from lexloom.web.route_support.lexicon_downloads import stream_lexicon_export

router = APIRouter(prefix="/projects/{project_id}/lexicon", tags=["Lexicon"])


class ListQuery(LexiconQuery):
    offset: int = Field(0, ge=0, le=MAX_ID)
    limit: int = Field(50, ge=1, le=500)


class FormOut(BaseModel, from_attributes=True):
    key: str
    text: str
    frequency: int


class TranslationOut(BaseModel, from_attributes=True):
    __module__ = "app.web.api.lexicon"  # Pins the released OpenAPI schema name.

    key: str
    text: str
    count: int
    share: float = Field(description="P(translation | headword)")
    confidence: float
    status: SenseStatus
    is_bulk: bool
    is_noise: bool
    in_reference: bool
    revision: int = Field(description="Send it with a verdict, which then replaces no verdict that you have not seen")


class HeadwordOut(BaseModel, from_attributes=True):
    key: str
    text: str
    part_of_speech: str
    frequency: int
    confidence: float
    has_no_translation: bool = Field(description="A common word with no regular translation, such as a particle")
    forms: list[FormOut]
    translations: list[TranslationOut]
    entry_ids: list[str]
    category: WordCategory
    category_revision: int = Field(description="The id of the change in which a person chose the category, or 0")
    variants: list[str] = Field(description="The forms that are other spellings of the headword")


class HeadwordsOut(BaseModel):
    total: int
    headwords: list[HeadwordOut]
    nearest_words: list[str] = Field(description="If `q` is not a word, the words that are one typing error from it")


class ExampleOut(BaseModel):
    __module__ = "app.web.api.lexicon"  # Pins the released OpenAPI schema name.

    pair_id: int
    origin: str
    text: list[tuple[str, bool]] = Field(description="The sentence in pieces, each with whether it is the word")
    translated: list[tuple[str, bool]]


class ExamplesOut(BaseModel):
    examples: list[ExampleOut]
    resume_after: int | None = Field(description="Send this as `after` for more")


class CoverageOut(BaseModel):
    headwords: int
    terms: int
    approved: int
    running_words: int
    covered_words: int
    missing: list[HeadwordOut]


@router.get("")
def list_headwords(session: ReadSession, access: ViewerAccess, query: Annotated[ListQuery, Query()]) -> HeadwordsOut:
    resolver = LexiconResolver(session, access.project.id, query.side)
    items = find_headwords(resolver, query)
    headwords = resolve_summaries(
        resolver, items[query.offset : query.offset + query.limit], query, with_references=True
    )
    return HeadwordsOut(
        total=len(items),
        headwords=list(map(HeadwordOut.model_validate, headwords)),
        nearest_words=[word.text for word in find_nearest_headwords(resolver, query.q, len(items))],
    )


@router.get("/word")
def read_headword(session: ReadSession, access: ViewerAccess, key: StoredKey, side: Side = "source") -> HeadwordOut:
    """The headword that a word is a form of, with every translation."""
    return HeadwordOut.model_validate(_require_headword(LexiconResolver(session, access.project.id, side), key))


@router.get("/examples")
def list_examples(
    session: ReadSession,
    access: ViewerAccess,
    key: StoredKey,
    side: Side = "source",
    translation: StoredKey = "",
    after: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
) -> ExamplesOut:
    """Pairs with the word; or, given a translation, those in which the two are linked."""
    resolver = LexiconResolver(session, access.project.id, side)
    headword = _require_headword(resolver, key)
    concordance_page = build_concordance(
        resolver, headword, resolver.get_translation(headword, translation) if translation else None, after
    )
    return ExamplesOut(
        examples=[ExampleOut(**line._asdict()) for line in concordance_page.lines],
        resume_after=concordance_page.resume_after,
    )


@router.get("/coverage")
def read_coverage(session: ReadSession, access: ViewerAccess, side: Side = "source") -> CoverageOut:
    coverage = compute_coverage(LexiconResolver(session, access.project.id, side))
    return CoverageOut.model_validate(coverage._asdict(), from_attributes=True)


@router.get(
    "/export",
    response_class=Response,
    responses={200: {"content": {name: {} for name in MEDIA_TYPES.values()}}},
    name="export",
)
def download_lexicon(store: AppStore, access: ViewerAccess, options: Annotated[ExportQuery, Query()]) -> Response:
    """The chosen headwords as a file. Nothing of a reference dictionary is in it."""
    return stream_lexicon_export(store, access.project, options)


def _require_headword(resolver: LexiconResolver, word: str) -> Headword:
    if not (headword := resolver.resolve_headword(resolver.normalize_key(word))).exists:
        raise NotFoundError(f"“{word}” is not in the lexicon.")
    return headword
