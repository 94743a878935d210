"""Optimistic concurrency: compare what a person was looking at with the stored state."""

from collections.abc import Mapping
from typing import Any

from lexloom.common.errors import ConflictError


def check_revision[Revision](expected: Revision | None, current: Revision, message: str) -> None:
    """Raise ConflictError with `message` if the revisions differ. `expected` is None if the client sent none."""
    if expected is not None and expected != current:
        raise ConflictError(message)


def merge_fields(
    base: Mapping[str, Any], submitted: Mapping[str, Any], current: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    """Three-way merge: apply to `current` the fields of `submitted` that differ from `base`.

    Return the merged fields, and the names of those that both sides changed to different values.
    """
    edits = {name: value for name, value in submitted.items() if value != base[name]}
    conflicts = [name for name, value in edits.items() if current[name] not in (base[name], value)]
    return {**current, **edits}, conflicts
