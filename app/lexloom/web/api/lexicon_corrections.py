"""Correcting headwords and parts of speech."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from lexloom.common.limits import MAX_LIST_ITEMS
from lexloom.common.sides import Side
from lexloom.services.lexicon.editing import corrections
from lexloom.services.lexicon.queries import proposals
from lexloom.services.lexicon.queries.filed_forms import FilingReason, list_form_filings
from lexloom.services.lexicon.resolver.resolver import LexiconResolver
from lexloom.web.api.lexicon_changes import ChangeOut
from lexloom.web.commands import EditLexiconCommand
from lexloom.web.dependencies import MAX_ID, PathId, ReadSession, ViewerAccess
from lexloom.web.fields import Phrase, StoredKey

router = APIRouter(prefix="/projects/{project_id}/lexicon", tags=["Lexicon"])


class CorrectionIn(BaseModel):
    side: Side = "source"
    key: StoredKey = Field(description="A form in the text, or a headword. A headword's forms move with it")
    headword: Phrase | None = Field(None, description="Any text. It need not occur in the corpus")
    part_of_speech: Phrase | None = Field(None, description="Of the form's headword. An empty string removes it")
    revision: int | None = Field(None, ge=0, le=MAX_ID, description="The form's, as read. If it has changed: 409")


class AcceptedProposalIn(BaseModel):
    key: StoredKey
    headword_key: StoredKey = Field(description="As proposed. If another is proposed now, the form is left out")


class AnswersIn(BaseModel):
    accepted: list[AcceptedProposalIn] = Field([], max_length=MAX_LIST_ITEMS)
    declined: list[StoredKey] = Field(
        [], max_length=MAX_LIST_ITEMS, description="Keys. No alignment applies the rule to them"
    )


class ProposalOut(BaseModel):
    key: str
    text: str
    frequency: int
    old_headword: str
    headword_key: str
    headword: str
    part_of_speech: str | None = Field(description="Null if it stays")
    is_confirmed: bool = Field(description="Whether the corpus supports it besides the rule")


class FormFilingOut(BaseModel):
    key: str
    text: str
    frequency: int
    reason: FilingReason
    morphemes: list[str]
    revision: int


class QuestionOut(BaseModel):
    key: str
    text: str
    frequency: int
    headword: str
    part_of_speech: str
    similar_count: int = Field(description="The number of other undecided forms with the same ending or beginning")
    revision: int


@router.get("/forms")
def list_forms(
    session: ReadSession, access: ViewerAccess, key: StoredKey, side: Side = "source"
) -> list[FormFilingOut]:
    """The forms of a word's headword, and why each is filed there."""
    resolver = LexiconResolver(session, access.project.id, side)
    headword = resolver.resolve_headword(corrections.get_correctable_form(resolver, key).key)
    filings = list_form_filings(resolver, headword, getattr(access.project, f"{side}_tag"))
    return [FormFilingOut(**filing.form._asdict(), **filing._asdict()) for filing in filings]


@router.post("/corrections")
def correct_form(command: EditLexiconCommand, body: CorrectionIn) -> ChangeOut | None:
    """The change, or null if people have said this already."""
    change = corrections.correct_form(command, **body.model_dump())
    return ChangeOut.model_validate(change) if change else None


@router.get("/corrections/{change_id}/proposals")
def list_proposals(session: ReadSession, access: ViewerAccess, change_id: PathId) -> list[ProposalOut]:
    """The other words that change like the corrected one, and that nobody has answered."""
    correction = proposals.get_correction(session, access.project.id, change_id)
    items = proposals.list_proposals(LexiconResolver(session, access.project.id, correction.side), correction)
    return [ProposalOut(**item.form._asdict() | item._asdict()) for item in items]


@router.post("/corrections/{change_id}/answers")
def answer_proposals(command: EditLexiconCommand, change_id: PathId, body: AnswersIn) -> ChangeOut:
    """Accept or decline proposals, as one change. 409 if none of them is still proposed."""
    accepted = {item.key: item.headword_key for item in body.accepted}
    change = corrections.answer_proposals(command, change_id, accepted=accepted, declined=body.declined)
    return ChangeOut.model_validate(change)


@router.get("/questions")
def list_questions(
    session: ReadSession, access: ViewerAccess, side: Side = "source", limit: Annotated[int, Query(ge=1, le=500)] = 20
) -> list[QuestionOut]:
    """The forms whose headwords would teach most, the most useful first."""
    resolver = LexiconResolver(session, access.project.id, side)
    families, questions = resolver.families, []
    for form, similar_count in proposals.list_questions(resolver, limit):
        headword_key = families.get_headword_key(form.key)
        questions.append(
            QuestionOut(
                key=form.key,
                text=form.text,
                frequency=form.frequency,
                headword=families.get_surface_form(headword_key),
                part_of_speech=families.get_part_of_speech(headword_key),
                similar_count=similar_count,
                revision=families.get_form_revision(form.key),
            )
        )
    return questions
