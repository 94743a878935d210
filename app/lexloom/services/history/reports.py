"""Store and load the report of an undo or redo."""

from collections import Counter
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from lexloom.services.change_log.reversals import FieldOutcome, ReversalReport
from lexloom.services.corpus.pairs import build_visible_pair_filter
from lexloom.services.history.selection import Selection
from lexloom.storage.expressions import build_in_clause
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.pairs import Pair

MAX_STORED_CHANGED_FIELDS = 1000


class StoredReport(NamedTuple):
    changed_count: int
    changed: list[FieldOutcome]
    """The first MAX_STORED_CHANGED_FIELDS."""
    unchanged: list[FieldOutcome]
    orphaned: list[FieldOutcome]
    changed_pair_count: int
    unchanged_pair_count: int
    """The number of pairs in which no field changed."""


def store_report(changeset: Changeset, selection: Selection, report: ReversalReport) -> None:
    """Set the `summary` and `report` of a reversal's changeset."""
    change_count = len(selection.changeset_ids)
    changed_count, unchanged_count, orphaned_count = (
        sum(outcome.count for outcome in group) for group in (report.changed, report.unchanged, report.orphaned)
    )
    action, result = ("Redid", "restored") if selection.is_redo else ("Undid", "reverted")
    summary = f"{action} {change_count:,} change{'s' * (change_count != 1)}"
    if selection.person_name:
        summary += f" by {selection.person_name}"
    summary += f": {changed_count:,} field{'s' * (changed_count != 1)} {result}"
    if unchanged_count:
        summary += f", {unchanged_count:,} not {result}"
    if orphaned_count:
        summary += f", {orphaned_count:,} later addition{'s' * (orphaned_count != 1)} hidden too"
    changeset.summary = summary
    changed_pair_ids = {outcome.pair_id for outcome in report.changed if outcome.pair_id}
    unchanged_pair_ids = {outcome.pair_id for outcome in report.unchanged if outcome.pair_id} - changed_pair_ids
    changeset.report = StoredReport(
        changed_count,
        report.changed[:MAX_STORED_CHANGED_FIELDS],
        report.unchanged,
        report.orphaned,
        len(changed_pair_ids),
        len(unchanged_pair_ids),
    )._asdict()


def load_report(session: Session, changeset: Changeset) -> StoredReport | None:
    """Return None unless `changeset` is a reversal made on this server. Labels of removed pairs are withheld."""
    if not (stored := session.scalar(select(Changeset.report).where(Changeset.id == changeset.id))):
        return None
    outcomes = {
        name: [FieldOutcome(*values) for values in stored[name]] for name in ("changed", "unchanged", "orphaned")
    }
    pair_ids = {outcome.pair_id for group in outcomes.values() for outcome in group if outcome.pair_id}
    is_visible = build_in_clause(Pair.id, pair_ids) & build_visible_pair_filter(changeset.project_id)
    removed_ids = pair_ids.difference(session.scalars(select(Pair.id).where(is_visible)))
    for name, group in outcomes.items():
        stored[name] = _withhold_removed_labels(group, removed_ids)
    return StoredReport(**stored)


def _withhold_removed_labels(outcomes: list[FieldOutcome], removed_ids: set[int]) -> list[FieldOutcome]:
    """Outcomes of a removed pair that differ only in their labels are merged."""
    visible_outcomes, field_counts = [], Counter[FieldOutcome]()
    for outcome in outcomes:
        if outcome.pair_id in removed_ids:
            field_counts[outcome._replace(subject="A pair of removed text", field="", path="", count=0)] += (
                outcome.count
            )
        else:
            visible_outcomes.append(outcome)
    return visible_outcomes + [outcome._replace(count=count) for outcome, count in field_counts.items()]
