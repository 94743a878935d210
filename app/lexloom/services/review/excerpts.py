"""Sentence excerpts around selected links, segmented for highlighting."""

from typing import Literal

from lexloom.alignment.links import Link
from lexloom.services.review.pair_state import PairState, TokenizedSentence

SegmentRole = Literal["subject", "rival", "context"]
ExcerptSegments = list[tuple[str, SegmentRole]]

_CONTEXT_WORDS = 9


def build_excerpts(state: PairState, links: list[Link]) -> tuple[ExcerptSegments, ExcerptSegments]:
    """A "subject" token is an endpoint of `links`. A "rival" is any other token linked to a subject."""
    sources, targets = {i for i, _ in links}, {j for _, j in links}
    existing_links = state.gold.sure | state.gold.possible
    return (
        _segment_excerpt(state.source, sources, {i for i, j in existing_links if j in targets}),
        _segment_excerpt(state.target, targets, {j for i, j in existing_links if i in sources}),
    )


def _segment_excerpt(
    sentence: TokenizedSentence, subject_indexes: set[int], rival_indexes: set[int]
) -> ExcerptSegments:
    first, end = (
        max(0, min(subject_indexes) - _CONTEXT_WORDS),
        min(len(sentence.spans), max(subject_indexes) + _CONTEXT_WORDS + 1),
    )
    segments: ExcerptSegments = [("… " if first else "", "context")]
    previous_end = sentence.spans[first][0]
    for token_index in range(first, end):
        start, stop = sentence.spans[token_index]
        role: SegmentRole = (
            "subject" if token_index in subject_indexes else "rival" if token_index in rival_indexes else "context"
        )
        segments += [(sentence.text[previous_end:start], "context"), (sentence.text[start:stop], role)]
        previous_end = stop
    return [*segments, (" …" if end < len(sentence.spans) else "", "context")]
