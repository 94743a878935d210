"""A family assignment records how it came about, and can hold a part of speech."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("family_choices", sa.Column("origin", sa.String(10), nullable=False, server_default="family"))
    op.add_column("family_choices", sa.Column("part_of_speech", sa.String))
