"""The joint model's components against reference implementations of their definitions."""

import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.joint.agreement import MODEL1_NULL_WEIGHT, run_model1_e_step
from lexloom.alignment.joint.association import MIN_ASSOCIATION, SMOOTHING
from lexloom.alignment.joint.cognates import MAX_SIMILARITY
from lexloom.alignment.joint.dictionary_prior import MAX_SUPPORT, REJECTED_SUPPORT
from lexloom.alignment.joint.training import JointTrainer
from lexloom.alignment.joint.vocabulary import build_joint_vocabulary
from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
from lexloom.alignment.shards import open_shards
from lexloom.formats.records import DictionaryRow


def initialize_model(pairs, **supervision):
    with open_shards(build_corpus(pairs), AlignSettings(threads=2)) as shards:
        return JointTrainer(shards, AlignmentSupervision(**supervision)).model


def index_by_word_pair(model, values):
    words = zip(model.word_pairs.expand_source_ids(), model.word_pairs.target_ids, values.tolist(), strict=True)
    return {(model.source.words[source], model.target.words[target]): value for source, target, value in words}


sentence_strategy = st.lists(st.sampled_from("abcdefg"), max_size=5)


@given(st.lists(st.tuples(sentence_strategy, sentence_strategy), max_size=12))
def test_cell_index_maps_each_cell_to_its_word_pair(pairs):
    corpus = build_corpus([("a", "b"), *pairs])
    with open_shards(corpus, AlignSettings(threads=3)) as shards:
        cells = np.concatenate(list(shards.map_shards(lambda shard, _: shard.cells, None)))
    word_pairs = list(zip(shards.word_pairs.expand_source_ids(), shards.word_pairs.target_ids, strict=True))
    expected_pairs = [
        (s, t) for n in range(len(corpus)) for s in corpus.source.get_word_ids(n) for t in corpus.target.get_word_ids(n)
    ]
    assert [word_pairs[cell] for cell in cells] == expected_pairs
    assert len(word_pairs) == len(set(expected_pairs))


def test_model1_counts_are_the_product_of_both_directions():
    associations = np.array([[4.0, 1.0, 2.0], [1.0, 3.0, 0.5]], np.float32)
    with open_shards(build_corpus([("a b", "x y z")]), AlignSettings()) as shards:
        (counts,) = shards.map_shards(run_model1_e_step, associations.ravel())
    forward = associations / (associations.sum(axis=0) + 2 * MODEL1_NULL_WEIGHT)
    reverse = associations / (associations.sum(axis=1, keepdims=True) + 3 * MODEL1_NULL_WEIGHT)
    assert counts.values == pytest.approx((forward * reverse).ravel(), rel=1e-5)


def test_associations_pool_counts_over_stems():
    rng = random.Random(1)

    def generate_sentence(letters):
        return ["".join(rng.choices(letters, k=rng.randint(2, 6))) for _ in range(5)]

    model = initialize_model([(generate_sentence("mn"), generate_sentence("lr")) for _ in range(40)])
    counts = model.table.counts
    counts[:] = [rng.choice((0, rng.random())) for _ in counts]
    model.estimator.update_associations(model.table, 200.0)

    expected = np.zeros(len(counts))
    source_levels, target_levels = ([np.arange(len(v.words)), *v.stems.T] for v in (model.source, model.target))
    for source, target in zip(source_levels, target_levels, strict=True):
        stem_pairs, pooled_counts = (
            list(zip(source[model.word_pairs.expand_source_ids()], target[model.word_pairs.target_ids], strict=True)),
            Counter(),
        )
        for stems, count in zip(stem_pairs, counts, strict=True):
            pooled_counts[stems] += count
        source_totals = np.bincount(source, model.source.frequencies) + SMOOTHING
        target_totals = np.bincount(target, model.target.frequencies) + SMOOTHING
        expected += [200 * pooled_counts[s, t] / source_totals[s] / target_totals[t] / 4 for s, t in stem_pairs]
    assert model.table.association == pytest.approx(expected + MIN_ASSOCIATION, rel=1e-4)


def test_inflected_forms_share_stem_and_numerals_do_not():
    words = ["വീട്ടിൽ", "വീട്ടിലേക്ക്", "കാട്ടിൽ", "19981998", "19981999", "tāngata", "tangata"]
    stems = build_joint_vocabulary(words, np.ones(len(words), np.int64)).stems[:, 1]
    assert stems[0] == stems[1] != stems[2]
    assert stems[3] != stems[4]
    assert stems[5] == stems[6]


def test_orthographic_similarity_is_lcs_ratio():
    model = initialize_model([("parlament കേരളം 430", "parliament kerala 430 dog")])
    similarity = index_by_word_pair(model, model.table.orthographic_similarity)
    assert similarity["parlament", "parliament"] == [int(MAX_SIMILARITY * 18 / 20), int(MAX_SIMILARITY * 12 / 13.5)]
    assert similarity["കേരളം", "kerala"][1] == int(MAX_SIMILARITY * 6 / 8.5)
    assert similarity["430", "430"] == [MAX_SIMILARITY, MAX_SIMILARITY]
    assert similarity["കേരളം", "dog"][0] == 0


def test_dictionary_support_matches_diacritic_variants_stems_and_phrases():
    rows = [("Whānau", "family"), ("വീട്", "house"), ("pirimia", "prime minister"), ("kurī", "dog"), ("", "")]
    model = initialize_model(
        [("whanau വീട്ടിൽ pirimia kura", "family houses minister dog")],
        dictionary=[DictionaryRow(*row) for row in rows],
        rejected=[DictionaryRow("Pirimia", "dog"), DictionaryRow("unseen", "dog")],
    )
    support = index_by_word_pair(model, model.table.dictionary_support)
    assert support["whanau", "family"] == MAX_SUPPORT
    assert 0 < support["വീട്ടിൽ", "houses"] < MAX_SUPPORT
    assert support["pirimia", "minister"] == 70
    assert support["pirimia", "dog"] == REJECTED_SUPPORT
    assert support["whanau", "dog"] == 0
