import errno
import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from lexloom.common.errors import InputError
from lexloom.common.outputs import check_outputs, stage_files, write_outputs

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes, links or pipes")


def read_directory(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_failure_in_second_output_replaces_neither(tmp_path, error):
    def generate_chunks():
        yield b"partial"
        raise error

    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(type(error)):
        write_outputs({tmp_path / "a": [b"new"], tmp_path / "b": generate_chunks()})
    assert read_directory(tmp_path) == {"a": b"old"}


@pytest.mark.parametrize("failing_rename", range(6))
@pytest.mark.parametrize("is_interrupt", [False, True])
def test_commit_rolls_back_at_every_rename(tmp_path, monkeypatch, failing_rename, is_interrupt):
    """A rename is refused, as on Windows for an open file, or Ctrl-C arrives just after it."""
    original = {"a": b"old a", "c": b"old c", "obsolete": b"old"}
    for name, data in original.items():
        (tmp_path / name).write_bytes(data)
    replace, calls = os.replace, []

    def replace_or_fail(source, destination):
        calls.append(source)
        is_failing = len(calls) == failing_rename + 1
        if is_failing and not is_interrupt:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, destination)
        if is_failing:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", replace_or_fail)
    with (
        pytest.raises(KeyboardInterrupt if is_interrupt else PermissionError),
        stage_files([tmp_path / name for name in "abc"], obsolete=[tmp_path / "obsolete"]),
    ):
        pass
    assert read_directory(tmp_path) == original


@posix_only
def test_symlink_is_followed_and_mode_is_kept(tmp_path):
    (tmp_path / "private").write_bytes(b"old")
    (tmp_path / "private").chmod(0o640)
    (tmp_path / "link").symlink_to("private")
    (tmp_path / "dangling").symlink_to("created")

    def generate_chunks():
        assert 0o600 in {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("*.part")}
        yield b"new"

    write_outputs({tmp_path / "link": generate_chunks(), tmp_path / "dangling": [b"x"]})
    assert read_directory(tmp_path) == {"private": b"new", "link": b"new", "dangling": b"x", "created": b"x"}
    assert (tmp_path / "link").is_symlink() and (tmp_path / "dangling").is_symlink()
    assert stat.S_IMODE((tmp_path / "private").stat().st_mode) == 0o640


@posix_only
def test_descriptor_is_appended_to_and_fifo_stays_a_fifo(tmp_path):
    (tmp_path / "log").write_bytes(b"old ")
    os.mkfifo(tmp_path / "fifo")
    with (tmp_path / "log").open("ab") as log, ThreadPoolExecutor() as pool:
        received = pool.submit((tmp_path / "fifo").read_bytes)
        write_outputs({Path(f"/dev/fd/{log.fileno()}"): [b"new"], tmp_path / "fifo": [b"a", b"b"]})
    assert ((tmp_path / "log").read_bytes(), received.result()) == (b"old new", b"ab")
    assert (tmp_path / "fifo").is_fifo()


def test_longest_file_name_is_written(tmp_path):
    write_outputs({tmp_path / ("n" * 255): [b"x"]})
    assert read_directory(tmp_path) == {"n" * 255: b"x"}


@posix_only
@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["."], "is a directory"),
        (["missing/a"], "there is no directory"),
        (["loop"], "loop of symbolic links"),
        (["Māori", "ma\u0304ori"], "have the same name"),
        (["read-only"], "is read-only"),
    ],
)
def test_unusable_outputs_are_rejected(tmp_path, monkeypatch, names, message):
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "read-only").touch()
    # The superuser may write to any file, so the permission is simulated.
    monkeypatch.setattr(os, "access", lambda path, mode: path.name != "read-only")
    with pytest.raises(InputError, match=message):
        check_outputs([tmp_path / name for name in names])
