"""Preview how an upload is parsed, before it is confirmed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import islice

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.common.errors import InputError
from lexloom.common.limits import MEGABYTE
from lexloom.formats.corpus.pair_stream import PairStream
from lexloom.formats.corpus.reader import iter_corpus_rows
from lexloom.formats.options import OptionName, OptionRequiredError, ReadOptions
from lexloom.formats.records import RawPair, SkippedRow
from lexloom.formats.tables.layout import ColumnsRequiredError
from lexloom.services.corpus.uploads import (
    build_read_options,
    compute_fingerprint,
    format_upload_name,
    get_upload_size,
    list_upload_readers,
)
from lexloom.storage.database import Store
from lexloom.storage.tables.pairs import Import
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.uploads import Upload

MAX_PREVIEW_PAIRS = 8
MAX_PREVIEW_PAIRS_MULTIPART = 2
MAX_PREVIEW_SKIPPED_ROWS = 5
MAX_FULL_SCAN_BYTES = 20 * MEGABYTE
PARTIAL_SCAN_ROWS = 500


@dataclass
class PartPreview:
    """The preview of one bilingual file, or of a source file with its target file."""

    name: str
    options: ReadOptions
    format: str = ""
    encoding: str | None = None
    sheets: Sequence[str] = ()
    sheet: str | None = None
    columns: Sequence[str] = ()
    chosen: tuple[int, int] | None = None
    header: bool | None = None
    could_be_documents: bool = False
    notes: list[str] = field(default_factory=list)
    pairs: list[RawPair] = field(default_factory=list)
    skipped: list[SkippedRow] = field(default_factory=list)
    rows: Sequence[Sequence[str]] = ()
    """The first rows of a table that needs a column selection."""
    pair_count: int | None = None
    """None if the upload exceeds MAX_FULL_SCAN_BYTES."""
    one_sided_count: int = 0
    skipped_count: int = 0
    error: str | None = None
    needs: OptionName | None = None
    """The option that would resolve `error`."""


@dataclass
class UploadPreview:
    parts: list[PartPreview]
    same_as: Import | None
    """An earlier import with the same fingerprint."""

    @property
    def ready(self) -> bool:
        return not any(part.error for part in self.parts)

    @property
    def pair_count(self) -> int | None:
        counts = [part.pair_count for part in self.parts if part.pair_count is not None]
        return sum(counts) if len(counts) == len(self.parts) else None


def preview_upload(store: Store, session: Session, project: Project, upload: Upload) -> UploadPreview:
    query = select(Import).where(
        Import.project_id == project.id, Import.fingerprint == compute_fingerprint(upload), Import.state != "hidden"
    )
    same_as = session.scalar(query.order_by(Import.state, Import.id).limit(1))
    is_full_scan = get_upload_size(store, upload) <= MAX_FULL_SCAN_BYTES
    try:
        readers = list_upload_readers(store, project, upload)
    except InputError as error:
        part = PartPreview(format_upload_name(upload), build_read_options(project, upload))
        return UploadPreview([_record_error(part, error)], None)
    max_pairs = MAX_PREVIEW_PAIRS if len(readers) <= 2 else MAX_PREVIEW_PAIRS_MULTIPART
    parts = [
        _preview_part(PartPreview(name, build_read_options(project, upload, name)), read, max_pairs, is_full_scan)
        for name, read in readers
    ]
    return UploadPreview(parts, same_as)


def _preview_part(
    part: PartPreview, read: Callable[[ReadOptions], PairStream], max_pairs: int, is_full_scan: bool
) -> PartPreview:
    try:
        parsed = read(part.options)
        part.format, part.encoding, part.notes = parsed.format, parsed.encoding, parsed.notes
        part.sheets, part.sheet, part.header = parsed.sheets, parsed.sheet, parsed.header
        part.columns, part.chosen = parsed.columns, parsed.selected_columns
        part.could_be_documents = parsed.could_be_documents
        pair_count = 0
        for row in islice(iter_corpus_rows([parsed]), None if is_full_scan else PARTIAL_SCAN_ROWS):
            if isinstance(row, SkippedRow):
                part.skipped_count += 1
                part.skipped += [row] * (part.skipped_count <= MAX_PREVIEW_SKIPPED_ROWS)
            elif row.source or row.target:
                pair_count += 1
                part.one_sided_count += not (row.source and row.target)
                part.pairs += [row] * (pair_count <= max_pairs)
        part.pair_count = pair_count if is_full_scan else None
    except InputError as error:
        return _record_error(part, error)
    return part


def _record_error(part: PartPreview, error: InputError) -> PartPreview:
    part.error, part.pairs = str(error), []
    if isinstance(error, OptionRequiredError):
        part.needs = error.option_name
    if isinstance(error, ColumnsRequiredError):
        part.columns = error.columns
        if table := error.table:
            part.format, part.encoding = table.format, table.encoding
            part.sheets, part.sheet = table.sheets, table.sheet
            part.rows = [
                row.cells for row in islice((row for row in table.rows() if any(row.cells)), MAX_PREVIEW_SKIPPED_ROWS)
            ]
    return part
