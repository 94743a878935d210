"""Alembic's entry point. The application passes in a connection that already holds the write lock."""

from alembic import context

from lexloom.storage.tables.base import Base

context.configure(
    connection=context.config.attributes["connection"], target_metadata=Base.metadata, render_as_batch=True
)
context.run_migrations()
