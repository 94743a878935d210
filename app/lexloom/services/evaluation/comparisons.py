"""Request and read comparisons of alignment methods."""

from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lexloom.alignment.evaluation.metrics import AlignmentScore, LinkOutcome, classify_link_outcomes, score_pair
from lexloom.alignment.links import GoldLinks, Link
from lexloom.alignment.method_names import AlignmentMethod
from lexloom.common.errors import ConflictError, InputError, NotFoundError
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.corpus.pairs import build_visible_pair_filter
from lexloom.services.corpus.provenance import has_removed_input
from lexloom.services.evaluation.gold_files import get_gold_file
from lexloom.services.jobs.job_queue import submit_job
from lexloom.services.review.reviewed_pairs import count_approved_pairs
from lexloom.storage.rows import get_project_row
from lexloom.storage.tables.evaluation import ComparedPair, Comparison
from lexloom.storage.tables.jobs import Job
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.reviews import Review


def request_comparison(
    context: CommandContext, *, gold_file_id: int | None, methods: Sequence[AlignmentMethod], with_curve: bool
) -> Job:
    """If `gold_file_id` is None, the project's approved pairs are the gold standard."""
    session, project_id = context.session, context.project_id
    if not methods:
        raise InputError("Choose at least one method to measure.")
    if gold_file_id is not None:
        get_gold_file(session, project_id, gold_file_id)
    elif not count_approved_pairs(session, project_id):
        reason = describe_unusable_approvals(session, project_id) or "No pair has been approved yet."
        raise InputError(f"{reason} Approve some under Correct links, or upload a gold file.")
    return submit_job(
        session,
        project_id=project_id,
        author_id=context.user_id,
        kind="compare",
        title="Measuring the quality of the links",
        payload={"gold_file_id": gold_file_id, "methods": list(dict.fromkeys(methods)), "with_curve": with_curve},
    )


def describe_unusable_approvals(session: Session, project_id: int) -> str:
    """Explain which approved pairs cannot be gold links, or return "" if there are none."""
    query = select(func.count().filter(Review.bulk), func.count().filter(~Review.bulk & Pair.excluded))
    query = query.select_from(Review).join(Pair, Pair.id == Review.pair_id + 0)
    bulk_count, excluded_count = session.execute(
        query.where(Review.project_id == project_id, Review.status == "approved", build_visible_pair_filter(project_id))
    ).one()
    reasons = [
        bulk_count and f"Pairs approved in bulk ({bulk_count:,}) do not count, because nobody checked their links.",
        excluded_count and f"Approved pairs that are excluded ({excluded_count:,}) do not count.",
    ]
    return " ".join(reason for reason in reasons if reason)


def list_comparisons(session: Session, project_id: int) -> Sequence[Comparison]:
    """Newest first."""
    query = select(Comparison).where(Comparison.project_id == project_id).order_by(Comparison.id.desc())
    return session.scalars(query).all()


def get_comparison(session: Session, project_id: int, comparison_id: int) -> Comparison:
    return get_project_row(
        session,
        Comparison,
        project_id,
        comparison_id,
        "This project has no such measurement. Only the latest ones are kept.",
    )


def count_compared_pairs(session: Session, comparison: Comparison) -> int:
    return session.scalar(select(func.count()).where(ComparedPair.comparison_id == comparison.id)) or 0


def get_compared_pair(session: Session, comparison: Comparison, number: int) -> ComparedPair:
    input_ids = comparison.settings.get("input_ids", None if comparison.gold_name is None else {})
    if has_removed_input(session, comparison.project_id, input_ids, comparison.created_at, "imports"):
        raise ConflictError("This measurement's pairs may come from an import that has been removed. Measure again.")
    if not (pair := session.get(ComparedPair, (comparison.id, number))):
        raise NotFoundError("This measurement has no such pair.")
    return pair


def evaluate_compared_pair(pair: ComparedPair, method: str) -> tuple[dict[Link, LinkOutcome], AlignmentScore]:
    if method not in pair.links:
        raise NotFoundError("That method was not part of this measurement.")
    sure, possible, predicted = (
        frozenset(map(tuple, links)) for links in (pair.sure, pair.possible, pair.links[method])
    )
    gold = GoldLinks(sure, possible)
    return classify_link_outcomes(predicted, gold), score_pair(predicted, gold)
