"""Each model's EM iteration against a brute-force sum of its formula over every alignment."""

import random
from collections import Counter
from itertools import combinations, product
from math import comb, factorial, log, prod

import numpy as np
import pytest
from nltk.translate import AlignedSent, IBMModel1, IBMModel2, IBMModel3
from pytest import approx

from lexloom.alignment.aligner import align_words
from lexloom.alignment.classic import diagonal_prior, directional_em, hill_climbing, hmm, ibm1, ibm2, ibm3
from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.forward_backward import MAX_JUMP, STATE_OFFSET, allocate_lattice
from lexloom.alignment.settings import AlignSettings
from lexloom.alignment.shards import open_shards
from lexloom.common.progress import ignore_progress

PAIRS = [("a b c", "x y"), ("b a", "y z x"), ("c d a b", "z x w"), ("d", "w"), ("b b d", "y w y")]
NULL_WORD = None


@pytest.fixture
def trainer(monkeypatch):
    """A trainer after two Model 1 iterations, without smoothing."""
    monkeypatch.setattr(directional_em, "SMOOTHING", 0.0)
    with open_shards(build_corpus(PAIRS), AlignSettings()) as shards:
        trainer = directional_em.DirectionalTrainer(shards, {}, 10, ignore_progress)
        trainer.train_stage(ibm1.STAGE, None, 2)
        yield trainer


def get_translation_table(trainer):
    corpus, pairs = trainer.shards.corpus, trainer.shards.word_pairs
    table = {
        (word, NULL_WORD): float(p)
        for word, p in zip(corpus.source.words, trainer.lexical.null_probability, strict=True)
    }
    for source, target, p in zip(
        pairs.expand_source_ids(), pairs.target_ids, trainer.lexical.translation_table, strict=True
    ):
        table[corpus.source.words[source], corpus.target.words[target]] = float(p)
    return table


def list_aligned_words(source, target, alignment):
    return [(word, NULL_WORD if i is NULL_WORD else target[i]) for word, i in zip(source, alignment, strict=True)]


def enumerate_alignments(source, target):
    return list(product([*range(len(target)), NULL_WORD], repeat=len(source)))


def compute_diagonal_probability(position, length, other_position, other_length, width):
    center = int((other_position + 0.5) * length / other_length)
    weights = [1 / (1 + ((index - center) / width) ** 2) for index in range(length)]
    return weights[position] / sum(weights)


def assert_iteration_matches_enumeration(trainer, stage, parameters, compute_prior):
    table, counts, log_likelihood = get_translation_table(trainer), Counter(), 0
    for source, target in ((source.split(), target.split()) for source, target in PAIRS):
        joint = {
            alignment: compute_prior(alignment, len(target))
            * prod(map(table.get, list_aligned_words(source, target, alignment)))
            for alignment in enumerate_alignments(source, target)
        }
        log_likelihood += log(sum(joint.values()))
        for alignment, p in joint.items():
            for words in list_aligned_words(source, target, alignment):
                counts[words] += p / sum(joint.values())
    expected = {
        (f, e): count / sum(n for (_, target_word), n in counts.items() if target_word == e)
        for (f, e), count in counts.items()
    }
    trainer.train_stage(stage, parameters, 1)
    assert trainer.log_likelihoods[stage.name][-1] == approx(log_likelihood, rel=1e-5)
    assert get_translation_table(trainer) == approx(expected, abs=1e-5)


def test_model1_iteration_matches_enumeration(trainer):
    assert_iteration_matches_enumeration(
        trainer, ibm1.STAGE, None, lambda alignment, state_count: (state_count + 1) ** -len(alignment)
    )


def test_model2_iteration_matches_enumeration(trainer):
    def compute_prior(alignment, state_count):
        p0, row_count = ibm2.NULL_PROBABILITY, len(alignment)
        return prod(
            p0 if i is NULL_WORD else (1 - p0) * compute_diagonal_probability(i, state_count, j, row_count, 1.5)
            for j, i in enumerate(alignment)
        )

    assert_iteration_matches_enumeration(trainer, ibm2.STAGE, diagonal_prior.build_diagonal_prior(1.5), compute_prior)


