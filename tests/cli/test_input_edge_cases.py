"""Edge cases of input files, through the commands that align."""

import csv
import io
import os
import subprocess
import sys


def run_lexloom(*arguments, hash_seed="0"):
    command = [sys.executable, "-m", "lexloom", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=True, env=os.environ | {"PYTHONHASHSEED": hash_seed})


def test_one_sided_and_overlong_pairs_keep_their_lines(tmp_path):
    overlong_texts = [" ".join(f"{letter}{number}" for number in range(5000)) for letter in "ab"]
    (tmp_path / "a").write_text(f"tahi\n\n{overlong_texts[0]}\n" + "toru\n" * 5)
    (tmp_path / "b").write_text(f"one\ntwo\n{overlong_texts[1]}\n" + "three\n" * 5)
    result = run_lexloom("align", tmp_path / "a", tmp_path / "b")
    assert result.stdout.decode().splitlines()[1:] == ["", "", *["0-0"] * 5]
    assert b"line 2: text on one side only" in result.stderr
    assert b"pair 3 is too long" in result.stderr


def test_null_like_and_variant_spellings_give_deterministic_entries(tmp_path):
    words = ["null", "nan", "None", "007", "keke", "kēkē"]
    pairs = [("അവൻ", "he"), ("അവന്\u200d", "he"), *[(word, f"gloss{'abcdef'[n]}") for n, word in enumerate(words)] * 2]
    (path := tmp_path / "a.tsv").write_text("".join(f"{source}\t{target}\n" for source, target in pairs), "utf-8")
    csv_content = run_lexloom("lexicon", path, "--threads", 1).stdout
    rows = csv.DictReader(io.StringIO(csv_content.decode("utf-8-sig")))
    counts = {row["source"].lower(): row["count"] for row in rows}
    assert counts == dict.fromkeys(["അവൻ", *map(str.lower, words)], "2")
    assert run_lexloom("lexicon", path, "--threads", 3, hash_seed="1").stdout == csv_content


def test_documents_option_aligns_sentences(tmp_path):
    (tmp_path / "a").write_text("Kia ora. I haere mātou ki te tāone nui i te ata nei.\n", "utf-8")
    (tmp_path / "b").write_text("Hello.\n\nWe went to the big city early this morning.\n")
    pairs = run_lexloom("convert", "--documents", tmp_path / "a", tmp_path / "b").stdout.decode().splitlines()
    assert [pair.split("\t")[1] for pair in pairs] == ["Hello.", "We went to the big city early this morning."]
