"""Train, tune and test a project's models for both directions. Call only from a job."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.alignment.aligner import align_words
from lexloom.alignment.links import Alignment
from lexloom.alignment.settings import AlignSettings
from lexloom.common.errors import InputError
from lexloom.common.progress import ProgressCallback, scale_progress
from lexloom.common.sides import SIDES, Side, get_opposite_side, order_by_side
from lexloom.numeric.kernel import iter_parallel
from lexloom.services.alignment_runs.runs import build_align_settings, load_alignment, load_supervision
from lexloom.services.corpus.pairs import build_visible_pair_filter, list_pairs_by_id
from lexloom.services.corpus.provenance import list_input_ids
from lexloom.services.review.project_corpus import ProjectCorpus, load_project_corpus
from lexloom.services.translation.models import TRAINING_INPUTS, compute_text_state, get_models_directory
from lexloom.services.translation.monolingual_texts import load_sentences
from lexloom.storage.database import Store
from lexloom.storage.tables.base import get_utc_now
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.translation import TranslationModel, TranslationQuality
from lexloom.translation.detokenization import SPACING_SAMPLE_SIZE
from lexloom.translation.evaluation import MIN_EVALUATION_PAIRS, score_translations, split_corpus
from lexloom.translation.model import save_model
from lexloom.translation.training import train_model
from lexloom.translation.training_data import TrainingData
from lexloom.translation.translator import Translator
from lexloom.translation.tuning.expected_bleu import tune_weights


@dataclass(frozen=True)
class _TrainingSnapshot:
    """The training inputs, read from one database snapshot."""

    project_corpus: ProjectCorpus
    text_state: dict[str, Any]
    settings: AlignSettings
    training_data: TrainingData
    samples: Sequence[Sequence[str]]
    monolingual_sentences: dict[Side, list[str]]

    def prepare_direction(self, side: Side, training_data: TrainingData) -> tuple[TrainingData, AlignSettings]:
        """Return the arguments of `train_model` for translation from `side`."""
        source_lang, target_lang = order_by_side(side, self.settings.source_lang, self.settings.target_lang)
        directed_data = replace(
            training_data if side == "source" else training_data.swap_sides(),
            target_samples=[order_by_side(side, *pair)[1] for pair in self.samples],
            monolingual_sentences=self.monolingual_sentences[get_opposite_side(side)],
        )
        return directed_data, replace(self.settings, source_lang=source_lang, target_lang=target_lang)

    def compute_alignment(self, training_data: TrainingData, progress: ProgressCallback) -> Alignment:
        return align_words(training_data.corpus, self.settings, training_data.supervision, progress).alignment


def train_models(store: Store, project_id: int, progress: ProgressCallback) -> list[TranslationModel]:
    """Write a model directory per direction. The caller publishes them by merging the returned records."""
    progress("Reading the text", 0)
    with store.read() as session:
        snapshot = _load_snapshot(store, session, project_id)
        alignment = load_alignment(session, snapshot.project_corpus)
    if alignment is None:
        alignment = snapshot.compute_alignment(snapshot.training_data, scale_progress(progress, 0.02, 0.2))
    training_data = replace(
        snapshot.training_data, alignment=snapshot.project_corpus.reviews.apply_to_alignment(alignment)
    )
    records = []
    for side_index, side in enumerate(SIDES):
        model = train_model(
            *snapshot.prepare_direction(side, training_data),
            progress=scale_progress(progress, 0.2 + 0.4 * side_index, 0.6 + 0.4 * side_index),
        )
        record = TranslationModel(
            project_id=project_id,
            side=side,
            folder=uuid.uuid4().hex,
            pair_count=len(model.source.pair_ids),
            usable_pair_count=int(training_data.corpus.trainable.sum()),
            splits_words=model.subwords.splits_words,
            text_state=snapshot.text_state,
            created_at=get_utc_now(),
        )
        save_model(model, get_models_directory(store, project_id) / record.folder)
        records.append(record)
        del model
    return records


def tune_and_test(store: Store, project_id: int, progress: ProgressCallback) -> list[TranslationQuality]:
    """Use separate models, aligned and trained without the held-out pairs."""
    progress("Reading the text", 0)
    with store.read() as session:
        snapshot = _load_snapshot(store, session, project_id)
        split = split_corpus(snapshot.project_corpus.corpus)
        if not len(split.test):
            raise InputError(f"Tuning and testing need at least {MIN_EVALUATION_PAIRS} different pairs.")
        tuning, test = (
            [
                (pair.source, pair.target)
                for pair in list_pairs_by_id(
                    session, project_id, snapshot.project_corpus.pair_ids[pair_indexes].tolist()
                )
            ]
            for pair_indexes in (split.tuning, split.test)
        )
    training_data = snapshot.training_data.select_pairs(split.training)
    training_data = replace(
        training_data, alignment=snapshot.compute_alignment(training_data, scale_progress(progress, 0.02, 0.1))
    )
    results = []
    for side_index, side in enumerate(SIDES):
        side_progress = scale_progress(progress, 0.1 + 0.45 * side_index, 0.55 + 0.45 * side_index)
        sources, references = zip(*(order_by_side(side, *pair) for pair in test), strict=True)
        directed_tuning = [order_by_side(side, *pair) for pair in tuning]
        directed_data, settings = snapshot.prepare_direction(side, training_data)
        directed_data = directed_data.exclude_target_sentences(
            [*references, *(target for _, target in directed_tuning)]
        )
        model = train_model(directed_data, settings, progress=scale_progress(side_progress, 0, 0.3))
        model = replace(
            model,
            weights=tune_weights(model, directed_tuning, settings.threads, scale_progress(side_progress, 0.3, 0.85)),
        )
        outputs = []
        for translation in iter_parallel(Translator(model).translate_sentence, sources, settings.threads):
            outputs.append(translation.text)
            side_progress("Translating the test pairs", 0.85 + 0.15 * len(outputs) / len(sources))
        scores = score_translations(outputs, references, model.target_profile)
        results.append(
            TranslationQuality(
                project_id=project_id,
                side=side,
                weights=model.weights,
                splits_words=model.subwords.splits_words,
                training_pairs=len(model.source.pair_ids),
                tuning_pairs=len(tuning),
                test_pairs=len(test),
                bleu=scores.bleu,
                sentence_bleu=fmean(scores.sentence_bleus),
                chrf=scores.chrf,
                signatures=scores.signatures,
                text_state=snapshot.text_state,
                outputs=list(zip(sources, references, outputs, scores.sentence_bleus, strict=True)),
                created_at=get_utc_now(),
            )
        )
        del model
    return results


def _load_snapshot(store: Store, session: Session, project_id: int) -> _TrainingSnapshot:
    project_corpus = load_project_corpus(session, project_id)
    first_pairs = (
        select(Pair.source, Pair.target)
        .where(build_visible_pair_filter(project_id))
        .order_by(Pair.id)
        .limit(SPACING_SAMPLE_SIZE)
    )
    return _TrainingSnapshot(
        project_corpus,
        compute_text_state(session, project_id) | {"input_ids": list_input_ids(session, project_id, *TRAINING_INPUTS)},
        build_align_settings(store, session.get_one(Project, project_id)),
        TrainingData(project_corpus.corpus, project_corpus.pair_ids, load_supervision(session, project_corpus)),
        session.execute(first_pairs).all(),
        {side: load_sentences(session, project_id, side) for side in SIDES},
    )
