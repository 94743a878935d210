"""The links of a corpus as flat parallel arrays, for counting."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import Corpus, CorpusSide
from lexloom.alignment.links import Alignment
from lexloom.numeric.grouping import BoolArray, IdArray, find_unique_pairs

_ACRONYM_WEIGHT = 0.1


class LinkArrays(NamedTuple):
    """Parallel arrays. `source` and `target` are either word ids or offsets into the token arrays."""

    source: IdArray
    target: IdArray
    confidence: NDArray[np.float32]
    vote: NDArray[np.float32]
    """The squared confidence, discounted for repeated contexts; see `compute_votes`."""
    pair: IdArray

    def swap_sides(self) -> LinkArrays:
        return self._replace(source=self.target, target=self.source)

    def to_word_ids(self, corpus: Corpus) -> LinkArrays:
        return self._replace(source=corpus.source.tokens[self.source], target=corpus.target.tokens[self.target])


def extract_token_links(
    corpus: Corpus, alignment: Alignment, source_is_word: BoolArray, target_is_word: BoolArray
) -> LinkArrays:
    """Return the links between words, excluding punctuation, as offsets into the token arrays."""
    pair = np.repeat(np.arange(len(alignment), dtype=np.int32), np.diff(alignment.offsets))
    source = corpus.source.offsets.astype(np.int32)[pair] + alignment.links["source"]
    target = corpus.target.offsets.astype(np.int32)[pair] + alignment.links["target"]
    is_word_link = source_is_word[corpus.source.tokens[source]] & target_is_word[corpus.target.tokens[target]]
    source, target, pair = source[is_word_link], target[is_word_link], pair[is_word_link]
    confidence = alignment.links["confidence"][is_word_link]
    contexts = chain(iter_adjacent_tokens(corpus.source, source, 1), iter_adjacent_tokens(corpus.target, target, 1))
    vote = compute_votes(corpus.source.tokens[source], corpus.target.tokens[target], confidence, contexts)
    return LinkArrays(source, target, confidence, vote, pair)


def iter_adjacent_tokens(corpus_side: CorpusSide, start: IdArray, length: IdArray | int) -> Iterator[IdArray]:
    """The tokens just before and just after each span."""
    yield corpus_side.tokens.take(start - 1, mode="clip")
    yield corpus_side.tokens.take(start + length, mode="clip")


def compute_votes(
    source: IdArray, target: IdArray, confidence: NDArray[np.float32], contexts: Iterable[IdArray]
) -> NDArray[np.float32]:
    """Divide each link's squared confidence by the number of links of its word pair with the same adjacent token.

    Many links from `whakaata` to `television`, all after `pouaka`, are evidence for one phrase. They count for less
    than a few links to `reflect` in different contexts.
    """
    word_pairs = find_unique_pairs(source, target).inverse
    repeat_counts = np.ones(len(word_pairs), np.float32)
    for context_words in contexts:
        context_groups = find_unique_pairs(word_pairs, context_words)
        np.maximum(
            repeat_counts, context_groups.sum_values().astype(np.float32)[context_groups.inverse], out=repeat_counts
        )
    return confidence**2 / repeat_counts


def discount_acronym_links(
    corpus: Corpus, links: LinkArrays, source_texts: Sequence[str], target_texts: Sequence[str]
) -> LinkArrays:
    """Down-weight the links of an acronym that shares its key with an ordinary word, as `AI` does with `ai`.

    `links` holds token offsets, and the texts are by word id.
    """
    is_acronym, is_ordinary = np.ones(len(links.pair), np.bool_), np.zeros(len(links.pair), np.bool_)
    for side, offsets, texts in (
        (corpus.source, links.source, source_texts),
        (corpus.target, links.target, target_texts),
    ):
        is_acronym &= np.array([form.isupper() and len(form) > 1 for form in side.forms], bool)[
            side.form_tokens[offsets]
        ]
        is_ordinary |= np.fromiter(map(str.islower, texts), np.bool_)[side.tokens[offsets]]
    weights = np.where(is_acronym & is_ordinary, np.float32(_ACRONYM_WEIGHT), np.float32(1))
    return links._replace(confidence=weights * links.confidence, vote=weights**2 * links.vote)
