"""One-line messages for user errors, operating system errors and exhausted resources."""

import errno
lazy import sqlite3
lazy import tempfile

from lexloom.common.errors import UserError

_OUT_OF_MEMORY_MESSAGE = "out of memory. Close other programs, or use a smaller input or fewer --threads."
_OUT_OF_MEMORY_PATTERNS = (
    "can't start new thread",
    "can't allocate memory",
    "failed to map segment",
    "out of memory",
    "paging file is too small",
)
"""How threads, PyTorch, SQLite and the loaders of shared libraries report it, without a `MemoryError`."""


def format_error_message(error: BaseException) -> str | None:
    """Return None for an unexpected error. Libraries wrap errors, so the chain of causes is searched."""
    if isinstance(error, UserError):
        return str(error)
    cause: BaseException | None = error
    while cause is not None:
        if message := _format_exhaustion_message(cause):
            return message
        cause = cause.__cause__ or cause.__context__
    if isinstance(error, OSError):
        return f"{error.filename}: {error.strerror}." if error.filename and error.strerror else str(error)
    return None


def _format_exhaustion_message(error: BaseException) -> str | None:
    error_code = error.errno if isinstance(error, OSError) else None
    if isinstance(error, MemoryError) or error_code == errno.ENOMEM:
        return _OUT_OF_MEMORY_MESSAGE
    if isinstance(error, OSError) and error_code in (errno.ENOSPC, errno.EDQUOT):
        location = error.filename or f"a file (temporary files are in {tempfile.gettempdir()})"
        return f"out of disk space while writing {location}. Free some space and try again."
    if any(message in str(error) for message in _OUT_OF_MEMORY_PATTERNS):
        return _OUT_OF_MEMORY_MESSAGE
    if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
        return "out of disk space while writing the database. Free some space and try again."
    return None
