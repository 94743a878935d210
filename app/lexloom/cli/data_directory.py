"""The --data-dir option."""

from pathlib import Path
from typing import Annotated

import typer
lazy import platformdirs

DataDirectoryOption = Annotated[
    Path | None,
    typer.Option(help="Where projects are kept.", envvar="LEXLOOM_DATA_DIR", show_default="this system's usual place"),
]


def resolve_data_directory(data_dir: Path | None) -> Path:
    return (data_dir or platformdirs.user_data_path("lexloom", appauthor=False)).expanduser().resolve()
