"""Export a project's corpus as a file."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from sqlalchemy import select

from lexloom.formats.corpus.writer import ExportFormat, serialize_corpus
from lexloom.formats.records import RawPair
from lexloom.formats.tables.writer import XLSX_MEDIA_TYPE
from lexloom.services.corpus.pairs import build_visible_pair_filter
from lexloom.storage.database import Store
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.projects import Project

_MEDIA_TYPES: frozendict[ExportFormat, str] = frozendict(
    {
        "tsv": "text/tab-separated-values; charset=utf-8",
        "csv": "text/csv; charset=utf-8",
        "xlsx": XLSX_MEDIA_TYPE,
        "tmx": "application/x-tmx+xml",
        "zip": "application/zip",
    }
)


class CorpusExport(NamedTuple):
    chunks: Iterator[bytes]
    name: str
    media_type: str


def export_corpus(store: Store, project: Project, format: ExportFormat) -> CorpusExport:
    """Stream the surface form of every pair, in corpus order."""
    chunks = serialize_corpus(_iter_pairs(store, project.id), format, project.source, project.target)
    # Evaluated eagerly, so that a format error is raised before the response starts.
    first_chunk = next(chunks, b"")
    return CorpusExport(chain([first_chunk], chunks), f"{project.name}.{format}", _MEDIA_TYPES[format])


def _iter_pairs(store: Store, project_id: int) -> Iterator[RawPair]:
    with store.read() as session:
        query = select(Pair.source, Pair.target).where(build_visible_pair_filter(project_id)).order_by(Pair.id)
        yield from (RawPair(source, target) for source, target in session.connection().execute(query))
