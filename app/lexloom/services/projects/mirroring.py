"""How a swap rewrites each table's rows. Every function is its own inverse, so a second swap restores the rows."""

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, select

from lexloom.common.sides import get_opposite_side
from lexloom.formats.records import RawPair
from lexloom.services.corpus.imports import compute_pair_digest
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.projects import Swap
from lexloom.storage.tables.reviews import PairVersion

type Row = Mapping[str, Any]


class MirrorStep(NamedTuple):
    table_name: str
    swap: Swap
    """The step runs if the swap includes this flag."""
    mirror_row: Callable[[Row], Row]
    """Returns the columns to update."""
    extra_columns: tuple[ColumnElement[Any], ...] = ()


def mirror_alignment_settings(settings: Row) -> dict[str, Any]:
    return {**settings, "stop_words": settings["stop_words"][::-1]} if settings.get("stop_words") else dict(settings)


def _exchange_sides(row: Row) -> dict[str, Any]:
    """Return the items of `row` that belong to a side, such as `source` and `source_key`, under the other's names."""
    return {
        get_opposite_side(side) + name.removeprefix(side): value
        for side in ("source", "target")
        for name, value in row.items()
        if name.partition("_")[0] == side
    }


def _mirror_links(links: Row) -> Row:
    return {
        **links,
        "groups": [group | _exchange_sides(group) for group in links["groups"]],
        "proposed": [[target, source, *details] for source, target, *details in links["proposed"]],
    }


def _mirror_pair(row: Row) -> Row:
    original = row["original_state"] or row
    return _exchange_sides(row) | {"digest": compute_pair_digest(RawPair(original["target"], original["source"]))}


def _mirror_pair_version(row: Row) -> Row:
    state = row["state"]
    return {"state": state | _exchange_sides(state) | {"links": _mirror_links(state["links"])}}


def _mirror_change_keys(row: Row) -> Row:
    details = {name: value for name, value in row["details"].items() if name not in ("source", "target")}
    return {"details": details | _exchange_sides(row["details"])}


def _mirror_entry_version(row: Row) -> Row:
    """An entry keeps its headword and senses, since a definition of a word is not one of its translation."""
    if not row["content"]:
        return {}
    content = dict(row["content"])
    return {"content": content if content.pop("is_reversed", False) else content | {"is_reversed": True}}


def _mirror_gold_file(row: Row) -> Row:
    def mirror_line(line: str) -> str:
        if not line.strip():
            return line
        source, target, links = line.split("\t", 2)
        return "\t".join((target, source, re.sub(r"(\d+)([-pP?])(\d+)", r"\3\2\1", links)))

    return {"text": "\n".join(map(mirror_line, row["text"].split("\n")))}


def _mirror_upload(row: Row) -> Row:
    return {
        "choices": {
            part: options | {"columns": options["columns"][::-1]} if options.get("columns") else options
            for part, options in row["choices"].items()
        }
    }


def _mirror_field_name(row: Row) -> Row:
    return {"field": next(iter(_exchange_sides({row["field"]: None})), row["field"])}


def _build_side_mirror(column: str) -> Callable[[Row], Row]:
    """Build the function for a JSON column that may have the key `side`."""
    return lambda row: (
        {column: row[column] | {"side": get_opposite_side(row[column]["side"])}} if "side" in row[column] else {}
    )


def _build_field_mirror(field: str, mirror_value: Callable[[Any], Any]) -> Callable[[Row], Row]:
    return lambda row: {name: mirror_value(row[name]) for name in ("before", "after") if row["field"] == field}


_ORIGINAL_STATE = select(PairVersion.state).where(PairVersion.pair_id == Pair.id, PairVersion.version == 0)

MIRROR_STEPS = (
    MirrorStep("pairs", Swap.TEXT, _mirror_pair, (_ORIGINAL_STATE.scalar_subquery().label("original_state"),)),
    MirrorStep("pair_versions", Swap.TEXT, _mirror_pair_version),
    MirrorStep("verdicts", Swap.TEXT, _exchange_sides),
    MirrorStep("category_choices", Swap.TEXT, lambda row: {"is_target": not row["is_target"]}),
    MirrorStep("family_choices", Swap.TEXT, lambda row: {"is_target": not row["is_target"]}),
    MirrorStep("entry_versions", Swap.TEXT, _mirror_entry_version),
    MirrorStep("entry_translations", Swap.TEXT, _exchange_sides),
    MirrorStep("lexicon_changes", Swap.TEXT, _mirror_change_keys),
    MirrorStep("banned_phrases", Swap.TEXT, _exchange_sides),
    MirrorStep("gold_files", Swap.TEXT, _mirror_gold_file),
    MirrorStep("field_changes", Swap.TEXT, _build_field_mirror("alignment_settings", mirror_alignment_settings)),
    MirrorStep("field_changes", Swap.LANGUAGES, _build_field_mirror("languages", lambda languages: languages[::-1])),
    MirrorStep("lexicon_changes", Swap.LANGUAGES, _build_side_mirror("details")),  # Alphabets.
    MirrorStep("one_language_texts", Swap.LANGUAGES, lambda row: {"side": get_opposite_side(row["side"])}),
    MirrorStep("jobs", Swap.LANGUAGES, _build_side_mirror("payload")),  # Translated files.
    MirrorStep("uploads", Swap.LANGUAGES, _mirror_upload),
    MirrorStep("draft_rows", Swap.LANGUAGES, _exchange_sides),
    MirrorStep(
        "draft_edits", Swap.LANGUAGES, lambda row: {"removed": [old | _exchange_sides(old) for old in row["removed"]]}
    ),
    MirrorStep("field_changes", Swap.TEXT, _mirror_field_name),
)
"""`pairs` precedes `pair_versions`, whose version 0 it reads. A checkpoint stores an index, so only append steps."""
