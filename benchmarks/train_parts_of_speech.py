"""Fit `lexicon.parts_of_speech.FEATURE_WEIGHTS` to five treebanks, and score each with its own data left out."""

from pathlib import Path

import numpy as np

from benchmarks.corpora import read_pairs
from benchmarks.measurement import create_argument_parser
from benchmarks.tables import print_table
from benchmarks.train_morphology import TREEBANK_LANGUAGES
from lexloom.alignment.aligner import align_words
from lexloom.alignment.corpus import build_corpus
from lexloom.lexicon.grammar_projection import infer_source_grammar
from lexloom.lexicon.link_arrays import extract_token_links
from lexloom.lexicon.parts_of_speech import OPEN_CLASSES, count_tag_votes, extract_class_features
from lexloom.lexicon.vocabulary import annotate_vocabulary
from lexloom.morphology.letters import decompose_words
from lexloom.morphology.records import NO_SUPERVISION
from lexloom.text.keys import to_word_key

type Examples = tuple[np.ndarray, np.ndarray]
"""The features by word, class and feature, and each word's gold class."""


def build_examples(directory: Path, language_tags: tuple[str, ...]) -> list[Examples]:
    """Return the examples of one treebank, analyzed under each of `language_tags`."""
    corpus = build_corpus(map(tuple, read_pairs(directory / "corpus.tsv")))
    alignment = align_words(corpus).alignment
    rows = (line.split("\t") for line in (directory / "forms.tsv").read_text(encoding="utf-8").splitlines())
    gold_classes = {to_word_key(form): OPEN_CLASSES.index(name) for form, _, name in rows}
    labels = np.array([gold_classes.get(key, -1) for key in corpus.source.words])
    examples = []
    for language in language_tags:
        source, target = annotate_vocabulary(corpus.source, language), annotate_vocabulary(corpus.target, "en")
        links = extract_token_links(corpus, alignment, source.is_word, target.is_word)
        infer_source_grammar(corpus, links, source, target, language, NO_SUPERVISION)
        features = extract_class_features(
            corpus.source, source, decompose_words(source.keys), count_tag_votes(corpus, links, len(source), target)
        )
        examples.append((features[:-1].transpose(1, 2, 0)[labels >= 0], labels[labels >= 0]))
    return examples


def fit_weights(examples: list[Examples]) -> np.ndarray:
    """Conditional logistic regression by Newton's method."""
    features, labels = map(np.concatenate, zip(*examples, strict=True))
    weights = np.zeros(features.shape[2])
    for _ in range(10):
        probabilities = np.exp(features @ weights)
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        centered = features - np.einsum("wc,wcf->wf", probabilities, features)[:, None]
        hessian = np.einsum("wc,wcf,wcg->fg", probabilities, centered, centered, optimize=True)
        weights += np.linalg.solve(hessian, centered[np.arange(len(labels)), labels].sum(axis=0))
    return weights


def main() -> None:
    directory = create_argument_parser(__doc__).parse_args().shared / "data" / "headwords"
    examples = {tag: build_examples(directory / f"{tag}-en", (tag, "qaa")) for tag in TREEBANK_LANGUAGES}
    print("Fitted weights:", fit_weights([row for rows in examples.values() for row in rows]).round(2).tolist())
    rows = []
    for tag, held_out in examples.items():
        weights = fit_weights([row for other_tag in examples if other_tag != tag for row in examples[other_tag]])
        rows.append([tag, *(100 * ((x @ weights).argmax(axis=1) == y).mean() for x, y in held_out)])
    print_table(["Left out", "Named", "Unknown"], rows)


if __name__ == "__main__":
    main()
