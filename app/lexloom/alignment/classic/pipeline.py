"""The classic methods: their model training sequences, directions and symmetrization."""

from collections.abc import Mapping

import numpy as np

from lexloom.alignment.classic import diagonal_prior, hmm, ibm1, ibm2, ibm3
from lexloom.alignment.classic.competitive_linking import link_competitively
from lexloom.alignment.classic.dice import align_by_dice
from lexloom.alignment.classic.directional_em import DirectionalTrainer
from lexloom.alignment.classic.symmetrization import (
    SYMMETRIZATION_RULES,
    DirectionalAlignment,
    create_null_alignment,
    symmetrize_alignments,
)
from lexloom.alignment.corpus import Corpus
from lexloom.alignment.links import GoldLinks
from lexloom.alignment.method_descriptions import DICTIONARY_METHODS
from lexloom.alignment.settings import AlignmentSupervision, AlignResult, AlignSettings
from lexloom.alignment.shards import open_shards
from lexloom.common.errors import InputError
from lexloom.common.progress import ProgressCallback, scale_progress
lazy from lexloom.alignment.classic.dictionary_lookup import align_by_dictionary
lazy from lexloom.alignment.classic.hybrid import add_dictionary_links

ITERATIONS = 5
"""EM iterations per model of the training sequence."""
_STAGE_COUNTS = frozendict(ibm1=1, ibm2=2, hmm=2, ibm3=3, hybrid=3)


def align_classic(
    corpus: Corpus, settings: AlignSettings, supervision: AlignmentSupervision, progress: ProgressCallback
) -> AlignResult:
    """Run any method except `auto` and `joint`. `corpus` must have at least one trainable pair."""
    if settings.method in DICTIONARY_METHODS and not supervision.dictionary:
        raise InputError(f"The {settings.method} method needs a dictionary. Add one, or choose another method.")
    if settings.method == "dictionary":
        return AlignResult(align_by_dictionary(corpus, settings, supervision, progress))
    if settings.method == "competitive":
        with open_shards(corpus, settings) as shards:
            directional_alignment = link_competitively(shards, progress)
        return AlignResult(
            symmetrize_alignments(corpus, create_null_alignment(corpus.target.tokens), directional_alignment, "reverse")
        )
    if settings.method == "hybrid":
        forward, reverse, history = _align_both_directions(
            corpus, settings, supervision, scale_progress(progress, 0, 0.6)
        )
        return AlignResult(
            add_dictionary_links(corpus, settings, supervision, scale_progress(progress, 0.6, 1), forward, reverse),
            history,
        )
    forward, reverse, history = _align_both_directions(corpus, settings, supervision, progress)
    return AlignResult(symmetrize_alignments(corpus, forward, reverse, settings.symmetrisation), history)


def _align_both_directions(
    corpus: Corpus, settings: AlignSettings, supervision: AlignmentSupervision, progress: ProgressCallback
) -> tuple[DirectionalAlignment, DirectionalAlignment, dict[str, list[float]]]:
    """Return the forward and reverse alignments, and the log-likelihoods summed over the directions in use."""
    heuristic = settings.symmetrisation
    forward, reverse, histories = (
        create_null_alignment(corpus.target.tokens),
        create_null_alignment(corpus.source.tokens),
        [],
    )
    forward_fraction = SYMMETRIZATION_RULES[heuristic].forward_weight
    if heuristic != "reverse":
        swapped_corrections = {pair_index: gold.swap_sides() for pair_index, gold in supervision.corrections.items()}
        forward, history = _align_one_direction(
            corpus.swap_sides(), settings, swapped_corrections, scale_progress(progress, 0, forward_fraction)
        )
        histories.append(history)
    if heuristic != "forward":
        reverse, history = _align_one_direction(
            corpus, settings, supervision.corrections, scale_progress(progress, forward_fraction, 1)
        )
        histories.append(history)
    totals = {stage: np.sum([history[stage] for history in histories], axis=0).tolist() for stage in histories[0]}
    return forward, reverse, totals


def _align_one_direction(
    corpus: Corpus, settings: AlignSettings, corrections: Mapping[int, GoldLinks], progress: ProgressCallback
) -> tuple[DirectionalAlignment, dict[str, list[float]]]:
    """Align each source token to at most one target token."""
    with open_shards(corpus, settings) as shards:
        if settings.method == "dice":
            return align_by_dice(shards, progress), {}
        trainer = DirectionalTrainer(shards, corrections, ITERATIONS * _STAGE_COUNTS[settings.method], progress)
        stage, parameters = ibm1.STAGE, trainer.train_stage(ibm1.STAGE, None, ITERATIONS)
        if settings.method == "hmm":
            stage, parameters = hmm.STAGE, trainer.train_stage(hmm.STAGE, hmm.build_uniform_jumps(), ITERATIONS)
        elif settings.method != "ibm1":
            stage, parameters = (
                ibm2.STAGE,
                trainer.train_stage(ibm2.STAGE, diagonal_prior.build_initial_prior(), ITERATIONS),
            )
            if settings.method != "ibm2":
                initial_parameters = ibm3.initialize_from_model2(parameters, len(corpus.target.words))
                stage, parameters = ibm3.STAGE, trainer.train_stage(ibm3.STAGE, initial_parameters, ITERATIONS)
        return trainer.decode_alignment(stage, parameters), trainer.log_likelihoods
