"""Monolingual training text for the language models."""

import hashlib
from collections.abc import Sequence
from typing import IO

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError, InputError
from lexloom.common.limits import MAX_FILE_NAME_CHARACTERS, MAX_PLAIN_TEXT_BYTES, check_length
from lexloom.common.sides import Side
from lexloom.formats.files.input_file import TextFile
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.change_log.changesets import ensure_changeset
from lexloom.services.change_log.field_changes import record_field_change
from lexloom.services.corpus.uploads import UploadedFile, open_temporary_copy
from lexloom.services.translation.models import request_retraining, request_training
from lexloom.storage.rows import get_project_row, insert_row
from lexloom.storage.tables.translation import MonolingualText
from lexloom.text.sentences import split_sentences
from lexloom.translation.training import MAX_TRAINING_WORDS


def read_plain_text(stream: IO[bytes], name: str) -> str:
    """Decode an uploaded text file and normalize its line endings."""
    with open_temporary_copy(UploadedFile(name, stream), MAX_PLAIN_TEXT_BYTES, "Split it into parts.") as file:
        text = TextFile(file).read_text()
    if not text.strip():
        raise InputError(f"{name} holds no text.")
    return text


def build_text_record(*, project_id: int, author_id: int, side: Side, name: str, text: str) -> MonolingualText:
    """Validate and hash `text` for `add_text`. Call it before the write transaction."""
    check_length("text", text, MAX_PLAIN_TEXT_BYTES, "Split it into parts.")
    if not (words := text.split()):
        raise InputError("Choose a text file or paste some text first.")
    digest = hashlib.sha256(" ".join(words).encode()).hexdigest()
    return MonolingualText(
        project_id=project_id,
        author_id=author_id,
        side=side,
        name=name[-MAX_FILE_NAME_CHARACTERS:],
        text=text,
        digest=digest,
        word_count=len(words),
    )


def add_text(context: CommandContext, record: MonolingualText, *, train: bool = False) -> MonolingualText:
    _check_can_add(context.session, record)
    changeset = ensure_changeset(context, "text", f"Added the language-model text {record.name}")
    record_field_change(
        context.session, changeset, insert_row(context.session, record), "is_removed", before=True, after=False
    )
    if train:
        request_training(context.session, project_id=context.project_id, author_id=context.user_id)
    return record


def list_texts(session: Session, project_id: int, side: Side) -> Sequence[MonolingualText]:
    texts = select(MonolingualText).where(MonolingualText.project_id == project_id, MonolingualText.side == side)
    return session.scalars(texts.order_by(MonolingualText.id)).all()


def set_removed(context: CommandContext, text_id: int, is_removed: bool) -> MonolingualText:
    session, project_id = context.session, context.project_id
    record = get_project_row(session, MonolingualText, project_id, text_id, "This project has no such text.")
    if record.is_removed != is_removed:
        if not is_removed:
            _check_can_add(session, record)
        summary = f"{'Removed' if is_removed else 'Restored'} the language-model text {record.name}"
        changeset = ensure_changeset(context, "text", summary)
        record_field_change(session, changeset, record, "is_removed", before=not is_removed, after=is_removed)
        request_retraining(session, project_id=project_id, author_id=context.user_id)
    return record


def load_sentences(session: Session, project_id: int, side: Side) -> list[str]:
    # An undo can restore a text that was added again since. It counts once.
    records = {record.digest: record for record in list_texts(session, project_id, side) if not record.is_removed}
    texts = [record.text for record in records.values()]
    return [sentence for text in texts for sentence in split_sentences(text)]


def _check_can_add(session: Session, record: MonolingualText) -> None:
    conditions = (
        MonolingualText.project_id == record.project_id,
        MonolingualText.side == record.side,
        ~MonolingualText.is_removed,
    )
    if name := session.scalar(select(MonolingualText.name).where(*conditions, MonolingualText.digest == record.digest)):
        raise ConflictError(f"This text is already here, as “{name}”.")
    word_count = session.scalar(select(func.sum(MonolingualText.word_count)).where(*conditions)) or 0
    if word_count + record.word_count > MAX_TRAINING_WORDS:
        raise InputError(f"A language can have at most {MAX_TRAINING_WORDS:,} words of such text. Remove some first.")
