"""Language models and their monolingual training texts. `language` is the side that the model scores."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from lexloom.common.limits import MAX_PLAIN_TEXT_BYTES, MAX_TRANSLATION_INPUT_CHARACTERS
from lexloom.common.sides import Side, get_opposite_side
from lexloom.services.translation import models, monolingual_texts
from lexloom.translation.inspection.sentence_scoring import compute_sentence_probability
from lexloom.web.commands import EditTranslatorCommand
from lexloom.web.dependencies import AppStore, PathId, ReadSession, ViewerAccess
from lexloom.web.fields import Phrase

router = APIRouter(prefix="/projects/{project_id}/language-model", tags=["Language model"])


class SentenceIn(BaseModel):
    text: str = Field(max_length=MAX_TRANSLATION_INPUT_CHARACTERS)
    language: Side = "target"


class WordChanceOut(BaseModel):
    word: str
    probability: float
    is_known: bool


class FluencyOut(BaseModel):
    words: list[WordChanceOut]
    end_probability: float
    log10_probability: float
    perplexity: float


class TextIn(BaseModel):
    name: Phrase = "Text"
    text: str = Field(max_length=MAX_PLAIN_TEXT_BYTES)
    language: Side = "target"


class TextOut(BaseModel, from_attributes=True):
    id: int
    name: str
    word_count: int
    is_removed: bool


class RemovalIn(BaseModel):
    is_removed: bool


@router.post("/score")
def score_sentence(store: AppStore, session: ReadSession, access: ViewerAccess, body: SentenceIn) -> FluencyOut:
    fluency = compute_sentence_probability(
        models.open_model(store, session, access.project.id, get_opposite_side(body.language)), body.text
    )
    return FluencyOut.model_validate(fluency, from_attributes=True)


@router.get("/texts")
def list_one_language_texts(session: ReadSession, access: ViewerAccess, language: Side = "target") -> list[TextOut]:
    return [
        TextOut.model_validate(record) for record in monolingual_texts.list_texts(session, access.project.id, language)
    ]


@router.post("/texts", status_code=201)
def add_one_language_text(command: EditTranslatorCommand, body: TextIn) -> TextOut:
    """It is used from the next training on."""
    record = monolingual_texts.build_text_record(
        project_id=command.project_id, author_id=command.user_id, side=body.language, name=body.name, text=body.text
    )
    return TextOut.model_validate(command.run(monolingual_texts.add_text, record))


@router.patch("/texts/{text_id}")
def remove_or_restore_text(command: EditTranslatorCommand, text_id: PathId, body: RemovalIn) -> TextOut:
    return TextOut.model_validate(command.run(monolingual_texts.set_removed, text_id, body.is_removed))
