"""What the pages that change many pairs share: the pairs as they were shown, and the notice of the result."""

from collections.abc import Iterable, Mapping
from typing import Annotated, NamedTuple

from fastapi import Depends, Form

from lexloom.common.limits import MAX_LIST_ITEMS, MAX_PAIRS_PER_TRANSACTION, check_length
from lexloom.services.history.selection import can_reverse
from lexloom.services.history.steps import get_step
from lexloom.services.jobs.job_queue import get_job
from lexloom.services.review.bulk_decisions import BulkResult, Selection
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.jobs import UNFINISHED_STATES, Job
from lexloom.web.dependencies import ReadSession, ViewerAccess
from lexloom.web.route_support.pair_models import NonNegativeInt

_VERSION_PATTERN = "[0-9]{1,18}:[0-9]{1,9}"


class ResultParameters(NamedTuple):
    """A step with its count of skipped pairs for each reason, or the job that makes it."""

    step: NonNegativeInt = 0
    job: NonNegativeInt = 0
    stale: NonNegativeInt = 0
    approved: NonNegativeInt = 0
    manual: NonNegativeInt = 0
    unlinked: NonNegativeInt = 0


class ResultNotice(NamedTuple):
    step: Changeset | None = None
    skipped: Mapping[str, int] = frozendict()
    can_reverse: bool = False
    unfinished_job: Job | None = None


def format_versions(versions: Iterable[tuple[int, int]]) -> str:
    """Format (pair id, version) tuples for the form field `versions`."""
    return " ".join(f"{pair_id}:{version}" for pair_id, version in versions)


def build_result_parameters(result: BulkResult | Job) -> dict[str, int]:
    if isinstance(result, Job):
        return {"job": result.id}
    return {"step": result.changeset.id} | {str(reason): count for reason, count in result.skipped.items()}


def _parse_selection(
    pair_ids: Annotated[list[NonNegativeInt], Form(alias="pair_id", max_length=MAX_PAIRS_PER_TRANSACTION)] = [],  # noqa: B006
    versions: Annotated[str, Form(max_length=29 * MAX_LIST_ITEMS, pattern=f"^({_VERSION_PATTERN}( |$))*$")] = "",
    run_id: Annotated[NonNegativeInt | None, Form()] = None,
    applies_to_all: Annotated[bool, Form(alias="all")] = False,
) -> Selection:
    shown = {int(pair_id): int(version) for item in versions.split() for pair_id, version in [item.split(":")]}
    check_length("versions", shown, MAX_LIST_ITEMS)
    return Selection(shown if applies_to_all else {pair_id: shown.get(pair_id) for pair_id in pair_ids}, run_id)


def _load_result_notice(
    session: ReadSession, access: ViewerAccess, parameters: Annotated[ResultParameters, Depends()]
) -> ResultNotice:
    step_id, skipped = parameters.step, parameters._asdict()
    if parameters.job:
        job = get_job(session, access.project.id, parameters.job)
        if job.state in UNFINISHED_STATES:
            return ResultNotice(unfinished_job=job)
        step_id, skipped = job.result.get("step_id", 0), job.result.get("skipped", {})
    if not step_id:
        return ResultNotice()
    step = get_step(session, access.project.id, step_id)
    return ResultNotice(step, skipped, bool(step.change_count) and can_reverse(session, access, step))


SelectionForm = Annotated[Selection, Depends(_parse_selection)]
BulkNotice = Annotated[ResultNotice, Depends(_load_result_notice)]
