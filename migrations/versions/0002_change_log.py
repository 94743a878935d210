"""One change log: every stored change joins a changeset, and every user gets an identity that archives carry."""

import json
from datetime import datetime, timedelta
from typing import Any

from alembic import op

revision = "0002"
down_revision = "0001"

_SCHEMA = """
CREATE TABLE changesets (
  id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
  project_id INTEGER NOT NULL,
  author_id INTEGER,
  created_at DATETIME,
  kind VARCHAR NOT NULL,
  summary VARCHAR NOT NULL,
  state VARCHAR(7) NOT NULL,
  change_count INTEGER NOT NULL,
  report JSON,
  CONSTRAINT fk_changesets_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_changesets_author_id FOREIGN KEY(author_id) REFERENCES users (id)
);
CREATE INDEX ix_changesets_project_id_created_at ON changesets (project_id, created_at);
CREATE INDEX ix_changesets_project_id_author_id_created_at ON changesets (project_id, author_id, created_at);
CREATE INDEX ix_changesets_state ON changesets (state);
CREATE TABLE reversal_targets (
  id INTEGER NOT NULL PRIMARY KEY,
  reversal_id INTEGER NOT NULL,
  changeset_id INTEGER NOT NULL,
  CONSTRAINT fk_reversal_targets_reversal_id FOREIGN KEY(reversal_id) REFERENCES changesets (id) ON DELETE CASCADE,
  CONSTRAINT fk_reversal_targets_changeset_id FOREIGN KEY(changeset_id) REFERENCES changesets (id) ON DELETE CASCADE
);
CREATE INDEX ix_reversal_targets_reversal_id ON reversal_targets (reversal_id);
CREATE INDEX ix_reversal_targets_changeset_id ON reversal_targets (changeset_id);
CREATE TABLE field_changes (
  id INTEGER NOT NULL PRIMARY KEY,
  project_id INTEGER NOT NULL,
  changeset_id INTEGER NOT NULL,
  import_id INTEGER,
  ban_id INTEGER,
  text_id INTEGER,
  field VARCHAR NOT NULL,
  "before" JSON NOT NULL,
  "after" JSON NOT NULL,
  CONSTRAINT fk_field_changes_project_id FOREIGN KEY(project_id) REFERENCES projects (id) ON DELETE CASCADE,
  CONSTRAINT fk_field_changes_changeset_id FOREIGN KEY(changeset_id) REFERENCES changesets (id) ON DELETE CASCADE,
  CONSTRAINT fk_field_changes_import_id FOREIGN KEY(import_id) REFERENCES imports (id) ON DELETE CASCADE,
  CONSTRAINT fk_field_changes_ban_id FOREIGN KEY(ban_id) REFERENCES banned_phrases (id) ON DELETE CASCADE,
  CONSTRAINT fk_field_changes_text_id FOREIGN KEY(text_id) REFERENCES one_language_texts (id) ON DELETE CASCADE
);
CREATE INDEX ix_field_changes_project_id ON field_changes (project_id);
CREATE INDEX ix_field_changes_changeset_id ON field_changes (changeset_id);
CREATE INDEX ix_field_changes_import_id ON field_changes (import_id);
CREATE INDEX ix_field_changes_ban_id ON field_changes (ban_id);
CREATE INDEX ix_field_changes_text_id ON field_changes (text_id);
ALTER TABLE pair_versions ADD COLUMN changeset_id INTEGER;
ALTER TABLE lexicon_changes ADD COLUMN changeset_id INTEGER;
ALTER TABLE users ADD COLUMN uid VARCHAR NOT NULL DEFAULT '';
UPDATE users SET uid = lower(hex(randomblob(16)))
"""
_INSERT_CHANGESETS = (
    "INSERT INTO changesets (id, project_id, author_id, created_at, kind, summary, state, change_count)"
)
_MAX_UNDO_TRANSACTION_DURATION = timedelta(minutes=1)


def upgrade() -> None:
    for statement in _SCHEMA.split(";"):
        _execute(statement)
    _convert_review_steps()
    _convert_step_undos()
    _convert_pair_versions()
    _convert_lexicon_changes()
    _convert_imports()
    _convert_bans()
    _convert_monolingual_texts()
    op.drop_index("ix_pair_versions_step_id")
    _rebuild_table("pair_versions", dropped_columns=["step_id"])
    _rebuild_table("lexicon_changes", dropped_columns=["undone_by", "undone_at"])
    op.drop_table("review_steps")


