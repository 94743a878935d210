"""Accuracy floors on public data, measured through the commands by the reference scorer."""

import subprocess
import sys

import pytest


def run_python(*arguments):
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True, encoding="utf-8").stdout


def run_scorer(shared_data, *arguments):
    fields = run_python(shared_data.parent / "score.py", *arguments).split()
    return dict(zip(fields[::2], map(float, fields[1::2]), strict=True))


@pytest.mark.parametrize(
    ("language", "dictionary", "min_accuracy"), [("mi", "williams", 66.5), ("ml", "olam", 82.5), ("kn", "alar", 83.5)]
)
def test_lexicon_accuracy_on_news(shared_data, tmp_path, language, dictionary, min_accuracy):
    corpus_path, lexicon_path = shared_data / "parallel" / f"{language}-en.ntrex.tsv", tmp_path / "lexicon.csv"
    run_python("-m", "lexloom", "lexicon", corpus_path, "-o", lexicon_path)
    dictionary_path = shared_data / "dictionaries" / f"{language}-en.{dictionary}.tsv"
    assert run_scorer(shared_data, "lexicon", corpus_path, dictionary_path, lexicon_path)["top1"] >= min_accuracy


@pytest.mark.parametrize(("language", "min_bleu"), [("mi", 43.5), ("ml", 29)])
def test_bleu_on_the_first_verses_of_a_bible(shared_data, tmp_path, language, min_bleu):
    lines = (shared_data / "parallel" / f"{language}-en.bible.tsv").read_bytes().splitlines(keepends=True)[:4500]
    (tmp_path / "train.tsv").write_bytes(b"".join(line for index, line in enumerate(lines) if index % 15))
    (tmp_path / "test.tsv").write_bytes(b"".join(lines[::30]))
    (tmp_path / "input.txt").write_bytes(b"".join(line.split(b"\t")[0] + b"\n" for line in lines[::30]))
    run_python("-m", "lexloom", "train", tmp_path / "train.tsv", "-o", tmp_path / "model")
    run_python("-m", "lexloom", "translate", tmp_path / "model", tmp_path / "input.txt", "-o", tmp_path / "output.txt")
    assert run_scorer(shared_data, "translations", tmp_path / "test.tsv", tmp_path / "output.txt")["bleu"] >= min_bleu
