"""The entry point of every alignment method. Each family of methods is imported on first use."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from lexloom.alignment.corpus import Corpus
from lexloom.alignment.encoder.models import require_installed
from lexloom.alignment.links import LINK_DTYPE, Alignment, GoldLinks, pack_links
from lexloom.alignment.settings import AlignmentSupervision, AlignResult, AlignSettings
from lexloom.alignment.stop_words import align_without_stop_words
from lexloom.common.progress import ProgressCallback, ignore_progress
from lexloom.numeric.grouping import compute_offsets
lazy from lexloom.alignment.classic.pipeline import align_classic
lazy from lexloom.alignment.joint_pipeline import align_jointly, align_with_saved_model

_DEFAULT_SETTINGS, _NO_SUPERVISION = AlignSettings(), AlignmentSupervision()


def align_words(
    corpus: Corpus,
    settings: AlignSettings = _DEFAULT_SETTINGS,
    supervision: AlignmentSupervision = _NO_SUPERVISION,
    progress: ProgressCallback = ignore_progress,
    model_directory: Path | None = None,
) -> AlignResult:
    """Align the words of every sentence pair. With any method, a corrected pair gets exactly its sure links.

    `auto` and `joint` save their model to `model_directory`, for `align_new_pairs`, unless `skip_stop_words` is set.
    """
    if settings.method != "auto":
        settings = replace(settings, encoder=None)
    elif settings.encoder:
        require_installed()

    def run_method(corpus: Corpus, supervision: AlignmentSupervision) -> AlignResult:
        if not corpus.trainable.any():
            return AlignResult(_create_empty_alignment(corpus))
        if settings.method in ("auto", "joint"):
            return align_jointly(
                corpus, settings, supervision, progress, None if settings.skip_stop_words else model_directory
            )
        return align_classic(corpus, settings, supervision, progress)

    result = (
        align_without_stop_words(corpus, supervision, run_method)
        if settings.skip_stop_words
        else run_method(corpus, supervision)
    )
    return replace(result, alignment=_apply_corrections(result.alignment, supervision.corrections))


def align_new_pairs(
    model_directory: Path,
    corpus: Corpus,
    supervision: AlignmentSupervision = _NO_SUPERVISION,
    progress: ProgressCallback = ignore_progress,
) -> Alignment:
    """Align unseen pairs with a saved model. The encoder is not used, even if training used one."""
    alignment = (
        align_with_saved_model(model_directory, corpus, supervision, progress)
        if corpus.trainable.any()
        else _create_empty_alignment(corpus)
    )
    return _apply_corrections(alignment, supervision.corrections)


def _create_empty_alignment(corpus: Corpus) -> Alignment:
    return Alignment(np.empty(0, LINK_DTYPE), np.zeros(len(corpus) + 1, np.int64))


def _apply_corrections(alignment: Alignment, corrections: Mapping[int, GoldLinks]) -> Alignment:
    if not corrections:
        return alignment
    link_counts, chunks, copied_offset = np.diff(alignment.offsets), [], 0
    for pair_index, gold_links in sorted(corrections.items()):
        chunks += [
            alignment.links[copied_offset : alignment.offsets[pair_index]],
            np.frombuffer(pack_links(gold_links.sure), LINK_DTYPE),
        ]
        link_counts[pair_index], copied_offset = len(gold_links.sure), alignment.offsets[pair_index + 1]
    return Alignment(np.concatenate([*chunks, alignment.links[copied_offset:]]), compute_offsets(link_counts))
