"""Matching of gold rows to corpus pairs, independent of their tokenizations."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.alignment.corpus import Corpus, CorpusSide, build_corpus, extend_vocabulary
from lexloom.alignment.links import GoldLinks, Link
from lexloom.alignment.pharaoh import GoldRow
from lexloom.common.errors import InputError
from lexloom.text.characters import APOSTROPHES
from lexloom.text.keys import to_word_key
from lexloom.text.profile import LanguageProfile
from lexloom.text.profile_files import load_default_profile

_TO_APOSTROPHE = str.maketrans(dict.fromkeys(APOSTROPHES, "'"))


class MatchedGold(NamedTuple):
    corpus: Corpus
    """The input corpus with the unmatched gold rows appended."""
    corrections: dict[int, GoldLinks]
    """The gold links in the corpus's tokenization, for every pair whose text matches a row."""
    pair_index_by_row: list[int]


def match_gold_rows(corpus: Corpus, rows: Sequence[GoldRow]) -> MatchedGold:
    """Match rows to pairs by text, ignoring case and whitespace. An unmatched row is appended as a new pair."""
    _check_column_order(corpus, rows)
    texts = [
        (_to_text_key(row.source, corpus.source.profile), _to_text_key(row.target, corpus.target.profile))
        for row in rows
    ]
    pair_indices_by_text = _find_pairs_by_text(corpus, set(texts))
    unmatched_rows = {text: row for text, row in zip(texts, rows, strict=True) if text not in pair_indices_by_text}
    if unmatched_rows:
        pair_indices_by_text |= {text: [pair_index] for pair_index, text in enumerate(unmatched_rows, len(corpus))}
        appended_corpus = build_corpus(((row.source, row.target) for row in unmatched_rows.values()), corpus.profiles)
        corpus = Corpus(
            _concatenate_sides(corpus.source, appended_corpus.source),
            _concatenate_sides(corpus.target, appended_corpus.target),
        )

    corrections: dict[int, GoldLinks] = {}
    pair_index_by_row = []
    occurrence_counts: dict[tuple[str, str], int] = defaultdict(int)
    for text, row in zip(texts, rows, strict=True):
        # Among duplicates, the nth row matches the nth pair, and the last row matches all remaining pairs.
        pair_indices = pair_indices_by_text[text][min(occurrence_counts[text], len(pair_indices_by_text[text]) - 1) :]
        occurrence_counts[text] += 1
        pair_index_by_row.append(pair_indices[0])
        for pair_index in pair_indices:
            source = map_overlapping_tokens(row.source, corpus.source.get_surface_tokens(pair_index))
            target = map_overlapping_tokens(row.target, corpus.target.get_surface_tokens(pair_index))
            sure = project_links(row.links.sure, source, target)
            corrections[pair_index] = GoldLinks(sure, project_links(row.links.possible, source, target) - sure)
    return MatchedGold(corpus, corrections, pair_index_by_row)


def compute_pair_key(corpus: Corpus, pair_index: int) -> tuple[str, str]:
    """Return each side's word keys joined without whitespace: a key that ignores case and tokenization."""
    source, target = (
        _to_text_key(side.get_surface_tokens(pair_index), side.profile) for side in (corpus.source, corpus.target)
    )
    return source, target


def map_overlapping_tokens(tokens: Sequence[str], other_tokens: Sequence[str]) -> list[list[int]]:
    """Return, per token, the positions of the overlapping `other_tokens`, another tokenization of the same text."""
    if list(tokens) == list(other_tokens):
        return [[position] for position in range(len(tokens))]
    other_spans = _compute_character_spans(other_tokens)
    starts, ends = [start for start, _ in other_spans], [end for _, end in other_spans]
    return [
        [
            index
            for index in range(bisect_right(ends, start), bisect_left(starts, end))
            if max(start, starts[index]) < min(end, ends[index])
        ]
        for start, end in _compute_character_spans(tokens)
    ]


def project_links(
    links: Iterable[Link], source_mapping: list[list[int]], target_mapping: list[list[int]]
) -> frozenset[Link]:
    """Project `links` onto another tokenization, given each side's result of `map_overlapping_tokens`."""
    return frozenset((new_i, new_j) for i, j in links for new_i in source_mapping[i] for new_j in target_mapping[j])


def _compute_character_spans(tokens: Sequence[str]) -> list[tuple[int, int]]:
    return list(
        pairwise(accumulate((len(_to_text_key([token], load_default_profile())) for token in tokens), initial=0))
    )


def _to_text_key(tokens: Iterable[str], profile: LanguageProfile) -> str:
    """Concatenate the word keys, with one shape of apostrophe whether it is a token or a letter."""
    return "".join("".join([to_word_key(token, profile) for token in tokens]).split()).translate(_TO_APOSTROPHE)


def _find_pairs_by_text(corpus: Corpus, texts: set[tuple[str, str]]) -> dict[tuple[str, str], list[int]]:
    """Return the pair indices of each text. A tokenization-invariant checksum filters the candidates first."""
    candidates = np.isin(_compute_checksums(corpus.source), [sum(map(ord, source)) for source, _ in texts])
    candidates &= np.isin(_compute_checksums(corpus.target), [sum(map(ord, target)) for _, target in texts])
    pair_indices_by_text = defaultdict(list)
    for pair_index in np.flatnonzero(candidates).tolist():
        if (text := compute_pair_key(corpus, pair_index)) in texts:
            pair_indices_by_text[text].append(pair_index)
    return dict(pair_indices_by_text)


def _compute_checksums(side: CorpusSide) -> NDArray[np.float64]:
    word_checksums = np.array(
        [sum(map(ord, "".join(word.split()).translate(_TO_APOSTROPHE))) for word in side.words], np.int64
    )
    return side.sum_by_sentence(word_checksums[side.tokens])


def _concatenate_sides(first: CorpusSide, second: CorpusSide) -> CorpusSide:
    words, word_ids = extend_vocabulary(first.words, second.words)
    forms, form_ids = extend_vocabulary(first.forms, second.forms)
    return CorpusSide(
        np.concatenate((first.tokens, word_ids[second.tokens])),
        np.concatenate((first.offsets, second.offsets[1:] + first.offsets[-1])),
        words,
        np.concatenate((first.form_tokens, form_ids[second.form_tokens])),
        forms,
        first.profile,
    )


def _check_column_order(corpus: Corpus, rows: Sequence[GoldRow]) -> None:
    """Raise `InputError` if the rows' columns match the corpus vocabularies much better when swapped."""
    source_words, target_words = set(corpus.source.words), set(corpus.target.words)
    source_only, target_only = source_words - target_words, target_words - source_words
    first_column_words = {to_word_key(token, corpus.source.profile) for row in rows for token in row.source}
    second_column_words = {to_word_key(token, corpus.target.profile) for row in rows for token in row.target}
    matching_count = len(first_column_words & source_only) + len(second_column_words & target_only)
    swapped_count = len(first_column_words & target_only) + len(second_column_words & source_only)
    if swapped_count > 2 * matching_count + 1:
        raise InputError(
            f"{rows[0].location}: the columns look reversed, as the first holds the corpus's second language. "
            "Swap the two columns, and the two numbers of every link."
        )
