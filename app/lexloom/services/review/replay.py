"""Compute a pair's state after an undo or a redo, by replaying the versions whose changesets are applied."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from lexloom.services.review.field_writes import FieldWrites, PairField
from lexloom.services.review.link_remapping import remap_links
from lexloom.services.review.pair_state import LinkAnnotation, PairState


class ReplayedVersion(NamedTuple):
    state: PairState
    changeset_id: int | None
    """None for version 0 and for the result of an undo or a redo, which write no field."""
    is_applied: bool
    """After the reversal."""
    is_reversed: bool
    """Whether the reversal toggles `is_applied`."""


class OverwrittenFields(NamedTuple):
    """Fields that a reversed version wrote, and whose value a later changeset determines."""

    state: PairState
    """The reversed version, whose tokens the links in `fields` index."""
    fields: list[PairField]
    later_changeset_id: int | None
    is_approval: bool
    """Whether the later changeset approved the pair individually."""


class ReplayResult(NamedTuple):
    state: PairState
    changed_fields: list[PairField]
    overwritten: list[OverwrittenFields]


class _Change(NamedTuple):
    version: ReplayedVersion
    writes: FieldWrites
    proposals: list[LinkAnnotation] | None
    """The machine links that its author saw, if a run had replaced those of the previous version."""


def replay_versions(current: PairState, versions: Sequence[ReplayedVersion]) -> ReplayResult:
    """`versions` are all of the pair's, oldest first."""
    changes = [
        _build_change(previous.state, version) for previous, version in pairwise(versions) if version.changeset_id
    ]
    before = _replay_changes(versions[0].state, changes, lambda version: version.is_applied != version.is_reversed)
    after = _replay_changes(versions[0].state, changes, lambda version: version.is_applied)
    # Only the difference is written, since `current` can have the machine links of a later run.
    state = FieldWrites.from_states(before, after).apply_to_state(current)
    if state == current:
        return ReplayResult(current, [], list(_find_overwritten_fields(changes)))
    if state.approval:
        state = state.with_approval(state.approval)
    return ReplayResult(
        state, _find_manual_writes(current, state).list_fields(), list(_find_overwritten_fields(changes))
    )


def _find_overwritten_fields(changes: list[_Change]) -> Iterator[OverwrittenFields]:
    for index, change in enumerate(changes):
        if not change.version.is_reversed:
            continue
        last_writers = {
            field: later
            for later in changes[index + 1 :]
            if later.version.is_applied
            for field in later.writes.find_overwritten_fields(change.writes)
        }
        fields_by_writer = defaultdict(list)
        for field in change.writes.list_fields():
            if (writer := last_writers.get(field)) and not writer.version.is_reversed:
                fields_by_writer[writer.version.changeset_id, writer.writes.is_approval].append(field)
        for (changeset_id, is_approval), fields in fields_by_writer.items():
            yield OverwrittenFields(change.version.state, fields, changeset_id, is_approval)


def _build_change(before: PairState, version: ReplayedVersion) -> _Change:
    after = version.state
    proposals = _find_new_proposals(before, after)
    writes = _find_manual_writes(before if proposals is None else before.with_proposals(proposals), after)
    return _Change(version, replace(writes, is_approval=after.approval == "person" != before.approval), proposals)


def _find_manual_writes(before: PairState, after: PairState) -> FieldWrites:
    """Machine links are not fields while each run replaces them."""
    writes = FieldWrites.from_states(before, after)
    if not (before.follows_machine and after.follows_machine):
        return writes
    annotations = remap_links(before, after.source, after.target).annotations | after.annotations
    manual_endpoints = {annotation.endpoints for annotation in annotations if annotation.by != "machine"}
    return replace(writes, links={key: link for key, link in writes.links.items() if key in manual_endpoints})


def _find_new_proposals(before: PairState, after: PairState) -> list[LinkAnnotation] | None:
    if not before.follows_machine or not before.has_same_tokens(after):
        return None
    confidences = {annotation.endpoints: annotation.confidence for annotation in before.annotations}
    proposed = [annotation for annotation in after.annotations if annotation.confidence is not None]
    if all(confidences.get(annotation.endpoints) == annotation.confidence for annotation in proposed):
        return None
    return [annotation._replace(kind="sure", by="machine") for annotation in proposed]


def _replay_changes(
    state: PairState, changes: list[_Change], is_applied: Callable[[ReplayedVersion], bool]
) -> PairState:
    for change in changes:
        if change.proposals is not None and state.follows_machine and state.has_same_tokens(change.writes.state):
            state = state.with_proposals(change.proposals)
        if is_applied(change.version):
            state = change.writes.apply_to_state(state)
    return state
