"""Find the training sentences in which a phrase pair occurs."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.translation.model import PhraseBasedModel


class PhraseOccurrence(NamedTuple):
    """Spans and lengths are in words, not subwords."""

    pair_id: int
    source_span: tuple[int, int]
    target_span: tuple[int, int]
    sentence_lengths: tuple[int, int]


def find_occurrences(model: PhraseBasedModel, rows: Sequence[np.void]) -> list[Iterator[PhraseOccurrence]]:
    """For each of `rows`, which share one source phrase, iterate over the occurrences consistent with the alignment."""
    if not rows:
        return []
    source_start, length = int(rows[0]["source_start"]), int(rows[0]["source_length"])
    tokens = model.bitext.source
    starts = np.flatnonzero(tokens[: len(tokens) - length + 1] == tokens[source_start])
    for n in range(1, length):
        starts = starts[tokens[starts + n] == tokens[source_start + n]]
    return [_iter_consistent_occurrences(model, starts, row) for row in rows]


def _iter_consistent_occurrences(
    model: PhraseBasedModel, source_starts: NDArray[np.int64], row: np.void
) -> Iterator[PhraseOccurrence]:
    bitext, word_indices = model.bitext, model.source.word_indices
    phrase = bitext.target[row["target_start"] : row["target_start"] + row["target_length"]].tolist()
    for start in map(int, source_starts):
        pair, end = int(np.searchsorted(bitext.source_offsets, start, "right")) - 1, start + int(row["source_length"])
        first, last = bitext.target_offsets[pair : pair + 2].tolist()
        sentence, offsets = bitext.target[first:last].tolist(), bitext.link_offsets[first : last + 1].tolist()
        links = [link for link in range(offsets[0], offsets[-1]) if start <= bitext.linked_sources[link] < end]
        for j in range(len(sentence) - len(phrase) + 1 if links and end <= bitext.source_offsets[pair + 1] else 0):
            if sentence[j : j + len(phrase)] == phrase and links == list(range(offsets[j], offsets[j + len(phrase)])):
                first_word = int(word_indices[bitext.source_offsets[pair]])
                source_span = int(word_indices[start]) - first_word, int(word_indices[end - 1]) + 1 - first_word
                lengths = int(word_indices[bitext.source_offsets[pair + 1] - 1]) + 1 - first_word, len(sentence)
                yield PhraseOccurrence(int(model.source.pair_ids[pair]), source_span, (j, j + len(phrase)), lengths)
                break