def test_hmm_iteration_matches_enumeration(trainer):
    jumps = np.random.default_rng(0).uniform(0.1, 1, hmm.build_uniform_jumps().shape).astype(np.float32)

    def compute_prior(alignment, state_count):
        path = [-1, *(i for i in alignment if i is not NULL_WORD), state_count]
        null_count = alignment.count(NULL_WORD)
        jump_probability = prod(float(jumps[0, MAX_JUMP + step]) for step in np.diff(path))
        return (
            jump_probability
            * hmm.NULL_PROBABILITY**null_count
            * (1 - hmm.NULL_PROBABILITY) ** (len(alignment) - null_count)
        )

    assert_iteration_matches_enumeration(trainer, hmm.STAGE, jumps, compute_prior)


def enumerate_neighborhood(alignment, states):
    neighbors = {alignment}
    neighbors |= {(*alignment[:row], state, *alignment[row + 1 :]) for row in range(len(alignment)) for state in states}
    for first_row, second_row in combinations(range(len(alignment)), 2):
        swapped = list(alignment)
        swapped[first_row], swapped[second_row] = swapped[second_row], swapped[first_row]
        neighbors.add(tuple(swapped))
    return neighbors


def test_model3_likelihood_is_sum_over_local_maximum_neighborhood(trainer):
    vocabulary, table = trainer.shards.corpus.target.words, get_translation_table(trainer)
    fertilities = np.random.default_rng(0).dirichlet(np.ones(ibm3.FERTILITY_LIMIT), len(vocabulary))
    p1 = 0.15

    def compute_probability(source, target, alignment):
        m, inserted_count = len(source), alignment.count(NULL_WORD)
        p = (
            comb(m - inserted_count, inserted_count)
            * (1 - p1) ** (m - 2 * inserted_count)
            * p1**inserted_count
            * factorial(inserted_count)
            / m**inserted_count
        )
        for i, word in enumerate(target):
            p *= factorial(alignment.count(i)) * fertilities[vocabulary.index(word), alignment.count(i)]
        p *= prod(
            compute_diagonal_probability(j, m, i, len(target), 2) for j, i in enumerate(alignment) if i is not NULL_WORD
        )
        return p * prod(map(table.get, list_aligned_words(source, target, alignment)))

    sums_by_pair = []
    for source, target in ((source.split(), target.split()) for source, target in PAIRS):
        joint = {
            alignment: compute_probability(source, target, alignment)
            for alignment in enumerate_alignments(source, target)
        }
        neighborhoods = {
            local_maximum: [
                joint[neighbor] for neighbor in enumerate_neighborhood(local_maximum, [*range(len(target)), NULL_WORD])
            ]
            for local_maximum in joint
        }
        sums_by_pair.append(
            [
                log(sum(neighbor_probabilities))
                for local_maximum, neighbor_probabilities in neighborhoods.items()
                if joint[local_maximum] >= max(neighbor_probabilities) > 0
            ]
        )
    trainer.train_stage(
        ibm3.STAGE,
        ibm3.Model3Parameters(
            diagonal_prior.build_diagonal_prior(3), diagonal_prior.build_diagonal_prior(2), fertilities, p1
        ),
        1,
    )
    assert trainer.log_likelihoods["IBM 3"][0] in [approx(sum(sums), rel=1e-5) for sums in product(*sums_by_pair)]


