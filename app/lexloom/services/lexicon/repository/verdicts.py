"""Store and load verdicts, which are keyed by a pair of normalized keys."""

from collections.abc import Iterable

from sqlalchemy import Connection, select
from sqlalchemy.orm import Session

from lexloom.common.sides import Side, order_by_side
from lexloom.lexicon.resolver.records import KeyPair, VerdictRow
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.entries import LexiconChange, Verdict


def load_current_verdicts(
    session: Session, project_id: int, keys: Iterable[str] | None = None, side: Side = "source"
) -> dict[KeyPair, VerdictRow]:
    """Return the current verdicts by (source key, target key); with `keys`, only those on `side`."""
    query = select(*(getattr(Verdict, name) for name in VerdictRow._fields[:-1]), LexiconChange.kind == "bulk")
    # `change_id + 0` disables its index, so SQLite uses `verdicts` as the outer table.
    query = query.join(LexiconChange, LexiconChange.id == Verdict.change_id + 0)
    query = query.where(Verdict.project_id == project_id, LexiconChange.state == "applied")
    if keys is not None:
        query = query.where(build_in_clause(order_by_side(side, Verdict.source_key, Verdict.target_key)[0], keys))
    rows = sorted(map(VerdictRow._make, session.connection().execute(query).all()), key=lambda row: row.change_id)
    latest = {(row.source_key, row.target_key): row for row in rows}
    return {pair: row for pair, row in latest.items() if row.status != "suggested"}


def load_rejected_keys(session: Session, project_id: int) -> set[str]:
    """Return the source keys of the applied manual rejections, including superseded ones."""
    change_ids = select(LexiconChange.id).filter_by(project_id=project_id, state="applied")
    change_ids = change_ids.where(LexiconChange.kind.in_(("verdict", "family")))
    query = select(Verdict.source_key).where(Verdict.change_id.in_(change_ids), Verdict.status == "rejected")
    return set(session.scalars(query))


def insert_verdicts(connection: Connection, change: LexiconChange, verdicts: Iterable[VerdictRow]) -> None:
    if rows := [(change.id, change.project_id, *verdict[:6]) for verdict in verdicts]:
        connection.exec_driver_sql(
            "INSERT INTO verdicts (change_id, project_id, source_key, target_key, source, target, status, is_main)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            rows,
        )
