import csv

import pytest

import lexloom
from tests.fixtures.language_samples import SAMPLES

SAMOAN_PAIRS = [
    ("'O le va'a", "the canoe"),
    ("‘O le va‘a tele", "the big canoe"),
    ("ʻO le vaʻa fou", "the new canoe"),
    ("'O le <b>fale</b> tele %s", "the big <b>house</b> %s"),
    ("'O le fale fou https://example.org/a", "the new house https://example.org/a"),
    ("&quot;Le fale&quot;", "&quot;The house&quot;"),
] * 3


def test_lexicon_merges_glottal_marks_and_omits_markup():
    lexicon = lexloom.build_lexicon(SAMOAN_PAIRS, with_noise=True)
    assert (lexicon.find_translations("va’a")[0].target, lexicon.find_translations("vaʻa")[0].count) == ("canoe", 9)
    assert {word for row in lexicon for word in row.target.lower().split()} <= {"the", "canoe", "big", "new", "house"}
    assert not [row.source for row in lexicon if set(row.source) & set("<%&/")]


def test_written_profile_is_editable_input(tmp_path):
    pairs, path = [(text, "x") for text in SAMPLES["tagalog"]], tmp_path / "profile.toml"
    lexloom.save_profile(lexloom.infer_profiles(pairs)[0], path)
    assert lexloom.align_corpus(pairs, source_profile=path)[0].source == ["Araw-araw", "siyang", "nag-aaral"]
    path.write_text(path.read_text("utf-8").replace('hyphens = "join"', 'hyphens = "divide"'), "utf-8")
    assert lexloom.align_corpus(pairs, source_profile=path)[0].source[:3] == ["Araw", "-", "araw"]
    with pytest.raises(lexloom.InputError, match="hyphens has the value 'x'"):
        lexloom.align_corpus(pairs, target_profile={"hyphens": "x"})


def test_corrections_in_other_tokens_match_their_pair():
    alignment = lexloom.align_corpus(SAMOAN_PAIRS, corrections=[("' O le va'a", "the canoe", [(1, 1), (3, 0)])])
    assert len(alignment._run.corpus) == len(SAMOAN_PAIRS)
    assert alignment[0].links == [(0, 1), (2, 0)]


def test_chinese_term_has_no_space(tmp_path):
    subjects, verbs = (
        {"我": "I", "你": "you", "他": "he", "我们": "we"},
        {"喜欢": "like", "看见": "see", "知道": "know"},
    )
    objects = {"人民银行": "Central Bank", "猫": "cats", "水": "water"}
    pairs = [
        (subject + verb + noun, f"{subjects[subject]} {verbs[verb]} {objects[noun]}")
        for subject in subjects
        for verb in verbs
        for noun in objects
    ]
    lexicon = lexloom.build_lexicon(pairs * 2)
    lexicon.save(tmp_path / "words.csv")
    with (tmp_path / "words.csv").open(encoding="utf-8-sig") as file:
        assert not [row for row in csv.DictReader(file) if " " in row["source"] + row["headword"]]
    assert lexicon.find_translations("人民银行")[0].target == "Central Bank"


def test_saved_translator_keeps_profiles_and_copies_markup(tmp_path):
    lexloom.train_translator(SAMOAN_PAIRS).save(tmp_path / "model")
    translator = lexloom.load_translator(tmp_path / "model")
    assert translator.translate("’O le va’a tele {userName}") == "The big canoe {userName}"
    assert translator.translate("'O le <b>fale</b> tele %s") == "The big <b>house</b> %s"