def _execute(statement: str, *parameters: Any) -> Any:
    return op.get_bind().exec_driver_sql(statement, parameters)


def _rebuild_table(table: str, dropped_columns: list[str]) -> None:
    """Also constrain `changeset_id`. The id sequence is kept, since runs store the latest id as their baseline."""
    last_id = _execute("SELECT seq FROM sqlite_sequence WHERE name = ?", table).scalar() or 0
    with op.batch_alter_table(table, table_kwargs={"sqlite_autoincrement": True}) as batch:
        for column in dropped_columns:
            batch.drop_column(column)
        batch.create_foreign_key(f"fk_{table}_changeset_id", "changesets", ["changeset_id"], ["id"], ondelete="CASCADE")
    op.create_index(f"ix_{table}_changeset_id", table, ["changeset_id"])
    _execute("UPDATE sqlite_sequence SET seq = ? WHERE name = ?", last_id, table)


def _get_max_changeset_id() -> int:
    return _execute("SELECT coalesce(max(id), 0) FROM changesets").scalar_one()


def _insert_changeset(project_id: int, author_id: int | None, created_at: str | None, kind: str, summary: str) -> int:
    statement = f"{_INSERT_CHANGESETS} VALUES (NULL, ?, ?, ?, ?, ?, 'applied', 1)"
    return _execute(statement, project_id, author_id, created_at, kind, summary).lastrowid


def _insert_undo(project_id: int, author_id: int | None, created_at: str | None, changeset_id: int) -> int:
    undo_id = _insert_changeset(project_id, author_id, created_at, "undo", "Undid 1 change")
    _execute("INSERT INTO reversal_targets (reversal_id, changeset_id) VALUES (?, ?)", undo_id, changeset_id)
    return undo_id


def _insert_field_change(changeset_id: int, id_column: str, row_id: int, field: str, before: Any, after: Any) -> None:
    statement = f"""INSERT INTO field_changes (project_id, changeset_id, {id_column}, field, "before", "after")
        SELECT project_id, id, ?, ?, ?, ? FROM changesets WHERE id = ?"""
    _execute(statement, row_id, field, json.dumps(before), json.dumps(after), changeset_id)


def _convert_review_steps() -> None:
    """A step keeps its id, which the API and the payloads of queued jobs use."""
    _execute(
        f"""{_INSERT_CHANGESETS} SELECT id, project_id, author_id, created_at,
            CASE WHEN title GLOB 'Imported links from *' THEN 'link_import'
                WHEN title = 'Approved in bulk' THEN 'approval'
                WHEN title GLOB 'Undid changes by *' THEN 'pairs' ELSE 'occurrences' END,
            title, iif(undone_at IS NULL, 'applied', 'undone'), pair_count FROM review_steps"""
    )
    _execute("UPDATE pair_versions SET changeset_id = step_id WHERE step_id IS NOT NULL")


def _convert_step_undos() -> None:
    """Format 0001 did not link an undo's versions to the step, so they are matched by pair and time."""
    undo_ids = {
        step_id: _insert_undo(project_id, None, undone_at, step_id)
        for step_id, project_id, undone_at in _execute(
            "SELECT id, project_id, undone_at FROM review_steps WHERE undone_at IS NOT NULL ORDER BY undone_at"
        ).all()
    }
    candidates = _execute(
        """SELECT undo.id, undo.author_id, undo.created_at, step.id, step.undone_at FROM pair_versions AS undo
        JOIN pair_versions AS earlier ON earlier.pair_id = undo.pair_id AND earlier.version < undo.version
        JOIN review_steps AS step ON step.id = earlier.step_id AND step.undone_at IS NOT NULL
        WHERE undo.action = 'undo' AND undo.step_id IS NULL"""
    ).all()
    matches = []
    for version_id, author_id, created_at, step_id, undone_at in candidates:
        delay = datetime.fromisoformat(undone_at) - datetime.fromisoformat(created_at)
        if delay > -_MAX_UNDO_TRANSACTION_DURATION:
            matches.append((abs(delay), version_id, (undo_ids[step_id], author_id)))
    nearest_matches = {version_id: undo for _, version_id, undo in sorted(matches, reverse=True)}
    for version_id, (undo_id, author_id) in nearest_matches.items():
        _execute("UPDATE pair_versions SET changeset_id = ? WHERE id = ?", undo_id, version_id)
        _execute("UPDATE changesets SET author_id = ? WHERE id = ?", author_id, undo_id)


