"""Recompute the keys of reference dictionaries. They follow from the spellings alone, so they are an index."""

import json
from typing import Any

from sqlalchemy import bindparam, func, select, update

from lexloom.services.lexicon.repository.changes import get_lexicon_revision
from lexloom.services.lexicon.repository.entries import EntryKeys, select_reference_change_ids
from lexloom.storage.database import Store, iter_batches
from lexloom.storage.tables.entries import EntryTranslation, EntryVersion, LexiconChange
from lexloom.text.keys import to_search_key

_KEY_NAMES = ("source_key", "target_key", "source_search", "target_search", "form_searches")


def repair_reference_keys(store: Store, project_id: int) -> None:
    """Rewrite the rows of `entry_translations` that differ, in batches. Call only from a job."""
    table, version = EntryTranslation, EntryVersion
    forms, is_reversed = (func.json_extract(version.content, f"$.{name}") for name in ("forms", "is_reversed"))
    query = select(
        table.id, table.source, table.target, forms, is_reversed, *(getattr(table, name) for name in _KEY_NAMES)
    )
    query = query.join(version, (version.project_id == project_id) & (version.entry_id == table.entry_id))
    updates: list[dict[str, Any]] = []
    with store.read() as session:
        keys = EntryKeys.load_for_project(session, project_id)
        for rows in iter_batches(
            session.connection().execute(query.where(table.project_id == project_id, table.is_reference))
        ):
            keys.source.precompute_keys(row.source for row in rows)
            keys.target.precompute_keys(row.target for row in rows)
            for row_id, source, target, form_list, is_target, *stored_values in rows:
                word_keys = keys.source[source], keys.target[target]
                form_searches = " | ".join(
                    to_search_key(keys[bool(is_target)][form]) for form in json.loads(form_list or "[]")
                )
                if (values := [*word_keys, *map(to_search_key, word_keys), form_searches]) != stored_values:
                    updates.append(dict(zip(_KEY_NAMES, values, strict=True), row_id=row_id))
    for batch in iter_batches(updates, 500):
        with store.write_batch() as connection:
            connection.execute(update(table).where(table.id == bindparam("row_id")), batch)
    if updates:
        # A newer revision of an import makes the caches rebuild.
        with store.write() as session:
            change_ids = session.scalars(select_reference_change_ids(project_id)).all()
            revision = get_lexicon_revision(session, project_id) + 1
            session.execute(update(LexiconChange).where(LexiconChange.id.in_(change_ids)).values(revision=revision))
