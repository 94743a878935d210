"""The sentences here are model-written, and their links are given."""

import pytest

from lexloom.formats.dictionary.entries import group_into_entries
from lexloom.formats.dictionary.records import Example
from lexloom.lexicon.export_rows import RowSelection, iter_lexicon_rows
from lexloom.lexicon.glosses import NO_TRANSLATION_NOTE, find_first_gloss, select_gloss
from tests.lexicon.test_builder import build_from_lines, collect_translations, map_headwords


def list_rows(lexicon, **selection):
    return list(iter_lexicon_rows(lexicon, RowSelection(**selection), 10_000, lambda _: Example("")))


def map_parts_of_speech(words):
    return {word.key: word.part_of_speech for word in words}


@pytest.mark.parametrize(
    ("sentence", "form", "expected_headword"),
    [
        ("A large number of people came .", "number", "number"),
        ("We need more food .", "more", "more"),
        ("She was born here .", "born", "born"),
        ("They came later .", "later", "later"),
        ("The media reported it .", "media", "media"),
        ("They sold their goods .", "goods", "goods"),
        ("The leaves are green .", "leaves", "leaf"),
        ("He leaves the house .", "leaves", "leave"),
        ("It is a work of art .", "art", "art"),
    ],
)
def test_english_lemma_follows_context(sentence, form, expected_headword):
    assert map_headwords(build_from_lines(f"a | {sentence} | 0-0").target_words)[form] == expected_headword


@pytest.mark.parametrize(("sentence", "expected"), [("It is fine art", "noun"), ("So thou art mine", "auxiliary")])
def test_art_is_auxiliary_only_beside_thou(sentence, expected):
    assert map_parts_of_speech(build_from_lines(f"a | {sentence} | 0-0").target_words)["art"] == expected


@pytest.mark.parametrize(
    ("part_of_speech", "lemma", "link_counts", "expected"),
    [
        ("noun", "say", {"saying": 7, "said": 3}, "saying"),
        ("noun", "say", {"saying": 5, "said": 5}, "say"),
        ("verb", "say", {"saying": 7, "said": 3}, "say"),
        ("verb", "building", {"building": 4}, "build"),
        ("adjective", "break", {"broken": 4}, "broken"),
        ("adjective", "number", {"number": 4}, "number"),
        ("adjective", "good", {"better": 9, "good": 1}, "better"),
        ("adjective", "good", {"better": 2}, "good"),
        ("adjective", "completely", {"completely": 4}, "complete"),
        ("adjective", "hardly", {"hardly": 4}, "hardly"),
        ("adverb", "completely", {"completely": 4}, "completely"),
        ("noun", "foot", {"feet": 9}, "foot"),
        ("proper noun", "us", {"us": 9}, "US"),
        ("pronoun", "us", {"us": 9}, "us"),
    ],
)
def test_gloss_fits_part_of_speech(part_of_speech, lemma, link_counts, expected):
    assert select_gloss(part_of_speech, lemma, link_counts, {lemma}) == expected


def test_gloss_does_not_repeat_another_translation():
    assert select_gloss("verb", "building", {"building": 4}, {"building", "build"}) == "building"


def test_rows_have_gloss_of_their_own_headword():
    lexicon = build_from_lines(
        *["whakataukī | it is a wise saying | 0-4"] * 3, *["kī | they were saying it | 0-2"] * 20
    )
    actual = {row.source: (row.part_of_speech, row.target_headword) for row in list_rows(lexicon)}
    assert actual == {"whakataukī": ("noun", "saying"), "kī": ("verb", "say")}


def test_capitals_in_titles_do_not_set_letter_case():
    lexicon = build_from_lines(
        *["tā whare | at the White House | 0-2 1-3"] * 2,
        *["i | at the White House |"] * 9,
        "whare | in a house | 0-2",
        "komiti | of the Olympic Committee | 0-3",
        "Mete | to John Smith | 0-2",
    )
    actual = collect_translations(lexicon)
    assert [actual[word] for word in ("whare", "komiti", "Mete")] == [["house"], ["committee"], ["Smith"]]
    assert map_parts_of_speech(lexicon.source_words)["whare"] == "noun"


def test_acronym_is_not_translation_of_ordinary_word():
    lexicon = build_from_lines(
        *(f"te{n} AI w{n} | of{n} AI x{n} | 1-1" for n in range(6)),
        *(f"haere{n} ai y{n} | go{n} thereby z{n} | 1-1" for n in range(4)),
    )
    assert collect_translations(lexicon)["ai"][0] == "thereby"


