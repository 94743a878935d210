"""Numba decorators with a disk cache, and thread pools for running kernels."""

import hashlib
import logging
import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import event
from numba.extending import register_jitable

from lexloom.numeric.numba_internals import NO_C_WRAPPER, NO_REFERENCE_COUNTING, enable_disk_cache

CACHE_ROOT = Path(os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("lexloom") / "kernels")
_PACKAGE = __name__.partition(".")[0]
_IMPORT_ROOT = Path(__file__).parents[__name__.count(".")]
_IMPORT = re.compile(rf"(?:from|import) ({_PACKAGE}[\w.]*)(?: import (\([^)]*|.*))?")
_JIT_OPTIONS = frozendict(
    nogil=True, fastmath={"reassoc", "contract", "arcp", "nsz", "afn"}, error_model="numpy", **NO_C_WRAPPER
)
_compiling_kernels: set[object] = set()


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call and cache the code on disk. Sums may be reassociated; infinities are preserved."""
    return _create_dispatcher(function)


def lean_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel compiled without reference counting. It must not allocate or return arrays."""
    return _create_dispatcher(function, **NO_REFERENCE_COUNTING)


def inline_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A `lean_kernel` that only kernels call. LLVM inlines it, which compiles faster than Numba's inlining."""
    return register_jitable(**_JIT_OPTIONS, forceinline=True, **NO_REFERENCE_COUNTING)(function)


def map_parallel[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> list[Result]:
    """Return `function(item)` for each item, in input order. Kernels release the GIL, so they run concurrently."""
    with ThreadPoolExecutor(threads or get_default_thread_count()) as pool:
        return list(pool.map(function, items))


def iter_parallel[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Iterator[Result]:
    """Like `map_parallel`, but lazy: at most `threads` + 2 results are pending, which bounds memory."""
    threads = threads or get_default_thread_count()
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > threads + 1:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def get_default_thread_count() -> int:
    return int(numba.config.NUMBA_DEFAULT_NUM_THREADS)


def is_compiling() -> bool:
    return bool(_compiling_kernels)


def get_cache_marker(module: str) -> Path:
    """Return a path in the cache that changes with `module`, its imports, the installation, Numba and Python."""
    environment = hashlib.sha256(f"{_IMPORT_ROOT!r} {numba.__version__} {sys.version}".encode()).hexdigest()[:16]
    return CACHE_ROOT / f"{_compute_fingerprint(module)}-{environment}.complete"


class _CompilationListener(event.Listener):
    def on_start(self, compilation: Any) -> None:
        dispatcher = compilation.data["dispatcher"]
        if str(dispatcher.py_func.__module__).startswith(f"{_PACKAGE}."):
            _log_compilation_notice()
            _compiling_kernels.add(dispatcher)

    def on_end(self, compilation: Any) -> None:
        _compiling_kernels.discard(compilation.data["dispatcher"])


event.register("numba:compile", _CompilationListener())


def _create_dispatcher[Function: Callable[..., Any]](function: Function, **options: object) -> Function:
    dispatcher = numba.njit(**_JIT_OPTIONS, **options)(function)
    # Numba notices changes to the kernel's own file only, so the directory name hashes its imports too.
    enable_disk_cache(dispatcher, CACHE_ROOT / _compute_fingerprint(function.__module__))
    return dispatcher


@cache
def _log_compilation_notice() -> None:
    logging.getLogger(__name__).warning("Lexloom is tuning itself to this computer. This wait comes only once.")


@cache
def _compute_fingerprint(module: str) -> str:
    """Hash the source of `module` and of every module of this package that it imports, directly or not.

    `text` is skipped: it processes Python strings, so no kernel uses its functions or constants.
    """
    sources: dict[str, bytes] = {}
    pending = [module]
    while pending:
        if (name := pending.pop()) not in sources and not name.startswith(f"{_PACKAGE}.text."):
            sources[name], imported_names = _read_module(name)
            pending += imported_names
    return hashlib.sha256(b"".join(sources[name] for name in sorted(sources))).hexdigest()[:16]


@cache
def _read_module(name: str) -> tuple[bytes, list[str]]:
    """Return a module's source and the dotted names that it imports; both are empty if `name` is not a module."""
    path = _IMPORT_ROOT.joinpath(*name.split(".")).with_suffix(".py")
    source = path.read_bytes() if path.is_file() else b""
    names = []
    for module, members in _IMPORT.findall(source.decode()):
        names += [module, *(f"{module}.{member}" for member in re.findall(r"\w+", members) if member.islower())]
    return source, names
