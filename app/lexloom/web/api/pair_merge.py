"""Preview the merge of a change that was made to an earlier version of a pair."""

from fastapi import APIRouter
from pydantic import BaseModel, Field

from lexloom.services.review.editing import PairEdit, SentenceEdit, apply_pair_edit, apply_text_edit
from lexloom.services.review.merging import MergeConflict, merge_pair_states
from lexloom.services.review.reviewed_pairs import get_reviewed_pair
from lexloom.services.review.versions import load_version_state
from lexloom.web.api.pairs import PairChange, TextChange
from lexloom.web.dependencies import PathId, ReadSession, ViewerAccess
from lexloom.web.route_support.pair_models import PairOut, StateOut, serialize_pair, serialize_state

router = APIRouter(prefix="/projects/{project_id}/pairs", tags=["Pairs and links"])


class MergeRequest(PairChange, TextChange):
    """`links` index the words of `version`."""


class MergeConflictOut(BaseModel):
    field: str = Field(description="source, target, link, note or approval")
    words: list[str] = Field(description="The words of a link")


class MergeOut(BaseModel):
    current: PairOut
    conflicts: list[MergeConflictOut]
    mine: StateOut = Field(description="Both changes, with the request's wherever they conflict")
    theirs: StateOut = Field(description="Both changes, with the saved one wherever they conflict")


@router.post("/{pair_id}/merge")
def preview_merge(session: ReadSession, access: ViewerAccess, pair_id: PathId, body: MergeRequest) -> MergeOut:
    """Combine a change that got 409 with those saved since its `version`. This saves nothing."""
    current = get_reviewed_pair(session, access.project.id, pair_id)
    base = current.state if body.version == current.version else load_version_state(session, pair_id, body.version)
    links = None if body.links is None else [link.to_annotation() for link in body.links]
    edited = apply_text_edit(
        apply_pair_edit(base, PairEdit(links, body.approved, body.flagged, body.note, body.excluded)),
        SentenceEdit(body.source.text, body.source.spans),
        SentenceEdit(body.target.text, body.target.spans),
    )
    mine, theirs = (merge_pair_states(base, edited, current.state, prefer_ours=choice) for choice in (True, False))
    conflicts: list[MergeConflict] = list(dict.fromkeys(mine.conflicts + theirs.conflicts))
    return MergeOut(
        current=serialize_pair(session, current),
        conflicts=[MergeConflictOut(field=field, words=list(words)) for field, words in conflicts],
        mine=StateOut(**serialize_state(mine.state)),
        theirs=StateOut(**serialize_state(theirs.state)),
    )
