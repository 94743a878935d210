"""`lexloom lexicon` and a project's export write their rows by different code, and must agree."""

import pytest

import lexloom
from lexloom.services.alignment_runs import runs

# Model-written.
PAIRS = [
    *[("ia kite kurī", "he saw dogs"), ("ia kite ngeru", "she saw cats"), ("ia kitea whare", "he sees houses")] * 10,
    *[("ngā kani", "the saws"), ("te whare", "the house"), ("Whakaaro nui", "Thoughts matter")] * 2,
    ("ia whakaarohia ia", "she thought it"),
]
COLUMNS = ("source", "target", "headword", "target_headword", "part_of_speech")


@pytest.mark.parametrize("side", ["source", "target"])
def test_command_and_export_give_the_same_headwords(make_lexicon_client, monkeypatch, tmp_path, side):
    align_diagonally = runs.align_words
    monkeypatch.setattr("lexloom.api.alignment.align_words", lambda *arguments: align_diagonally(*arguments, None))
    path = tmp_path / "text.tsv"
    path.write_text("".join(f"{source}\t{target}\n" for source, target in PAIRS), encoding="utf-8")
    corpus = lexloom.read_corpus(path, source_lang="mi", target_lang="en")
    rows = lexloom.build_lexicon(lexloom.align_corpus(corpus), reverse=side == "target")
    command_rows = {tuple(getattr(row, name) for name in COLUMNS) for row in rows}
    exported_rows = {tuple(map(row.get, COLUMNS)) for row in make_lexicon_client(PAIRS).export_csv_rows(side=side)}
    assert command_rows == exported_rows
    headwords = {row.source: row.headword for row in rows}
    assert side == "source" or (headwords["saw"], headwords["saws"]) == ("see", "saws")
