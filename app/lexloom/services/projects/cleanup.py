"""Delete replaced runs, abandoned staged rows, closed uploads and unreferenced files."""

from sqlalchemy import ColumnElement, select

from lexloom.services.corpus.uploads import delete_obsolete_uploads
from lexloom.storage.batch_deletion import delete_with_children
from lexloom.storage.database import Store
from lexloom.storage.project_files import sweep_project_files
from lexloom.storage.tables.base import Base
from lexloom.storage.tables.changesets import Changeset
from lexloom.storage.tables.entries import LexiconChange
from lexloom.storage.tables.pairs import Import
from lexloom.storage.tables.runs import AlignmentRun

_OBSOLETE_ROWS: frozendict[type[AlignmentRun | Import | LexiconChange | Changeset], ColumnElement[bool]] = frozendict(
    {
        AlignmentRun: AlignmentRun.state != "current",
        Import: Import.state == "hidden",
        LexiconChange: LexiconChange.state == "hidden",
        Changeset: Changeset.state == "hidden",
    }
)


def delete_obsolete_data(store: Store) -> None:
    """Call only from the worker, between jobs, when every staged row is known to be abandoned."""
    for model, is_obsolete in _OBSOLETE_ROWS.items():
        with store.read() as session:
            row_ids = session.scalars(select(model.id).where(is_obsolete)).all()
        for row_id in row_ids:
            delete_with_children(store, Base.metadata.tables[model.__tablename__], row_id)
    delete_obsolete_uploads(store)
    sweep_project_files(store)
