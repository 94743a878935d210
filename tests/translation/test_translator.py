import mmap
import random
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.links import Alignment, GoldLinks, pack_links
from lexloom.alignment.settings import AlignSettings
from lexloom.common.errors import InputError
from lexloom.text.profile import BASIC_PROFILE
from lexloom.translation import training
from lexloom.translation.decoder.constraints import TranslationConstraints
from lexloom.translation.detokenization import learn_spacing, predict_spaces
from lexloom.translation.inspection.fuzzy_matching import find_similar_pairs
from lexloom.translation.inspection.phrase_search import PhraseQuery, search_phrases
from lexloom.translation.model import DamagedModelError, load_model, pack_dictionary, save_model
from lexloom.translation.subwords import SubwordVocabulary, enforce_corrections, segment_corpus_side
from lexloom.translation.training_data import TrainingData
from lexloom.translation.translator import Translator


def translate_marked(model, text, **constraints):
    return Translator(model, TranslationConstraints(**constraints)).translate_sentence(text).marked_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Te ika whero hoko te manu.", "The red fish buys the bird."),
        ("te waka iti", "the small canoe"),
        ("Te kuri, Aotearoa.", "The dog, New Zealand."),
        ("Te waka kite Hēmi (430).", "The canoe sees *Hēmi (430)."),
        ("Te ika kite https://example.org/a?b=1 (3:16).", "The fish sees *https://example.org/a?b=1 (3:16)."),
        ("", ""),
        (" ?!… ", "?!…"),
    ],
)
def test_output_is_truecased_and_detokenized(toy_model, text, expected):
    assert translate_marked(toy_model, text) == expected


def test_segment_source_offsets_count_code_points(toy_model):
    text = "🙂 Hēmi whai Mere"
    sources = {
        segment.text: text[segment.source_start : segment.source_end]
        for segment in Translator(toy_model).translate_sentence(text).segments
    }
    assert sources == {"🙂": "🙂", "Hēmi": "Hēmi", "follows": "whai", "Mere": "Mere"}


def test_long_input_is_fully_translated_with_distinct_nbest(toy_model):
    translations = Translator(toy_model).translate_nbest("te ika whero kite te whare nui . " * 80, 3)
    assert translations[0].text.count("red fish") == 80
    assert len({translation.text for translation in translations}) == 3
    assert [translation.score for translation in translations] == sorted(
        (translation.score for translation in translations), reverse=True
    )


@given(
    st.text(max_size=30)
    | st.lists(st.sampled_from(["te", "ika", "<s>", "|||", "null", "\0", "അവൻ", '"'])).map(" ".join)
)
def test_arbitrary_input_gives_one_line_with_valid_spans(toy_model, text):
    translation = Translator(toy_model).translate_sentence(text.replace("\n", " "))
    assert all(0 <= segment.source_start < segment.source_end <= len(text) for segment in translation.segments)
    assert "\n" not in translation.text


def test_approved_translation_overrides_longer_phrases(toy_model, toy_rows):
    assert (
        translate_marked(toy_model, "Te whare nui kite te ika.", approved={"whare": ["Meeting hall"]}).count(
            "Meeting hall"
        )
        == 1
    )
    assert "building" in translate_marked(toy_model, "Te ika kite te whare.", approved={"whare": ["building"]})
    assert translate_marked(toy_model, "Te ika kite te weka.", approved={"te weka": ["the woodhen"]}).endswith(
        "sees the woodhen."
    )


def test_rejected_translation_is_excluded_inside_longer_phrases(toy_model):
    text = "Te whare nui kite te ika."
    assert translate_marked(toy_model, text, rejected={"whare": {"house"}}) == "The big building sees the fish."
    assert translate_marked(toy_model, text, rejected={"ika": {"fish"}}) == "The big house sees the *ika."
    assert translate_marked(toy_model, text, rejected={"whare": {"the", "big"}}) == "The big house sees the fish."


def test_dictionary_applies_only_to_unknown_words(toy_model):
    model = replace(toy_model, dictionary=pack_dictionary([("Wēka", "woodhen"), ("ika", "victim")], BASIC_PROFILE))
    assert translate_marked(model, "Te ika kite te weka.") == "The fish sees the woodhen."


def test_alternatives_are_sorted_by_probability(toy_model):
    alternatives = Translator(toy_model).list_alternatives("whare", (0, 1), 5)
    assert [alternative.text for alternative in alternatives] == ["house", "building"]
    assert alternatives[0].probability > 0.9 > alternatives[1].probability


def test_unknown_word_backs_off_to_root_or_compound_parts(train_from_rows):
    verbs = {"karanga": "call", "mahara": "think", "patua": "strike", "whakarongo": "listen", "tangi": "weep"}
    rows = [(verb, english, [(0, 0)]) for verb, english in verbs.items()]
    model = train_from_rows(rows + [(verb + "tia", english, links) for verb, english, links in rows[:4]])
    (segment,) = Translator(model).translate_sentence("tangitia").segments
    assert (segment.text, segment.origin) == ("weep", "guess")
    assert sorted(translate_marked(model, "karangatangi").split()) == ["call", "weep"]


