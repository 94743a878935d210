"""Decode one tokenized sentence: collect its options, apply the weights, search, and extract the n-best paths."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lexloom.numeric.grouping import Matrix
from lexloom.text.keys import to_phrase_key
from lexloom.text.tokenizer import tokenize_text
from lexloom.translation.decoder import fallback_options
from lexloom.translation.decoder.beam_search import BeamSettings, SearchLattice, run_beam_search
from lexloom.translation.decoder.constraints import (
    TranslationConstraints,
    compute_approval_bonus,
    is_rejected,
    iter_constrained_spans,
    iter_rejected_spans,
    mask_matching_translations,
)
from lexloom.translation.decoder.features import (
    FEATURE_INDEX,
    FEATURES,
    MODEL_COLUMNS,
    ORIENTATION_COLUMNS,
    PHRASE_COLUMNS,
)
from lexloom.translation.decoder.nbest import extract_nbest_paths
from lexloom.translation.decoder.options import (
    PhraseMatches,
    SyntheticOption,
    TranslationOptions,
    build_options,
    find_matches,
)
from lexloom.translation.decoder.search_input import SearchInput
from lexloom.translation.decoder.source_sentence import SourceSentence, encode_words, find_reordering_walls
from lexloom.translation.model import PhraseBasedModel
from lexloom.translation.neural.neural_joint_model import encode_source
from lexloom.translation.neural.neural_reordering import ReorderingScores, score_reorderings
from lexloom.translation.phrase_table.extraction import MONOTONE, ORIENTATION_COUNT

DEFAULT_BEAM = BeamSettings(stack_size=40, pop_limit=200, threshold=5.0, distortion_limit=14)
NBEST_BEAM = DEFAULT_BEAM._replace(threshold=15.0)
"""Has a wider threshold, to retain hypotheses that matter only for n-best lists."""
TUNING_BEAM = DEFAULT_BEAM._replace(stack_size=20, pop_limit=100)


class PreparedSentence(NamedTuple):
    """The decoder inputs that do not depend on the weights, so that tuning computes them once."""

    source: SourceSentence
    options: TranslationOptions
    source_hidden: Matrix
    reordering: ReorderingScores


class DecodingResult(NamedTuple):
    lattice: SearchLattice
    paths: NDArray[np.int64]
    """As from `extract_nbest_paths`."""
    scores: NDArray[np.float64]

    def list_path_options(self, path: int) -> list[int]:
        """Return the option indices of `path`, in target order."""
        steps = self.paths[path]
        return self.lattice.hypotheses["option"][steps[steps > 0]].tolist()


def prepare_sentence(
    model: PhraseBasedModel,
    words: Sequence[str],
    constraints: TranslationConstraints,
    held_out_offsets: range = range(0),
) -> PreparedSentence:
    """Phrase pairs that occur only within `held_out_offsets` of the model's source text are excluded."""
    source = encode_words(model, words)
    options = _gather_options(model, source, find_matches(model, source, held_out_offsets), constraints)
    return PreparedSentence(
        source,
        options,
        encode_source(model.joint_model, source.tokens),
        score_reorderings(model.reordering_model, source.tokens, find_reordering_walls(model, source)),
    )


def build_search_input(sentence: PreparedSentence, weights: NDArray[np.float64]) -> SearchInput:
    options = sentence.options
    positions = np.arange(len(sentence.reordering.jumps))
    distortion_weight = weights[FEATURE_INDEX["distortion"]]
    return SearchInput(
        options.starts,
        options.ends,
        options.offsets,
        options.symbols,
        options.anchors,
        sentence.source_hidden,
        np.einsum("of,f->o", options.features, weights[PHRASE_COLUMNS]),
        options.orientations * weights[ORIENTATION_COLUMNS],
        distortion_weight * np.abs(positions[:, None] - positions)
        + weights[FEATURE_INDEX["jump"]] * sentence.reordering.jumps,
        sentence.reordering.inversion_costs,
        weights[FEATURE_INDEX["disorder"]],
        distortion_weight,
        weights[MODEL_COLUMNS],
    )


