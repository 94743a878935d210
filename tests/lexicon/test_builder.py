"""The sentences here are model-written, and their links are given, so that only the lexicon is under test."""

from collections import defaultdict
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.links import Alignment, pack_links
from lexloom.lexicon.builder import build_lexicon


def build_from_lines(*lines, source_lang="und", target_lang="en"):
    """Each line is `source | target | links`."""
    parts = [line.split("|") for line in lines]
    links = [pack_links([tuple(map(int, link.split("-"))) for link in part[2].split()]) for part in parts]
    return build_lexicon(
        build_corpus(part[:2] for part in parts), Alignment.from_packed(links), source_lang, target_lang
    )


def build_from_word_pairs(text, source_lang="und"):
    return build_from_lines(*(pair.replace("=", "|") + "|0-0" for pair in text.split()), source_lang=source_lang)


def collect_translations(lexicon, **options):
    actual = defaultdict(list)
    for suggestion in lexicon.iter_suggestions(**options):
        actual[suggestion.source.text].append(suggestion.target.text)
    return dict(actual)


def map_headwords(words):
    return {word.text: word.headword for word in words}


def map_inflected_forms(lexicon):
    return {form: headword for form, headword in map_headwords(lexicon.source_words).items() if form != headword}


def test_counts_and_probabilities_in_both_directions():
    lexicon = build_from_word_pairs("whare=house whare=house whare=house whare=shed kāinga=house")
    statistics = [
        [
            (suggestion.source.key, suggestion.target.key, suggestion.count, suggestion.probability, suggestion.rank)
            for suggestion in lexicon.iter_suggestions(reverse=reverse)
        ]
        for reverse in (False, True)
    ]
    assert statistics[0] == [
        ("whare", "house", 3, 0.75, 0),
        ("whare", "shed", 1, 0.25, 1),
        ("kāinga", "house", 1, 1, 0),
    ]
    assert statistics[1] == [
        ("house", "whare", 3, 0.75, 0),
        ("house", "kāinga", 1, 0.25, 1),
        ("shed", "whare", 1, 1, 0),
    ]


def test_singleton_links_are_noise_except_at_rank_zero():
    lexicon = build_from_word_pairs("whare=house whare=house whare=house whare=shed kāinga=home")
    assert collect_translations(lexicon, include_noise=False) == {"whare": ["house"], "kāinga": ["home"]}


def test_punctuation_links_are_excluded():
    assert collect_translations(build_from_lines("kia ora ! | hello ! | 0-1 1-0 2-1 2-0")) == {"ora": ["hello"]}


def test_target_inflections_pool_their_links():
    lexicon = build_from_word_pairs(
        "haere=go haere=went haere=gone haere=went haere=walk haere=walk haere=walk a=walk b=go"
    )
    assert collect_translations(lexicon)["haere"] == ["go", "went", "gone", "walk"]


def test_high_background_rate_lowers_rank():
    filler_lines = [f"kupu{n} | the word{n} | 0-1" for n in range(30)]
    lexicon = build_from_lines(*filler_lines, *["kurī | the dog | 0-0"] * 3, *["kurī | the dog | 0-1"] * 2)
    assert collect_translations(lexicon)["kurī"] == ["dog", "the"]


def test_distinct_contexts_outrank_repeated_context():
    varied = [f"{n} whakaata {n} | {n} reflection {n} | 1-1" for n in range(4)]
    phrase = [f"pouaka whakaata {n} | the television {n} | 1-1" for n in range(6)]
    assert (
        collect_translations(build_from_lines(*varied, *phrase, *(f"pouaka | {n} |" for n in range(9))))["whakaata"][0]
        == "reflection"
    )


def test_confidence_increases_with_link_support():
    lexicon = build_from_word_pairs(
        "whare=house " * 9 + "whare=shed kai=food " + " ".join(f"w{n}=e{n}" for n in range(90))
    )
    confidences = {suggestion.target.key: suggestion.confidence for suggestion in lexicon.iter_suggestions()}
    assert confidences["house"] > confidences["food"] > confidences["shed"]


