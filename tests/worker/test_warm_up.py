from contextlib import nullcontext
from unittest.mock import Mock

import pytest

from lexloom.numeric import kernel
from lexloom.worker import warm_up


@pytest.fixture
def child(monkeypatch, tmp_path):
    """A stub for the child process, with an empty kernel cache. Each start calls its `wait` once."""
    process = Mock(**{"wait.return_value": 0})
    monkeypatch.setattr(warm_up, "get_cache_marker", lambda module: tmp_path / kernel.get_cache_marker(module).name)
    monkeypatch.setattr(warm_up, "start_child", lambda _: nullcontext(process))
    monkeypatch.setattr(warm_up, "compile_lexicon_kernels", Mock())
    return process


def test_child_starts_only_until_it_has_succeeded(child):
    child.wait.side_effect = [1, 0]
    for _ in range(4):
        warm_up.compile_kernels()
    assert (child.wait.call_count, warm_up.compile_lexicon_kernels.call_count) == (2, 4)


@pytest.mark.parametrize(
    ("target", "value"),
    [("numba.__version__", "9.9"), ("sys.version", "9.9"), ("lexloom.numeric.kernel._compute_fingerprint", len)],
)
def test_child_starts_again_after_an_upgrade(child, monkeypatch, target, value):
    warm_up.compile_kernels()
    monkeypatch.setattr(target, value)
    warm_up.compile_kernels()
    assert child.wait.call_count == 2
