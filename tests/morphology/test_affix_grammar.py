import re

import pytest

from lexloom.morphology.affix_grammar import PROFILE_DIRECTORY, AffixGrammar, load_affix_grammar

RULES = {
    "min_headword_length": 2,
    "letters": {"sibilant": "s x"},
    "stems": {"noun": [["-", "number", 0], ["y>ie sibilant+->e", "plural", 0], ["^mouse>^mice", "end", 0]]},
    "suffixes": {"number": [["-", "end plural", 0]], "plural": [["s", "end", 1], ["s'", "end", 2]]},
}


def map_parse_costs(word):
    _, parse_ids, parses = AffixGrammar(RULES).parse_words([word])
    return {
        word[: -cut_length or None] + ending: cost
        for cut_length, ending, part_of_speech, cost in map(parses.__getitem__, parse_ids)
        if part_of_speech
    }


def test_parses_have_the_summed_costs_of_their_rules():
    assert map_parse_costs("cities'") == {"cities'": 0, "citie": 2, "city": 2}
    assert map_parse_costs("boxes") == {"boxes": 0, "boxe": 1, "box": 2}


def test_anchored_stem_matches_whole_words_only():
    assert "mouse" in map_parse_costs("mice")
    assert map_parse_costs("pumice") == {"pumice": 0}


def test_undefined_continuation_class_is_named():
    with pytest.raises(ValueError, match="'plural'"):
        AffixGrammar(RULES | {"suffixes": {"number": [["-", "end", 0]]}})


@pytest.mark.parametrize("language", ["qaa", "und", "en", "../mi"])
def test_other_languages_have_no_grammar(language):
    assert load_affix_grammar(language) is None


@pytest.mark.parametrize("language", ["mi", "ml", "kn"])
def test_profile_lists_no_gold_word(shared_data, language):
    listed_words = re.findall(r'\^([^\s>"]+)', (PROFILE_DIRECTORY / f"{language}.affixes.toml").read_text("utf-8"))
    assert set(listed_words).isdisjoint((shared_data / f"headwords/{language}-en/forms.tsv").read_text("utf-8").split())
