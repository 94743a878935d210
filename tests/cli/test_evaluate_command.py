import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from lexloom.cli.main import cli


def run_command(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)))


@pytest.fixture
def input_arguments(tmp_path):
    (tmp_path / "corpus.tsv").write_text("te whare\tthe house\nte kurī\tthe dog\nwhare nui\tbig house\n", "utf-8")
    (tmp_path / "gold.tsv").write_text("te kurī\tthe dog\t0-0 1-1\nwhare nui\tbig house\t0-1 1-0\n", "utf-8")
    (tmp_path / "words.tsv").write_text("whare\thouse\nkurī\tthe\n", "utf-8")
    return [tmp_path / "corpus.tsv", "--gold", tmp_path / "gold.tsv", "--dictionary", tmp_path / "words.tsv"]


def test_score_table_and_link_outcomes_of_one_pair(input_arguments):
    result = run_command("evaluate", *input_arguments, "--methods", "dictionary,dice", "--show", 1)
    lines = [line.split() for line in result.stdout.splitlines()]
    assert [line[:5] for line in lines[3:5]] == [
        ["dice", "100.0", "100.0", "100.0", "0.0"],
        ["dictionary", "50.0", "25.0", "33.3", "66.7"],
    ]
    assert lines[-4:] == [["dictionary"], ["right"], ["wrong", "kurī–the"], ["missed", "te–the", "kurī–dog"]]
    assert "too few gold pairs" in result.stderr


def test_json_report_of_one_method(input_arguments):
    report = json.loads(run_command("evaluate", *input_arguments, "--method", "ibm2", "--json").stdout)
    [result] = report["methods"]
    assert (report["too_few"], result["method"], list(result["log_likelihoods"])) == (True, "ibm2", ["IBM 1", "IBM 2"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--methods", "ibm9"], "Unknown method “ibm9”"),
        (["--methods", "hybrid"], "needs a dictionary"),
        (["--show", 3], "only 2 pairs"),
    ],
)
def test_invalid_options_are_rejected(input_arguments, options, message):
    assert message in str(run_command("evaluate", *input_arguments[:3], *options).exception)


def test_scores_match_the_independent_scorer(shared_data, tmp_path):
    gold = shared_data / "gold" / "hansards-fr-en" / "test.tsv"
    corpus = tmp_path / "corpus.tsv"
    corpus.write_text(
        "".join(line.rpartition("\t")[0] + "\n" for line in gold.read_text("utf-8").splitlines()), "utf-8"
    )
    shared_arguments = [corpus, "--pretokenized", "--method", "hmm"]
    run_command("align", *shared_arguments, "-o", tmp_path / "links.txt")
    scorer = [sys.executable, shared_data.parent / "score.py", "links", gold, tmp_path / "links.txt"]
    [result] = json.loads(run_command("evaluate", *shared_arguments, "--gold", gold, "--json", "--no-curve").stdout)[
        "methods"
    ]
    actual = [f"{100 * result[name]:.1f}" for name in ("precision", "recall", "error")]
    assert actual == subprocess.check_output(scorer, text=True).split()[1::2]