@pytest.mark.parametrize("seed", range(10))
def test_hill_climbing_reaches_local_maximum_with_exact_neighborhood_posteriors(seed):
    rng, search, row_count, state_count = np.random.default_rng(seed), hill_climbing.allocate_search_state(), 5, 3
    search.weights[:row_count, : state_count + 1] = rng.uniform(0.01, 1, (row_count, state_count + 1))
    search.fertility_ratios[: state_count + 1, : row_count + 1] = rng.uniform(0.1, 2, (state_count + 1, row_count + 1))
    search.alignment[:row_count] = rng.integers(state_count + 1, size=row_count)

    def compute_probability(alignment):
        fertility_factor = prod(
            search.fertility_ratios[state, :count].prod() for state, count in Counter(alignment).items()
        )
        return fertility_factor * search.weights[range(row_count), alignment].prod()

    log_probability, posterior = (
        hill_climbing.maximize_alignment(search, row_count, state_count),
        allocate_lattice().posterior,
    )
    local_maximum = tuple(search.alignment[:row_count].tolist())
    neighbor_probabilities = {
        alignment: compute_probability(alignment)
        for alignment in enumerate_neighborhood(local_maximum, range(state_count + 1))
    }
    total = sum(neighbor_probabilities.values())
    assert log_probability == approx(log(max(neighbor_probabilities.values())))
    assert hill_climbing.compute_neighborhood_posteriors(search, row_count, state_count, posterior) == approx(
        total / neighbor_probabilities[local_maximum]
    )
    for state in range(state_count):
        expected = [
            sum(p for neighbor, p in neighbor_probabilities.items() if neighbor[row] == state) / total
            for row in range(row_count)
        ]
        assert posterior[:row_count, STATE_OFFSET + state] == approx(expected, abs=1e-6)
        for step, actual in ((1, search.increment_probability), (-1, search.decrement_probability)):
            expected_probability = (
                sum(
                    p
                    for neighbor, p in neighbor_probabilities.items()
                    if neighbor.count(state) == local_maximum.count(state) + step
                )
                / total
            )
            assert actual[state] == approx(expected_probability)


@pytest.mark.parametrize("width", [4, 20])
def test_diagonal_prior_fit_recovers_width(width):
    true_prior, initial_prior = diagonal_prior.build_diagonal_prior(width), diagonal_prior.build_initial_prior()
    window = slice(diagonal_prior.DISTANCE_OFFSET - 30, diagonal_prior.DISTANCE_OFFSET + 30)
    counts = np.zeros(diagonal_prior.DISTANCE_COUNT_SHAPE)
    counts[0, window] = true_prior.weights[window] / true_prior.weights[window].sum()
    counts[1, window] = 1 / initial_prior.weights[window].sum()
    assert diagonal_prior.fit_diagonal_prior(counts).weights[diagonal_prior.DISTANCE_OFFSET + width] == approx(
        0.5, abs=0.04
    )


def test_model1_translation_table_matches_nltk(monkeypatch):
    # NLTK counts a source word that is repeated within a sentence only once.
    pairs = PAIRS[:4]
    monkeypatch.setattr(directional_em, "SMOOTHING", 0.0)
    with open_shards(build_corpus(pairs), AlignSettings()) as shards:
        trainer = directional_em.DirectionalTrainer(shards, {}, 5, ignore_progress)
        trainer.train_stage(ibm1.STAGE, None, 5)
    nltk_table = IBMModel1(
        [AlignedSent(source.split(), target.split()) for source, target in pairs], 5
    ).translation_table
    assert get_translation_table(trainer) == approx(
        {(f, e): nltk_table[f][e] for f, e in get_translation_table(trainer)}, abs=1e-5
    )


@pytest.mark.parametrize(("method", "model"), [("ibm2", IBMModel2), ("ibm3", IBMModel3)])
def test_links_match_nltk(method, model):
    rng = random.Random(0)
    sentences = [rng.sample(range(12), 3) for _ in range(40)]
    pairs = [([f"s{n}" for n in word_ids], [f"t{n}" for n in rng.sample(word_ids, 3)]) for word_ids in sentences]
    bitext = [AlignedSent(*pair) for pair in pairs]
    model(bitext, 3)
    alignment = align_words(build_corpus(pairs), AlignSettings(method, "reverse")).alignment
    assert [alignment.get_pair_links(pair) for pair in range(40)] == [sorted(pair.alignment) for pair in bitext]
