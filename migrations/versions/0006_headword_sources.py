"""A run records why each form has its headword."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("suggested_words", sa.Column("headword_source", sa.String, nullable=False, server_default=""))
