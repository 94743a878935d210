import csv
import io
import os
import subprocess
import sys
from itertools import permutations

import pytest
from lxml import etree
from typer.testing import CliRunner

from lexloom.cli.main import cli
from lexloom.common.errors import InputError

WORDS = {"whare": "house", "kurī": "dog", "waka": "canoe", "manu": "bird", "ika": "fish"}


@pytest.fixture
def corpus(tmp_path):
    lines = [f"te {a} me te {b}.\tthe {WORDS[a]} and the {WORDS[b]}.\n" for a, b in permutations(WORDS, 2)]
    (tmp_path / "text.tsv").write_text("".join(lines), encoding="utf-8")
    return tmp_path / "text.tsv"


def run_lexicon(*arguments):
    result = CliRunner().invoke(cli, ["lexicon", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout_bytes


def parse_best_rows(content):
    return {row["source"]: row for row in reversed(list(csv.DictReader(io.StringIO(content.decode("utf-8-sig")))))}


def parse_best_translations(content):
    return {source: row["target"] for source, row in parse_best_rows(content).items()}


def test_csv_on_standard_output(corpus):
    content = run_lexicon(corpus)
    assert content.startswith("\ufeffsource,target,count,probability,".encode())
    assert parse_best_translations(content) == WORDS | {"te": "the", "me": "and"}


def test_reverse_and_filters(corpus):
    assert parse_best_translations(run_lexicon(corpus, "--reverse", "--no-function-words")) == {
        english: word for word, english in WORDS.items()
    }
    assert parse_best_translations(run_lexicon(corpus, "--min-count", 30)) == {"te": "the"}


def test_examples_keep_surface_text_when_pairs_are_spooled_to_disk(corpus, monkeypatch):
    monkeypatch.setattr("lexloom.api.corpus._MAX_SPOOLED_BYTES", 1)
    lines = corpus.read_text(encoding="utf-8").splitlines()
    for word, row in parse_best_rows(run_lexicon(corpus)).items():
        assert word in row["example"]
        line_number = int(row["example_origin"].removeprefix("line "))
        assert lines[line_number - 1] == f"{row['example']}\t{row['example_translation']}"


@pytest.mark.parametrize("name", ["out.xlsx", "out.lift", "OUT.TBX"])
def test_output_suffix_selects_a_format_readable_as_dictionary(corpus, name):
    run_lexicon(corpus, "-o", corpus.with_name(name), "--source-lang", "Māori")
    assert (
        parse_best_translations(run_lexicon(corpus, "--method", "dictionary", "--dictionary", corpus.with_name(name)))[
            "kurī"
        ]
        == "dog"
    )


def test_html_output_is_sorted_by_the_language_alphabet(corpus):
    page = etree.HTML(run_lexicon(corpus, "--format", "html", "--source-lang", "mi"))
    assert page.xpath("//h2/text()") == ["I", "K", "M", "T", "W", "Wh"]
    assert page.xpath("//h1/text()") == ["Māori–English dictionary"]


def test_unknown_format_is_rejected(corpus):
    with pytest.raises(InputError, match=r"cannot be written as \.pdf"):
        run_lexicon(corpus, "-o", corpus.with_name("out.pdf"))


def test_output_is_independent_of_hash_seed_and_thread_count(shared_data):
    command = [sys.executable, "-m", "lexloom", "lexicon", shared_data / "parallel" / "kn-en.ntrex.tsv", "--threads"]
    outputs = {subprocess.check_output([*command, n], env=os.environ | {"PYTHONHASHSEED": n}) for n in "12"}
    assert len(outputs) == 1
