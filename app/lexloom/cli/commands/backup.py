"""`lexloom backup` and `lexloom restore`."""

import os
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from lexloom.cli.data_directory import DataDirectoryOption, resolve_data_directory
from lexloom.common.errors import InputError
from lexloom.common.outputs import STANDARD_STREAM, check_outputs
lazy from lexloom.storage.data_directory import find_database
lazy from lexloom.storage.restore import restore_backup
lazy from lexloom.storage.snapshots import copy_database

commands = typer.Typer()


@commands.command("backup")
def run_backup(
    destination: Annotated[Path, typer.Argument(help="A new file, or a directory to put a dated file in.")] = Path(),
    data_dir: DataDirectoryOption = None,
) -> None:
    """Copy all projects and accounts into one file. The server may keep running."""
    database = find_database(resolve_data_directory(data_dir))
    if destination == STANDARD_STREAM:
        raise InputError("A backup cannot be written to standard output. Give a new file name, or a directory.")
    if destination.is_dir():
        destination /= f"lexloom-{datetime.now():%Y-%m-%d-%H%M%S}.sqlite"
    check_outputs([destination], [database])
    if os.path.lexists(destination):
        raise InputError(f"{destination} exists already. Give a new file name, or a directory.")
    copy_database(database, destination)
    print(destination)


@commands.command("restore")
def run_restore(
    file: Annotated[Path, typer.Argument(help="A backup, or a copy from the data directory's backups/.")],
    data_dir: DataDirectoryOption = None,
) -> None:
    """Go back to a backup. Stop the server first. The replaced database is kept beside the daily copies."""
    os.umask(0o077)
    print(*restore_backup(file, resolve_data_directory(data_dir)), sep="\n")
