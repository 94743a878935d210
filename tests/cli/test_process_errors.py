"""The process as a whole: exhausted resources, signals, stream encodings and start-up imports."""

import errno
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from xlsxwriter.exceptions import FileCreateError

from lexloom.cli.error_messages import format_error_message

LEXLOOM = [sys.executable, "-m", "lexloom"]


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "corpus.tsv").write_text("ಮನೆ\thouse\nkurī\tdog\n", encoding="utf-8")
    return tmp_path / "corpus.tsv"


def test_memory_errors_have_a_message():
    with pytest.raises(MemoryError) as raised:
        np.empty(2**60, np.uint8)
    for error in (raised.value, OSError(errno.ENOMEM, "mmap"), RuntimeError("can't start new thread")):
        assert format_error_message(error).startswith("out of memory.")
    assert format_error_message(RuntimeError("a bug")) is None


def test_full_disk_is_found_in_wrapped_errors():
    wrapped = FileCreateError()
    wrapped.__context__ = OSError(errno.ENOSPC, "No space left on device")
    assert format_error_message(wrapped).startswith("out of disk space while writing a file (temporary files are in")
    with closing(sqlite3.connect(":memory:")) as database, pytest.raises(sqlite3.OperationalError) as raised:
        database.executescript("PRAGMA max_page_count=1; CREATE TABLE t(a)")
    assert format_error_message(raised.value).startswith("out of disk space while writing the database")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_full_standard_output_gives_one_line(corpus):
    with Path("/dev/full").open("wb") as full:
        result = subprocess.run([*LEXLOOM, "convert", corpus], stdout=full, stderr=subprocess.PIPE, text=True)
    expected = "lexloom: out of disk space while writing standard output. Free some space and try again.\n"
    assert (result.returncode, result.stderr) == (1, expected)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and FIFOs")
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM"])
def test_signal_leaves_no_temporary_file(corpus, tmp_path, signal_name):
    corpus.write_text("te whare nui\tthe big house\n" * 30_000)
    os.mkfifo(tmp_path / "fifo")
    with (
        subprocess.Popen(
            [*LEXLOOM, "convert", corpus, "-o", tmp_path / "out", "-o", tmp_path / "fifo"],
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
        (tmp_path / "fifo").open("rb") as fifo,
    ):
        # The command has staged `out`, and now blocks on the full FIFO.
        assert fifo.read(1) and any(tmp_path.glob("*.part"))
        process.send_signal(getattr(signal, signal_name))
        fifo.read()
        assert (process.communicate()[1], process.returncode) == (b"", 128 + getattr(signal, signal_name))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["corpus.tsv", "fifo"]


def test_standard_streams_are_utf8_under_a_windows_code_page(corpus):
    corpus = corpus.rename(corpus.with_stem("ಮನೆ"))
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert subprocess.check_output([*LEXLOOM, "convert", corpus], env=environment) == "ಮನೆ\thouse\nkurī\tdog\n".encode()
    result = subprocess.run([*LEXLOOM, "convert", corpus, "-o", corpus], env=environment, capture_output=True)
    assert "ಮನೆ.tsv".encode() in result.stderr


def test_help_imports_no_heavy_library():
    script = "import sys, lexloom.cli.main as m; m.cli(['align', '--help'], standalone_mode=False); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert not modules & {"numpy", "numba", "sqlalchemy", "fastapi", "lxml", "chardet", "icu4py"}
