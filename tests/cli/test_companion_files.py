"""Companion files follow the direction of the corpus, and links stay on the line of their pair."""

import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from lexloom.cli.main import cli
from lexloom.common.errors import InputError

CORPUS = "te whare nui\tbig house\nhe kurī iti\tsmall dog\n"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_files(corpus=CORPUS)


def write_files(**texts):
    for name, text in texts.items():
        Path(name).write_text(text, encoding="utf-8")


def run_command(line):
    return CliRunner().invoke(cli, line.split(), catch_exceptions=False).stdout


@pytest.mark.parametrize("dictionary", ["whare\thouse\niti\tsmall\n", "house\twhare\nsmall\titi\n"])
@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("corpus", "1-1\n2-0\n"),
        ("corpus --swap", "1-1\n0-2\n"),
        ("corpus --columns 2,1", "1-1\n0-2\n"),
        ("corpus --columns 2,1 --swap", "1-1\n2-0\n"),
        ("left right --swap", "1-1\n0-2\n"),
        ("right left", "1-1\n0-2\n"),
        ("left right --swap --documents", "1-1\n0-2\n"),
    ],
)
def test_dictionary_follows_the_corpus(dictionary, arguments, expected):
    write_files(dictionary=dictionary, left="te whare nui\n\nhe kurī iti\n", right="big house\n\nsmall dog\n")
    links = run_command(f"align {arguments} --method dictionary --dictionary dictionary")
    assert links.split() == expected.split()


@pytest.mark.parametrize("option", ["--swap", "--columns 2,1"])
@pytest.mark.parametrize("gold", ["te whare nui\tbig house\t2-0 1-1\n", "big house\tte whare nui\t0-2 1-1\n"])
def test_corrections_and_gold_follow_a_reversed_corpus(option, gold):
    write_files(gold=gold, dictionary="whare\thouse\nnui\tbig\n")
    assert run_command(f"align corpus {option} --corrections gold").splitlines()[0] == "0-2 1-1"
    run_command(f"evaluate corpus {option} --gold gold --dictionary dictionary --methods dictionary -o scores.json")
    (scores,) = json.loads(Path("scores.json").read_text())["methods"]
    assert (scores["precision"], scores["recall"]) == (1, 1)


def test_reversed_corrections_are_rejected_for_a_corpus_in_file_order():
    write_files(gold="big house\tte whare nui\t0-2 1-1\n")
    with pytest.raises(InputError, match="columns look reversed"):
        run_command("align corpus --corrections gold")


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.tsv": "\ntahi\tone\n\n\t\n \nrua\ttwo\n\n"}, "-x---x-"),
        ({"a.tsv": "tahi\tone\r\n\r\nrua\ttwo\r\n"}, "x-x"),
        ({"a.tsv": "tahi\tone\nextra\tcell\there\nrua\ttwo\n"}, "x-x"),
        ({"a.tsv": "# A comment\n\ntahi\tone\nrua\ttwo\n"}, "--xx"),
        ({"a.tsv": "source\ttarget\n\ntahi\tone\nsource\ttarget\nrua\ttwo\n"}, "-x-x"),
        ({"a.csv": "tahi,one\n\n,\nrua,two\n"}, "x--x"),
        ({"a.txt": "tahi ||| one\n\n ||| \nrua ||| two\n"}, "x--x"),
        ({"a": "\ntahi\n\nrua\n\n", "b": "\none\n\ntwo\n\n"}, "-x-x-"),
        ({"a": "tahi\n\n<range>\nrua\n<range>\n", "b": "one\n\n<range>\ntwo\n<range>\n"}, "x--x-"),
    ],
)
def test_align_keeps_blank_and_skipped_lines(files, expected):
    write_files(**files, dictionary="tahi\tone\nrua\ttwo\n")
    links = run_command(f"align {' '.join(files)} --method dictionary --dictionary dictionary")
    assert links.splitlines() == [{"x": "0-0", "-": ""}[mark] for mark in expected]
