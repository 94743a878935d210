"""`align_words` end to end, on a synthetic language pair with known gold links and on public data."""

import os
import random
import signal

import numpy as np
import pytest

from lexloom.alignment import shards
from lexloom.alignment.aligner import align_new_pairs, align_words
from lexloom.alignment.corpus import MAX_SENTENCE_LENGTH, build_corpus
from lexloom.alignment.dask_cluster import ClusterError
from lexloom.alignment.evaluation.metrics import score_alignment
from lexloom.alignment.links import GoldLinks
from lexloom.alignment.pharaoh import read_gold_file
from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
from lexloom.common.errors import InputError
from lexloom.common.progress import OperationCancelledError
from lexloom.formats.records import DictionaryRow

parametrize_joint_methods = pytest.mark.parametrize("method", ["auto", "joint"])


def generate_corpus(pair_count, seed=0, attach_articles=False):
    """Return pairs and gold links. The source moves its first word to the end, and has no equivalent of `the`."""
    vocabulary_rng, rng = random.Random(0), random.Random(seed)
    words = [["".join(vocabulary_rng.choices(letters, k=6)) for letters in ("aiukmpt", "eobdlrs")] for _ in range(60)]
    pairs, gold = [], {}
    for pair_index in range(pair_count):
        word_pairs, target, links = rng.sample(words, rng.randint(3, 7)), [], set()
        for position, (_, word) in enumerate(word_pairs):
            source_position = (position - 1) % len(word_pairs)
            if rng.random() < 0.3:
                links |= {(source_position, len(target))} if attach_articles else set()
                target.append("the")
            links.add((source_position, len(target)))
            target.append(word)
        pairs.append(([word for word, _ in word_pairs[1:] + word_pairs[:1]], target))
        gold[pair_index] = GoldLinks(frozenset(links))
    return pairs, gold


def serialize_result(result):
    return result.alignment.links.tobytes(), result.alignment.offsets.tobytes(), result.log_likelihoods


@parametrize_joint_methods
def test_gold_links_are_recovered_with_valid_confidences(method):
    pairs, gold = generate_corpus(300)
    result = align_words(build_corpus(pairs), AlignSettings(method))
    assert score_alignment(result.alignment, gold).f_measure > 0.97
    assert ((result.alignment.links["confidence"] > 0) & (result.alignment.links["confidence"] <= 1)).all()
    assert result.log_likelihoods["HMM"][-1] > result.log_likelihoods["HMM"][0]


def test_result_is_independent_of_thread_count_and_disk_spill(monkeypatch):
    pairs, gold = generate_corpus(300)
    corpus, supervision = (
        build_corpus(pairs),
        AlignmentSupervision(corrections={pair_index: gold[pair_index] for pair_index in range(20)}),
    )
    monkeypatch.setattr(shards, "CELLS_PER_SHARD", 500)
    expected = serialize_result(align_words(corpus, AlignSettings(threads=1), supervision))
    assert serialize_result(align_words(corpus, AlignSettings(threads=5), supervision)) == expected
    monkeypatch.setattr(shards, "MAX_IN_MEMORY_CELLS", 2000)
    assert serialize_result(align_words(corpus, AlignSettings(threads=3), supervision)) == expected


@parametrize_joint_methods
@pytest.mark.parametrize(
    "pairs",
    [
        [("tahi", "one")],
        [("tahi rua toru", "one two three")],
        [(".", "!")] * 3,
        [("\u0301 ́", "😀")],
        [("a " * MAX_SENTENCE_LENGTH, "b " * MAX_SENTENCE_LENGTH)],
    ],
)
def test_degenerate_corpora_give_finite_results(method, pairs):
    result = align_words(build_corpus(pairs), AlignSettings(method))
    assert len(result.alignment) == len(pairs)
    assert np.isfinite(result.alignment.links["confidence"]).all()
    assert np.isfinite(result.log_likelihoods["HMM"]).all()


def test_single_word_pair_is_linked():
    assert align_words(build_corpus([("tahi", "one")])).alignment.get_pair_links(0) == [(0, 0)]


def test_untrainable_pairs_keep_their_indices_and_get_no_links():
    pairs, gold = generate_corpus(200)
    overlong_sentence = [f"w{number}" for number in range(5000)]
    alignment = align_words(
        build_corpus([("", "one"), (overlong_sentence, overlong_sentence), *pairs, ("tahi", "")])
    ).alignment
    assert [alignment.get_pair_links(pair_index) for pair_index in (0, 1, 202)] == [[], [], []]
    assert score_alignment(alignment, {pair_index + 2: links for pair_index, links in gold.items()}).f_measure > 0.97
    assert len(align_words(build_corpus([("", "")])).alignment) == 1
    assert len(align_words(build_corpus([])).alignment) == 0


@pytest.mark.parametrize("method", ["auto", "joint", "dice"])
def test_corrected_pairs_get_exactly_their_gold_links(method):
    pairs, _ = generate_corpus(50)
    overlong_sentence = ["x"] * (MAX_SENTENCE_LENGTH + 1)
    expected_links = {3: [(0, 0), (0, 2), (1, 0)], 7: [], 50: [(MAX_SENTENCE_LENGTH, 0)]}
    supervision = AlignmentSupervision(
        corrections={pair_index: GoldLinks(frozenset(links)) for pair_index, links in expected_links.items()}
    )
    alignment = align_words(
        build_corpus([*pairs, (overlong_sentence, overlong_sentence)]), AlignSettings(method), supervision
    ).alignment
    assert {pair_index: alignment.get_pair_links(pair_index) for pair_index in expected_links} == expected_links


