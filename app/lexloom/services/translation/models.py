"""Locate, load and report the status of a project's translation models."""

import threading
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError
from lexloom.common.sides import Side
from lexloom.numeric.arrays import MANIFEST_FILE
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.corpus.pairs import has_pairs
from lexloom.services.corpus.provenance import InputKind, has_removed_input
from lexloom.services.jobs.job_queue import submit_job
from lexloom.storage.database import Store
from lexloom.storage.tables.jobs import Job
from lexloom.storage.tables.pairs import Import
from lexloom.storage.tables.reviews import PairVersion
from lexloom.storage.tables.translation import MonolingualText, TranslationModel, TranslationQuality
from lexloom.translation.model import DamagedModelError, PhraseBasedModel, load_model

SMALL_CORPUS_PAIRS, SUFFICIENT_CORPUS_PAIRS = 1000, 10_000
TRAINING_INPUTS: tuple[InputKind, ...] = ("imports", "texts")
_MAX_TUNING_SIZE_RATIO = 2
"""Tuned weights are used until the pair count changes by more than this factor."""
_MAX_CACHED_MODELS = 6
_cache_lock = threading.Lock()
_cached_models: dict[Path, tuple[object, PhraseBasedModel]] = {}
"""The version and model of each directory, least recently used first."""


@dataclass(frozen=True)
class ModelStatus:
    record: TranslationModel | None
    is_outdated: bool = False
    is_tuned: bool = False
    is_damaged: bool = False
    has_removed_text: bool = False

    @property
    def is_ready(self) -> bool:
        return self.record is not None and not self.is_damaged and not self.has_removed_text


def request_training(session: Session, *, project_id: int, author_id: int) -> Job:
    return submit_job(
        session, project_id=project_id, author_id=author_id, kind="train_translation", title="Building the translator"
    )


def request_retraining(session: Session, *, project_id: int, author_id: int) -> None:
    """Queue training after text is removed or restored, if the project has a translator and pairs to train on."""
    if session.get(TranslationModel, (project_id, "source")) and has_pairs(session, project_id):
        request_training(session, project_id=project_id, author_id=author_id)


def start_training(context: CommandContext) -> Job:
    return request_training(context.session, project_id=context.project_id, author_id=context.user_id)


def start_tuning(context: CommandContext) -> Job:
    title = "Tuning and testing the translator"
    return submit_job(
        context.session, project_id=context.project_id, author_id=context.user_id, kind="tune_translation", title=title
    )


def get_last_training_job(session: Session, project_id: int) -> Job | None:
    query = select(Job).where(Job.project_id == project_id, Job.kind == "train_translation")
    return session.scalar(query.order_by(Job.id.desc()).limit(1))


def get_models_directory(store: Store, project_id: int) -> Path:
    return store.get_project_directory(project_id) / "translation" / "models"


def open_model(store: Store, session: Session, project_id: int, side: Side) -> PhraseBasedModel:
    if not (record := session.get(TranslationModel, (project_id, side))):
        raise ConflictError("This project has no translator yet. Build it on the Translate page.")
    if has_removed_text(session, record):
        raise ConflictError(
            "The translator was trained on text that has been removed. It is unavailable until it has been built again."
        )
    try:
        return _get_cached_model(store, record, _get_tuned_weights(session, record))
    except DamagedModelError as error:
        raise ConflictError(
            "The translator's files are from another release, damaged or missing. "
            "Build it again on the Translate page; no text is lost."
        ) from error


def get_model_status(store: Store, session: Session, project_id: int, side: Side) -> ModelStatus:
    if not (record := session.get(TranslationModel, (project_id, side))):
        return ModelStatus(None)
    if has_removed_text(session, record):
        return ModelStatus(record, is_outdated=True, has_removed_text=True)
    try:
        _get_cached_model(store, record, weights := _get_tuned_weights(session, record))
    except DamagedModelError:
        return ModelStatus(record, is_damaged=True)
    return ModelStatus(record, is_outdated(session, record), weights is not None)


def get_translation_quality(session: Session, project_id: int, side: Side) -> TranslationQuality | None:
    """Return the last test, or None if there is none or its sentences may come from removed text."""
    record = session.get(TranslationQuality, (project_id, side))
    return record if record and not has_removed_text(session, record) else None


def is_outdated(session: Session, record: TranslationModel | TranslationQuality) -> bool:
    return any(
        record.text_state[name] != value for name, value in compute_text_state(session, record.project_id).items()
    )


def has_removed_text(session: Session, record: TranslationModel | TranslationQuality) -> bool:
    input_ids = record.text_state.get("input_ids")
    if not has_removed_input(session, record.project_id, input_ids, record.created_at, *TRAINING_INPUTS):
        return False
    # A record without input_ids was still built after the removal if its text state is the current one.
    return input_ids is not None or is_outdated(session, record)


def compute_text_state(session: Session, project_id: int) -> dict[str, Any]:
    """Return a fingerprint that changes whenever text is added, removed or edited, or links are corrected."""
    imports = select(func.count(), func.sum(Import.id), func.sum(Import.pair_count))
    texts = select(MonolingualText.id).where(MonolingualText.project_id == project_id, ~MonolingualText.is_removed)
    return {
        "imports": list(
            session.execute(imports.where(Import.project_id == project_id, Import.state == "published")).one()
        ),
        "edits": session.scalar(select(func.max(PairVersion.id)).where(PairVersion.project_id == project_id)),
        "texts": sorted(session.scalars(texts)),
    }


def _get_tuned_weights(session: Session, record: TranslationModel) -> dict[str, float] | None:
    tuning = session.get(TranslationQuality, (record.project_id, record.side))
    if not tuning or tuning.splits_words != record.splits_words:
        return None
    return (
        tuning.weights
        if 1 / _MAX_TUNING_SIZE_RATIO <= record.pair_count / tuning.training_pairs <= _MAX_TUNING_SIZE_RATIO
        else None
    )


def _get_cached_model(store: Store, record: TranslationModel, weights: dict[str, float] | None) -> PhraseBasedModel:
    directory = get_models_directory(store, record.project_id) / record.folder
    try:
        version = [file.stat().st_mtime_ns for file in directory.iterdir()], weights
    except OSError as error:
        raise DamagedModelError(str(error)) from error
    with _cache_lock:
        cached = _cached_models.pop(directory, None)
        # A replaced model's files use disk space while they are mapped, and Windows cannot delete them until
        # they are unmapped. So a deleted model is recognized by its missing manifest, not its directory.
        for age, other_directory in enumerate(reversed(list(_cached_models)), 1):
            if age >= _MAX_CACHED_MODELS or not (other_directory / MANIFEST_FILE).exists():
                del _cached_models[other_directory]
        if not cached or cached[0] != version:
            model = load_model(directory)
            cached = version, replace(model, weights=model.weights | (weights or {}))
        _cached_models[directory] = cached
        return cached[1]
