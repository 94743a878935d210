"""No command loses a file: each path parameter of each command, as an input and as an output."""

import errno
import inspect
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from lexloom.cli.main import cli
from lexloom.common.errors import InputError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes and links")

FILES = {
    "corpus": "te whare\tthe house\nte kurī\tthe dog\nhe kurī\ta dog\nhe whare\ta house\n",
    "dictionary": "whare\thouse\n",
    "corrections": "te kurī\tthe dog\t0-0 1-1\n",
    "gold": "te whare\tthe house\t0-0 1-1\n",
    "text": "te whare\n",
}
ALIGNMENT_INPUTS = {"corpus": "{}"} | {
    name: f"corpus --{name.replace('_', '-')} {{}}"
    for name in ("dictionary", "corrections", "headwords", "source_profile", "target_profile")
}
INPUT_ARGUMENTS = {
    "align": ALIGNMENT_INPUTS,
    "lexicon": ALIGNMENT_INPUTS,
    "evaluate": {name: f"{line} --gold gold" for name, line in ALIGNMENT_INPUTS.items()} | {"gold": "corpus --gold {}"},
    "train": ALIGNMENT_INPUTS | {"dev": "corpus --dev {}", "target_text": "corpus --target-text {}"},
    "convert": {"corpus": "corpus {}", "dictionary": "corpus --dictionary {}"},
    "translate": {"file": "model {}", "model_directory": "model text"},
    "export-model": {"model_directory": "model moses"},
    "profile": {"corpus": "{}"},
}
"""For each command and input parameter, arguments in which `{}` is the value of that parameter."""
COMMAND_LINES = [
    "align corpus --method dice",
    "lexicon corpus --method dice",
    "evaluate corpus --gold gold --methods dice",
    "convert corpus",
    "translate model text",
    "export-model model moses",
    "profile corpus",
]
DATA_DIRECTORY_PARAMETERS = {"backup": {"destination"}, "restore": {"file"}}
"""Tested with the backups, as is `data_dir`."""


@pytest.fixture(scope="module")
def template_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("template")
    for name, text in FILES.items():
        (directory / name).write_text(text, encoding="utf-8")
    CliRunner().invoke(cli, ["train", f"{directory}/corpus", "-o", f"{directory}/model"], catch_exceptions=False)
    return directory


@pytest.fixture(autouse=True)
def working_directory(template_directory, tmp_path, monkeypatch):
    monkeypatch.chdir(template_directory.copy(tmp_path / "work"))


