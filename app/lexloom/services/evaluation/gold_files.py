"""Uploaded gold alignments. They are used for scoring only, never for training."""

from collections.abc import Sequence
from typing import BinaryIO

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.alignment.pharaoh import GoldRow, open_gold_file, parse_gold_lines
from lexloom.common.limits import MAX_FILE_NAME_CHARACTERS, MAX_GOLD_BYTES
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.corpus.uploads import UploadedFile, open_temporary_copy
from lexloom.storage.rows import get_project_row, insert_row
from lexloom.storage.tables.evaluation import GoldFile


def read_gold_file(stream: BinaryIO, *, name: str, project_id: int, author_id: int) -> GoldFile:
    """Parse and validate an upload for `add_gold_file`. Call it before the write transaction."""
    name = name[-MAX_FILE_NAME_CHARACTERS:] or "The gold file"
    with open_temporary_copy(UploadedFile(name, stream), MAX_GOLD_BYTES) as file:
        text = open_gold_file(file).read_text()
    gold_file = GoldFile(project_id=project_id, author_id=author_id, name=name, text=text)
    gold_file.pair_count = len(parse_gold_rows(gold_file))
    return gold_file


def add_gold_file(context: CommandContext, gold_file: GoldFile) -> GoldFile:
    """Store `gold_file`, or return the existing file with the same name and text."""
    query = select(GoldFile).filter_by(project_id=gold_file.project_id, name=gold_file.name, text=gold_file.text)
    return context.session.scalar(query) or insert_row(context.session, gold_file)


def remove_gold_file(context: CommandContext, gold_file_id: int) -> None:
    context.session.delete(get_gold_file(context.session, context.project_id, gold_file_id))


def parse_gold_rows(gold_file: GoldFile) -> list[GoldRow]:
    return parse_gold_lines(gold_file.text.split("\n"), gold_file.name)


def list_gold_files(session: Session, project_id: int) -> Sequence[GoldFile]:
    return session.scalars(select(GoldFile).where(GoldFile.project_id == project_id).order_by(GoldFile.id.desc())).all()


def get_gold_file(session: Session, project_id: int, gold_file_id: int) -> GoldFile:
    return get_project_row(
        session, GoldFile, project_id, gold_file_id, "This project has no such gold file. It may have been removed."
    )
