import gzip
from pathlib import Path

import pytest
from typer.testing import CliRunner

from lexloom.cli.main import cli
from lexloom.common.errors import InputError
from lexloom.translation.model import save_model


def run_command(*arguments, text=None):
    return CliRunner().invoke(cli, [*map(str, arguments)], input=text, catch_exceptions=False).stdout


@pytest.fixture
def corpus_file(tmp_path, toy_rows):
    (path := tmp_path / "corpus.tsv").write_text("".join(f"{row[0]}\t{row[1]}\n" for row in toy_rows), encoding="utf-8")
    return path


def test_trained_model_translates_one_line_per_input_line(corpus_file, tmp_path):
    (dictionary := tmp_path / "dictionary.tsv").write_text("weka\twoodhen\n")
    (dev := tmp_path / "dev.tsv").write_text("Te ika nui kite.\tThe big fish sees.\n")
    run_command("train", corpus_file, "--dev", dev, "--dictionary", dictionary, "-o", tmp_path / "model")
    text = "\ufeffTe ika whero kite te weka.\r\n\nTe\u2028Mere\n"
    assert (
        run_command("translate", tmp_path / "model", "--mark-unknown", text=text)
        == "The red fish sees the woodhen.\n\nThe *Mere\n"
    )
    n_best = [
        line.split("\t")
        for line in run_command("translate", tmp_path / "model", "--n-best", 2, text="ika nui").splitlines()
    ]
    assert [line_number for line_number, _, _ in n_best] == ["1", "1"]
    assert n_best[0][2] == "big fish" != n_best[1][2]
    assert "\nkurī ||| dog ||| " in run_command("export-model", tmp_path / "model", "moses")
    with pytest.raises(InputError, match="Line 2 of the input is not UTF-8"):
        run_command("translate", tmp_path / "model", text=b"te\nM\xe2ori\n")


def test_model_files_are_independent_of_thread_count(corpus_file, tmp_path):
    for threads in ("1", "3"):
        run_command("train", corpus_file, "--threads", threads, "-o", tmp_path / threads)
    assert all(file.read_bytes() == (tmp_path / "3" / file.name).read_bytes() for file in (tmp_path / "1").iterdir())


def test_non_model_directory_is_rejected_and_preserved(corpus_file, tmp_path):
    with pytest.raises(InputError, match="already holds other files"):
        run_command("train", corpus_file, "-o", tmp_path)
    with pytest.raises(InputError, match="holds no Lexloom translation model"):
        run_command("translate", tmp_path, text="te")
    assert corpus_file.exists()


def test_training_pairs_are_excluded_from_tuning(corpus_file, tmp_path):
    result = CliRunner().invoke(
        cli, ["train", str(corpus_file), "--dev", str(corpus_file), "-o", str(tmp_path / "model")]
    )
    assert result.exit_code == 0
    assert "left untuned" in result.stderr


@pytest.mark.parametrize(("encoding", "options"), [("utf-8", []), ("utf-16", []), ("cp1257", ["--encoding", "cp1257"])])
def test_translate_reads_and_writes_files(toy_model, tmp_path, encoding, options):
    save_model(toy_model, tmp_path / "model")
    (tmp_path / "in.txt").write_bytes("Te kurī whero kite te rākau.\r\n\r\nTe Mānia".encode(encoding))
    assert run_command("translate", tmp_path / "model", tmp_path / "in.txt", "-o", tmp_path / "out.txt", *options) == ""
    assert (tmp_path / "out.txt").read_bytes() == "The red dog sees the tree.\n\nThe Mānia\n".encode()


def test_export_is_compressed_if_named_gz(toy_model, tmp_path):
    save_model(toy_model, tmp_path / "model")
    run_command("export-model", tmp_path / "model", "moses", "-o", tmp_path / "table.gz")
    expected = run_command("export-model", tmp_path / "model", "moses")
    assert gzip.decompress((tmp_path / "table.gz").read_bytes()).decode() == expected


@pytest.mark.parametrize("corpus_path", ["model/corpus.tsv", "corpus.tsv"])
def test_retraining_keeps_other_files_in_the_model_directory(
    corpus_file, toy_model, tmp_path, monkeypatch, corpus_path
):
    model = tmp_path / "model"
    save_model(toy_model, model)
    corpus_file.copy_into(model)
    (model / "notes").mkdir()
    (model / "notes" / "a.txt").write_text("mine")
    paths = set(model.rglob("*"))
    monkeypatch.chdir(model if corpus_path == "corpus.tsv" else tmp_path)
    run_command("train", corpus_path, "--swap", "-o", Path(corpus_path).parent)
    assert set(model.rglob("*")) == paths
    assert (model / "corpus.tsv").read_bytes() == corpus_file.read_bytes()
    assert run_command("translate", Path(corpus_path).parent, text="fish") == "ika\n"


def test_dev_and_target_text_follow_the_direction_of_the_corpus(corpus_file, tmp_path):
    (tmp_path / "straight.tsv").write_text("Te ika nui kite.\tThe big fish sees.\n")
    (tmp_path / "reversed.tsv").write_text("The big fish sees.\tTe ika nui kite.\n")
    for name in ("straight", "reversed"):
        run_command("train", corpus_file, "--swap", "--dev", tmp_path / f"{name}.tsv", "-o", tmp_path / name)
    assert (tmp_path / "straight/model.json").read_bytes() == (tmp_path / "reversed/model.json").read_bytes()
    (tmp_path / "english.txt").write_text("The big red dog sees a small bird.\nThe good fish follows the canoe.\n")
    with pytest.raises(InputError, match=r"--target-text .* is in the source language"):
        run_command("train", corpus_file, "--swap", "--target-text", tmp_path / "english.txt", "-o", tmp_path / "model")
