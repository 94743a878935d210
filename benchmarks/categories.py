"""Accuracy of the category `name`, with each language's own data left out. `--train` stores weights fitted to all."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.corpora import read_pairs
from benchmarks.measurement import create_argument_parser
from benchmarks.tables import print_table
from benchmarks.train_morphology import TREEBANK_LANGUAGES
from lexloom.alignment.aligner import align_words
from lexloom.alignment.corpus import build_corpus
from lexloom.lexicon.builder import build_lexicon
from lexloom.lexicon.grammar_projection import infer_source_grammar
from lexloom.lexicon.link_arrays import extract_token_links
from lexloom.lexicon.name_features import classify_token_case, extract_name_features
from lexloom.lexicon.vocabulary import annotate_vocabulary
from lexloom.morphology.names import WEIGHTS_PATH, NameFeatures, mask_names
from lexloom.morphology.records import NO_SUPERVISION
from lexloom.morphology.scorers import to_classifier_inputs
from lexloom.numeric.grouping import Matrix
from lexloom.numeric.perceptron import TrainingSchedule, fit_weights, initialize_weights
from lexloom.text.keys import to_word_key
from lexloom.text.profile_inference import infer_profile

CONDITIONS = frozendict(
    {
        "Named": (),
        "No library": ("library",),
        "No capitals": ("letter_case", "library"),
        "Translation not English": ("english", "library"),
        "Translation without capitals": ("translation_case", "english", "library"),
        "No capitals, translation not English": ("letter_case", "english", "library"),
    }
)
"""The groups of features that each condition removes."""


class NameTreebank(NamedTuple):
    features: NameFeatures
    name_ids: np.ndarray
    """The word id of each gold name, or -1 if the tokenizer divides it."""
    form_ids: np.ndarray
    categories: np.ndarray
    """By word id, with the shipped weights."""


def load_treebank(shared_directory: Path, language: str) -> NameTreebank:
    directory = shared_directory / "data" / "headwords" / f"{language}-en"
    pairs = list(map(tuple, read_pairs(directory / "corpus.tsv")))
    sources, targets = zip(*pairs, strict=True)
    corpus = build_corpus(pairs, (infer_profile(sources, language), infer_profile(targets, "en")))
    alignment = align_words(corpus).alignment
    source, target = annotate_vocabulary(corpus.source, language), annotate_vocabulary(corpus.target, "en")
    links = extract_token_links(corpus, alignment, source.is_word, target.is_word)
    infer_source_grammar(corpus, links, source, target, language, NO_SUPERVISION)
    cases = classify_token_case(corpus.source, source.is_word), classify_token_case(corpus.target, target.is_word)
    id_by_key = {key: word_id for word_id, key in enumerate(source.keys)}
    name_ids, form_ids = (
        np.array([id_by_key.get(to_word_key(line.split("\t")[0], corpus.source.profile), -1) for line in lines])
        for lines in ((directory / name).read_text("utf-8").splitlines() for name in ("names.txt", "forms.tsv"))
    )
    categories = np.array([word.category for word in build_lexicon(corpus, alignment, language, "en").source_words])
    features = extract_name_features(corpus, links, (source, target), cases, language)
    return NameTreebank(features, name_ids, form_ids, categories)


def remove_features(features: NameFeatures, group_names: Sequence[str]) -> NameFeatures:
    return features._replace(**{name: 0 * getattr(features, name) for name in group_names})


def _weaken_similarities(features: NameFeatures) -> NameFeatures:
    """Four of the treebanks share the script of English. A transliteration from another script is less similar."""
    columns = features.translation_case.copy()
    factors = np.random.default_rng(0).uniform(0.3, 1.2, len(columns)).clip(max=1)
    columns[:, -4:] *= np.where(features.letter_case[:, 0] > 0, 1, factors)[:, None]
    return features._replace(translation_case=columns)


def train_weights(treebanks: Sequence[NameTreebank]) -> Matrix:
    examples = [
        (np.hstack(_weaken_similarities(remove_features(treebank.features, group_names)))[ids[ids >= 0]], label)
        for treebank in treebanks
        for group_names in CONDITIONS.values()
        for ids, label in ((treebank.name_ids, 1), (treebank.form_ids, 0))
    ]
    features = np.concatenate([rows for rows, _ in examples])
    labels = np.concatenate([np.full(len(rows), label, np.float32) for rows, label in examples])
    weights = 0.3 * initialize_weights(features.shape[1], 0)
    schedule = TrainingSchedule(8_000, 256, *(np.full(len(weights), value, np.float32) for value in (0.01, 1e-4)))
    return fit_weights(weights, to_classifier_inputs(features), labels, np.arange(len(labels)), schedule)


def score_mask(treebank: NameTreebank, is_marked: np.ndarray) -> list[float]:
    """Return the marked percentages of the gold names and of the ordinary forms. Only a single token is marked."""
    return [100 * (is_marked[ids] & (ids >= 0)).mean() for ids in (treebank.name_ids, treebank.form_ids)]


def print_scores(treebanks: Sequence[NameTreebank]) -> None:
    weights = [train_weights([other for other in treebanks if other is not treebank]) for treebank in treebanks]
    scores = {
        condition: [
            score_mask(treebank, mask_names(remove_features(treebank.features, group_names), held_out_weights))
            for treebank, held_out_weights in zip(treebanks, weights, strict=True)
        ]
        for condition, group_names in CONDITIONS.items()
    }
    scores["Shipped weights"] = [score_mask(item, item.categories == "name") for item in treebanks]
    scores["Shipped weights, any category but `word`"] = [
        score_mask(item, item.categories != "word") for item in treebanks
    ]
    print_table(
        ["Names / ordinary forms marked (%)", *TREEBANK_LANGUAGES, "Mean"],
        (
            [name, *(f"{recall:.1f} / {errors:.1f}" for recall, errors in (*rows, np.mean(rows, axis=0)))]
            for name, rows in scores.items()
        ),
    )


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--train", action="store_true")
    arguments = parser.parse_args()
    treebanks = [load_treebank(arguments.shared, language) for language in TREEBANK_LANGUAGES]
    if arguments.train:
        np.save(WEIGHTS_PATH, train_weights(treebanks))
    else:
        print_scores(treebanks)


if __name__ == "__main__":
    main()
