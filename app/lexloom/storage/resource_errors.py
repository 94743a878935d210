"""Distinguishes disk, memory and lock failures from programming errors."""

import errno
import sqlite3

from sqlalchemy.exc import TimeoutError as PoolTimeoutError

_DISK_FULL_MESSAGE = (
    "The disk that holds Lexloom's data is full, so this was not saved. Earlier work is safe. Free some space."
)
_DISK_IO_MESSAGE = (
    "The disk that holds Lexloom's data could not be written, and may be full, so this was not saved. "
    "Earlier work is safe. Check the disk and free some space."
)
_DATABASE_BUSY_MESSAGE = "Another program is holding Lexloom's database, so this was not saved. Try again in a moment."
_OUT_OF_MEMORY_MESSAGE = (
    "Lexloom ran out of memory, so this was not finished. Close other programs, or try with less text."
)
_MESSAGES_BY_SQLITE_CODE = frozendict(
    {
        sqlite3.SQLITE_FULL: _DISK_FULL_MESSAGE,
        sqlite3.SQLITE_IOERR: _DISK_IO_MESSAGE,
        sqlite3.SQLITE_BUSY: _DATABASE_BUSY_MESSAGE,
    }
)


def format_resource_error(error: BaseException | None) -> str | None:
    """Return the user-facing message if a disk, memory or lock failure caused `error`, otherwise None."""
    while error:
        if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
            return _OUT_OF_MEMORY_MESSAGE
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return _DISK_FULL_MESSAGE
        if isinstance(error, PoolTimeoutError):
            return _DATABASE_BUSY_MESSAGE
        if message := _MESSAGES_BY_SQLITE_CODE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            return message
        error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    return None
