import pytest

import lexloom
from lexloom.common.errors import InputError

PAIRS = [("talossa on", "house is"), ("autossa on", "car is"), ("kissa on", "cat is")] * 3


def map_headwords(lexicon):
    return {row.source: row.headword for row in lexicon if row.source != row.headword}


def test_headword_file_holds_and_teaches(tmp_path):
    path = tmp_path / "headwords.tsv"
    path.write_text("form\theadword\n\nTalossa\ttalo\tplace noun\n", "utf-8")
    lexicon = lexloom.build_lexicon(lexloom.align_corpus(PAIRS, headwords=path))
    assert map_headwords(lexicon) == {"talossa": "talo", "autossa": "auto"}
    assert lexicon.find_translations("talossa")[0].part_of_speech == "place noun"
    with pytest.raises(InputError, match=r"headwords\.tsv"):
        lexicon.save(path)


def test_headwords_apply_to_the_side_that_has_the_forms():
    assert map_headwords(lexloom.build_lexicon(PAIRS, headwords={"cat": "feline"}, reverse=True))["cat"] == "feline"


def test_malformed_line_is_named(tmp_path):
    path = tmp_path / "headwords.tsv"
    path.write_text("talossa\ttalo\nautossa auto\n", "utf-8")
    with pytest.raises(InputError, match=r"headwords\.tsv, line 2 has 1 of the columns"):
        lexloom.build_lexicon(PAIRS, headwords=path)


def test_headwords_of_another_corpus_are_reported(caplog):
    lexloom.build_lexicon(PAIRS, headwords={"kitea": "kite"})
    assert "none of the forms" in caplog.text


def test_unlinked_form_has_its_headwords_translation():
    corpus = lexloom.read_corpus([*PAIRS, ("taloissa zzz", "")], source_lang="fi", target_lang="en")
    alignment = lexloom.align_corpus(corpus)
    rows = [(row.source, row.target, row.headword) for row in lexloom.build_lexicon(alignment) if not row.count]
    assert rows == [("taloissa", "house", "talo"), ("zzz", "", "zzz")]
    assert all(row.count for row in lexloom.build_lexicon(alignment, min_count=1))
