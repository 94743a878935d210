"""The progress and cancellation callback that every long computation accepts."""

from collections.abc import Callable

ProgressCallback = Callable[[str, float], None]
"""Called with a user-facing stage label and the completed fraction, from 0 to 1.

It cancels the computation by raising `OperationCancelledError`.
"""


class OperationCancelledError(Exception):
    """Raised by a progress callback to abort the computation."""


def ignore_progress(stage: str, fraction: float) -> None:
    """The no-op progress callback."""


def scale_progress(progress: ProgressCallback, start: float, end: float) -> ProgressCallback:
    """Return a callback that maps fractions in [0, 1] to [`start`, `end`] and forwards them to `progress`."""
    return lambda stage, fraction: progress(stage, start + (end - start) * fraction)
