"""Evaluate alignment methods on a project's corpus and store the comparison."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import delete, insert, select
from sqlalchemy.orm import Session

from lexloom.alignment.evaluation.gold_matching import match_gold_rows
from lexloom.alignment.evaluation.method_comparison import (
    convert_corrections_to_gold,
    evaluate_methods,
    list_available_methods,
)
from lexloom.alignment.method_names import AlignmentMethod
from lexloom.common.errors import InputError
from lexloom.common.progress import ProgressCallback
from lexloom.services.alignment_runs.runs import build_align_settings, load_supervision, serialize_align_settings
from lexloom.services.corpus.provenance import list_input_ids
from lexloom.services.evaluation.gold_files import get_gold_file, parse_gold_rows
from lexloom.services.review.project_corpus import load_project_corpus
from lexloom.storage.database import Store
from lexloom.storage.rows import insert_row
from lexloom.storage.tables.evaluation import ComparedPair, Comparison
from lexloom.storage.tables.projects import Project

MAX_STORED_COMPARISONS = 10
MAX_STORED_PAIRS = 500
"""All gold pairs are scored; this many are stored for inspection."""


class ComparisonResult(NamedTuple):
    comparison: Comparison
    pairs: list[dict[str, Any]]


def run_comparison(
    store: Store,
    project_id: int,
    progress: ProgressCallback,
    *,
    gold_file_id: int | None,
    methods: Sequence[AlignmentMethod],
    with_curve: bool,
) -> ComparisonResult:
    """Methods that require a dictionary are skipped if the project has none."""
    progress("Reading the text", 0)
    with store.read() as session:
        settings = build_align_settings(store, session.get_one(Project, project_id))
        project_corpus = load_project_corpus(session, project_id)
        supervision = load_supervision(session, project_corpus)
        gold_file = get_gold_file(session, project_id, gold_file_id) if gold_file_id else None
        rows = parse_gold_rows(gold_file) if gold_file else []
        input_ids = {} if gold_file else list_input_ids(session, project_id, "imports")
    if gold_file:
        matched_gold = match_gold_rows(project_corpus.corpus, rows)
    else:
        rows, matched_gold = convert_corrections_to_gold(project_corpus.corpus, supervision.corrections)
    if not (usable_methods := [method for method in methods if method in list_available_methods(supervision)]):
        raise InputError("The chosen methods need a dictionary, and this project has none.")
    evaluation = evaluate_methods(
        rows, matched_gold, settings, supervision, progress, methods=usable_methods, with_curve=with_curve
    )
    comparison = Comparison(
        project_id=project_id,
        gold_name=gold_file.name if gold_file else None,
        pair_count=len(rows),
        corrections_used=evaluation.corrections_used,
        settings=serialize_align_settings(settings)
        | {"input_ids": input_ids, "requested_methods": list(methods), "with_curve": with_curve},
        methods=[result.to_json() for result in evaluation.results],
        curve=[point._asdict() for point in evaluation.curve],
    )
    pairs = [
        {
            "number": row_index + 1,
            "source": row.source,
            "target": row.target,
            "sure": sorted(row.links.sure),
            "possible": sorted(row.links.possible),
            "links": {result.method: sorted(result.links[row_index]) for result in evaluation.results},
        }
        for row_index, row in enumerate(rows[:MAX_STORED_PAIRS])
    ]
    return ComparisonResult(comparison, pairs)


def publish_comparison(session: Session, result: ComparisonResult) -> int:
    """Store the comparison, delete those beyond MAX_STORED_COMPARISONS, and return its id."""
    comparison = insert_row(session, result.comparison)
    session.execute(insert(ComparedPair), [pair | {"comparison_id": comparison.id} for pair in result.pairs])
    comparison_ids = select(Comparison.id).where(Comparison.project_id == comparison.project_id)
    obsolete_ids = comparison_ids.order_by(Comparison.id.desc()).offset(MAX_STORED_COMPARISONS)
    session.execute(delete(Comparison).where(Comparison.id.in_(obsolete_ids)))
    return comparison.id
