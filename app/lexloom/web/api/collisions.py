"""Decisions that contradict each other since a language profile made their words one."""

from datetime import datetime
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field

from lexloom.common.sides import Side
from lexloom.services.profiles.collisions import DecisionKind, list_collisions, settle_collision
from lexloom.services.profiles.link_collisions import list_link_collisions, settle_link_collisions
from lexloom.web.api.lexicon_changes import ChangeOut
from lexloom.web.commands import EditLexiconCommand, EditPairsCommand
from lexloom.web.dependencies import MAX_ID, ReadSession, ViewerAccess
from lexloom.web.fields import Phrase

router = APIRouter(prefix="/projects/{project_id}/lexicon/collisions", tags=["Lexicon"])


class DecisionOut(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    kind: DecisionKind = Field(description="A verdict's status, an entry that has the translation, or a word family")
    text: str
    related_text: str = Field(description="The translation, or the family's headword")
    author: str
    decided_at: datetime


class CollisionOut(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    id: str
    side: Side
    key: str
    current: DecisionOut
    overridden: DecisionOut


class LinkCollisionOut(BaseModel):
    model_config = ConfigDict(from_attributes=True)

    pair_id: int
    linked_texts: list[str] = Field(description="The source and target words of the link that is in force")
    overridden_texts: list[str] = Field(description="Those of a rejected link. One is empty for “no counterpart”")


class CollisionsOut(BaseModel):
    lexicon: list[CollisionOut]
    links: list[LinkCollisionOut]


class SettlementIn(BaseModel):
    id: Phrase
    keep: Literal["current", "overridden"]


class LinkSettlementIn(BaseModel):
    pair_id: int = Field(ge=1, le=MAX_ID)
    keep: Literal["current", "both"] = Field(description="`both` divides the joined words again in this pair")


@router.get("")
def get_collisions(session: ReadSession, access: ViewerAccess) -> CollisionsOut:
    """Pairs of decisions that were about different words under an earlier language profile, and now disagree."""
    return CollisionsOut(
        lexicon=[*map(CollisionOut.model_validate, list_collisions(session, access.project.id))],
        links=[*map(LinkCollisionOut.model_validate, list_link_collisions(session, access.project))],
    )


@router.post("")
def create_settlement(command: EditLexiconCommand, body: SettlementIn) -> ChangeOut:
    """Keep one of the two decisions. If they no longer collide: 409."""
    return ChangeOut.model_validate(command.run(settle_collision, body.id, body.keep))


@router.post("/links", status_code=204)
def create_link_settlement(command: EditPairsCommand, body: LinkSettlementIn) -> None:
    """Settle all colliding links of one pair. If it has none: 409."""
    command.run(settle_link_collisions, body.pair_id, body.keep)
