"""List a project's imports, and the rows that each skipped or flagged."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Literal, NamedTuple, get_args

from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH
from lexloom.common.errors import NotFoundError
from lexloom.formats.tables.writer import serialize_csv
from lexloom.services.corpus.current_run import select_suspect_pair_ids
from lexloom.storage.database import Store
from lexloom.storage.tables.pairs import Import, ImportNote, Pair, PairProblem, SharedPair

FindingKind = Literal["skipped", "one_sided", "too_long", "suspect", "duplicate"]

_PROBLEMS_BY_FINDING: frozendict[FindingKind, tuple[PairProblem, ...]] = frozendict(
    {
        "one_sided": ("one_sided",),
        "too_long": ("too_long",),
        "suspect": ("copied", "unequal"),
    }
)
_REASONS: frozendict[str | None, str] = frozendict(
    {
        "one_sided": "text on one side only",
        "too_long": f"more than {MAX_SENTENCE_LENGTH} words on a side",
        "copied": "the same text on both sides",
        None: "few of its words could be linked",
        "unequal": "one side is many times longer",
    }
)


class ReportRow(NamedTuple):
    file: str
    place: str
    reason: str
    text: str
    translation: str = ""
    pair_id: int | None = None


def list_imports(session: Session, project_id: int) -> Sequence[Import]:
    query = select(Import).where(Import.project_id == project_id, Import.state != "hidden")
    return session.scalars(query.order_by(Import.id.desc())).all()


def get_import(session: Session, project_id: int, import_id: int) -> Import:
    record = session.get(Import, import_id)
    if not record or record.project_id != project_id or record.state == "hidden":
        raise NotFoundError("This project has no such import.")
    return record


def count_findings(session: Session, record: Import) -> dict[FindingKind, int]:
    counts = record.report.get("counts", {})
    finding_counts = {
        kind: sum(counts.get(name, 0) for name in _PROBLEMS_BY_FINDING.get(kind, (kind,)))
        for kind in get_args(FindingKind)
    }
    finding_counts["suspect"] += sum(
        session.scalar(query.with_only_columns(func.count(Pair.id))) or 0 for query in _select_suspect_pairs(record)
    )
    return finding_counts


def list_notes(record: Import) -> list[str]:
    """Notes can quote the file, so a removed import has none."""
    return [] if record.state == "removed" else record.report.get("notes", [])


def iter_report_rows(session: Session, import_id: int, kind: FindingKind) -> Iterator[ReportRow]:
    """Yield nothing for a removed import."""
    if (record := session.get_one(Import, import_id)).state == "removed":
        return
    if kind in _PROBLEMS_BY_FINDING:
        has_problem = Pair.problem.is_not(None) & Pair.problem.in_(_PROBLEMS_BY_FINDING[kind])
        own_query, shared_query = _select_added_pairs(record)
        queries = [own_query.where(Pair.import_id == import_id, has_problem), shared_query.where(has_problem)]
        for query in queries + _select_suspect_pairs(record) if kind == "suspect" else queries:
            rows = session.connection().execute(query.order_by(Pair.id))
            for file, location, problem, source, target, pair_id in rows:
                yield ReportRow(file, location, _REASONS[problem], source, target, pair_id)
    else:
        note_query = select(ImportNote.file, ImportNote.place, ImportNote.reason, ImportNote.text)
        note_query = note_query.where(ImportNote.import_id == import_id, ImportNote.kind == kind)
        yield from (ReportRow(*row) for row in session.connection().execute(note_query.order_by(ImportNote.id)))


def stream_report_csv(store: Store, import_id: int) -> Iterator[bytes]:
    """Stream every skipped or flagged row as CSV."""
    with store.read() as session:
        rows = chain.from_iterable(
            ((kind.replace("_", " "), *row[:5]) for row in iter_report_rows(session, import_id, kind))
            for kind in get_args(FindingKind)
        )
        yield from serialize_csv(("finding", "file", "place", "reason", "text", "translation"), rows)


def _select_added_pairs(record: Import) -> tuple[Select, Select]:
    """Select the report columns of any import's own pairs, and of the removed pairs that `record` added again."""
    columns = Pair.problem, Pair.source, Pair.target, Pair.id
    shared_query = select(SharedPair.file, SharedPair.place, *columns).join_from(SharedPair, Pair)
    return (
        select(Pair.file, Pair.place, *columns),
        shared_query.where(SharedPair.import_id == record.id, ~SharedPair.is_duplicate),
    )


def _select_suspect_pairs(record: Import) -> list[Select]:
    """Select the added pairs that had no problem on import but are in the current run's suspect queue."""
    own_query, shared_query = _select_added_pairs(record)
    suspect_ids = select_suspect_pair_ids(record.project_id)
    return [
        # `import_id + 0` disables its index, so SQLite scans the short queue instead.
        own_query.where(Pair.id.in_(suspect_ids), Pair.import_id + 0 == record.id, Pair.problem.is_(None)),
        shared_query.where(SharedPair.pair_id.in_(suspect_ids), Pair.problem.is_(None)),
    ]
