"""A pair can belong to several imports, and a project's languages can be swapped.

Format 0001 stored a pair under one import. A later import's copy was either skipped, with a note, or stored again
while the first import was removed. Both become rows of `shared_pairs`.
"""

import json
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from datetime import datetime
from itertools import groupby
from typing import NamedTuple

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_EXCERPT_LENGTH, _PREFIX_LENGTH = 120, 40
_SAVED_IMPORT_NAME = "Saved from the translate box"


class _Copy(NamedTuple):
    """A pair, as one line of an import."""

    digest: int
    import_id: int
    pair_id: int
    file: str
    place: str
    is_duplicate: bool


def upgrade() -> None:
    op.create_table(
        "shared_pairs",
        sa.Column("pair_id", sa.Integer, sa.ForeignKey("pairs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("import_id", sa.Integer, sa.ForeignKey("imports.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("is_duplicate", sa.Boolean, nullable=False),
        sa.Column("file", sa.String, nullable=False),
        sa.Column("place", sa.String, nullable=False),
    )
    op.create_index("ix_shared_pairs_import_id_pair_id", "shared_pairs", ["import_id", "pair_id"])
    op.add_column("projects", sa.Column("has_automatic_name", sa.Boolean, nullable=False, server_default="0"))
    for name in ("orientation", "stored_orientation", "swap_count"):
        op.add_column("projects", sa.Column(name, sa.Integer, nullable=False, server_default="0"))
    op.add_column("projects", sa.Column("swap_checkpoint", sa.JSON))
    op.execute(
        "UPDATE projects SET has_automatic_name = "
        "name IN (source_name || ' and ' || target_name, target_name || ' and ' || source_name)"
    )
    op.add_column("banned_phrases", sa.Column("is_lifted", sa.Boolean, nullable=False, server_default="0"))
    op.execute("UPDATE banned_phrases SET is_lifted = lifted_at IS NOT NULL")
    with op.batch_alter_table("banned_phrases", table_kwargs={"sqlite_autoincrement": True}) as table:
        table.drop_column("lifted_by")
        table.drop_column("lifted_at")
    connection = op.get_bind()
    query = "SELECT project_id FROM imports WHERE state != 'hidden' GROUP BY project_id HAVING count(*) > 1"
    for project_id in connection.exec_driver_sql(query).scalars().all():
        _share_pairs(connection, project_id)


def _share_pairs(connection: sa.Connection, project_id: int) -> None:
    imports = connection.exec_driver_sql(
        "SELECT id, name, state, report, created_at FROM imports WHERE project_id = ? AND state != 'hidden'",
        (project_id,),
    ).all()
    ids_by_time = {datetime.fromisoformat(row.created_at).isoformat(): row.id for row in imports}
    copies: set[_Copy] = set()
    for row in imports:
        quotas = json.loads(row.report).get("relies_on", {})
        quotas = Counter({ids_by_time[time]: count for time, count in quotas.items() if time in ids_by_time})
        copies |= _match_duplicate_notes(connection, row.id, quotas)
    # A saved translation repeats a pair on purpose, since the newest pair for a text is its translation.
    saved_ids = {row.id for row in imports if row.name == _SAVED_IMPORT_NAME}
    copies.update(
        _Copy(*row, False)
        for row in connection.exec_driver_sql(
            "SELECT digest, import_id, id, file, place FROM pairs WHERE project_id = ? AND digest IN "
            "(SELECT digest FROM pairs WHERE project_id = ? GROUP BY digest HAVING min(import_id) < max(import_id)) "
            "AND import_id IN (SELECT id FROM imports WHERE state != 'hidden')",
            (project_id, project_id),
        )
        if row.import_id not in saved_ids
    )
    query = "SELECT DISTINCT pair_id FROM pair_versions WHERE project_id = ?"
    reviewed_ids = set(connection.exec_driver_sql(query, (project_id,)).scalars())
    published_ids = {row.id for row in imports if row.state == "published"}
    survivor_ids: dict[int, int] = {}
    for _, same_text in groupby(sorted(copies), key=lambda copy: copy.digest):
        survivor_ids |= _choose_survivors(list(same_text), reviewed_ids, published_ids)
    shared_rows = [
        (survivor_ids.get(copy.pair_id, copy.pair_id), copy.import_id, copy.is_duplicate, copy.file, copy.place)
        for copy in sorted(copies)
        if copy.is_duplicate or copy.pair_id in survivor_ids
    ]
    if shared_rows:
        connection.exec_driver_sql(
            "INSERT OR IGNORE INTO shared_pairs (pair_id, import_id, is_duplicate, file, place) VALUES (?, ?, ?, ?, ?)",
            shared_rows,
        )
    if survivor_ids:
        connection.exec_driver_sql(
            "UPDATE OR IGNORE batch_pairs SET pair_id = ?2 WHERE pair_id = ?1", list(survivor_ids.items())
        )
        deleted_ids = [(pair_id,) for pair_id in survivor_ids]
        for table, column in (("batch_pairs", "pair_id"), ("review_claims", "pair_id"), ("pairs", "id")):
            connection.exec_driver_sql(f"DELETE FROM {table} WHERE {column} = ?", deleted_ids)


def _match_duplicate_notes(connection: sa.Connection, import_id: int, quotas: Counter[int]) -> set[_Copy]:
    """Return the pair that each of an import's duplicate notes refers to, as a copy in both of its imports.

    A note has only the start of one side. `quotas` has the number of notes that refer to each earlier import. Among
    pairs that start alike, the one nearest to the neighbouring notes' pairs is taken, as an overlap keeps its order.
    """
    query = "SELECT file, place, text FROM import_notes WHERE import_id = ? AND kind = 'duplicate' ORDER BY id"
    notes = connection.exec_driver_sql(query, (import_id,)).all()
    note_prefixes = {_to_text_key(note.text)[:_PREFIX_LENGTH] for note in notes}
    pairs_by_prefix, stored_copies = defaultdict(list), {}
    for earlier_id in sorted(quotas):
        for pair_id, digest, file, location, source, target in connection.exec_driver_sql(
            "SELECT p.id, p.digest, p.file, p.place, coalesce(json_extract(v.state, '$.source'), p.source), "
            "coalesce(json_extract(v.state, '$.target'), p.target) FROM pairs p "
            "LEFT JOIN pair_versions v ON v.pair_id = p.id AND v.version = 0 WHERE p.import_id = ? ORDER BY p.id",
            (earlier_id,),
        ):
            if (key := _to_text_key(source or target))[:_PREFIX_LENGTH] in note_prefixes:
                pairs_by_prefix[key[:_PREFIX_LENGTH]].append((pair_id, key))
                stored_copies[pair_id] = _Copy(digest, earlier_id, pair_id, file, location, False)
    candidates_by_text = {}
    for text in {note.text for note in notes}:
        key, is_truncated = _to_text_key(text), len(text) == _EXCERPT_LENGTH
        candidates_by_text[text] = sorted(
            pair_id
            for pair_id, pair_key in pairs_by_prefix[key[:_PREFIX_LENGTH]]
            if (pair_key.startswith(key) if is_truncated else pair_key == key)
        )

    matched_ids: dict[int, int] = {}
    used_ids: set[int] = set()

    def match_note(index: int, expected_ids: list[int]) -> None:
        candidates = candidates_by_text[notes[index].text]
        while candidates:
            positions = {bisect_left(candidates, pair_id) - offset for pair_id in expected_ids for offset in (0, 1)}
            position = min(
                sorted(position for position in positions if 0 <= position < len(candidates)),
                key=lambda position: min(abs(candidates[position] - pair_id) for pair_id in expected_ids),
            )
            if (pair_id := candidates.pop(position)) not in used_ids and quotas[stored_copies[pair_id].import_id] > 0:
                quotas[stored_copies[pair_id].import_id] -= 1
                matched_ids[index] = pair_id
                used_ids.add(pair_id)
                return

    for index, note in enumerate(notes):
        if len(candidates_by_text[note.text]) == 1:
            match_note(index, [0])
    anchors = sorted(matched_ids)
    for index in range(len(notes)):
        if index not in matched_ids:
            expected_ids = [matched_ids[index - 1] + 1] if index - 1 in matched_ids else []
            if (position := bisect_left(anchors, index)) < len(anchors):
                expected_ids.append(matched_ids[anchors[position]] - (anchors[position] - index))
            match_note(index, expected_ids or [0])
    # Of several identical pairs, an import contains the first ones.
    unused_copies = defaultdict(list)
    for copy in sorted(stored_copies.values(), reverse=True):
        unused_copies[copy.digest].append(copy)
    copies = set()
    for index, pair_id in sorted(matched_ids.items()):
        copy, note = unused_copies[stored_copies[pair_id].digest].pop(), notes[index]
        copies |= {copy, _Copy(copy.digest, import_id, copy.pair_id, note.file, note.place, True)}
    return copies


def _to_text_key(text: str) -> str:
    return "".join(unicodedata.normalize("NFD", text).split())


def _choose_survivors(copies: list[_Copy], reviewed_ids: set[int], published_ids: set[int]) -> dict[int, int]:
    """Map each redundant pair among sorted `copies` of one text to the pair that replaces it.

    Two pairs are merged if no import contains both. A pair with a history is never replaced, so two such pairs stay.
    """
    import_ids = defaultdict(set)
    for copy in copies:
        import_ids[copy.pair_id].add(copy.import_id)
    visible_ids = {copy.pair_id for copy in copies if not copy.is_duplicate and copy.import_id in published_ids}
    # The survivors, grouped by the imports that contain them.
    survivors: defaultdict[frozenset[int], list[int]] = defaultdict(list)
    replacements = {}
    for pair_id in sorted(import_ids, key=lambda key: (key not in reviewed_ids, key not in visible_ids, key)):
        own_imports = frozenset(import_ids[pair_id])
        disjoint = [imports for imports, pair_ids in survivors.items() if pair_ids and imports.isdisjoint(own_imports)]
        if pair_id in reviewed_ids or not disjoint:
            survivors[own_imports].append(pair_id)
        else:
            imports = max(disjoint, key=len)
            replacements[pair_id] = survivors[imports].pop(0)
            survivors[imports | own_imports].append(replacements[pair_id])
    return replacements
