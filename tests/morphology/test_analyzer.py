import random

import pytest

from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.links import Alignment, pack_links
from lexloom.lexicon.builder import build_lexicon
from lexloom.morphology.analyzer import find_known_headwords
from lexloom.morphology.records import NO_SUPERVISION, Correction, MorphologySupervision


def analyze_pairs(text, language="qaa", **supervision):
    """`text` holds `form=translation` items. Return the headword and its source, by form."""
    pairs = [(f"o {form}", f"the {translation}") for form, translation in (item.split("=") for item in text.split())]
    alignment = Alignment.from_packed([pack_links([(1, 1)])] * len(pairs))
    sides = MorphologySupervision(**supervision), NO_SUPERVISION
    lexicon = build_lexicon(build_corpus(pairs), alignment, language, "en", supervision=sides)
    return {word.text: (word.headword, word.headword_source) for word in lexicon.source_words if word.text != "o"}


def generate_stems(count):
    generator = random.Random(0)
    syllables = [consonant + vowel for consonant in "ptkmnlrsvh" for vowel in "aeiou"]
    return list(
        dict.fromkeys("".join(generator.sample(syllables, 2)) + generator.choice("ptkmn") for _ in range(count))
    )


STEMS = generate_stems(80)
TRANSLATIONS = {stem: f"{stem[::-1]}x" for stem in STEMS}
INFLECTED_TEXT = " ".join(f"{stem}{suffix}={TRANSLATIONS[stem]}" for stem in STEMS for suffix in ("ami", "ou", "ech"))


@pytest.mark.parametrize(
    ("language", "form", "translation", "expected"),
    [
        ("mi", "whakaingoatia", "named", ("whakaingoa", "profile")),
        ("mi", "tāngata", "people", ("tangata", "profile")),
        ("mi", "whenua", "land", ("whenua", "")),
        ("ml", "പുസ്തകങ്ങളിലേക്ക്", "books", ("പുസ്തകം", "profile")),
        ("ml", "പഠിച്ചിരുന്നില്ല", "studied", ("പഠിക്കുക", "profile")),
        ("kn", "ಪುಸ್ತಕಗಳಲ್ಲಿಯೂ", "books", ("ಪುಸ್ತಕ", "profile")),
        ("kn", "ಬರೆಯುತ್ತಿದ್ದಳು", "wrote", ("ಬರೆ", "profile")),
        ("cs", "ženami", "women", ("žena", "library")),
        ("de-AT", "Straßen", "streets", ("Straße", "library")),
        ("el", "ανθρώπων", "people", ("άνθρωπος", "library")),
        ("qaa", "ženami", "women", ("ženami", "")),
    ],
)
def test_headword_need_not_occur(language, form, translation, expected):
    assert analyze_pairs(f"{form}={translation}", language)[form] == expected


def test_name_is_not_a_form_of_the_word_that_it_resembles():
    assert analyze_pairs("Rossi=Rossi", "it")["Rossi"] == ("Rossi", "")


def test_sources_take_precedence_in_order():
    entries, corrections = [("ženami", "women", "")], {"ženami": Correction("ženská")}
    assert analyze_pairs("ženami=women", "cs", entries=entries)["ženami"] == ("ženami", "dictionary")
    assert analyze_pairs("ženami=women", "cs", entries=entries, corrections=corrections)["ženami"] == (
        "ženská",
        "person",
    )


def test_forms_follow_their_corrected_headword():
    actual = analyze_pairs("žena=woman ženami=women", "cs", corrections={"žena": Correction("paní")})
    assert actual["ženami"][0] == "paní"


def test_unapplied_correction_only_teaches():
    supervision = {"corrections": {"talossa": Correction("talo")}, "applies_corrections": False}
    actual = analyze_pairs("talossa=house autossa=car", **supervision)
    assert actual == {"talossa": ("talossa", ""), "autossa": ("auto", "taught")}


def test_merge_into_an_inflected_form_teaches_nothing():
    text = "മരത്തെ=tree മരത്തിന്റെ=tree നഗരത്തെ=city നഗരത്തിന്റെ=city"
    actual = analyze_pairs(text, "ml", corrections={"മരത്തെ": Correction("മരത്തിന്റെ")})
    assert [actual[form][0] for form in ("മരത്തെ", "നഗരത്തെ")] == ["മരത്തിന്റെ", "നഗരം"]


