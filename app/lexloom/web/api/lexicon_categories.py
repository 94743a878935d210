"""Word categories and spelling variants."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from lexloom.common.limits import MAX_LIST_ITEMS
from lexloom.common.sides import Side
from lexloom.morphology.records import WordCategory
from lexloom.services.lexicon.editing import categories, families
from lexloom.services.lexicon.queries.variant_questions import list_open_pairs, resolve_question
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.web.api.lexicon import HeadwordOut
from lexloom.web.api.lexicon_changes import ChangeOut, MergedVerdictIn, WordIn
from lexloom.web.commands import EditLexiconCommand
from lexloom.web.dependencies import MAX_ID, ReadSession, ViewerAccess
from lexloom.web.fields import StoredKey

router = APIRouter(prefix="/projects/{project_id}/lexicon", tags=["Lexicon"])


class CategoryIn(WordIn):
    category: WordCategory
    revision: int | None = Field(
        None, ge=0, le=MAX_ID, description="The headword's `category_revision`, as read. If it has changed since: 409"
    )


class VariantAnswerIn(BaseModel):
    side: Side = "source"
    standard: StoredKey = Field(description="The spelling that becomes the headword if `is_same`")
    variant: StoredKey
    is_same: bool
    verdicts: list[MergedVerdictIn] = Field([], max_length=MAX_LIST_ITEMS, description="As for merging families")


class VariantQuestionOut(BaseModel, from_attributes=True):
    standard: HeadwordOut
    variant: HeadwordOut


class VariantQuestionsOut(BaseModel):
    total: int
    questions: list[VariantQuestionOut]


@router.post("/categories")
def set_category(command: EditLexiconCommand, body: CategoryIn) -> ChangeOut | None:
    """The change, or null if a person had chosen that category already."""
    change = categories.set_category(command, **body.model_dump())
    return ChangeOut.model_validate(change) if change else None


@router.get("/variants")
def list_variant_questions(
    session: ReadSession,
    access: ViewerAccess,
    side: Side = "source",
    offset: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
    limit: Annotated[int, Query(ge=1, le=100)] = 20,
) -> VariantQuestionsOut:
    """Pairs of spellings that may be one word, commonest first."""
    resolver = LexiconResolver(session, access.project.id, side)
    pairs = list_open_pairs(resolver)
    questions = (resolve_question(resolver, keys) for keys in pairs[offset : offset + limit])
    return VariantQuestionsOut(total=len(pairs), questions=list(map(VariantQuestionOut.model_validate, questions)))


@router.post("/variants")
def answer_variant_question(command: EditLexiconCommand, body: VariantAnswerIn) -> ChangeOut:
    """409 if the pair is not an open question."""
    verdicts = {verdict.translation: verdict.status for verdict in body.verdicts}
    change = families.answer_variant_question(command, **body.model_dump(exclude={"verdicts"}), verdicts=verdicts)
    return ChangeOut.model_validate(change)
