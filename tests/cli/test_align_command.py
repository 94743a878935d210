import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from lexloom.cli.main import cli
from lexloom.common.errors import InputError

TEXT = "te whare\tthe house\n\ttwo\nte kurī\tthe dog\nhe kurī\ta dog\nhe whare\ta house\n"


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "text.tsv").write_text(TEXT, encoding="utf-8")
    return tmp_path / "text.tsv"


def run_align(*arguments):
    return CliRunner().invoke(cli, ["align", *map(str, arguments)], catch_exceptions=False)


def test_output_has_one_line_per_pair(corpus):
    assert run_align(corpus).stdout == "0-0 1-1\n\n0-0 1-1\n0-0 1-1\n0-0 1-1\n"
    assert run_align(corpus, "--with-tokens").stdout.startswith("te whare\tthe house\t0-0 1-1\n\ttwo\t\n")


def test_corrections_apply_and_unmatched_corrections_are_not_printed(corpus, tmp_path):
    (tmp_path / "fixed.tsv").write_text("te kurī\tthe dog\t0-0 1-0 1-1\nte ngeru\tthe cat\t0-0 1-1\n", encoding="utf-8")
    lines = run_align(corpus, "--corrections", tmp_path / "fixed.tsv").stdout.splitlines()
    assert (len(lines), lines[2]) == (5, "0-0 1-0 1-1")


def test_overlong_pair_logs_a_warning(corpus):
    corpus.write_text(TEXT + "tahi " * 300 + "\tone\n", encoding="utf-8")
    result = run_align(corpus)
    assert result.stdout.endswith("1-1\n\n")
    assert "pair 6 is too long" in result.stderr


def test_incompatible_options_are_rejected(corpus):
    with pytest.raises(InputError, match="needs a dictionary"):
        run_align(corpus, "--method", "hybrid")
    with pytest.raises(InputError, match="auto only"):
        run_align(corpus, "--method", "dice", "--encoder", "any")
    with pytest.raises(InputError, match="one of the input files"):
        run_align(corpus, "-o", corpus)


def test_output_is_independent_of_hash_seed_and_thread_count(shared_data):
    def align_in_subprocess(thread_count):
        command = [
            sys.executable,
            "-m",
            "lexloom",
            "align",
            shared_data / "parallel/ml-en.ntrex.tsv",
            "--threads",
            thread_count,
        ]
        return subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": thread_count})

    assert align_in_subprocess("1") == align_in_subprocess("3")
