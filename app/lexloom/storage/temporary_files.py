"""Temporary files, kept inside the data directory so that the next start can delete those of a killed process."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

type ProcessRole = Literal["server", "worker", "restore"]


def make_temporary_directory(data_directory: Path, role: ProcessRole) -> Path:
    directory = data_directory / ".lexloom-tmp" / role
    directory.parent.mkdir(mode=0o700, exist_ok=True)
    directory.mkdir(mode=0o700, exist_ok=True)
    return directory


def reset_temporary_directory(data_directory: Path, role: ProcessRole) -> Path:
    """Empty the directory of `role`. The caller holds that role's lock."""
    shutil.rmtree(make_temporary_directory(data_directory, role), ignore_errors=True)
    return make_temporary_directory(data_directory, role)


@contextmanager
def redirect_temporary_files(data_directory: Path, role: ProcessRole) -> Iterator[None]:
    """Make `tempfile` use the directory of `role`, in libraries too. It is emptied on entry and on exit."""
    previous, tempfile.tempdir = tempfile.tempdir, str(reset_temporary_directory(data_directory, role))
    try:
        yield
    finally:
        shutil.rmtree(tempfile.tempdir, ignore_errors=True)
        tempfile.tempdir = previous


def open_staging_directory(data_directory: Path) -> tempfile.TemporaryDirectory[str]:
    """A directory for one request's files, on the file system of `data_directory`."""
    # Windows cannot delete a file that a failed reader still has open, and that error would replace the reader's.
    return tempfile.TemporaryDirectory(
        dir=make_temporary_directory(data_directory, "server"), ignore_cleanup_errors=True
    )
