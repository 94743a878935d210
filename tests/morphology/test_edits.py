import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexloom.morphology.edits import find_edit
from lexloom.morphology.learned_rules import LearnedRules, list_examples
from lexloom.morphology.morphemes import split_morphemes


@pytest.mark.parametrize(
    ("form", "headword", "other_form", "expected"),
    [
        ("talossa", "talo", "autossa", "auto"),
        ("knihami", "kniha", "ženami", "žena"),
        ("menulis", "tulis", "menari", "tari"),
        ("dituliskan", "tulis", "dibacakan", "baca"),
        ("sumulat", "sulat", "bumili", "bili"),
        ("susulat", "sulat", "bibili", "bili"),
        ("orang-orang", "orang", "buku-buku", "buku"),
        ("männer", "mann", "wälder", "wald"),
        ("talossa", "talo", "autolla", None),
        ("susulat", "sulat", "babili", None),
    ],
)
def test_edit_applies_to_other_words(form, headword, other_form, expected):
    assert find_edit(form, headword).apply_to_word(other_form) == expected


def test_suppletion_has_no_edit():
    assert find_edit("went", "go") is None


@given(st.text("abc", min_size=2, max_size=8), st.text("xyz", max_size=3), st.text("uvw", max_size=2))
def test_suffix_edit_reproduces_its_headword(stem, suffix, headword_suffix):
    assert find_edit(stem + suffix, stem + headword_suffix).apply_to_word(stem + suffix) == stem + headword_suffix


def test_longest_matching_context_decides_between_rules():
    rules = LearnedRules(list_examples([("cats", "cat"), ("dogs", "dog"), ("hats", "hat"), ("glass", "glass")]))

    def predict_headword(word):
        return max(rules.list_candidates(word), key=lambda candidate: candidate.suffix_probability).headword

    assert [predict_headword("bats"), predict_headword("class")] == ["bat", "class"]


@pytest.mark.parametrize(
    ("form", "headword", "language", "expected"),
    [
        ("dituliskan", "tulis", "qaa", ["di", "tulis", "kan"]),
        ("susulat", "sulat", "qaa", ["su", "sulat"]),
        ("whakaakona", "whakaako", "mi", ["whakaako", "na"]),
        ("ಮರಗಳಲ್ಲಿ", "ಮರ", "kn", ["ಮರ", "ಗಳ್", "ಅಲ್ಲ್", "ಇ"]),
        ("went", "go", "qaa", ["went"]),
        ("whare", "whare", "mi", ["whare"]),
    ],
)
def test_morphemes(form, headword, language, expected):
    assert split_morphemes(form, headword, language) == expected
