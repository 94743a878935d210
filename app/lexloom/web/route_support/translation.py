"""Parameter types, template contexts and downloads of the translation pages and API."""

from typing import Annotated, Any

from fastapi import Depends, Query
from sqlalchemy.orm import Session

from lexloom.common.limits import MAX_PHRASE_CHARACTERS
from lexloom.common.sides import Side, get_opposite_side, order_by_side
from lexloom.services.access_control.permissions import ProjectAccess
from lexloom.services.corpus.pairs import count_pairs
from lexloom.services.translation import models
from lexloom.storage.database import Store
from lexloom.translation.inspection.phrase_search import PhraseQuery, PhraseSort

InputSide = Annotated[Side, Query(description="The side of the project that is translated from")]
MinCount = Annotated[int, Query(ge=1, le=1_000_000, description="Only phrase pairs seen so many times or more")]


def _parse_phrase_query(
    q: Annotated[
        str, Query(max_length=MAX_PHRASE_CHARACTERS, description="Words that the phrase contains, in a row")
    ] = "",
    within: Annotated[str, Query(pattern="^(|from|into)$", description="Search only one language")] = "",
    sort: PhraseSort = "count",
    min_count: MinCount = 1,
    punctuation: Annotated[bool, Query(description="Also list phrases with punctuation")] = False,
) -> PhraseQuery:
    return PhraseQuery(
        q, None if not within else "source" if within == "from" else "target", sort, min_count, punctuation
    )


PhraseQueryParameters = Annotated[PhraseQuery, Depends(_parse_phrase_query)]


def build_direction_context(access: ProjectAccess, side: Side) -> dict[str, Any]:
    input_language, output_language = order_by_side(side, access.project.source, access.project.target)
    input_profile, output_profile = order_by_side(side, *access.project.profiles)
    return {
        "side": side,
        "input_profile": input_profile,
        "output_profile": output_profile,
        "other_side": get_opposite_side(side),
        "input_language": input_language,
        "output_language": output_language,
    }


def build_status_context(store: Store, session: Session, access: ProjectAccess, side: Side) -> dict[str, Any]:
    """Return the context of `translation/status.html`."""
    project_id = access.project.id
    return build_direction_context(access, side) | {
        "status": models.get_model_status(store, session, project_id, side),
        "training_job": models.get_last_training_job(session, project_id),
        "pair_count": count_pairs(session, project_id),
        "small_corpus_pairs": models.SMALL_CORPUS_PAIRS,
        "sufficient_corpus_pairs": models.SUFFICIENT_CORPUS_PAIRS,
    }
