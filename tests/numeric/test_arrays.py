import errno
import io
import os
import stat
import sys
from pathlib import Path

import numpy as np
import pytest

from lexloom.common.errors import InputError
from lexloom.numeric.arrays import load_arrays, save_arrays


def test_save_replaces_model_of_same_kind_without_leftover_files(tmp_path):
    save_arrays(tmp_path / "m", "toy", 1, {"old": np.zeros(2)}, {})
    save_arrays(tmp_path / "m", "toy", 1, {"new": np.arange(3)}, {"words": ["ā"]})
    arrays, details = load_arrays(tmp_path / "m", "toy", 1)
    assert ({name: array.tolist() for name, array in arrays.items()}, details) == ({"new": [0, 1, 2]}, {"words": ["ā"]})
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


def test_other_files_are_never_replaced(tmp_path):
    (tmp_path / "thesis.txt").write_text("mine")
    for destination in (tmp_path, tmp_path / "thesis.txt"):
        with pytest.raises(InputError, match="new or empty directory"):
            save_arrays(destination, "toy", 1, {}, {})
    assert (tmp_path / "thesis.txt").read_text() == "mine"


def test_load_rejects_other_version_and_damaged_file(tmp_path):
    save_arrays(tmp_path / "m", "toy", 1, {"a": np.arange(3)}, {})
    with pytest.raises(InputError, match="has format 1, but this release reads format 2"):
        load_arrays(tmp_path / "m", "toy", 2)
    (tmp_path / "m" / "a.npy").write_bytes(b"")
    with pytest.raises(InputError, match="damaged"):
        load_arrays(tmp_path / "m", "toy", 1)


ARRAYS = {
    "matrix": np.arange(6.0).reshape(2, 3),
    "fortran": np.arange(6).reshape(2, 3).T,
    "strided": np.arange(9)[::2],
    "empty": np.zeros((0, 3), np.float32),
    "scalar": np.array(7),
    "records": np.array([(1, [2, 3], True)], [("a", "<i4"), ("b", "u1", 2), ("c", "?")]),
}


@pytest.mark.parametrize("name", ARRAYS)
def test_array_file_equals_numpy_output_and_loads_back(tmp_path, name):
    save_arrays(tmp_path, "toy", 1, {name: ARRAYS[name]}, {})
    np.save(expected := io.BytesIO(), ARRAYS[name])
    assert (tmp_path / f"{name}.npy").read_bytes() == expected.getvalue()
    loaded = load_arrays(tmp_path, "toy", 1)[0][name]
    np.testing.assert_array_equal(loaded, ARRAYS[name], strict=True)
    assert loaded.flags.writeable and loaded.flags.aligned


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/fd, and deletes mapped files")
def test_loaded_model_holds_no_descriptor_and_survives_replacement(tmp_path):
    save_arrays(tmp_path, "toy", 1, {f"a{index}": np.arange(3) for index in range(60)}, {})
    descriptors = set(Path("/dev/fd").iterdir())
    arrays, _ = load_arrays(tmp_path, "toy", 1)
    assert set(Path("/dev/fd").iterdir()) <= descriptors
    save_arrays(tmp_path, "toy", 1, {"a0": np.zeros(1)}, {})
    assert arrays["a0"].tolist() == arrays["a59"].tolist() == [0, 1, 2]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and links")
def test_replacement_keeps_user_files_modes_and_link_targets(tmp_path):
    model = tmp_path / "model"
    save_arrays(model, "toy", 1, {"a": np.zeros(1), "linked": np.zeros(1), "old": np.zeros(1)}, {})
    (model / "mine.npy").write_text("mine")
    (model / "linked.npy").rename(tmp_path / "shared.npy")
    (model / "linked.npy").symlink_to("../shared.npy")
    (model / "a.npy").chmod(0o600)
    model.chmod(0o700)
    with pytest.raises(InputError, match=r"mine\.npy is not part of the toy"):
        save_arrays(model, "toy", 1, {"mine": np.ones(1)}, {})
    save_arrays(model, "toy", 1, {"a": np.ones(1), "linked": np.ones(1)}, {})
    assert sorted(path.name for path in model.iterdir()) == ["a.npy", "linked.npy", "mine.npy", "model.json"]
    assert ((model / "mine.npy").read_text(), np.load(tmp_path / "shared.npy").tolist()) == ("mine", [0])
    assert [stat.S_IMODE(path.stat().st_mode) for path in (model, model / "a.npy")] == [0o700, 0o600]


def test_failed_save_removes_the_directories_that_it_created(tmp_path, monkeypatch):
    def fail_fsync(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail_fsync)
    with pytest.raises(OSError, match=r"No space.*a\.npy"):
        save_arrays(tmp_path / "parent" / "model", "toy", 1, {"a": np.zeros(1)}, {})
    assert not any(tmp_path.iterdir())


def test_undeletable_old_files_are_deleted_by_the_next_save(tmp_path, monkeypatch):
    """Windows does not delete a file that another process has mapped."""

    def deny_unlink(path):
        raise PermissionError(errno.EACCES, "Access is denied")

    save_arrays(tmp_path, "toy", 1, {"a": np.zeros(1)}, {})
    with monkeypatch.context() as patch:
        patch.setattr(os, "unlink", deny_unlink)
        save_arrays(tmp_path, "toy", 1, {"a": np.ones(1)}, {})
    assert np.load(tmp_path / "a.npy").tolist() == [1]
    save_arrays(tmp_path, "toy", 1, {"a": np.ones(1)}, {})
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.npy", "model.json"]
