"""The translation options for each span of one sentence, as arrays for the search."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.grouping import compute_offsets
from lexloom.translation.bitext import concatenate_ranges
from lexloom.translation.decoder.features import FEATURE_INDEX, PHRASE_FEATURES
from lexloom.translation.decoder.source_sentence import SourceSentence
from lexloom.translation.language_model import factors
from lexloom.translation.language_model.ngrams import SKIP_SYMBOL, UNKNOWN_SYMBOL
from lexloom.translation.model import PhraseBasedModel
from lexloom.translation.phrase_table.lexicalized_reordering import score_orientations
from lexloom.translation.phrase_table.table import (
    MAX_TRANSLATION_OPTIONS,
    SCORE_NAMES,
    lookup_source_spans,
    read_phrase_rows,
)

OptionOrigin = Literal["text", "approved", "dictionary", "guess", "unknown"]


class SyntheticOption(NamedTuple):
    """An option that is not in the phrase table."""

    start: int
    end: int
    words: Sequence[str]
    origin: OptionOrigin
    features: Mapping[str, float]


class TranslationOptions(NamedTuple):
    """Option n outputs the rows `offsets[n]:offsets[n + 1]` of `symbols`. The synthetic options come first."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    offsets: NDArray[np.int64]
    symbols: NDArray[np.int32]
    anchors: NDArray[np.int64]
    features: NDArray[np.floating]
    orientations: NDArray[np.floating]
    synthetic_options: Sequence[SyntheticOption]
    rows: NDArray[np.void]
    """The phrase table rows of the remaining options."""


class PhraseMatches(NamedTuple):
    """Rows of the phrase table, and where in the sentence each one starts."""

    starts: NDArray[np.int64]
    rows: NDArray[np.void]

    @property
    def ends(self) -> NDArray[np.int64]:
        return self.starts + self.rows["source_length"]

    def exclude_rows(self, is_excluded: NDArray[np.bool_]) -> PhraseMatches:
        return PhraseMatches(self.starts[~is_excluded], self.rows.compress(~is_excluded))


def find_matches(model: PhraseBasedModel, source: SourceSentence, held_out_offsets: range) -> PhraseMatches:
    starts, first_rows, counts = lookup_source_spans(model.phrase_table, model.bitext, source.tokens)
    counts = np.minimum(counts, MAX_TRANSLATION_OPTIONS)
    rows = read_phrase_rows(model.phrase_table, model.bitext, concatenate_ranges(first_rows, counts))
    is_held_out = (
        (rows["count"] == 1)
        & (held_out_offsets.start <= rows["source_start"])
        & (rows["source_start"] < held_out_offsets.stop)
    )
    return PhraseMatches(np.repeat(starts, counts), rows).exclude_rows(is_held_out)


def build_options(
    model: PhraseBasedModel,
    source: SourceSentence,
    matches: PhraseMatches,
    synthetic_options: Sequence[SyntheticOption],
) -> TranslationOptions:
    """Option 0 is an empty synthetic option that represents the start of the sentence."""
    synthetic_options = [SyntheticOption(0, 0, (), "text", {}), *synthetic_options]
    rows, synthetic_count = matches.rows, len(synthetic_options)
    starts = np.concatenate([[synthetic_option.start for synthetic_option in synthetic_options], matches.starts])
    ends = np.concatenate([[synthetic_option.end for synthetic_option in synthetic_options], matches.ends])
    lengths = np.concatenate(
        [[len(synthetic_option.words) for synthetic_option in synthetic_options], rows["target_length"]]
    )
    offsets = compute_offsets(lengths)
    option_indices = np.repeat(np.arange(len(starts)), lengths)

    target_offsets = concatenate_ranges(rows["target_start"], lengths[synthetic_count:])
    words = model.bitext.target[target_offsets]
    synthetic_symbols = [
        symbols
        for synthetic_option in synthetic_options
        for symbols in _build_factor_symbols(model, source, synthetic_option)
    ]
    symbols = np.concatenate(
        [
            np.array(synthetic_symbols, np.int32).reshape(-1, len(factors.FACTOR_MODEL_NAMES)),
            np.column_stack(
                [words, model.target.classes[words], model.target.alignment_factors.take(target_offsets, axis=0)]
            ),
        ]
    )
    anchors = starts[option_indices]
    anchors[offsets[synthetic_count] :] += model.bitext.anchors[target_offsets] - np.repeat(
        rows["source_start"], lengths[synthetic_count:]
    )
    anchors = anchors.clip(starts[option_indices], ends[option_indices] - 1)

    features = np.zeros((len(starts), len(PHRASE_FEATURES)), np.float32)
    _fill_row_features(
        model,
        rows,
        target_offsets,
        option_indices[offsets[synthetic_count] :] - synthetic_count,
        features[synthetic_count:],
    )
    for option, synthetic_option in enumerate(synthetic_options):
        for name, value in synthetic_option.features.items():
            features[option, FEATURE_INDEX[name]] = value
    features[:, FEATURE_INDEX["words"]], features[:, FEATURE_INDEX["phrases"]] = lengths, 1
    features[:, FEATURE_INDEX["cuts_word"]] = source.offsets[source.word_indices[starts]] != starts
    frequent_tokens, ranks = np.nonzero(symbols[:, factors.WORD_FACTOR, None] == model.target.frequent_words)
    np.add.at(
        features.ravel(),
        option_indices[frequent_tokens] * features.shape[1] + FEATURE_INDEX["common_word_1"] + ranks,
        np.float32(1),
    )

    orientations = np.concatenate(
        [
            np.repeat(model.orientation_prior.overall, synthetic_count, axis=0),
            score_orientations(model.orientation_prior, model.bitext, rows),
        ]
    )
    features[0] = orientations[0] = 0
    return TranslationOptions(starts, ends, offsets, symbols, anchors, features, orientations, synthetic_options, rows)


def _fill_row_features(
    model: PhraseBasedModel,
    rows: NDArray[np.void],
    target_offsets: NDArray[np.int64],
    option_indices: NDArray[np.int64],
    features: NDArray[np.float32],
) -> None:
    link_offsets = model.bitext.link_offsets
    is_unlinked = link_offsets[target_offsets] == link_offsets[target_offsets + 1]
    values = {name: rows[name] for name in SCORE_NAMES} | {
        "anchored": np.bincount(option_indices, model.target.anchor_scores[target_offsets], len(rows)),
        "seen_once": rows["count"] == 1,
        "seen_twice": rows["count"] == 2,
        "rare_source": 1 / rows["source_count"],
        "unlinked_source": rows["unlinked"],
        "lost_words": rows["omitted"],
        "unlinked_target": np.bincount(option_indices, is_unlinked, len(rows)),
    }
    for name, column in values.items():
        features[:, FEATURE_INDEX[name]] = column


def _build_factor_symbols(
    model: PhraseBasedModel, source: SourceSentence, synthetic_option: SyntheticOption
) -> list[tuple[int, int, int, int]]:
    return [
        (
            word,
            model.target.classes[word] if word >= 0 else factors.CLASS_COUNT - 1,
            UNKNOWN_SYMBOL,
            SKIP_SYMBOL if n else source.tokens[synthetic_option.start],
        )
        for n, word in enumerate(model.encode_target_words(synthetic_option.words))
    ]
