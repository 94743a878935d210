"""Compute an entry from the writes of its applied versions, and what an undo or redo does to each field."""

from collections.abc import Sequence
from typing import NamedTuple

from lexloom.lexicon.entry_versions.fields import (
    KEY_PATH,
    RECORD,
    FieldPath,
    Fields,
    apply_writes,
    build_entry,
    flatten_entry,
    is_order,
    is_within,
    list_writes,
)

_AUTOMATIC_NAMES = frozenset({"homograph", "key", "status", "kept", "is_reversed"})
"""Fields that a save can write without its author typing them."""
_DEPENDENT_NAMES = _AUTOMATIC_NAMES | {"part_of_speech", "examples"}
"""Fields that are meaningless without the rest of their entry or sense."""
_IDENTITY_PATHS = ("headword",), ("is_reversed",), KEY_PATH


class VersionWrites(NamedTuple):
    fields: Fields
    writes: Sequence[FieldPath]
    is_applied: bool
    is_reversed: bool = False
    """Whether the undo or redo under consideration has set `is_applied`."""


class ReversalEffects(NamedTuple):
    changed: list[FieldPath]
    unchanged: dict[FieldPath, int | None]
    """Each has the index of the later version that sets it, or None if there is none."""
    orphaned: dict[FieldPath, int]
    """Writes of later versions, with their indexes, that disappear with their entry or sense."""


def replay_versions(versions: Sequence[VersionWrites]) -> Fields:
    """Give each field the value of the latest applied version that wrote it. `versions` is oldest first.

    An entry or sense that is deleted, or whose creation is undone, still exists while it has a later write to an
    independent field. Such an entry takes its headword and key from its creation.
    """
    fields: Fields = {}
    for version in versions:
        if version.is_applied:
            apply_writes(fields, version.fields, version.writes)
    for path, value in list(fields.items()):
        if not is_order(value) and _DEPENDENT_NAMES.isdisjoint(path[::2]):
            fields |= {path[:length]: RECORD for length in range(0, len(path), 2)}
    if () not in fields:
        return {}
    existing = [version for version in versions if version.fields]
    creation = next((version for version in reversed(existing) if () in version.writes), existing[0])
    fields = {path: creation.fields[path] for path in _IDENTITY_PATHS if path in creation.fields} | fields
    return flatten_entry(build_entry(fields, ""), fields[KEY_PATH])


def list_reversal_effects(versions: Sequence[VersionWrites], before: Fields, after: Fields) -> ReversalEffects:
    """`versions` has the states after the undo or redo, which changes the entry from `before` to `after`."""
    effects = ReversalEffects(list_writes(before, after), {}, {})
    reversed_writes = [
        (index, path) for index, version in enumerate(versions) if version.is_reversed for path in version.writes
    ]
    for index, path in reversed_writes:
        is_changed = any(is_within(path, other) or is_within(other, path) for other in effects.changed)
        writer_index = _find_last_writer(versions, path)
        is_superseded = writer_index > index and not versions[writer_index].is_reversed
        if is_changed:
            effects.unchanged.pop(path, None)
        else:
            effects.unchanged[path] = writer_index if is_superseded else None
        if is_superseded or len(path) % 2:
            continue
        for later_index, later in enumerate(versions[index + 1 :], index + 1):
            for later_path in later.writes if later.is_applied and not later.is_reversed else ():
                if (
                    is_within(later_path, path)
                    and _find_last_writer(versions, later_path) == later_index
                    and not is_order(before.get(later_path))
                    and _AUTOMATIC_NAMES.isdisjoint(later_path[::2])
                ):
                    if later_path in before and later_path not in after:
                        effects.orphaned[later_path] = later_index
                    elif later_path in before:
                        effects.unchanged[later_path] = later_index
    return effects


def _find_last_writer(versions: Sequence[VersionWrites], path: FieldPath) -> int:
    """Return the index of the latest applied version that wrote `path`, or -1."""
    for index, version in reversed(list(enumerate(versions))):
        if version.is_applied and any(is_within(path, write) for write in version.writes):
            return index
    return -1
