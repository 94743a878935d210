"""The training data of a translation model, with subsetting and reversal of direction."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import Corpus, CorpusSide, build_corpus
from lexloom.alignment.links import Alignment
from lexloom.alignment.settings import AlignmentSupervision
from lexloom.formats.records import DictionaryRow
from lexloom.numeric.grouping import assign_ids, compute_offsets
from lexloom.text.keys import PhraseKeyCache
from lexloom.text.sentences import split_sentences
from lexloom.translation.bitext import concatenate_ranges


@dataclass(frozen=True)
class TrainingData:
    corpus: Corpus
    pair_ids: NDArray[np.int64]
    """The caller's id for each pair."""
    supervision: AlignmentSupervision = field(default_factory=AlignmentSupervision)
    alignment: Alignment | None = None
    """A precomputed word alignment, which is ignored if source words are segmented."""
    target_samples: Sequence[str] = ()
    """Raw target sentences, from which the detokenizer learns spacing."""
    monolingual_sentences: Sequence[str] = ()
    """Additional target sentences for the language model."""
    pretokenized: bool = False

    def select_pairs(self, pair_indices: NDArray[np.int64]) -> TrainingData:
        """Return the pairs at `pair_indices`, with vocabularies reduced to their words."""
        if len(pair_indices) == len(self.corpus):
            return self
        original_corrections = self.supervision.corrections
        corrections = {
            new_index: original_corrections[pair_index]
            for new_index, pair_index in enumerate(pair_indices.tolist())
            if pair_index in original_corrections
        }
        alignment = None
        if self.alignment is not None:
            links, offsets = gather_ranges(self.alignment.offsets, pair_indices)
            alignment = Alignment(self.alignment.links[links], offsets)
        return replace(
            self,
            corpus=Corpus(
                _select_sentences(self.corpus.source, pair_indices), _select_sentences(self.corpus.target, pair_indices)
            ),
            pair_ids=self.pair_ids[pair_indices],
            supervision=replace(self.supervision, corrections=corrections),
            alignment=alignment,
        )

    def swap_sides(self) -> TrainingData:
        """Return the data for the reverse direction, without the monolingual sentences and target samples."""
        original = self.supervision
        supervision = AlignmentSupervision(
            [DictionaryRow(row.target, row.source) for row in original.dictionary],
            [DictionaryRow(row.target, row.source) for row in original.rejected],
            {pair_index: links.swap_sides() for pair_index, links in original.corrections.items()},
            original.stop_words and (original.stop_words[1], original.stop_words[0]),
        )
        alignment = None if self.alignment is None else self.alignment.swap_sides()
        return TrainingData(
            self.corpus.swap_sides(), self.pair_ids, supervision, alignment, pretokenized=self.pretokenized
        )

    def exclude_target_sentences(self, sentences: Sequence[str]) -> TrainingData:
        """Remove `sentences` from the monolingual text and target samples, so that held-out references do not leak."""
        keys = PhraseKeyCache(self.corpus.target.profile)
        excluded_keys = {keys[part] for sentence in sentences for part in (sentence, *split_sentences(sentence))}
        return replace(
            self,
            target_samples=[text for text in self.target_samples if keys[text] not in excluded_keys],
            monolingual_sentences=[text for text in self.monolingual_sentences if keys[text] not in excluded_keys],
        )

    def build_target_text(self) -> CorpusSide:
        """Concatenate the target side and the monolingual sentences, preserving the corpus's word and form ids."""
        corpus_side = self.corpus.target
        monolingual_side = build_corpus(
            (((), sentence) for sentence in self.monolingual_sentences),
            self.corpus.profiles,
            pretokenized=self.pretokenized,
        ).target
        words, word_ids = _merge_vocabularies(corpus_side.words, monolingual_side.words)
        forms, form_ids = _merge_vocabularies(corpus_side.forms, monolingual_side.forms)
        return CorpusSide(
            np.concatenate([corpus_side.tokens, word_ids[monolingual_side.tokens]]),
            np.concatenate([corpus_side.offsets, monolingual_side.offsets[1:] + corpus_side.offsets[-1]]),
            words,
            np.concatenate([corpus_side.form_tokens, form_ids[monolingual_side.form_tokens]]),
            forms,
            corpus_side.profile,
        )


def gather_ranges(
    offsets: NDArray[np.int64], range_indices: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the item indices of the selected ranges of `offsets`, and the offsets of their concatenation."""
    sizes = offsets[range_indices + 1] - offsets[range_indices]
    return concatenate_ranges(offsets[range_indices], sizes), compute_offsets(sizes)


def _select_sentences(corpus_side: CorpusSide, pair_indices: NDArray[np.int64]) -> CorpusSide:
    token_offsets, offsets = gather_ranges(corpus_side.offsets, pair_indices)
    tokens, words = _compact_vocabulary(corpus_side.tokens[token_offsets], corpus_side.words)
    return CorpusSide(
        tokens,
        offsets,
        words,
        *_compact_vocabulary(corpus_side.form_tokens[token_offsets], corpus_side.forms),
        corpus_side.profile,
    )


def _compact_vocabulary(tokens: NDArray[np.int32], texts: list[str]) -> tuple[NDArray[np.int32], list[str]]:
    is_used = np.bincount(tokens, minlength=len(texts)) > 0
    return (np.cumsum(is_used, dtype=np.int32) - 1)[tokens], [texts[n] for n in np.flatnonzero(is_used).tolist()]


def _merge_vocabularies(base_texts: list[str], added_texts: list[str]) -> tuple[list[str], NDArray[np.int32]]:
    texts = [*base_texts, *added_texts]
    return list(dict.fromkeys(texts)), assign_ids(texts)[len(base_texts) :]
