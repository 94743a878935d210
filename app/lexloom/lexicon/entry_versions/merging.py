"""The three-way merge of two concurrent edits of an entry."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from lexloom.lexicon.entry_versions.fields import (
    RECORD,
    FieldPath,
    Fields,
    apply_writes,
    format_path,
    is_order,
    is_within,
    list_descendants,
    list_writes,
    merge_orders,
)

Resolution = Literal["mine", "theirs"]


class FieldConflict(NamedTuple):
    id: str
    label: str
    mine: list[str] | None
    """The texts of the field, record or list in the submitted entry, or None if it deletes the record."""
    theirs: list[str] | None


def merge_edits(
    base: Fields, mine: Fields, theirs: Fields, resolutions: Mapping[str, Resolution]
) -> tuple[Fields, list[FieldConflict]]:
    """Return `theirs` with the writes of `mine`, and all conflicts.

    A conflict keeps the value in `theirs` unless `resolutions` has "mine" for its id.
    """
    my_writes, their_writes = list_writes(base, mine), list_writes(base, theirs)
    merged_writes: dict[FieldPath, None] = {}
    conflicts: dict[FieldPath, FieldConflict] = {}
    for path in my_writes:
        overlaps = [other for other in their_writes if is_within(path, other) or is_within(other, path)]
        root = min([path, *overlaps], key=len)
        if overlaps and _have_equal_values(mine, theirs, root):
            continue
        if overlaps and root not in conflicts:
            label = format_path(root, mine, base, theirs)
            conflicts[root] = FieldConflict("/".join(root), label, _list_texts(mine, root), _list_texts(theirs, root))
        if not overlaps or resolutions.get(conflicts[root].id) == "mine":
            merged_writes[root] = None
    merged = dict(theirs)
    apply_writes(merged, mine, merged_writes)
    for path in merged_writes:
        is_restored_item = path and base.get(path) is RECORD and path not in theirs
        if is_restored_item and path[:-1] not in merged_writes:
            merged[path[:-1]] = merge_orders(theirs.get(path[:-1], ()), mine[path[:-1]])
    return merged, list(conflicts.values())


def _have_equal_values(first: Fields, second: Fields, path: FieldPath) -> bool:
    if is_order(first.get(path)):
        first_ids, second_ids = first[path], second.get(path, ())
        return [item for item in first_ids if item in second_ids] == [item for item in second_ids if item in first_ids]
    paths = {*list_descendants(first, path), *list_descendants(second, path)}
    return all(first.get(descendant) == second.get(descendant) for descendant in paths)


def _list_texts(fields: Fields, path: FieldPath) -> list[str] | None:
    value = fields.get(path)
    if value is None:
        return [] if len(path) % 2 else None
    if is_order(value):
        return [" · ".join(_list_texts(fields, (*path, item_id)) or ()) for item_id in value]
    if value is not RECORD:
        return [str(value)]
    descendants = (other for other in list_descendants(fields, path) if other[-1:] not in (("kept",), ("key",)))
    return [fields[other] for other in descendants if isinstance(fields[other], str)]
