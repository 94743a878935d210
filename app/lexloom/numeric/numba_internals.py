"""Every use of Numba's undocumented interface. `tests/numeric/test_numba_internals.py` checks each one."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numba
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

NO_C_WRAPPER = frozendict(no_cfunc_wrapper=True)
NO_REFERENCE_COUNTING = frozendict(_nrt=False)


def enable_disk_cache(dispatcher: Any, directory: Path) -> None:
    """Like `cache=True`, which takes no directory, creates files at import and loads the compiler on a cache hit."""
    dispatcher._cache = _DiskCache(dispatcher.py_func, directory)


def emit_element_pointer(context: Any, builder: Any, array_type: Any, array: Any, indices: Any) -> Any:
    """Emit the LLVM instructions for the address of `array[indices]`."""
    structure = context.make_array(array_type)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, array_type, structure, indices)


class _DiskCache:
    """Numba's cache of one kernel, opened at the kernel's first call. Numba calls it under its own lock."""

    def __init__(self, function: Callable[..., Any], directory: Path) -> None:
        self._function, self.cache_path = function, str(directory)

    @cached_property
    def _function_cache(self) -> Any:
        # The setting is global, and the program that imports Lexloom may have cached functions of its own.
        previous_directory, numba.config.CACHE_DIR = numba.config.CACHE_DIR, self.cache_path
        try:
            return FunctionCache(self._function)
        finally:
            numba.config.CACHE_DIR = previous_directory

    def load_overload(self, signature: Any, context: Any) -> Any:
        # `FunctionCache.load_overload` first imports the whole compiler, which would be a third of start-up.
        rtsys.initialize(context)
        with self._function_cache._guard_against_spurious_io_errors():
            loaded = self._function_cache._load_overload(signature, context)
            # Two processes that save at the same moment can leave one signature's code under another's name.
            return loaded if loaded and loaded.signature.args == signature else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self._function_cache.save_overload(signature, compiled)
