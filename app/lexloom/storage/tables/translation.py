"""Translation models and their scores (derived data), and banned phrases and monolingual texts (user data)."""

from typing import Any

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from lexloom.common.sides import Side
from lexloom.storage.tables.base import AUTOINCREMENT_IDS, AuthorId, Base, CreatedAt, Id, KeyHistory, ProjectId


class TranslationModel(Base):
    """The model that translates from one side of a project into the other."""

    __tablename__ = "translation_models"

    project_id: Mapped[ProjectId] = mapped_column(primary_key=True)
    side: Mapped[Side] = mapped_column(primary_key=True)
    folder: Mapped[str]
    pair_count: Mapped[int]
    usable_pair_count: Mapped[int]
    """Greater than `pair_count` if the corpus exceeds the training limit."""
    splits_words: Mapped[bool]
    text_state: Mapped[dict[str, Any]]
    """A summary of the training inputs, used to detect that the model is outdated."""
    created_at: Mapped[CreatedAt]


class TranslationQuality(Base):
    """The latest tuned weights for one direction, and their scores on held-out test pairs."""

    __tablename__ = "translation_quality"

    project_id: Mapped[ProjectId] = mapped_column(primary_key=True)
    side: Mapped[Side] = mapped_column(primary_key=True)
    weights: Mapped[dict[str, Any]]
    splits_words: Mapped[bool]
    training_pairs: Mapped[int]
    tuning_pairs: Mapped[int]
    test_pairs: Mapped[int]
    bleu: Mapped[float]
    sentence_bleu: Mapped[float]
    chrf: Mapped[float]
    signatures: Mapped[list[Any]]
    text_state: Mapped[dict[str, Any]]
    created_at: Mapped[CreatedAt]
    outputs: Mapped[list[Any]] = mapped_column(deferred=True)
    """[source, reference, output, smoothed BLEU] for each test pair."""


class BannedPhrase(Base):
    """A phrase pair that is used in neither direction."""

    __tablename__ = "banned_phrases"
    __table_args__ = (
        Index(None, "project_id", "source_key"),
        Index(None, "project_id", "target_key"),
        AUTOINCREMENT_IDS,
    )

    id: Mapped[Id]
    project_id: Mapped[ProjectId]
    source_key: Mapped[str]
    target_key: Mapped[str]
    source_key_history: Mapped[KeyHistory]
    target_key_history: Mapped[KeyHistory]
    author_id: Mapped[AuthorId]
    created_at: Mapped[CreatedAt]
    is_lifted: Mapped[bool] = mapped_column(default=False, server_default="0")


class MonolingualText(Base):
    """Untranslated text for the language model of one side."""

    __tablename__ = "one_language_texts"
    __table_args__ = AUTOINCREMENT_IDS

    id: Mapped[Id]
    project_id: Mapped[ProjectId] = mapped_column(index=True)
    side: Mapped[Side]
    name: Mapped[str]
    digest: Mapped[str]
    word_count: Mapped[int]
    is_removed: Mapped[bool] = mapped_column(default=False)
    author_id: Mapped[AuthorId]
    created_at: Mapped[CreatedAt]
    text: Mapped[str] = mapped_column(deferred=True)
