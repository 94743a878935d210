"""Child processes that exit when their parent does, even if it is killed."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from pathlib import Path


def start_child(module: str, *arguments: str, environment: Mapping[str, str] | None = None) -> subprocess.Popen[bytes]:
    """Run `module`, which must call `exit_with_parent`. Leaving the result's `with` block ends the child."""
    # -P keeps a `lexloom.py` in the working directory from being imported instead of this package.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", module, *arguments],
        stdin=subprocess.PIPE,
        env=environment,
        creationflags=getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),  # Windows has no `os.nice`.
    )


def exit_with_parent(before_exit: Callable[[], None] = lambda: None) -> None:
    """Exit when the parent closes the other end of standard input, and leave Ctrl+C to the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # On Windows, loading NumPy queries standard input, and hangs while a read of it is pending (NumPy issue 24290).
    # So the pipe moves to a private descriptor.
    pipe_descriptor = os.dup(0)
    with Path(os.devnull).open("rb") as null_device:
        os.dup2(null_device.fileno(), 0)

    def wait_for_parent() -> None:
        try:
            os.read(pipe_descriptor, 1)
            before_exit()
        finally:
            os._exit(0)

    threading.Thread(target=wait_for_parent, daemon=True).start()
