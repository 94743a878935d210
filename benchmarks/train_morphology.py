"""Fit the perceptrons of `lexloom.morphology` to the lemmas of five treebanks, and store them in the package."""

import random
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import read_pairs
from benchmarks.measurement import create_argument_parser
from lexloom.alignment.aligner import align_words
from lexloom.alignment.corpus import Corpus, build_corpus
from lexloom.alignment.links import Alignment
from lexloom.lexicon.grammar_projection import infer_source_grammar
from lexloom.lexicon.link_arrays import extract_token_links
from lexloom.lexicon.vocabulary import annotate_vocabulary
from lexloom.lexicon.word_evidence import collect_word_evidence
from lexloom.morphology.analyzer import VocabularyAnalyzer
from lexloom.morphology.evidence import WordEvidence
from lexloom.morphology.families import PAIR_SCORER, build_word_graph, find_family_heads
from lexloom.morphology.letters import decompose_word
from lexloom.morphology.library import load_library
from lexloom.morphology.ranking import LIBRARY_SCORERS, TAUGHT_SCORERS, HeadwordRanker, RelatedWords, weigh_candidates
from lexloom.morphology.records import NO_SUPERVISION, Correction, DictionaryWord, MorphologySupervision
from lexloom.morphology.scorers import WEIGHTS_PATH, Scorer, apply_perceptron, to_classifier_inputs
from lexloom.morphology.word_pairs import list_word_pairs
from lexloom.numeric.grouping import Matrix, assign_ids
from lexloom.numeric.perceptron import TrainingSchedule, fit_weights, initialize_weights
from lexloom.text.profile_inference import infer_profile

TREEBANK_LANGUAGES = ("cs", "fi", "id", "ru", "tr")
AUTOMATIC_LEMMA_LANGUAGES = ("tr",)
"""Their families are mostly right but their citation forms are not, so only the pair scorer learns from them."""
CORRECTION_COUNTS = (25, 100, 280, 1000)
DICTIONARY_COVERAGES = (0.15, 0.8)
GLOSS_PROBABILITY = 0.6
"""That a simulated dictionary gives a word the translation that the corpus does."""


class Treebank(NamedTuple):
    language: str
    evidence: WordEvidence
    lemmas: dict[str, str]
    """By word key."""


def load_treebank(shared_directory: Path, language: str) -> Treebank:
    directory = shared_directory / "data" / "headwords" / f"{language}-en"
    pairs = list(map(tuple, read_pairs(directory / "corpus.tsv")))
    profiles = (
        infer_profile([source for source, _ in pairs], language),
        infer_profile([text for _, text in pairs], "en"),
    )
    corpus = build_corpus(pairs, profiles)
    evidence = collect_source_evidence(corpus, align_words(corpus).alignment)
    lemmas = {evidence.to_key(form): evidence.to_key(lemma) for form, lemma in read_pairs(directory / "forms.tsv")}
    return Treebank(language, evidence, lemmas)


def collect_source_evidence(corpus: Corpus, alignment: Alignment, target_language: str = "en") -> WordEvidence:
    source, target = annotate_vocabulary(corpus.source, "qaa"), annotate_vocabulary(corpus.target, target_language)
    links = extract_token_links(corpus, alignment, source.is_word, target.is_word)
    infer_source_grammar(corpus, links, source, target, "qaa", NO_SUPERVISION)
    return collect_word_evidence(corpus, links, source, target)


def create_scorer(weights: dict[str, Matrix]) -> Scorer:
    return lambda name, features: apply_perceptron(weights[name], features)


def train_scorers(treebanks: Sequence[Treebank]) -> dict[str, Matrix]:
    weights = {PAIR_SCORER: _fit_perceptron(list(map(_label_pairs, treebanks)), 2_000)}
    scorer = create_scorer(weights)
    weights |= _train_rounds(LIBRARY_SCORERS, treebanks, _iter_library_rankers)
    return weights | _train_rounds(TAUGHT_SCORERS, treebanks, lambda treebank: _iter_taught_rankers(treebank, scorer))


