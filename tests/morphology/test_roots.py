from lexloom.morphology.prefixes import decompose_syllables
from lexloom.morphology.roots import RootFinder


def build_morphology(words):
    return RootFinder(dict.fromkeys(words.split(), 1))


def test_chillu_decomposes_to_base_consonant():
    assert decompose_syllables("മകനെ") == decompose_syllables("മകൻ") + "എ"


def test_decomposition_preserves_vowel_signs():
    assert len({decompose_syllables(word) for word in ("ಕಿವಿ", "ಕವಿ", "കാട്", "കൂട്", "കട")}) == 5


def test_learned_suffix_is_stripped_from_unknown_word():
    morphology = build_morphology("ನಗರ ನಗರದಲ್ಲಿ ದೇಶ ದೇಶದಲ್ಲಿ ಪುಸ್ತಕ")
    assert morphology.find_root("ಪುಸ್ತಕದಲ್ಲಿ") == "ಪುಸ್ತಕ"
    assert morphology.find_root("ಪುಸ್ತಕ") == "ಪುಸ್ತಕ"


def test_rule_replaces_suffix_with_base_suffix():
    assert build_morphology("നഗരം നഗരത്തിൽ ദേശം ദേശത്തിൽ പുസ്തകം").find_roots("പുസ്തകത്തിൽ") == ["പുസ്തകം"]


def test_singleton_suffix_rule_is_rejected():
    assert build_morphology("whare wharekai hono hononga mahi mahinga").find_roots("wharekai") == []


def test_related_words_require_long_common_prefix():
    assert build_morphology("പട്ടണങ്ങളിൽ പട്ടി").find_related_words("പട്ടണത്തിൽ") == ["പട്ടണങ്ങളിൽ"]


def test_compounds_split_into_attested_words():
    assert build_morphology("whare karakia").split_compound("wharekarakia") == ["whare", "karakia"]
    assert build_morphology("അവസാനം ആയിരിക്കാം").split_compound("അവസാനമായിരിക്കാം") == ["അവസാനം", "ആയിരിക്കാം"]
    assert build_morphology("whare").split_compound("wharekarakia") == ["wharekarakia"]
    assert build_morphology("").split_compound("") == [""]
