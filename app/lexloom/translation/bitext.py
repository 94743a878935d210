"""The word-aligned training text, which the model retains. A phrase is stored as an offset into it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import Corpus
from lexloom.alignment.links import Alignment, Link


class Bitext(NamedTuple):
    """Token offsets are relative to the start of the whole text."""

    source: NDArray[np.int32]
    source_offsets: NDArray[np.int64]
    target: NDArray[np.int32]
    target_offsets: NDArray[np.int64]
    linked_sources: NDArray[np.int32]
    """Target token t is linked to the source tokens `linked_sources[link_offsets[t]:link_offsets[t + 1]]`."""
    link_offsets: NDArray[np.int32]
    anchors: NDArray[np.int32]
    """Each target token's middle linked source offset; if unlinked, the next link's, else the last link's, else -1."""


def build_bitext(corpus: Corpus, alignment: Alignment) -> Bitext:
    source, target = corpus.source, corpus.target
    pairs = alignment.expand_pair_indices()
    sources = source.offsets[pairs] + alignment.links["source"]
    targets = target.offsets[pairs] + alignment.links["target"]
    link_offsets = np.cumulative_sum(
        np.bincount(targets, minlength=len(target.tokens)), dtype=np.int32, include_initial=True
    )
    linked_sources = sources[np.argsort(targets, kind="stable")].astype(np.int32)
    first, end = (
        np.repeat(link_offsets[boundaries], target.lengths) for boundaries in (target.offsets[:-1], target.offsets[1:])
    )
    middle = np.minimum(link_offsets[:-1] + np.maximum(np.diff(link_offsets) - 1, 0) // 2, end - 1)
    anchors = np.where(middle >= first, np.append(linked_sources, np.int32(-1))[middle], -1)
    return Bitext(source.tokens, source.offsets, target.tokens, target.offsets, linked_sources, link_offsets, anchors)


def compute_link_targets(bitext: Bitext) -> NDArray[np.int64]:
    """Return the target offset of each link, parallel to `linked_sources`."""
    return np.repeat(np.arange(len(bitext.target)), np.diff(bitext.link_offsets))


def get_phrase_links(bitext: Bitext, source_start: int, target_start: int, target_length: int) -> list[Link]:
    """Return the links of a phrase pair, relative to its first source and target tokens."""
    offsets = bitext.link_offsets[target_start : target_start + target_length + 1].tolist()
    sources = bitext.linked_sources[offsets[0] : offsets[-1]].tolist()
    return sorted(
        (sources[link - offsets[0]] - source_start, j)
        for j in range(target_length)
        for link in range(offsets[j], offsets[j + 1])
    )


def concatenate_ranges(starts: NDArray[np.integer], lengths: NDArray[np.integer]) -> NDArray[np.int64]:
    """Concatenate `arange(start, start + length)` for each start and length."""
    ends = np.cumsum(lengths, dtype=np.int64)
    return np.repeat(starts - ends + lengths, lengths) + np.arange(ends[-1] if len(ends) else 0)