def test_subword_segmentation_translates_unseen_inflections():
    rng = random.Random(5)
    stems = sorted({"".join(rng.choices("bdfghjklmnprstvzaeiou", k=7)) for _ in range(330)})
    suffixes = dict(
        zip(
            ["ssa", "lle", "ksi", "nne", "tta", "ineen", "ltä", "kaan"],
            ["in", "to", "as", "at", "of", "with", "from", "by"],
            strict=True,
        )
    )
    forms = [(stem + suffix, f"{word} n{n}") for n, stem in enumerate(stems) for suffix, word in suffixes.items()]
    rng.shuffle(forms)
    training_forms = forms[20:] * 2
    pairs = [tuple(map(" ".join, zip(*rng.sample(training_forms, 2), form, strict=True))) for form in training_forms]
    model = training.train_model(TrainingData(build_corpus(pairs), np.arange(len(pairs))), AlignSettings())
    assert model.subwords.splits_words
    assert sum(translate_marked(model, source) == target for source, target in forms[:20]) >= 18
    word, (_, noun) = training_forms[0][0], training_forms[0][1].split()
    assert noun not in translate_marked(model, word, rejected={word: {noun}}).split()
    assert search_phrases(model, PhraseQuery(training_forms[0][0]), 0, 1)[0][0].keys == training_forms[0]


def test_corrections_override_subword_links():
    corpus_side = build_corpus([("ab c", "x y z")]).source
    segmented_side, word_indices = segment_corpus_side(
        corpus_side, SubwordVocabulary(["a", "-b", "c"], np.arange(3, dtype=np.int32), np.array([0, 2, 3]), np.ones(3))
    )
    predicted_alignment = Alignment.from_packed([pack_links([(1, 0), (2, 1)])])
    correction = GoldLinks(frozenset({(0, 0), (0, 1), (1, 2)}))
    assert enforce_corrections(predicted_alignment, segmented_side, word_indices, {0: correction}).get_pair_links(
        0
    ) == [(0, 1), (1, 0), (2, 2)]


@pytest.mark.parametrize(
    ("sample", "tokens", "expected"),
    [
        ([], 'he said , " go ( now ) ! " well - known', 'he said, "go (now)!" well-known'),
        (["Quoi ? Il dit : oui."], "et toi ? non .", "et toi ? non."),
        (["我喜欢猫。"], "我 喜欢 狗 。", "我喜欢狗。"),
    ],
)
def test_spacing_is_learned_from_samples(sample, tokens, expected):
    spaces = predict_spaces(tokens.split(), learn_spacing(sample, BASIC_PROFILE), BASIC_PROFILE)
    assert "".join(" " * space + token for space, token in zip(spaces, tokens.split(), strict=True)) == expected


def test_unlinked_corpus_copies_and_untrainable_corpus_raises(train_from_rows):
    assert translate_marked(train_from_rows([("tahi", "one", [])]), "tahi") == "*tahi"
    with pytest.raises(InputError, match="no pair with words on both sides"):
        train_from_rows([("tahi", "", [])])


def test_corpus_above_word_limit_is_sampled_evenly(train_from_rows, toy_rows, monkeypatch):
    monkeypatch.setattr(training, "MAX_TRAINING_WORDS", 70)
    assert train_from_rows(toy_rows[:100]).source.pair_ids.tolist() == list(range(0, 100, 11))


def test_loaded_model_is_memory_mapped_and_translates_identically(toy_model, tmp_path):
    save_model(toy_model, tmp_path / "model")
    loaded = load_model(tmp_path / "model")
    assert isinstance(loaded.phrase_table.target_starts.base, mmap.mmap)
    assert Translator(loaded).translate_nbest("Te ika nui kite.", 5) == Translator(toy_model).translate_nbest(
        "Te ika nui kite.", 5
    )


@pytest.fixture
def released_model_directory(tmp_path):
    """Written by the first release's `train` command from the first 24 lines of the model-written sample."""
    shutil.unpack_archive(Path(__file__).parent / "samples" / "model-version-3.zip", tmp_path / "released")
    return tmp_path / "released"


def test_released_model_loads_and_translates(released_model_directory):
    model = load_model(released_model_directory)
    assert translate_marked(model, "He nui te ngeru.") == "The cat is big."


def test_released_model_is_saved_with_identical_bytes(released_model_directory, tmp_path):
    save_model(load_model(released_model_directory), tmp_path / "saved")
    actual, expected = (
        {path.name: path.read_bytes() for path in directory.iterdir()}
        for directory in (tmp_path / "saved", released_model_directory)
    )
    assert actual == expected


def test_queries_on_pretokenized_model_are_split_at_spaces_only(train_from_rows):
    rows = [("e-mail nui", "big e-mail", [(0, 1), (1, 0)]), ("whare iti", "small house", [(0, 1), (1, 0)])]
    model = train_from_rows(rows, pretokenized=True)
    assert find_similar_pairs(model, "e-mail nui", 5) == [(0, 1.0)]
    assert search_phrases(model, PhraseQuery("e-mail"), 0, 1)[0][0].keys == ("e-mail", "e-mail")


def test_held_out_references_are_excluded_from_all_target_text():
    texts = ["The house is big.", "The dog is small ."]
    training_data = TrainingData(
        build_corpus([("whare", "house")]), np.arange(1), target_samples=texts, monolingual_sentences=texts
    ).exclude_target_sentences(["the dog is small."])
    assert training_data.target_samples == training_data.monolingual_sentences == ["The house is big."]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-9],
        lambda data: data[:-9] + b"\x7f" * 9,
        lambda _: b"",
        lambda data: data.replace(b"<i4", b"<f4"),
    ],
)
@pytest.mark.parametrize("name", ["ngrams.nodes.npy", "bitext.target.npy"])
def test_corrupt_array_raises_damaged_model_error(toy_model, tmp_path, name, damage):
    save_model(toy_model, tmp_path)
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    with pytest.raises(DamagedModelError, match=r"damaged.*Train it again"):
        load_model(tmp_path)