def test_corrections_generalize_article_convention():
    pairs, gold = generate_corpus(300, attach_articles=True)
    training_gold, test_gold = (
        {pair_index: gold[pair_index] for pair_index in pair_indices} for pair_indices in (range(60), range(60, 300))
    )
    assert score_alignment(align_words(build_corpus(pairs)).alignment, test_gold).recall < 0.85
    supervised_result = align_words(build_corpus(pairs), supervision=AlignmentSupervision(corrections=training_gold))
    assert score_alignment(supervised_result.alignment, test_gold).f_measure > 0.97


@parametrize_joint_methods
def test_dictionary_and_rejected_rows_disambiguate_singletons(method):
    pairs, _ = generate_corpus(100)
    corpus, settings = build_corpus([*pairs, ("kuri ngeru", "cats dogs")]), AlignSettings(method)
    dictionary = [DictionaryRow("kurī", "dog"), DictionaryRow("ngeru", "cat")]
    assert align_words(corpus, settings, AlignmentSupervision(dictionary)).alignment.get_pair_links(100) == [
        (0, 1),
        (1, 0),
    ]
    rejected = [DictionaryRow("kuri", "dogs")]
    assert (0, 1) not in align_words(
        corpus, settings, AlignmentSupervision(rejected=rejected)
    ).alignment.get_pair_links(100)


def test_progress_is_monotonic_and_callback_cancels_run():
    corpus, fractions = build_corpus(generate_corpus(50)[0]), []
    align_words(corpus, progress=lambda _, fraction: fractions.append(fraction))
    assert fractions == sorted(fractions)
    assert fractions[-1] == pytest.approx(1)

    def cancel_run(_, fraction):
        if fraction > 0.3:
            raise OperationCancelledError

    with pytest.raises(OperationCancelledError):
        align_words(corpus, progress=cancel_run)


@parametrize_joint_methods
def test_saved_model_aligns_unseen_pairs(method, tmp_path):
    align_words(build_corpus(generate_corpus(300)[0]), AlignSettings(method), model_directory=tmp_path / "model")
    pairs, gold = generate_corpus(5, seed=1)
    alignment = align_new_pairs(tmp_path / "model", build_corpus([*pairs, ("", "x"), ("Wellington", "Wellington")]))
    assert score_alignment(alignment, gold).f_measure > 0.97
    assert [alignment.get_pair_links(5), alignment.get_pair_links(6)] == [[], [(0, 0)]]
    with pytest.raises(InputError, match="holds no Lexloom alignment model"):
        align_new_pairs(tmp_path, build_corpus(pairs))


def test_cluster_result_is_identical_after_worker_is_killed(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(shards, "CELLS_PER_SHARD", 1000)
    corpus = build_corpus(generate_corpus(300)[0])
    expected = serialize_result(align_words(corpus))
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster:
        worker_pids = [cluster.workers[0].pid]

        def kill_worker_midway(_, fraction):
            if fraction > 0.3 and worker_pids:
                os.kill(worker_pids.pop(), signal.SIGKILL)

        result = align_words(corpus, AlignSettings(scheduler=cluster.scheduler_address), progress=kill_worker_midway)
        assert not worker_pids
        assert cluster.scheduler.n_tasks > 50
    assert serialize_result(result) == expected


def test_invalid_scheduler_address_raises_cluster_error():
    pytest.importorskip("distributed")
    with pytest.raises(ClusterError, match="No Dask scheduler answers at nonsense://"):
        align_words(build_corpus([("tahi", "one")]), AlignSettings(scheduler="nonsense://"))


def test_supervision_lowers_error_and_sparse_or_noisy_supervision_does_not_raise_it(shared_data):
    gold_directory = shared_data / "gold" / "xlwa-en-es"
    rows = read_gold_file(gold_directory / "dev.tsv")
    text = [line.split("\t") for line in (gold_directory / "train.tsv").read_text(encoding="utf-8").splitlines()]
    corpus = build_corpus([*(row[:2] for row in rows), *text], pretokenized=True)
    rng = random.Random(1)
    noise = [DictionaryRow(rng.choice(corpus.source.words), rng.choice(corpus.target.words)) for _ in range(9000)]

    def compute_error(correction_count=0, dictionary=()):
        supervision = AlignmentSupervision(
            dictionary, corrections={pair_index: rows[pair_index].links for pair_index in range(correction_count)}
        )
        held_out = {pair_index: row.links for pair_index, row in enumerate(rows) if pair_index >= 50}
        return score_alignment(align_words(corpus, supervision=supervision).alignment, held_out).error

    baseline_error = compute_error()
    assert baseline_error < 0.15
    assert compute_error(correction_count=50) < baseline_error - 0.01
    assert compute_error(correction_count=2) < baseline_error + 0.005
    assert compute_error(dictionary=noise) < baseline_error + 0.005


def test_cluster_worker_with_the_old_app_package_is_rejected():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        # The distribution's metadata stays, as in release 0.1.0, but the package cannot be imported.
        client.run(exec, "import sys; sys.modules['lexloom'] = None", {})
        with pytest.raises(ClusterError, match="but has a release without the package lexloom"):
            align_words(build_corpus([("tahi", "one")]), AlignSettings(scheduler=cluster.scheduler_address))