@pytest.mark.parametrize("pattern", ["{}ami", "wa{}"])
def test_corpus_joins_forms_by_suffix_or_prefix(pattern):
    actual = analyze_pairs(
        " ".join(f"{stem}={word} {pattern.format(stem)}={word}" for stem, word in TRANSLATIONS.items())
    )
    assert [actual[pattern.format(stem)] for stem in STEMS] == [(stem, "corpus") for stem in STEMS]


def test_corrections_teach_an_unattested_citation_form():
    corrections = {f"{stem}{suffix}": Correction(f"{stem}a") for stem in STEMS[:12] for suffix in ("ami", "ou")}
    actual = analyze_pairs(INFLECTED_TEXT, corrections=corrections)
    for suffix in ("ami", "ou"):
        assert [actual[f"{stem}{suffix}"] for stem in STEMS[12:]] == [(f"{stem}a", "taught") for stem in STEMS[12:]]
    # No correction has this suffix: its forms follow their relatives.
    assert sum(actual[f"{stem}ech"][0] == f"{stem}a" for stem in STEMS) > 0.9 * len(STEMS)


def test_dictionary_teaches_rules_for_words_that_it_lacks():
    actual = analyze_pairs(INFLECTED_TEXT, references=[(f"{stem}a", TRANSLATIONS[stem], "") for stem in STEMS[:40]])
    assert [actual[f"{stem}ami"] for stem in STEMS] == [(f"{stem}a", "dictionary") for stem in STEMS]


@pytest.mark.parametrize("language", ["qaa", "cs", "ml"])
@pytest.mark.parametrize("text", ["42=42", "a=a", f"{'a' * 500}=long"])
def test_degenerate_vocabulary_keeps_its_forms(language, text):
    corrections = {f"{stem}ami": Correction(stem) for stem in STEMS}
    assert all(
        form == headword for form, (headword, _) in analyze_pairs(text, language, corrections=corrections).items()
    )


def test_known_headwords_need_no_corpus():
    assert find_known_headwords(["ženami", "42"], "cs") == {"ženami": "žena", "42": "42"}
    assert find_known_headwords(["ženami"], "qaa") == {}
    assert find_known_headwords([], "cs") == find_known_headwords([], "mi") == {}


@pytest.mark.parametrize(("translation", "expected_headword"), [("previous", "ಕಳೆದ"), ("spent", "ಕಳೆ")])
def test_participle_translated_by_adjective_is_headword(translation, expected_headword):
    actual = analyze_pairs(f"ಕಳೆದ={translation} " * 5 + "ಕಳೆದರು=spent ಕಳೆಯುತ್ತಾರೆ=spends", "kn")
    assert (actual["ಕಳೆದ"][0], actual["ಕಳೆದರು"][0]) == (expected_headword, "ಕಳೆ")


def test_noun_translated_by_plurals_is_filed_under_unattested_singular():
    actual = analyze_pairs("ಶಿಕ್ಷಕರು=teachers " * 5 + "ಶಿಕ್ಷಕರಿಗೆ=teachers ಶಿಕ್ಷಕರನ್ನು=teachers", "kn")
    assert actual["ಶಿಕ್ಷಕರು"][0] == actual["ಶಿಕ್ಷಕರಿಗೆ"][0] == "ಶಿಕ್ಷಕ"


def test_frequent_noun_is_not_stem_of_longer_unattested_headword():
    actual = analyze_pairs("ശനിയാഴ്ച=Saturday " * 40 + "ശനിയാഴ്ചത്തെ=Saturday " * 5, "ml")
    assert actual["ശനിയാഴ്ച"][0] == "ശനിയാഴ്ച"


@pytest.mark.parametrize(("translation", "expected_headword"), [("glory", "kororia"), ("praised", "korori")])
def test_frequent_non_verb_is_not_filed_under_rare_word_with_stray_link(translation, expected_headword):
    actual = analyze_pairs(f"kororia={translation} " * 40 + f"korori={translation} kororitia={translation}", "mi")
    assert actual["kororia"][0] == expected_headword
