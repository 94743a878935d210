"""Drafts: the sentence alignment of uploaded documents, editable before import."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from sqlalchemy import Select, delete, func, insert, select
from sqlalchemy.orm import Session

from lexloom.alignment.sentence_alignment.document_pairing import AlignedSentences
from lexloom.common.errors import ConflictError, InputError, NotFoundError
from lexloom.formats.corpus.documents import DocumentSentence
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.corpus.uploads import (
    ALL_PARTS,
    confirm_upload,
    get_editable_upload,
    update_read_options,
)
from lexloom.storage.database import Store, iter_batches
from lexloom.storage.tables.uploads import DraftEdit, DraftRow, Upload
from lexloom.text.sentences import split_sentences

DraftOperation = Literal["join", "split", "source_up", "source_down", "target_up", "target_down", "undo"]
RowSentences = tuple[list[Any], list[Any]]

_COLUMNS = ("position", "mark", "file", "unit", "source", "target")


class DraftSummary(NamedTuple):
    rows: int
    doubtful: int
    can_undo: bool


def store_draft(store: Store, upload_id: int, rows: Sequence[AlignedSentences]) -> None:
    """The rows are not read until the caller sets `Upload.draft_ready`."""
    with store.write_batch() as connection:
        connection.execute(delete(DraftRow).where(DraftRow.upload_id == upload_id))
    position = 0
    for batch in iter_batches(rows):
        values = []
        for row in batch:
            # Split into sentences, so that a row aligned as one line can still be split by an edit.
            source, target = (
                [[part, sentence.paragraph] for sentence in side for part in split_sentences(sentence.text)]
                for side in (row.source, row.target)
            )
            fields = (position, "doubtful" if row.doubtful else None, row.file, row.unit, source, target)
            values.append(dict(zip(_COLUMNS, fields, strict=True), upload_id=upload_id))
            position += len(source) + len(target)
        with store.write_batch() as connection:
            connection.execute(insert(DraftRow), values)


def load_draft(session: Session, upload: Upload) -> list[AlignedSentences]:
    return [_to_sentence_row(row) for row in session.scalars(_select_rows(upload))]


def _to_sentence_row(row: DraftRow) -> AlignedSentences:
    source, target = ([DocumentSentence(*sentence) for sentence in side] for side in (row.source, row.target))
    return AlignedSentences(source, target, row.mark == "doubtful", row.file, row.unit)


def summarize_draft(session: Session, upload: Upload) -> DraftSummary:
    _require_draft(upload)
    query = select(func.count(), func.count().filter(DraftRow.mark == "doubtful"))
    row_count, doubtful_count = session.execute(query.where(DraftRow.upload_id == upload.id)).one()
    return DraftSummary(row_count, doubtful_count, _find_last_edit(session, upload) is not None)


def list_draft_rows(session: Session, upload: Upload, offset: int, limit: int) -> Sequence[DraftRow]:
    return session.scalars(_select_rows(upload).offset(offset).limit(limit)).all()


def list_marked_rows(session: Session, upload: Upload, offset: int, limit: int) -> tuple[list[DraftRow], bool]:
    """Return doubtful and edited rows with their adjacent rows, and whether there is another page."""
    marked_rows = session.scalars(
        _select_rows(upload).where(DraftRow.mark.is_not(None)).offset(offset).limit(limit + 1)
    ).all()
    rows = {
        row
        for marked_row in marked_rows[:limit]
        for row in (_find_previous_row(session, marked_row), marked_row, _find_next_row(session, marked_row))
    }
    return sorted(filter(None, rows), key=lambda row: row.position), len(marked_rows) > limit


def edit_draft(
    context: CommandContext, upload_id: int, revision: int, position: int, operation: DraftOperation
) -> None:
    """Join a row with the next, split off its first sentences, or move one sentence to an adjacent row."""
    session = context.session
    upload = get_editable_upload(session, context.project_id, upload_id, allow_draft=True)
    _increment_revision(upload, revision)
    if operation == "undo":
        _undo_last_edit(session, upload)
        return
    if not (row := session.get(DraftRow, (upload.id, position))):
        raise NotFoundError("There is no such row.")
    next_row = None if operation == "split" else _find_next_row(session, row)
    adjacent_rows = (_find_previous_row(session, row), row) if operation.endswith("up") else (row, next_row)
    first, second = (adjacent if adjacent and adjacent.file == row.file else None for adjacent in adjacent_rows)
    old_rows = [old_row for old_row in (first, second) if old_row]
    sentences = ((old_row.source, old_row.target) if old_row else ([], []) for old_row in (first, second))
    new_rows = [sides for sides in _apply_operation(operation, *sentences) if any(sides)]
    if new_rows == [(old_row.source, old_row.target) for old_row in old_rows]:
        raise InputError("There is nothing to move there.")
    added_rows, position = [], old_rows[0].position
    for source, target in new_rows:
        added_rows.append(dict(zip(_COLUMNS, (position, "mended", row.file, row.unit, source, target), strict=True)))
        position += len(source) + len(target)
    removed_rows = [{name: getattr(old_row, name) for name in _COLUMNS} for old_row in old_rows]
    session.add(
        DraftEdit(upload_id=upload.id, removed=removed_rows, added=[values["position"] for values in added_rows])
    )
    _replace_rows(session, upload, [old_row.position for old_row in old_rows], added_rows)


def _undo_last_edit(session: Session, upload: Upload) -> None:
    if not (edit := _find_last_edit(session, upload)):
        raise InputError("There is nothing to undo.")
    _replace_rows(session, upload, edit.added, edit.removed)
    session.delete(edit)


def realign_with_swapped_sides(context: CommandContext, upload_id: int) -> None:
    session = context.session
    upload = get_editable_upload(session, context.project_id, upload_id, allow_draft=True)
    _increment_revision(upload, upload.draft_revision)
    if _find_last_edit(session, upload):
        raise ConflictError("The rows have been changed by hand. Undo those changes before swapping the sides.")
    update_read_options(upload, ALL_PARTS, {"swap": not upload.choices.get(ALL_PARTS, {}).get("swap")})
    upload.draft_ready = False
    confirm_upload(context, upload_id, documents=True, review=True)


def _apply_operation(operation: DraftOperation, first: RowSentences, second: RowSentences) -> list[RowSentences]:
    """Return the two rows that replace two adjacent rows. Each operation moves the boundary between them."""
    boundaries = [len(first[0]), len(first[1])]
    sources, targets = first[0] + second[0], first[1] + second[1]
    if operation == "join":
        boundaries = [len(sources), len(targets)]
    elif operation == "split":
        boundaries = [1, 0] if boundaries == [1, 1] else [1, 1]
    else:
        boundaries[operation.startswith("target")] += 1 if operation.endswith("up") else -1
    source_end, target_end = (max(boundary, 0) for boundary in boundaries)
    return [(sources[:source_end], targets[:target_end]), (sources[source_end:], targets[target_end:])]


def _require_draft(upload: Upload) -> None:
    if not upload.draft_ready:
        raise NotFoundError("The sentences of this upload have not been paired.")


def _increment_revision(upload: Upload, revision: int) -> None:
    _require_draft(upload)
    if revision != upload.draft_revision:
        raise ConflictError("These rows have changed since you loaded them. Load them again.")
    upload.draft_revision += 1


def _replace_rows(session: Session, upload: Upload, positions: list[int], rows: list[dict[str, Any]]) -> None:
    session.execute(delete(DraftRow).where(DraftRow.upload_id == upload.id, DraftRow.position.in_(positions)))
    session.execute(insert(DraftRow), [values | {"upload_id": upload.id} for values in rows])


def _select_rows(upload: Upload) -> Select:
    return select(DraftRow).where(DraftRow.upload_id == upload.id).order_by(DraftRow.position)


def _find_previous_row(session: Session, row: DraftRow) -> DraftRow | None:
    query = select(DraftRow).where(DraftRow.upload_id == row.upload_id, DraftRow.position < row.position)
    return session.scalar(query.order_by(DraftRow.position.desc()).limit(1))


def _find_next_row(session: Session, row: DraftRow) -> DraftRow | None:
    return session.get(DraftRow, (row.upload_id, row.position + len(row.source) + len(row.target)))


def _find_last_edit(session: Session, upload: Upload) -> DraftEdit | None:
    return session.scalar(
        select(DraftEdit).where(DraftEdit.upload_id == upload.id).order_by(DraftEdit.id.desc()).limit(1)
    )
