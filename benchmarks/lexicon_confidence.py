"""Fit the lexicon's confidence model to the gold links of CzEnAli, and check its calibration on held-out XL-WA.

A lexicon into English is built from each third of the pairs, and labeled from the gold links of all pairs. The
fit also uses the lexicon of all pairs, which has more frequent words. A
translation is correct if it has 20% of the form's links, or at least 5 links and 5%. A function word is correct
only for a form that is mostly linked to function words. For a function word the fractions are of its occurrences,
linked or not: a particle with a few links to one word has no translation.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.measurement import create_argument_parser
from benchmarks.tables import print_headings, print_row
from lexloom.alignment.aligner import align_words
from lexloom.alignment.corpus import Corpus, build_corpus
from lexloom.alignment.links import Alignment, pack_links
from lexloom.alignment.pharaoh import read_gold_file
from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
from lexloom.lexicon.grammar_projection import infer_source_grammar
from lexloom.lexicon.link_arrays import extract_token_links
from lexloom.lexicon.scoring import extract_confidence_features, predict_confidence, score_senses
from lexloom.lexicon.sense_statistics import compute_sense_statistics
from lexloom.lexicon.vocabulary import annotate_vocabulary
from lexloom.morphology.records import NO_SUPERVISION
from lexloom.numeric.grouping import concatenate_rows, find_unique_pairs

COLUMNS = ("suggestions", "confidence (%)", "right (%)")
BIN_EDGES = (0, 0.2, 0.4, 0.6, 0.8, 0.9, 1.001)
FREQUENCY_RANGES = ((1, 1), (2, 4), (5, 19), (20, 99), (100, 9999))


class LabeledSenses(NamedTuple):
    features: np.ndarray
    labels: np.ndarray
    categories: np.ndarray
    """Of the form: `function word`, `name` or `word`."""
    frequencies: np.ndarray


def build_labeled_senses(gold_files: list[Path], english_first: bool, with_whole_corpus: bool = False) -> LabeledSenses:
    """Return the features and the correctness label of every suggested sense."""
    rows = [row for path in gold_files for row in read_gold_file(path)]
    pairs = [(row.source, row.target) for row in rows]
    corpus, gold_alignment = build_corpus(pairs), Alignment.from_packed([pack_links(row.links.sure) for row in rows])
    if english_first:
        corpus, gold_alignment, pairs = corpus.swap_sides(), gold_alignment.swap_sides(), [pair[::-1] for pair in pairs]
    gold_lexicon = _build_gold_lexicon(corpus, gold_alignment)
    folds = [_label_senses(build_corpus(pairs[start::3]), gold_lexicon) for start in range(3)]
    if with_whole_corpus:
        folds.append(_label_senses(build_corpus(pairs), gold_lexicon))
    return concatenate_rows(*folds)


def _build_gold_lexicon(corpus: Corpus, gold_alignment: Alignment) -> set[tuple[str, str]]:
    """Pair each form with every English form of its correct translations."""
    source, target = annotate_vocabulary(corpus.source, "und"), annotate_vocabulary(corpus.target, "en")
    token_links = extract_token_links(corpus, gold_alignment, source.is_word, target.is_word)
    links = token_links.to_word_ids(corpus)
    totals, function_word_counts = (
        np.bincount(links.source, values, len(source)) for values in (None, target.is_function_word[links.target])
    )
    infer_source_grammar(corpus, token_links, source, target, "qaa", NO_SUPERVISION)
    denominators = np.where(source.is_function_word, np.maximum(source.frequencies, totals), totals)
    members = defaultdict(list)
    for word, family in enumerate(target.families):
        members[family].append(word)
    return {
        (source.keys[form], target.keys[word])
        for (form, family), count in Counter(zip(links.source, target.families[links.target], strict=True)).items()
        if count >= denominators[form] / (20 if count >= 5 else 5)
        for word in members[family]
        if not target.is_function_word[word] or 2 * function_word_counts[form] > totals[form]
    }


def _label_senses(corpus: Corpus, gold_lexicon: set[tuple[str, str]]) -> LabeledSenses:
    source, target = annotate_vocabulary(corpus.source, "und"), annotate_vocabulary(corpus.target, "en")
    alignment = align_words(corpus, AlignSettings(), AlignmentSupervision()).alignment
    token_links = extract_token_links(corpus, alignment, source.is_word, target.is_word)
    infer_source_grammar(corpus, token_links, source, target, "qaa", NO_SUPERVISION)
    links = token_links.to_word_ids(corpus)
    senses = find_unique_pairs(links.source, target.families[links.target])
    statistics = compute_sense_statistics(corpus, senses, links, source, target)
    is_correct = [
        (source.keys[s], target.keys[t]) in gold_lexicon for s, t in zip(links.source, links.target, strict=True)
    ]
    labels = senses.sum_values(np.array(is_correct)) > 0
    is_name = np.array(source.parts_of_speech) == "proper noun"
    categories = np.select([source.is_function_word, is_name], ["function word", "name"], "word")[senses.first]
    features = extract_confidence_features(statistics, score_senses(statistics))
    return LabeledSenses(features, labels, categories, statistics.frequency)


def fit_logistic_regression(features: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Logistic regression by Newton's method."""
    weights = np.zeros(features.shape[1])
    for _ in range(20):
        probabilities = 1 / (1 + np.exp(-features @ weights))
        hessian = (features.T * probabilities * (1 - probabilities)) @ features + np.eye(len(weights))
        weights += np.linalg.solve(hessian, features.T @ (labels - probabilities) - weights)
    return weights


def iter_confidence_bins(confidences: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each bin's label and its mask over `confidences`."""
    bin_indices = np.digitize(confidences, BIN_EDGES) - 1
    return (
        (f"{BIN_EDGES[bin_index]:.1f} to {BIN_EDGES[bin_index + 1]:.1f}", bin_indices == bin_index)
        for bin_index in np.unique(bin_indices)
    )


def main() -> None:
    gold_directory = create_argument_parser(__doc__).parse_args().shared / "data" / "gold"
    training_set = build_labeled_senses(
        [gold_directory / "czenali-cs-en" / "links.tsv"], english_first=False, with_whole_corpus=True
    )
    print("Fitted weights:", fit_logistic_regression(*training_set[:2]).round(2).tolist())
    datasets = [
        build_labeled_senses([xlwa / "test.tsv", xlwa / "dev.tsv"], english_first=True)
        for xlwa in sorted(gold_directory.glob("xlwa-*"))
    ]
    features, labels, categories, frequencies = concatenate_rows(*datasets)
    confidences = predict_confidence(features)
    print_headings("Confidence", "Suggestions", "Mean confidence", "Right (%)")
    for name, in_bin in iter_confidence_bins(confidences):
        print_row(name, int(in_bin.sum()), f"{confidences[in_bin].mean():.2f}", round(100 * labels[in_bin].mean()))
    groups = {name: categories == name for name in np.unique(categories)}
    groups |= {f"{low} to {high} uses": (low <= frequencies) & (frequencies <= high) for low, high in FREQUENCY_RANGES}
    print_headings("Forms", *(f"{band}: {column}" for band in ("under 0.5", "from 0.5") for column in COLUMNS))
    for name, in_group in groups.items():
        cells = []
        for mask in (in_group & (confidences < 0.5), in_group & (confidences >= 0.5)):
            cells += [int(mask.sum()), *(round(100 * values[mask].mean()) for values in (confidences, labels))]
        print_row(name, *cells)


if __name__ == "__main__":
    main()