def decode_sentence(
    model: PhraseBasedModel,
    sentence: PreparedSentence,
    weights: NDArray[np.float64],
    count: int = 1,
    beam: BeamSettings = DEFAULT_BEAM,
) -> DecodingResult:
    """Return up to `count` distinct translations, in descending score."""
    search_input = build_search_input(sentence, weights)
    lattice = run_beam_search(search_input, model.ngrams, model.joint_model, beam)
    return DecodingResult(lattice, *extract_nbest_paths(search_input, lattice, count))


def compute_path_features(sentence: PreparedSentence, decoded: DecodingResult) -> NDArray[np.float32]:
    """Return each path's feature vector, whose dot product with the weights is the path's score."""
    options, jumps, size = sentence.options, sentence.reordering.jumps, len(sentence.source.tokens)
    steps, step_indices = np.unique(decoded.paths[decoded.paths > 0], return_inverse=True)
    hypotheses = decoded.lattice.hypotheses.take(steps)
    current_options, previous_options = (
        hypotheses["option"],
        decoded.lattice.hypotheses["option"][hypotheses["previous"]],
    )
    is_final = hypotheses["gap"] == size
    previous_columns, next_columns, rows = (
        hypotheses["orientation"],
        hypotheses["orientation"] + ORIENTATION_COUNT,
        np.arange(len(steps)),
    )

    features = np.zeros((len(steps), len(FEATURES)), np.float32)
    features[:, PHRASE_COLUMNS] = options.features[current_options]
    orientations = features[:, ORIENTATION_COLUMNS]
    orientations[rows, previous_columns] = options.orientations[current_options, previous_columns]
    orientations[rows, next_columns] = options.orientations[previous_options, next_columns]
    orientations[:, ORIENTATION_COUNT + MONOTONE] += (
        is_final * options.orientations[current_options, ORIENTATION_COUNT + MONOTONE]
    )
    features[:, MODEL_COLUMNS] = decoded.lattice.model_scores[steps]
    previous_end, start, end = (
        options.ends[previous_options],
        options.starts[current_options],
        options.ends[current_options],
    )
    features[:, FEATURE_INDEX["distortion"]] = np.abs(start - previous_end) + is_final * (size - end)
    features[:, FEATURE_INDEX["jump"]] = jumps[previous_end, start] + is_final * jumps[end, size]
    features[:, FEATURE_INDEX["disorder"]] = hypotheses["inversion_cost"]
    lengths = np.count_nonzero(decoded.paths, axis=1)
    return np.add.reduceat(features[step_indices], np.cumsum(lengths) - lengths)


def _gather_options(
    model: PhraseBasedModel, source: SourceSentence, matches: PhraseMatches, constraints: TranslationConstraints
) -> TranslationOptions:
    rejections = list(iter_rejected_spans(source, constraints))
    for start, end, keys in rejections:
        matches = matches.exclude_rows(mask_matching_translations(model, matches, start, end, keys))

    synthetic_options = [
        option
        for option in fallback_options.iter_lexical_options(model, source, matches)
        if not is_rejected(model, option, rejections)
    ]
    has_option = np.zeros(len(source.tokens), np.bool_)
    has_option[matches.starts[matches.rows["source_length"] == 1]] = True
    has_option[[option.start for option in synthetic_options]] = True
    dictionary_options = fallback_options.iter_dictionary_options(
        model, source, has_option.tolist(), constraints.glosses
    )
    whole_word_options = [option for option in dictionary_options if not is_rejected(model, option, rejections)]

    bonuses = np.zeros(len(matches.rows))
    for start, end, translations in iter_constrained_spans(source, constraints.approved):
        has_translation = mask_matching_translations(
            model, matches, start, end, {to_phrase_key(text, model.target_profile) for text in translations}
        )
        bonus = compute_approval_bonus(model, source, matches, start, end, has_translation)
        bonuses += bonus * has_translation
        features = fallback_options.build_uniform_features(0.3, 0.3) | {"approved": bonus, "guessed": 1}
        whole_word_options += [
            SyntheticOption(start, end, tokenize_text(text, model.target_profile), "approved", features)
            for text in translations
        ]

    synthetic_options += [
        *whole_word_options,
        *fallback_options.iter_copy_options(
            source, has_option.tolist(), {option.start for option in whole_word_options}
        ),
    ]
    options = build_options(model, source, matches, synthetic_options)
    options.features[len(options.synthetic_options) :, FEATURE_INDEX["approved"]] = bonuses
    return options