def test_only_proper_nouns_stay_capitalized():
    lexicon = build_from_lines(
        "Ka haere a Hēmi | Then James went | 1-2 3-1",
        "Haere , e Hēmi | Go , James | 0-0 3-2",
        "Haere mai | Welcome | 0-0",
    )
    actual = collect_translations(lexicon)
    assert (actual["Hēmi"], set(actual["haere"])) == (["James"], {"go", "went", "welcome"})
    parts_of_speech = {word.key: word.part_of_speech for word in lexicon.target_words}
    assert (parts_of_speech["james"], parts_of_speech["went"], parts_of_speech["then"]) == (
        "proper noun",
        "verb",
        "adverb",
    )


def test_preceding_word_disambiguates_english_lemma():
    lexicon = build_from_lines("a | he left the ground | 0-1", "b | they saw the wives | 0-1")
    actual = map_headwords(lexicon.target_words)
    assert [actual[word] for word in ("left", "ground", "saw", "wives")] == ["leave", "ground", "see", "wife"]


def test_chillu_encodings_share_one_suggestion():
    (suggestion,) = build_from_word_pairs("അവൻ=he അവന്\u200d=he").iter_suggestions()
    assert suggestion.count == 2


def test_profile_files_forms_under_headwords_that_need_not_occur():
    lexicon = build_from_word_pairs(
        "നഗരത്തിൽ=city ദേശം=land ദേശത്തിൽ=lands മകൻ=son മകനെ=son ദൂതൻ=angel ദൂതനെ=angel "
        "കാട്=forest കൂട്=nest മരം=tree മരണം=death കാലം=time",
        "ml",
    )
    assert map_inflected_forms(lexicon) == {"നഗരത്തിൽ": "നഗരം", "ദേശത്തിൽ": "ദേശം", "മകനെ": "മകൻ", "ദൂതനെ": "ദൂതൻ"}


def test_orthographic_similarity_alone_does_not_merge_forms():
    actual = map_inflected_forms(build_from_word_pairs(f"{PASSIVES} kai=eat kainga=home keke=cake kēkē=armpit"))
    assert actual == {f"{stem}tia": stem for stem in STEMS}


STEMS = [start + end for start in ("ma", "ko", "pu", "we", "no") for end in ("ru", "po", "hu", "ke")]
PASSIVES = " ".join(f"{stem}=to{stem} {stem}tia=to{stem}" for stem in STEMS)


def test_truncated_form_is_not_headword():
    lexicon = build_from_word_pairs("tangata=man " * 20 + "tanga=man " + "roimata=tear " * 20 + "roima=tear")
    assert map_inflected_forms(lexicon) == {}


def test_suffix_that_is_word_has_higher_threshold():
    actual = map_inflected_forms(
        build_from_word_pairs(f"{PASSIVES} wehi=fear wehikore=fear ture=law turekore=law " + "kore=not " * 5)
    )
    assert len(actual) == 20 and "wehikore" not in actual


def test_proper_nouns_are_excluded_from_suffix_counts():
    names = [("Kohata", "Kohath"), ("Kohatara", "Kohath"), ("Pirihi", "Prisca"), ("Pirihira", "Prisca")]
    assert map_inflected_forms(build_from_lines(*(f"ko {name} | to {english} | 1-1" for name, english in names))) == {}


def test_compound_is_not_merged_with_first_component():
    compounds = "ദൈവം=god ദൈവപുത്രൻ=god രാജ്യം=kingdom രാജ്യപുത്രൻ=kingdom "
    lexicon = build_from_word_pairs(compounds + "പുത്രൻ=son " * 3)
    assert all(word.text == word.headword for word in lexicon.source_words)


def test_headword_is_form_linked_to_uninflected_english():
    lexicon = build_from_lines(
        *["ದೇವರ | word of the god | 0-3"] * 3,
        *["ದೇವರು | the god spoke | 0-1"] * 2,
        "ಜನರ | of men | 0-1",
        "ಜನರು | men | 0-0",
    )
    assert map_headwords(lexicon.source_words)["ದೇವರ"] == "ದೇವರು"


