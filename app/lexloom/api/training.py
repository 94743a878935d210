"""`train_translator`."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np

from lexloom.api.alignment import AlignedCorpus
from lexloom.api.arguments import FilePath, check_range, is_path, list_paths
from lexloom.api.corpus import CorpusSource, ParallelCorpus, create_reader
from lexloom.api.orientation import DirectionDetector
from lexloom.api.preparation import AlignmentOptions, build_direction_detector, prepare_run
from lexloom.api.reporting import logger
from lexloom.api.translator import TrainedTranslator
from lexloom.common.errors import InputError
from lexloom.common.progress import ProgressCallback, ignore_progress, scale_progress
from lexloom.formats.files.input_file import InputFile, TextFile
from lexloom.formats.options import ReadOptions
from lexloom.translation.detokenization import SPACING_SAMPLE_SIZE
from lexloom.translation.evaluation import exclude_training_pairs
from lexloom.translation.model import pack_dictionary
from lexloom.translation.training import DEFAULT_ORDER, MAX_TRAINING_WORDS, train_model
from lexloom.translation.training_data import TrainingData
lazy from lexloom.translation.tuning.expected_bleu import tune_weights

_WRONG_LANGUAGE_RATIO = 10


def train_translator(
    corpus: CorpusSource | AlignedCorpus,
    *,
    dev: CorpusSource | None = None,
    target_text: FilePath | Iterable[str] | None = None,
    order: int = DEFAULT_ORDER,
    progress: ProgressCallback = ignore_progress,
    **options: Unpack[AlignmentOptions],
) -> TrainedTranslator:
    """Train a translator from the source language of `corpus` into its target language.

    `dev` is other pairs, to tune the weights on; its files are read with the options of `corpus`. `target_text` is a
    file or a list of target-language sentences for the language model, whose longest n-gram is `order`. The other
    options are those of `align_corpus`; a result of that function supplies its own.
    """
    check_range("order", order, 2, 8)
    monolingual_sentences = list(
        TextFile(InputFile.from_path(Path(target_text))).iter_lines() if is_path(target_text) else target_text or ()
    )
    if isinstance(corpus, AlignedCorpus) and options:
        raise TypeError(f"An alignment has its own options: give {', '.join(options)} to align_corpus instead.")
    run = corpus._select_run()[0] if isinstance(corpus, AlignedCorpus) else prepare_run(corpus, options, progress)
    reader, detector = run.pairs._reader, build_direction_detector(run.corpus)
    tuning_pairs, dev_paths = _read_tuning_pairs(dev, reader.options, detector) if dev is not None else ([], [])
    target_word_count, source_word_count = detector.count_matches([], monolingual_sentences)
    if source_word_count > _WRONG_LANGUAGE_RATIO * (target_word_count + 1):
        name = f"--target-text {target_text}" if is_path(target_text) else "target_text"
        raise InputError(
            f"{name} is in the source language: {source_word_count:,} of its words occur only in "
            f"the source text of the corpus, and {target_word_count:,} only in the target text."
        )
    if tuning_pairs:
        tuning_pairs = exclude_training_pairs(run.corpus, tuning_pairs, pretokenized=reader.pretokenized)
        if not tuning_pairs:
            logger.warning("every --dev sentence is in the training corpus too, so the model is left untuned")
    training_data = TrainingData(
        run.corpus,
        np.arange(len(run.corpus)),
        run.supervision,
        target_samples=[pair.target for pair in run.pairs[:SPACING_SAMPLE_SIZE]],
        monolingual_sentences=monolingual_sentences,
        pretokenized=reader.pretokenized,
    )
    training_fraction = 0.35 if tuning_pairs else 1
    model = train_model(training_data, run.settings, order, scale_progress(progress, 0, training_fraction))
    model = replace(model, dictionary=pack_dictionary(run.supervision.dictionary, model.source_profile))
    if tuning_pairs:
        tuning_progress = scale_progress(progress, training_fraction, 1)
        model = replace(model, weights=tune_weights(model, tuning_pairs, run.settings.threads, tuning_progress))
    if (pair_count := len(model.source.pair_ids)) < run.corpus.trainable.sum():
        logger.warning(
            f"the model learnt from {pair_count:,} evenly spread pairs: "
            f"it takes at most {MAX_TRAINING_WORDS:,} words a side"
        )
    return TrainedTranslator(model, [*run.input_paths, *dev_paths, *list_paths(target_text)])


def _read_tuning_pairs(
    dev: CorpusSource, options: ReadOptions, detector: DirectionDetector
) -> tuple[list[tuple[str, str]], list[Path]]:
    """Return the pairs in the direction of the corpus, and the files that they were read from."""
    if not isinstance(dev, ParallelCorpus):
        dev = ParallelCorpus(create_reader(dev, options, "dev"), (), ignore_progress)
    pairs = [pair[:2] for pair in dev]
    if not any(map(all, pairs)):
        raise InputError("The --dev corpus has no pair with text on both sides.")
    if detector.is_reversed(pairs, default=False):
        logger.warning("--dev was read in reverse, to match the direction of the corpus")
        pairs = [(target, source) for source, target in pairs]
    return pairs, dev._input_paths
