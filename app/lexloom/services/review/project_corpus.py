"""Load a project's pairs and reviews as the engine's input."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from lexloom.alignment.corpus import Corpus, SentenceInput, build_corpus
from lexloom.services.corpus.pairs import build_visible_pair_filter
from lexloom.services.corpus.project_profiles import load_profiles
from lexloom.services.review.review_snapshot import ReviewSnapshot, load_review_snapshot
from lexloom.storage.tables.pairs import Pair
from lexloom.text.profile import ProfilePair


@dataclass(frozen=True)
class ProjectCorpus:
    """Every visible pair that is not excluded, in corpus order."""

    project_id: int
    corpus: Corpus
    pair_ids: NDArray[np.int64]
    revisions: NDArray[np.int64]
    reviews: ReviewSnapshot


def load_project_corpus(session: Session, project_id: int, profiles: ProfilePair | None = None) -> ProjectCorpus:
    """`profiles` are the stored ones by default."""
    profiles = profiles or load_profiles(session, project_id)
    corpus, pair_ids, revisions = load_pair_corpus(
        session, profiles, build_visible_pair_filter(project_id) & ~Pair.excluded
    )
    return ProjectCorpus(
        project_id, corpus, pair_ids, revisions, load_review_snapshot(session, project_id, profiles, pair_ids)
    )


def load_pair_corpus(
    session: Session, profiles: ProfilePair, *conditions: ColumnElement[bool]
) -> tuple[Corpus, NDArray[np.int64], NDArray[np.int64]]:
    """Return the pairs that match each of `conditions` in turn, with their ids and revisions."""
    pair_ids, revisions = array("q"), array("q")
    query = select(Pair.id, Pair.revision, Pair.source, Pair.source_spans, Pair.target, Pair.target_spans)

    def iter_sentence_pairs() -> Iterator[tuple[SentenceInput, SentenceInput]]:
        for condition in conditions:
            rows = session.connection().execute(query.where(condition).order_by(Pair.id))
            for pair_id, revision, source, source_spans, target, target_spans in rows:
                pair_ids.append(pair_id)
                revisions.append(revision)
                yield to_sentence_input(source, source_spans), to_sentence_input(target, target_spans)

    corpus = build_corpus(iter_sentence_pairs(), profiles)
    return corpus, np.array(pair_ids, np.int64), np.array(revisions, np.int64)


def to_sentence_input(text: str, spans: list[Any] | None) -> SentenceInput:
    return text if spans is None else [text[start:end] for start, end in spans]