def run_command(line):
    result = CliRunner().invoke(cli, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout_bytes


def read_tree():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_every_path_parameter_is_covered():
    for command in cli.registered_commands:
        name = command.name or command.callback.__name__
        parameters = inspect.signature(command.callback).parameters.values()
        paths = {
            parameter.name
            for parameter in parameters
            if "pathlib" in repr(parameter.annotation) or parameter.annotation is Path
        } - {"data_dir"}
        expected = {"output", *INPUT_ARGUMENTS[name]} if name in INPUT_ARGUMENTS else set()
        assert paths == DATA_DIRECTORY_PARAMETERS.get(name, expected), name
    assert {line.split()[0] for line in COMMAND_LINES} == set(INPUT_ARGUMENTS) - {"train"}


@pytest.mark.parametrize("alias", ["same", "dots", "symlink", "hardlink"])
@pytest.mark.parametrize(
    ("command", "parameter"), [(key, name) for key in INPUT_ARGUMENTS for name in INPUT_ARGUMENTS[key]]
)
def test_input_is_never_replaced(command, parameter, alias):
    input_path = "model/model.json" if command == "train" or parameter == "model_directory" else "dictionary"
    Path("symlink").symlink_to(input_path)
    Path("hardlink").hardlink_to(input_path)
    alias_path = {"same": input_path, "dots": f"model/../{input_path}"}.get(alias, alias)
    value, output = (alias_path, "model") if command == "train" else (input_path, alias_path)
    original = read_tree()
    with pytest.raises(InputError, match="one of the input files"):
        run_command(f"{command} {INPUT_ARGUMENTS[command][parameter].format(value)} -o {output}")
    assert read_tree() == original


@pytest.mark.parametrize("command", ["align", "lexicon", "evaluate --gold gold", "train"])
def test_encoder_directory_is_an_input(command):
    with pytest.raises(InputError, match="one of the input files"):
        run_command(f"{command} corpus --encoder model -o {'model' if command == 'train' else 'model/model.json'}")


@pytest.mark.parametrize("line", COMMAND_LINES)
def test_only_the_named_file_changes_and_keeps_its_mode(line):
    output = Path("model/private")
    output.write_text("old")
    output.chmod(0o640)
    Path("link").symlink_to(output)
    expected = read_tree() | dict.fromkeys([output, Path("link")], run_command(line))
    run_command(f"{line} -o link")
    assert read_tree() == expected
    assert Path("link").is_symlink() and stat.S_IMODE(output.stat().st_mode) == 0o640


@pytest.mark.parametrize("line", COMMAND_LINES)
def test_descriptor_output_is_appended_to(line):
    Path("log").write_bytes(b"old\n")
    with Path("log").open("ab") as log:
        run_command(f"{line} -o /dev/fd/{log.fileno()}")
    assert Path("log").read_bytes() == b"old\n" + run_command(line)


@pytest.mark.parametrize(
    "line",
    [
        *(f"{line} -o old" for line in COMMAND_LINES),
        "convert corpus -o old -o new",
        "train corpus --swap -o model",
        "train corpus -o new/model",
    ],
)
@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_failure_or_interrupt_changes_nothing(monkeypatch, line, error):
    def fail_fsync(descriptor):
        raise error

    Path("old").write_text("old")
    original = read_tree()
    monkeypatch.setattr(os, "fsync", fail_fsync)
    assert CliRunner().invoke(cli, line.split()).exit_code != 0
    assert read_tree() == original


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_first_output_is_kept_if_the_second_fails():
    original = read_tree()
    with pytest.raises(OSError, match="No space"):
        run_command("convert corpus -o text -o /dev/full")
    assert read_tree() == original


@pytest.mark.parametrize(
    "line",
    [
        *(f"{line} -o z.{suffix}" for line in COMMAND_LINES for suffix in ("PDF", "docx", "xml")),
        *(f"convert corpus -o z.{suffix}" for suffix in ("tbx", "lift", "html", "tsv.gz", "srt")),
        "convert corpus -o a.txt -o b.xlsx",
        "align corpus -o z.csv",
        "lexicon corpus -o z.tmx",
        "evaluate corpus --gold gold --json -o z.csv",
        "translate model text -o z.tmx",
        "export-model model moses -o z.csv",
        "export-model model csv -o z.arpa.gz",
        "train corpus -o z.zip",
    ],
)
def test_suffix_of_another_format_is_rejected_before_reading(line):
    Path("corpus").unlink()
    with pytest.raises(InputError, match="cannot be written as"):
        run_command(line)


def test_lexicon_is_csv_unless_the_suffix_or_format_says_otherwise():
    for arguments, header in (("-o z.txt", "source,target"), ("--format tsv -o z.csv", "source\ttarget")):
        run_command(f"lexicon corpus --method dice {arguments}")
        assert Path(arguments.split()[-1]).read_text(encoding="utf-8-sig").startswith(header)


def test_redirected_standard_streams():
    def run_process(line, **streams):
        return subprocess.run(
            [sys.executable, "-m", "lexloom", *line.split()], stderr=subprocess.PIPE, **streams
        ).stderr

    with Path("text").open("ab") as appended, Path("text").open("rb") as read:
        assert run_process("convert dictionary -o /dev/stdout", stdout=appended) == b""
        assert b"one of the input files" in run_process("translate model text", stdout=appended)
        assert b"one of the input files (standard input)" in run_process("translate model -o text", stdin=read)
    assert Path("text").read_text() == FILES["text"] + FILES["dictionary"]
