"""A run stores each word's category and possible spelling variant, and people can assign categories."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("suggested_words", sa.Column("category", sa.String, nullable=False, server_default="word"))
    op.add_column("suggested_words", sa.Column("possible_variant", sa.String, nullable=False, server_default=""))
    # An older run has no evidence of names or foreign words, except on an English side.
    op.execute(
        """
        UPDATE suggested_words
        SET category = CASE
            WHEN is_function_word THEN 'function_word' WHEN key GLOB '[0-9]*' THEN 'number' ELSE 'name'
        END
        WHERE is_function_word
            OR (key GLOB '[0-9]*' AND NOT is_multi_word)
            OR (part_of_speech = 'proper noun' AND text GLOB '[A-Z]*')
        """
    )
    op.create_table(
        "category_choices",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column(
            "change_id", sa.Integer, sa.ForeignKey("lexicon_changes.id", ondelete="CASCADE"), nullable=False, index=True
        ),
        sa.Column("project_id", sa.Integer, nullable=False, index=True),
        sa.Column("is_target", sa.Boolean, nullable=False),
        sa.Column("key", sa.String, nullable=False),
        sa.Column("category", sa.String(13), nullable=False),
        sa.Column("key_history", sa.JSON),
    )