def _convert_pair_versions() -> None:
    id_offset, condition = _get_max_changeset_id(), "version > 0 AND changeset_id IS NULL"
    _execute(
        f"""{_INSERT_CHANGESETS} SELECT id + ?, project_id, author_id, created_at, 'pair',
            CASE action WHEN 'links' THEN 'Changed the links of a pair' WHEN 'approve' THEN 'Approved a pair'
                WHEN 'text' THEN 'Edited the words of a pair' WHEN 'note' THEN 'Changed the note or flag of a pair'
                WHEN 'exclude' THEN 'Excluded or brought back a pair' WHEN 'undo' THEN 'Undid a change to a pair'
                WHEN 'restore' THEN 'Restored an older version of a pair' ELSE 'Changed a pair' END,
            'applied', 1 FROM pair_versions WHERE {condition}""",
        id_offset,
    )
    _execute(f"UPDATE pair_versions SET changeset_id = id + ? WHERE {condition}", id_offset)


def _convert_lexicon_changes() -> None:
    id_offset = _get_max_changeset_id()
    _execute(
        f"""{_INSERT_CHANGESETS} SELECT id + ?, project_id, author_id, created_at, kind, summary, state, 1
        FROM lexicon_changes WHERE state != 'hidden'""",
        id_offset,
    )
    _execute("UPDATE lexicon_changes SET changeset_id = id + ? WHERE state != 'hidden'", id_offset)
    query = "SELECT project_id, undone_by, undone_at, changeset_id FROM lexicon_changes WHERE state = 'undone'"
    for undo in _execute(f"{query} ORDER BY undone_at").all():
        _insert_undo(*undo)


def _convert_imports() -> None:
    link_imports = {
        (project_id, f"links of {datetime.fromisoformat(created_at).isoformat()}"): (step_id, state)
        for step_id, project_id, created_at, state in _execute(
            "SELECT id, project_id, created_at, state FROM changesets WHERE kind = 'link_import'"
        )
    }
    query = (
        "SELECT id, project_id, author_id, created_at, name, fingerprint, state FROM imports WHERE state != 'hidden'"
    )
    for import_id, project_id, author_id, created_at, name, fingerprint, state in _execute(query).all():
        changeset_id, step_state = link_imports.get((project_id, fingerprint), (None, None))
        # Undoing a link import left its added pairs published. Those keep a changeset of their own.
        if changeset_id is None or (step_state, state) == ("undone", "published"):
            changeset_id = _insert_changeset(project_id, author_id, created_at, "text_import", f"Added the text {name}")
        _insert_field_change(changeset_id, "import_id", import_id, "state", "removed", "published")
        if state == "removed" and step_state != "undone":
            removal_id = _insert_changeset(project_id, None, None, "text_import", f"Removed the text {name}")
            _insert_field_change(removal_id, "import_id", import_id, "state", "published", "removed")


def _convert_bans() -> None:
    query = "SELECT id, project_id, source_key, target_key, author_id, created_at, lifted_by, lifted_at"
    for ban_id, project_id, source, target, author_id, created_at, lifted_by, lifted_at in _execute(
        f"{query} FROM banned_phrases"
    ).all():
        label = f"“{source}” as “{target}”"
        changeset_id = _insert_changeset(project_id, author_id, created_at, "ban", f"Banned {label}")
        _insert_field_change(changeset_id, "ban_id", ban_id, "is_lifted", True, False)
        if lifted_at:
            changeset_id = _insert_changeset(project_id, lifted_by, lifted_at, "ban", f"Lifted the ban on {label}")
            _insert_field_change(changeset_id, "ban_id", ban_id, "is_lifted", False, True)


def _convert_monolingual_texts() -> None:
    query = "SELECT id, project_id, author_id, created_at, name, is_removed FROM one_language_texts"
    for text_id, project_id, author_id, created_at, name, is_removed in _execute(query).all():
        label = f"the language-model text {name}"
        changeset_id = _insert_changeset(project_id, author_id, created_at, "text", f"Added {label}")
        _insert_field_change(changeset_id, "text_id", text_id, "is_removed", True, False)
        if is_removed:
            changeset_id = _insert_changeset(project_id, None, None, "text", f"Removed {label}")
            _insert_field_change(changeset_id, "text_id", text_id, "is_removed", False, True)