def test_particle_with_few_links_has_no_translation():
    lexicon = build_from_lines(
        *(
            f"ngā w{n} me | x{n} {'were' if n % 10 == 0 else 'so'} and | 1-0 2-2 {'0-1' * (n % 100 == 0)}"
            for n in range(300)
        ),
    )
    rows = list_rows(lexicon)
    (row,) = (row for row in rows if row.source == "ngā")
    assert row.confidence < 0.2 and row.part_of_speech == "particle"
    assert {row.source for row in rows if row.note} == {"ngā"}
    (sense,) = next(entry for entry in group_into_entries(rows) if entry.headword == "ngā").senses
    assert (sense.translations, sense.note) == ((), NO_TRANSLATION_NOTE)


def test_unlinked_word_takes_part_of_speech_from_its_ending():
    stems = [first + second for first in ("ba", "do", "fi", "gu") for second in ("l", "r", "s")]
    lexicon = build_from_lines(
        *(f"{stem}ovat | they will destroy | 0-2" for stem in stems),
        *(f"x{stem}nost | the house | 0-1" for stem in stems),
        "mekovat | yes |",
        "peknost | yes |",
        source_lang="qaa",
    )
    actual = map_parts_of_speech(lexicon.source_words)
    assert (actual["mekovat"], actual["peknost"]) == ("verb", "noun")


def test_term_counts_translations_of_all_occurrences_in_dictionary_form():
    terms = ["ಕಾರ್ಮಿಕ ಪಕ್ಷವು"] * 3 + ["ಲೇಬರ್ ಪಾರ್ಟಿಯ", "ಲೇಬರ್ ಪಾರ್ಟಿಗೆ"] * 2 + ["ಲೇಬರ್ ಪಕ್ಷದಲ್ಲಿ"]
    lexicon = build_from_lines(
        *(f"{n} {term} {n} | the Labour Party {n} | 1-1 2-2" for n, term in enumerate(terms)), source_lang="kn"
    )
    actual = {}
    for row in list_rows(lexicon, reverse=True, with_noise=True):
        if row.source == "Labour Party":
            actual[row.target_headword] = actual.get(row.target_headword, 0) + row.probability
    assert actual == {"ಲೇಬರ್ ಪಾರ್ಟಿ": 4 / 8, "ಕಾರ್ಮಿಕ ಪಕ್ಷ": 3 / 8, "ಲೇಬರ್ ಪಕ್ಷ": 1 / 8}
    assert "ಲೇಬರ್ ಪಕ್ಷ" not in {row.headword for row in list_rows(lexicon)}


@pytest.mark.parametrize(
    ("term", "expected_headword"),
    [
        ("young voters", "young voter"),
        ("human rights", "human rights"),
        ("United States", "United States"),
        ("went up", "go up"),
    ],
)
def test_english_term_has_dictionary_form(term, expected_headword):
    lexicon = build_from_lines(*(f"{n} kupu {n} | {n} and they {term} {n} | 1-3 1-4" for n in range(4)))
    assert {word.text: word.headword for word in lexicon.target_words if word.is_multi_word} == {
        term: expected_headword
    }


def test_numerals_form_term():
    lexicon = build_from_lines(*(f"w{n} പതിനായിരം | with ten thousand , x{n} | 1-1 1-2" for n in range(4)))
    assert collect_translations(lexicon)["പതിനായിരം"] == ["ten thousand"]


@pytest.mark.parametrize(
    ("part_of_speech", "glosses", "expected_index"),
    [
        ("noun", [("scientific", 0.9), ("science", 0.8)], 1),
        ("noun", [("scientific", 0.9), ("science", 0.4)], 0),
        ("adjective", [("scientific", 0.9), ("natural", 0.8)], 0),
        ("adjective", [("broken", 0.9), ("faulty", 0.8)], 0),
        ("noun", [("prime minister", 0.9), ("premier", 0.8)], 0),
        ("verb", [("injury", 0.9), ("be", 0.8), ("injure", 0.7)], 2),
        ("verb", [], 0),
    ],
)
def test_first_gloss_has_part_of_speech_of_headword(part_of_speech, glosses, expected_index):
    assert find_first_gloss(part_of_speech, glosses) == expected_index


def test_other_is_adjective_before_noun():
    assert map_parts_of_speech(build_from_lines("a | on the other side | 0-2").target_words)["other"] == "adjective"


def test_noun_used_with_light_verb_is_noun():
    lexicon = build_from_lines(
        *(f"ಸಹಾಯ ಮಾಡು{n} | they will help | 0-2" for n in range(9)), "ಸಹಾಯವನ್ನು | for the help | 0-2", source_lang="kn"
    )
    assert map_parts_of_speech(lexicon.source_words)["ಸಹಾಯ"] == "noun"


def test_closed_class_in_profile_outweighs_links():
    (word,) = build_from_lines("ಇವರು | they become | 0-1", source_lang="kn").source_words
    assert (word.part_of_speech, word.category) == ("pronoun", "function_word")