def _train_rounds(
    names: Sequence[str], treebanks: Sequence[Treebank], iter_rankers: Callable[[Treebank], Iterator[HeadwordRanker]]
) -> dict[str, Matrix]:
    """Fit the perceptron of each round to the features that the previous round's leads to."""
    treebanks = [treebank for treebank in treebanks if treebank.language not in AUTOMATIC_LEMMA_LANGUAGES]
    rankers, weights = [(treebank, ranker) for treebank in treebanks for ranker in iter_rankers(treebank)], {}
    ranked = [None] * len(rankers)
    for name in names:
        rounds = [ranker.extract_features(previous) for (_, ranker), previous in zip(rankers, ranked, strict=True)]
        examples = []
        for (treebank, ranker), (candidates, features) in zip(rankers, rounds, strict=True):
            lemmas = (treebank.lemmas.get(key) for key in treebank.evidence.keys)
            lemma_ids = np.array([ranker.ids[decompose_word(lemma)] if lemma else -1 for lemma in lemmas])
            expected = lemma_ids[candidates.words]
            examples.append((features[expected >= 0], (expected == candidates.headwords)[expected >= 0]))
        weights[name] = _fit_perceptron(examples, 6_000)
        ranked = [
            weigh_candidates(candidates, apply_perceptron(weights[name], features)) for candidates, features in rounds
        ]
    return weights


def _label_pairs(treebank: Treebank) -> tuple[Matrix, np.ndarray]:
    pairs, keys = list_word_pairs(treebank.evidence), treebank.evidence.keys
    lemma_ids = assign_ids([treebank.lemmas.get(key) for key in keys])
    has_lemma = np.array([key in treebank.lemmas for key in keys])
    is_labeled = has_lemma[pairs.first] & has_lemma[pairs.second]
    return pairs.features[is_labeled], (lemma_ids[pairs.first] == lemma_ids[pairs.second])[is_labeled]


def _iter_library_rankers(treebank: Treebank) -> Iterator[HeadwordRanker]:
    library = load_library(treebank.language)
    for references in ((), _simulate_dictionary(treebank, 0.6, random.Random(0))):
        analyzer = VocabularyAnalyzer(treebank.evidence, MorphologySupervision(references=references))
        yield analyzer.create_library_ranker(library)


def _iter_taught_rankers(treebank: Treebank, scorer: Scorer) -> Iterator[HeadwordRanker]:
    graph, generator = build_word_graph(treebank.evidence, scorer), random.Random(0)
    context = RelatedWords(graph, find_family_heads(treebank.evidence, graph))
    samples = (generator.sample(list(treebank.lemmas.items()), count) for count in CORRECTION_COUNTS)
    supervisions = [MorphologySupervision({key: Correction(lemma) for key, lemma in sample}) for sample in samples]
    supervisions += [
        MorphologySupervision(references=_simulate_dictionary(treebank, coverage, generator))
        for coverage in DICTIONARY_COVERAGES
    ]
    for supervision in supervisions:
        yield VocabularyAnalyzer(treebank.evidence, supervision).create_corpus_ranker(context)


def _simulate_dictionary(treebank: Treebank, coverage: float, generator: random.Random) -> list[DictionaryWord]:
    """List a fraction `coverage` of the lemmas, and a few inflected forms, as real dictionaries do."""
    evidence, listed_lemmas = treebank.evidence, {}
    words = []
    for key, translation_id in zip(evidence.keys, evidence.translations.ids[:, 0].tolist(), strict=True):
        if (lemma := treebank.lemmas.get(key)) is None:
            continue
        is_listed, is_glossed = listed_lemmas.setdefault(
            lemma, (generator.random() < coverage, generator.random() < GLOSS_PROBABILITY)
        )
        has_gloss = is_glossed and translation_id >= 0 and generator.random() < GLOSS_PROBABILITY
        gloss = evidence.translation_keys[translation_id] if has_gloss else ""
        if is_listed:
            words.append((key if generator.random() < 0.03 else lemma, gloss, ""))
    return words


def _fit_perceptron(examples: list[tuple[Matrix, np.ndarray]], step_count: int) -> Matrix:
    features, labels = (np.concatenate(column, dtype=np.float32) for column in zip(*examples, strict=True))
    weights = 0.3 * initialize_weights(features.shape[1], 0)
    rates, penalties = (np.full(len(weights), value, np.float32) for value in (0.01, 1e-4))
    schedule = TrainingSchedule(step_count, 256, rates, penalties)
    return fit_weights(weights, to_classifier_inputs(features), labels, np.arange(len(labels)), schedule)


def main() -> None:
    shared_directory = create_argument_parser(__doc__).parse_args().shared
    treebanks = [load_treebank(shared_directory, language) for language in TREEBANK_LANGUAGES]
    np.savez_compressed(WEIGHTS_PATH, **train_scorers(treebanks))


if __name__ == "__main__":
    main()
