"""Flatten an entry to values by path, and back. The paths follow from the type annotations of the records.

| Path | Value |
|---|---|
| `()`, `("senses", id)` | `RECORD`: the entry or sense exists |
| `("headword",)`, `("senses", id, "note")` | A value other than the default |
| `("senses",)`, `("forms",)` | The ids of a list's items, in order |
| `("forms", id)` | A text item. Its id is a digest, so a path holds no text |
"""

import inspect
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from hashlib import blake2b
from typing import Any, NamedTuple, get_args, get_origin, get_type_hints

from lexloom.formats.dictionary.records import Entry

type FieldPath = tuple[str, ...]
type Fields = dict[FieldPath, Any]

RECORD = object()
KEY_PATH = ("key",)
"""The key of the corpus word that the entry describes, which is stored beside the record."""
_FIELD_LABELS = frozendict(
    senses="sense", forms="form", translations="translation", examples="example", homograph="homograph number"
) | frozendict(kept="other LIFT fields", key="word of the text", source="text", target="translation")


class _FieldType(NamedTuple):
    name: str
    default: Any
    item_type: type | None
    """None unless the field is a list."""


def flatten_entry(entry: Entry | None, key: str) -> Fields:
    """Every sense must have an id. A deleted entry (None) has no fields."""
    return dict(_iter_fields(entry, ())) | {KEY_PATH: key} if entry else {}


def build_entry(fields: Fields, entry_id: str) -> Entry | None:
    return _build_record(Entry, fields, (), entry_id) if () in fields else None


def list_writes(old: Fields, new: Fields) -> list[FieldPath]:
    """Return the paths at which `new` differs. That of an added or removed record stands for all its fields."""
    writes: list[FieldPath] = []
    order_writes: list[FieldPath] = []
    for path in new | old:
        if old.get(path) == new.get(path) or (path and not _has_parent(old, path) & _has_parent(new, path)):
            continue
        if not is_order(old.get(path) or new.get(path)):
            writes.append(path)
            continue
        old_ids, new_ids = old.get(path, ()), new.get(path, ())
        # Removing or appending an item implies the order.
        if tuple(dict.fromkeys([*filter(set(new_ids).__contains__, old_ids), *new_ids])) != new_ids:
            order_writes.append(path)
    return writes + order_writes


def apply_writes(fields: Fields, source: Fields, writes: Iterable[FieldPath]) -> None:
    """Set each of `writes` in `fields` to its value in `source`, or remove it if `source` has none."""
    for path in writes:
        value = source.get(path)
        if is_order(value):
            fields[path] = merge_orders(source[path], fields.get(path, ()))
            continue
        if len(path) % 2 == 0:
            for descendant in list_descendants(fields, path):
                del fields[descendant]
            fields |= {descendant: source[descendant] for descendant in list_descendants(source, path)}
            if path:
                fields[path[:-1]] = tuple(item_id for item_id in fields.get(path[:-1], ()) if item_id != path[-1])
        elif value is None:
            fields.pop(path, None)
        else:
            fields[path] = value
        for length in range(1, len(path), 2) if value is not None else ():
            if path[length] not in (item_ids := fields.get(path[:length], ())):
                fields[path[:length]] = (*item_ids, path[length])


def is_order(value: Any) -> bool:
    return isinstance(value, tuple)


def is_within(path: FieldPath, ancestor: FieldPath) -> bool:
    """Whether a write to `ancestor` sets `path`. A write to a list's order does not set its items."""
    return path == ancestor or (len(ancestor) % 2 == 0 and path[: len(ancestor)] == ancestor)


def list_descendants(fields: Fields, path: FieldPath) -> list[FieldPath]:
    """Include `path` itself."""
    return [candidate for candidate in fields if candidate[: len(path)] == path]


def format_path(path: FieldPath, *versions: Fields) -> str:
    """Return a label such as "note of sense 2". An item has its number in the first of `versions` that has it."""
    labels = []
    for index in range(0, len(path), 2):
        name = path[index]
        label = _FIELD_LABELS.get(name, name.replace("_", " "))
        if index + 1 < len(path):
            orders = (version.get(path[: index + 1], ()) for version in versions)
            item_id = path[index + 1]
            label += next((f" {order.index(item_id) + 1}" for order in orders if item_id in order), "")
        elif any(is_order(version.get(path)) for version in versions):
            label = f"order of the {name}"
        labels.append(label)
    return " of ".join(reversed(labels)) or "whole entry"


def iter_item_ids(texts: Iterable[str]) -> Iterator[str]:
    """Yield a digest of each text, made unique by a suffix."""
    counts: Counter[str] = Counter()
    for text in texts:
        digest = blake2b(text.encode(errors="surrogatepass"), digest_size=6).hexdigest()
        yield f"{digest}-{counts[digest]}" if counts[digest] else digest
        counts[digest] += 1


@cache
def _list_field_types(record_type: type) -> list[_FieldType]:
    annotations = get_type_hints(record_type)
    return [
        _FieldType(
            name,
            "" if parameter.default is parameter.empty else parameter.default,
            get_args(annotations[name])[0] if get_origin(annotations[name]) is tuple else None,
        )
        for name, parameter in inspect.signature(record_type).parameters.items()
    ]


def _iter_fields(record: Any, path: FieldPath) -> Iterator[tuple[FieldPath, Any]]:
    yield path, RECORD
    record_type: type = type(record)
    for name, default, item_type in _list_field_types(record_type):
        if name == "id" or (value := getattr(record, name)) == default:
            continue
        if not item_type:
            yield (*path, name), value
            continue
        item_ids = _list_item_ids(item_type, value)
        yield (*path, name), item_ids
        for item_id, item in zip(item_ids, value, strict=True):
            item_path = (*path, name, item_id)
            yield from [(item_path, item)] if item_type is str else _iter_fields(item, item_path)


def _list_item_ids(item_type: type, items: Sequence[Any]) -> tuple[str, ...]:
    """A record without an `id` field is identified by its first field."""
    if item_type is str:
        return tuple(iter_item_ids(items))
    names = [field_type.name for field_type in _list_field_types(item_type)]
    if "id" in names:
        return tuple(item.id for item in items)
    return tuple(iter_item_ids(getattr(item, names[0]) for item in items))


def _build_record(record_type: type, fields: Fields, path: FieldPath, record_id: str) -> Any:
    values: dict[str, Any] = {}
    for name, default, item_type in _list_field_types(record_type):
        values[name] = record_id if name == "id" else fields.get((*path, name), default)
        if item_type:
            item_paths = filter(fields.__contains__, [(*path, name, item_id) for item_id in values[name]])
            values[name] = tuple(
                fields[item_path] if item_type is str else _build_record(item_type, fields, item_path, item_path[-1])
                for item_path in item_paths
            )
    return record_type(**values)


def _has_parent(fields: Fields, path: FieldPath) -> bool:
    """Whether `fields` has the record that `path` is a field or an item of."""
    return path[: (len(path) - 1) // 2 * 2] in fields


def merge_orders(preferred: tuple[str, ...], fallback: tuple[str, ...]) -> tuple[str, ...]:
    """Return `preferred`, with each other id of `fallback` before its successor there."""
    merged, index = list(preferred), len(preferred)
    for item_id in reversed(fallback):
        if item_id in merged:
            index = merged.index(item_id)
        else:
            merged.insert(index, item_id)
    return tuple(merged)
