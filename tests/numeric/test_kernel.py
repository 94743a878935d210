import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import lexloom

KERNEL_SCRIPT = """
import numpy as np
from lexloom.alignment.shards import add_counts
for kind in (np.float32, np.float64):
    counts = np.zeros(2, kind)
    add_counts(counts, np.array([1, 1], np.uint32), np.array([2, 3], np.float32))
    print(counts.tolist())
"""


def test_kernel_compiles_once_and_rejects_cache_file_of_other_signature(tmp_path):
    def count_compilation_notices():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        process = subprocess.run([sys.executable, "-c", KERNEL_SCRIPT], env=environment, capture_output=True, text=True)
        assert process.stdout == "[0.0, 5.0]\n" * 2
        return process.stderr.count("tuning itself to this computer")

    assert (count_compilation_notices(), count_compilation_notices()) == (1, 0)
    first, second = sorted(tmp_path.rglob("*.nbc"))
    first.write_bytes(second.read_bytes())
    assert count_compilation_notices() == 1


@pytest.mark.parametrize(
    "import_statement",
    [
        "from lexloom.common.step import STEP",
        "lazy from lexloom.common.step import STEP\nSTEP += 0",
        "from lexloom.common import (\n    step,\n)\nSTEP = step.STEP",
        "import lexloom.common.step\nSTEP = lexloom.common.step.STEP",
        "from lexloom.common.indirect import STEP",
    ],
)
def test_change_in_an_imported_module_invalidates_the_cache(tmp_path, import_statement):
    package = shutil.copytree(Path(lexloom.__file__).parent, tmp_path / "lexloom", ignore=lambda *_: ["__pycache__"])
    (package / "common" / "indirect.py").write_text("from lexloom.common.step import STEP\n")
    (package / "numeric" / "example.py").write_text(
        f"from lexloom.numeric.kernel import kernel\n{import_statement}\n@kernel\ndef add_step(n): return n + STEP\n"
    )
    command = [sys.executable, "-B", "-c", "from lexloom.numeric.example import add_step; print(add_step(10))"]
    for step in (1, 2):
        (package / "common" / "step.py").write_text(f"STEP = {step}\n")
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        assert int(subprocess.check_output(command, cwd=tmp_path, env=environment)) == 10 + step
