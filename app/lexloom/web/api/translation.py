"""Translating text and files, and training, tuning and testing the models."""

from datetime import datetime

from fastapi import APIRouter, Response, UploadFile
from pydantic import BaseModel, Field

from lexloom.common.errors import NotFoundError
from lexloom.common.sides import SIDES, Side, order_by_side
from lexloom.services.translation import bans, files, models, passages, translation_memory
from lexloom.translation.decoder.options import OptionOrigin
from lexloom.translation.inspection.exports import ModelExportFormat, export_model
from lexloom.web.api.jobs import JobOut
from lexloom.web.commands import EditTranslatorCommand, SaveTranslationsCommand, TranslateCommand
from lexloom.web.dependencies import AppStore, PathId, ReadSession, ViewerAccess
from lexloom.web.fields import BoxText, SavedText
from lexloom.web.rendering import stream_download
from lexloom.web.route_support.translation import InputSide, MinCount

router = APIRouter(prefix="/projects/{project_id}", tags=["Translation"])

_TEXT_FILE_RESPONSE: dict[int | str, dict] = {200: {"content": {"text/plain": {}, "text/csv": {}}}}
_EXPORT_FILE_TYPES = frozendict(
    csv=("phrases.csv", "text/csv"),
    moses=("phrase-table.txt", "text/plain"),
    arpa=("language model.arpa", "text/plain"),
)


class TranslateIn(BaseModel):
    text: BoxText
    side: Side = Field("source", description="The side of the project that the text is in")
    n_best: int = Field(1, ge=1, le=100)


class SegmentOut(BaseModel):
    text: str
    source_start: int = Field(description="In code points of the whole text")
    source_end: int
    origin: OptionOrigin


class TranslationOut(BaseModel):
    __module__ = "app.web.api.translation"  # Pins the released OpenAPI schema name.

    text: str
    score: float = Field(description="Higher is better. A translation from the project's own pairs has 0")
    segments: list[SegmentOut]


class SentenceOut(BaseModel):
    __module__ = "app.web.api.translation"  # Pins the released OpenAPI schema name.

    source: str
    exact_pair_id: int | None
    translations: list[TranslationOut]


class MatchOut(BaseModel):
    pair_id: int
    text: str
    translation: str
    similarity: float


class PassageOut(BaseModel):
    translation: str
    sentences: list[SentenceOut]
    matches: list[MatchOut]
    unknown_share: float


class CorrectionIn(BaseModel):
    text: SavedText
    translation: SavedText
    side: Side = "source"


class SavedOut(BaseModel):
    import_id: int
    pairs: int


class ModelOut(BaseModel):
    side: Side
    pairs: int
    built_at: datetime
    is_outdated: bool
    is_tuned: bool
    is_damaged: bool
    has_removed_text: bool = Field(description="Trained on removed text, and unavailable until it is built again")


class QualityOut(BaseModel, from_attributes=True):
    training_pairs: int
    tuning_pairs: int
    test_pairs: int
    bleu: float
    sentence_bleu: float
    chrf: float
    signatures: list[str]
    weights: dict[str, float]
    outputs: list[tuple[str, str, str, float]] = Field(description="Source, reference, output and smoothed BLEU")


@router.post("/translate", name="translate")
def translate_text(store: AppStore, session: ReadSession, access: ViewerAccess, body: TranslateIn) -> PassageOut:
    passage = passages.translate_passage(store, session, access.project.id, body.side, body.text, body.n_best)
    return PassageOut(
        translation=passage.text,
        sentences=[_serialize_sentence(sentence) for sentence in passage.sentences],
        matches=[MatchOut(**match._asdict()) for match in passage.matches],
        unknown_share=passage.unknown_fraction,
    )


@router.post("/translation/pairs", status_code=201)
def save_corrected_translation(command: SaveTranslationsCommand, body: CorrectionIn) -> SavedOut:
    saved_import = command.run(translation_memory.save_translation, **body.model_dump())
    return SavedOut(import_id=saved_import.id, pairs=saved_import.pair_count)


@router.get("/translation/models")
def list_models(store: AppStore, session: ReadSession, access: ViewerAccess) -> list[ModelOut]:
    """One for each direction, or none before the first training."""
    statuses = [models.get_model_status(store, session, access.project.id, side) for side in SIDES]
    return [
        ModelOut(
            side=status.record.side,
            pairs=status.record.pair_count,
            built_at=status.record.created_at,
            is_outdated=status.is_outdated,
            is_tuned=status.is_tuned,
            is_damaged=status.is_damaged,
            has_removed_text=status.has_removed_text,
        )
        for status in statuses
        if status.record
    ]


@router.post("/translation/train", status_code=202)
def train_models(command: EditTranslatorCommand) -> JobOut:
    return JobOut.model_validate(command.run(models.start_training))


@router.post("/translation/tune", status_code=202)
def tune_and_test_models(command: EditTranslatorCommand) -> JobOut:
    return JobOut.model_validate(command.run(models.start_tuning))


@router.get("/translation/quality")
def read_translation_quality(session: ReadSession, access: ViewerAccess, side: InputSide = "source") -> QualityOut:
    if not (result := models.get_translation_quality(session, access.project.id, side)):
        raise NotFoundError("The translator has not been tuned and tested yet, or its test used text that was removed.")
    return QualityOut.model_validate(result)


@router.get("/translation/export", response_class=Response, responses=_TEXT_FILE_RESPONSE)
def export_model_part(
    store: AppStore,
    session: ReadSession,
    access: ViewerAccess,
    part: ModelExportFormat,
    side: InputSide = "source",
    min_count: MinCount = 1,
) -> Response:
    """The phrase table (`moses`, `csv`), or the model of the language that is translated into (`arpa`)."""
    model = models.open_model(store, session, access.project.id, side)
    input_language, output_language = order_by_side(side, access.project.source, access.project.target)
    name, media_type = _EXPORT_FILE_TYPES[part]
    languages = output_language.name if part == "arpa" else f"{input_language.name}–{output_language.name}"
    chunks = export_model(model, part, min_count, bans.load_banned_pairs(session, access.project.id, side))
    return stream_download(chunks, name=f"{languages} {name}", media_type=media_type)


@router.post("/translation/files", status_code=202)
def translate_file(command: TranslateCommand, file: UploadFile, side: InputSide = "source") -> JobOut:
    name = file.filename or "Unnamed file"
    return JobOut.model_validate(files.request_file_translation(command, side=side, name=name, stream=file.file))


@router.get("/translation/files/{job_id}", response_class=Response, responses=_TEXT_FILE_RESPONSE)
def download_translated_file(store: AppStore, session: ReadSession, access: ViewerAccess, job_id: PathId) -> Response:
    content, name = files.read_translated_file(store, session, access.project.id, job_id)
    return stream_download([content], name=name, media_type="text/plain")


def _serialize_sentence(sentence: passages.TranslatedSentence) -> SentenceOut:
    translations = [
        TranslationOut(
            text=translation.text,
            score=translation.score,
            segments=[
                SegmentOut(
                    text=segment.text,
                    source_start=sentence.start + segment.source_start,
                    source_end=sentence.start + segment.source_end,
                    origin=segment.origin,
                )
                for segment in translation.segments
            ],
        )
        for translation in sentence.translations
    ]
    pair_id = sentence.match.pair_id if sentence.match else None
    return SentenceOut(source=sentence.source, exact_pair_id=pair_id, translations=translations)