CONTEXTS = [("nui", "big"), ("iti", "small"), ("hou", "new"), ("tawhito", "old")]


def test_term_requires_unit_translation_not_only_frequency():
    lexicon = build_from_lines(
        *(f"whare karakia {mi} | {en} church | 0-1 1-1 2-0" for mi, en in CONTEXTS),
        *(f"whare {mi} | a house is {en} | 0-1 1-3" for mi, en in CONTEXTS * 3),
    )
    assert [word.text for word in lexicon.source_words if word.is_multi_word] == ["whare karakia"]
    assert collect_translations(lexicon)["whare karakia"] == ["church"]
    assert collect_translations(lexicon)["whare"][0] == "house"
    assert collect_translations(lexicon, reverse=True)["church"] == ["whare karakia"]


def test_partially_linked_term_is_extracted():
    lexicon = build_from_lines(*(f"പ്രധാനമന്ത്രി {mi} | the prime minister is {en} | 0-1 1-4" for mi, en in CONTEXTS))
    (suggestion,) = (suggestion for suggestion in lexicon.iter_suggestions() if suggestion.source.key == "പ്രധാനമന്ത്രി")
    assert (suggestion.target.text, suggestion.count, suggestion.target.frequency) == ("prime minister", 4, 4)


def test_term_links_to_hyphenated_term():
    lexicon = build_from_lines(*(f"tahunga tinana {mi} | burnt-offering is {en} | 0-0 1-2 2-4" for mi, en in CONTEXTS))
    (term,) = (
        suggestion.target for suggestion in lexicon.iter_suggestions() if suggestion.source.key == "tahunga tinana"
    )
    assert (term.key, term.text) == ("burnt - offering", "burnt-offering")


def test_function_word_flag_is_projected_from_translations():
    lexicon = build_from_lines(*(f"te whare{n} | the house | 0-0 1-1" for n in range(12)))
    assert [word.key for word in lexicon.source_words if word.is_function_word] == ["te"]


def test_example_is_short_pair_containing_link():
    lexicon = build_from_lines(
        f"kai {'e ' * 60}| food | 0-0", "kai | none |", "he kai reka tēnei | this is sweet food | 1-3"
    )
    assert [suggestion.example_pair_index for suggestion in lexicon.iter_suggestions()] == [2]


@pytest.mark.parametrize("lines", [[], ["tahi | |"], ["| |"], ["! | ? | 0-0"], ["tahi | one |"]])
def test_corpus_without_links_gives_empty_lexicon(lines):
    assert (
        collect_translations(build_from_lines(*lines))
        == collect_translations(build_from_lines(*lines), reverse=True)
        == {}
    )


SENTENCE = st.lists(st.sampled_from(["kai", "kainga", "the", "house", "houses", "Of", "-", "7"]), max_size=5)
LINKS = st.sets(st.tuples(st.integers(0, 4), st.integers(0, 4)))


@given(st.lists(st.tuples(SENTENCE, SENTENCE, LINKS), max_size=6), st.integers(1, 4), st.sampled_from(["en", "mi"]))
def test_linked_forms_have_ranked_rows_with_normalized_probabilities(pairs, copies, language):
    lines, linked_keys = [], set()
    for source, target, links in pairs * copies:
        valid_links = [(i, j) for i, j in links if i < len(source) and j < len(target)]
        lines.append(f"{' '.join(source)}|{' '.join(target)}|{' '.join(f'{i}-{j}' for i, j in valid_links)}")
        linked_keys |= {source[i].lower() for i, j in valid_links if "-" not in (source[i], target[j])}
    rows = defaultdict(list)
    for suggestion in build_from_lines(*lines, target_lang=language).iter_suggestions():
        rows[suggestion.source.key].append(suggestion)
    assert {key for key in rows if " " not in key} == linked_keys
    for suggestions in rows.values():
        assert [suggestion.rank for suggestion in suggestions] == list(range(len(suggestions)))
        assert sum(suggestion.probability for suggestion in suggestions) == pytest.approx(1)
        assert all(1 >= higher.confidence >= lower.confidence >= 0 for higher, lower in pairwise(suggestions))
