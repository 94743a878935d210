"""JSON schemas of a pair and its links, for the API and the editor."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session

from lexloom.services.review.pair_state import LinkAnnotation, LinkKind, LinkOrigin, PairState
from lexloom.services.review.reviewed_pairs import ReviewedPair
from lexloom.storage.tables.accounts import User
from lexloom.storage.tables.pairs import PairProblem
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.reviews import ReviewStatus
from lexloom.web.dependencies import MAX_ID

NonNegativeInt = Annotated[int, Field(ge=0, le=MAX_ID)]


class StrictModel(BaseModel, extra="forbid"):
    """A misspelt field is refused, since ignoring it would look like a successful save."""


class LinkModel(StrictModel):
    source: NonNegativeInt | None = Field(
        description="A word's position from 0; null says that the target word has no counterpart"
    )
    target: NonNegativeInt | None
    kind: LinkKind = "sure"
    by: LinkOrigin = "person"
    confidence: float | None = Field(None, ge=0, le=1, description="The machine's, if it proposed this link")
    check: bool = Field(False, description="One of its words was edited after it was made")

    def to_annotation(self) -> LinkAnnotation:
        return LinkAnnotation(self.source, self.target, self.kind, self.by, self.confidence, self.check)


class SentenceOut(BaseModel, from_attributes=True):
    __module__ = "app.web.pair_models"  # Pins the released OpenAPI schema name.

    text: str
    words: list[str]
    spans: list[tuple[int, int]] = Field(description="Where each word starts and ends, in code points")


class StateOut(BaseModel):
    source: SentenceOut
    target: SentenceOut
    links: list[LinkModel]
    status: ReviewStatus
    bulk: bool = Field(description="Approved in bulk, and so not learnt from")
    flagged: bool
    note: str
    excluded: bool


class PairOut(StateOut):
    id: int
    version: int = Field(description="Send this back with a change")
    place: str
    problem: PairProblem | None
    changed_by: str | None
    changed_at: datetime | None


def serialize_state(state: PairState) -> dict:
    return {
        "source": state.source,
        "target": state.target,
        "links": [annotation._asdict() for annotation in state.sorted_annotations],
        "status": state.status,
        "bulk": state.approval == "bulk",
        "flagged": state.flagged,
        "note": state.note,
        "excluded": state.excluded,
    }


def serialize_pair(session: Session, reviewed_pair: ReviewedPair) -> PairOut:
    pair, review, state = reviewed_pair
    return PairOut(
        **serialize_state(state),
        id=pair.id,
        version=reviewed_pair.version,
        place=", ".join(filter(None, (pair.cited_file, pair.cited_place))),
        problem=pair.problem,
        changed_by=session.get_one(User, review.author_id).name if review else None,
        changed_at=review.updated_at.replace(tzinfo=UTC) if review else None,
    )


def serialize_languages(project: Project) -> dict[str, dict[str, str]]:
    languages = {"source": project.source, "target": project.target}
    return {
        side: {"tag": language.tag, "name": language.name, "direction": language.direction}
        for side, language in languages.items()
    }
