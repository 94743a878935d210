"""Projects get language profiles. A queued job infers them and converts the stored keys, which needs the tokenizer."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"

_KEY_COLUMNS = {
    "verdicts": ("source_key", "target_key"),
    "entry_versions": ("key",),
    "entry_translations": ("source_key", "target_key"),
    "family_choices": ("key", "head"),
    "banned_phrases": ("source_key", "target_key"),
}


def upgrade() -> None:
    for name in ("stored_profiles", "inferred_profiles"):
        op.add_column("projects", sa.Column(name, sa.JSON))
    for side in ("source", "target"):
        op.add_column("projects", sa.Column(f"{side}_profile_settings", sa.JSON, nullable=False, server_default="{}"))
    op.add_column("projects", sa.Column("has_stale_index", sa.Boolean, nullable=False, server_default="0"))
    for table, names in _KEY_COLUMNS.items():
        for name in names:
            op.add_column(table, sa.Column(f"{name}_history", sa.JSON))
    op.execute(
        """INSERT INTO jobs (project_id, author_id, kind, title, payload, state, stage, done, cancel_requested,
            attempts, result, created_at)
        SELECT project_id, min(user_id), 'update_profiles', 'Applying the language profiles', '{}', 'queued',
            'Waiting to start', 0, 0, 0, '{}', datetime('now')
        FROM members JOIN projects ON projects.id = project_id
        WHERE role = 'manager' AND deleted_at IS NULL GROUP BY project_id"""
    )
