"""The database's tables, one module per subject. All are imported together, so that `Base.metadata` is complete."""

from lexloom.common.discovery import import_submodules

import_submodules(__name__)
