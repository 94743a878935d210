"""One test for each undocumented part of Numba. If one fails after an upgrade, adapt `numeric/numba_internals.py`."""

import subprocess
import sys
from inspect import signature

import numba
import numpy as np
import pytest
from numba.core.caching import FunctionCache
from numba.core.errors import NumbaError

from lexloom.numeric.numba_internals import NO_C_WRAPPER, NO_REFERENCE_COUNTING, enable_disk_cache
from lexloom.numeric.simd import LANE_COUNT, load_vector, sum_lanes

CACHE_SCRIPT = """
import sys
from pathlib import Path
import numba
import numpy as np
from lexloom.numeric.numba_internals import enable_disk_cache
@numba.njit
def create_ones(length):
    return np.ones(length)
enable_disk_cache(create_ones, Path(sys.argv[1]))
print(create_ones(3).sum(), len(create_ones.stats.cache_hits), "numba.np.linalg" in sys.modules)
"""


def add_one(value):
    return value + 1


def test_function_cache_has_the_private_methods():
    assert list(signature(FunctionCache._load_overload).parameters) == ["self", "sig", "target_context"]
    assert callable(FunctionCache._guard_against_spurious_io_errors)


def test_cache_hit_allocates_arrays_without_importing_the_compiler(tmp_path):
    (script := tmp_path / "script.py").write_text(CACHE_SCRIPT)
    outputs = [subprocess.check_output([sys.executable, script, tmp_path / "cache"], text=True) for _ in range(2)]
    assert outputs == ["3.0 0 True\n", "3.0 1 False\n"]


def test_disk_cache_uses_its_directory_and_restores_the_global_setting(tmp_path):
    global_directory, dispatcher = numba.config.CACHE_DIR, numba.njit(add_one)
    enable_disk_cache(dispatcher, tmp_path)
    assert dispatcher(1) == 2
    assert list(tmp_path.rglob("*.nbc")), "Numba no longer calls `Dispatcher._cache`"
    assert global_directory == numba.config.CACHE_DIR


def test_option_omits_the_c_wrapper():
    dispatcher = numba.njit(**NO_C_WRAPPER)(add_one)
    dispatcher(1)
    assert "cfunc." not in dispatcher.inspect_llvm(dispatcher.signatures[0])


def test_option_disables_reference_counting():
    with pytest.raises(NumbaError, match="NRT"):
        numba.njit(**NO_REFERENCE_COUNTING)(lambda: np.empty(1))()


def test_element_pointer_addresses_row_and_column():
    matrix = np.arange(4 * LANE_COUNT, dtype=np.float32).reshape(2, -1)
    assert numba.njit(lambda values: sum_lanes(load_vector(values, 1, 3)))(matrix) == sum(range(19, 27))
