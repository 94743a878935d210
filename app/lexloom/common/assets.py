"""Paths of the templates, static files and migrations."""

from pathlib import Path

_PACKAGE_DIRECTORY = Path(__file__).parents[1]
# A wheel contains the three directories inside the package; a checkout has them at the repository root.
_ASSET_ROOT = _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "templates").is_dir() else _PACKAGE_DIRECTORY.parents[1]

TEMPLATE_DIRECTORY = _ASSET_ROOT / "templates"
STATIC_DIRECTORY = _ASSET_ROOT / "static"
MIGRATION_DIRECTORY = _ASSET_ROOT / "migrations"
