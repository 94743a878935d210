"""A parallel corpus encoded as integer arrays, the input of every kernel."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, repeat

import numpy as np
from numpy.typing import NDArray

from lexloom.text.keys import to_word_key
from lexloom.text.profile import BASIC_PROFILE, BASIC_PROFILES, LanguageProfile, ProfilePair
from lexloom.text.tokenizer import CHUNK_SEPARATOR, Chunk, split_chunks, tokenize_chunks

MAX_SENTENCE_LENGTH = 250
"""A pair with more tokens on either side is kept, but is excluded from training and gets no links."""

SentenceInput = str | Sequence[str]
"""Raw text to tokenize, or a sequence of tokens."""


@dataclass(frozen=True)
class CorpusSide:
    """The sentences of one language. Sentence n is `tokens[offsets[n]:offsets[n + 1]]`."""

    tokens: NDArray[np.int32]
    """Indices into `words`."""
    offsets: NDArray[np.int64]
    words: list[str]
    """Word keys, in order of first appearance."""
    form_tokens: NDArray[np.int32]
    """Indices into `forms`, parallel to `tokens`."""
    forms: list[str]
    """Distinct surface forms."""
    profile: LanguageProfile = BASIC_PROFILE
    """Defines the tokens and keys. Any text that is compared with `words` must be keyed by it."""

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @cached_property
    def frequencies(self) -> NDArray[np.int64]:
        return np.bincount(self.tokens, minlength=len(self.words))

    def get_word_ids(self, pair_index: int) -> NDArray[np.int32]:
        return self.tokens[self.offsets[pair_index] : self.offsets[pair_index + 1]]

    def sum_by_sentence(self, values: NDArray) -> NDArray[np.float64]:
        """Sum `values`, which is parallel to `tokens`, within each sentence."""
        return np.diff(np.cumulative_sum(values, dtype=np.float64, include_initial=True)[self.offsets])

    def get_surface_tokens(self, pair_index: int) -> list[str]:
        return [
            self.forms[form_id]
            for form_id in self.form_tokens[self.offsets[pair_index] : self.offsets[pair_index + 1]].tolist()
        ]


@dataclass(frozen=True)
class Corpus:
    source: CorpusSide
    target: CorpusSide

    def __len__(self) -> int:
        return len(self.source.offsets) - 1

    @cached_property
    def trainable(self) -> NDArray[np.bool_]:
        """Mask of the pairs that have 1 to `MAX_SENTENCE_LENGTH` tokens on both sides."""
        source, target = self.source.lengths, self.target.lengths
        return (np.minimum(source, target) > 0) & (np.maximum(source, target) <= MAX_SENTENCE_LENGTH)

    @property
    def profiles(self) -> ProfilePair:
        return self.source.profile, self.target.profile

    def swap_sides(self) -> Corpus:
        return Corpus(self.target, self.source)


def build_corpus(
    pairs: Iterable[tuple[SentenceInput, SentenceInput]],
    profiles: ProfilePair = BASIC_PROFILES,
    *,
    pretokenized: bool = False,
) -> Corpus:
    """Encode every pair as word ids. All pairs keep their index, including untrainable ones."""
    source, target = (_CorpusSideBuilder(profile, pretokenized) for profile in profiles)
    for source_sentence, target_sentence in pairs:
        source.add_sentence(source_sentence)
        target.add_sentence(target_sentence)
    return Corpus(source.build_side(), target.build_side())


def extend_vocabulary(vocabulary: list[str], words: Iterable[str]) -> tuple[list[str], NDArray[np.int32]]:
    """Return `vocabulary` with the unseen `words` appended, and the id of each of `words` in that list."""
    id_by_word = {word: word_id for word_id, word in enumerate(vocabulary)}
    word_ids = np.array([id_by_word.setdefault(word, len(id_by_word)) for word in words], np.int32)
    return list(id_by_word), word_ids


class _CorpusSideBuilder:
    """Assigns ids to chunks first, so that each distinct chunk is tokenized only once."""

    def __init__(self, profile: LanguageProfile, pretokenized: bool) -> None:
        self.profile, self.pretokenized = profile, pretokenized
        self.chunk_ids: defaultdict[Chunk, int] = defaultdict(count().__next__)
        self.chunks = array("i")
        self.ends = array("q", [0])

    def add_sentence(self, sentence: SentenceInput) -> None:
        if not isinstance(sentence, str):
            chunks: Iterable[Chunk] = zip(sentence)
        else:
            chunks = (
                zip(filter(None, sentence.split(" "))) if self.pretokenized else split_chunks(sentence, self.profile)
            )
        self.chunks.fromlist([*map(self.chunk_ids.__getitem__, chunks)])
        self.ends.append(len(self.chunks))

    def build_side(self) -> CorpusSide:
        forms, chunk_form_ids, chunk_offsets = self._tokenize_chunks()
        chunks = np.frombuffer(self.chunks, np.int32)
        token_counts = np.diff(chunk_offsets)[chunks] - 1
        ends = np.cumulative_sum(token_counts, include_initial=True)
        form_tokens = chunk_form_ids[np.repeat(chunk_offsets[chunks] - ends[:-1], token_counts) + np.arange(ends[-1])]
        words, word_id_by_form = extend_vocabulary([], map(to_word_key, forms, repeat(self.profile)))
        return CorpusSide(word_id_by_form[form_tokens], ends[self.ends], words, form_tokens, forms, self.profile)

    def _tokenize_chunks(self) -> tuple[list[str], NDArray[np.int32], NDArray[np.int64]]:
        """Return the distinct forms, the chunks as form ids with -1 after each chunk, and the chunk offsets."""
        raw_chunks = [chunk for chunk in self.chunk_ids if isinstance(chunk, str)]
        tokens = iter(tokenize_chunks(raw_chunks, self.profile))
        form_ids: defaultdict[str, int] = defaultdict(count().__next__)
        flat_form_ids = []
        for chunk in self.chunk_ids:
            if isinstance(chunk, str):
                while (token := next(tokens)) != CHUNK_SEPARATOR:
                    flat_form_ids.append(form_ids[token])
            else:
                flat_form_ids.append(form_ids[chunk[0]])
            flat_form_ids.append(-1)
        chunk_form_ids = np.array(flat_form_ids, np.int32)
        return list(form_ids), chunk_form_ids, np.concatenate(([0], np.flatnonzero(chunk_form_ids < 0) + 1))
