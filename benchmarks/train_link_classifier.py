"""Train the link classifier's pretrained weights on CzEnAli only.

CzEnAli 1.0 is a Czech-English corpus aligned by hand at ÚFAL, Charles University (CC BY-SA 4.0).

    python -m benchmarks.train_link_classifier ../shared
    python -m benchmarks.train_link_classifier ../shared --encoder    (needs the extra)
"""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from benchmarks.measurement import create_argument_parser
from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.encoder.features import extract_encoder_features
from lexloom.alignment.encoder.models import DEFAULT_ENCODER
from lexloom.alignment.encoder.similarity import SimilarityCache
from lexloom.alignment.joint.training import JointTrainer
from lexloom.alignment.link_classifier.classifier import (
    LinkClassifier,
    collect_model_statistics,
    extract_candidate_features,
)
from lexloom.alignment.link_classifier.training import LabeledCandidates, label_candidates, train_classifier
from lexloom.alignment.link_classifier.weight_storage import get_pretrained_path, serialize_classifier
from lexloom.alignment.links import GoldLinks
from lexloom.alignment.pharaoh import GoldRow, read_gold_file
from lexloom.alignment.settings import AlignmentSupervision, AlignSettings
from lexloom.alignment.shards import open_shards
from lexloom.common.progress import ignore_progress
from lexloom.formats.records import DictionaryRow

DICTIONARY_COVERAGE = 0.3
NOISE_ROWS_PER_PAIR = 0.3
PHRASE_BREAK_PROBABILITY = 0.25
PREPOSITIONS = {"do", "k", "ke", "na", "o", "od", "po", "pro", "při", "s", "u", "v", "ve", "z", "za", "ze"}

TrainingCondition = tuple[Sequence[GoldRow], Sequence[DictionaryRow]]


def swap_sides(rows: Sequence[GoldRow]) -> list[GoldRow]:
    return [GoldRow(row.target, row.source, GoldLinks(row.links.sure).swap_sides()) for row in rows]


def generate_dictionary(rows: Sequence[GoldRow], rng: random.Random) -> list[DictionaryRow]:
    """Sample one-to-one links as entries, and add random entries to simulate a real dictionary's noise."""
    entries = {
        DictionaryRow(row.source[i].lower(), row.target[j].lower())
        for row in rows
        for i, j in row.links.sure
        if sum(i == other_i or j == other_j for other_i, other_j in row.links.sure) == 1
    }
    correct_entries = [entry for entry in sorted(entries) if rng.random() < DICTIONARY_COVERAGE]
    noise_rows = rng.sample(rows, int(NOISE_ROWS_PER_PAIR * len(rows)))
    return correct_entries + [DictionaryRow(rng.choice(row.source), rng.choice(row.target)) for row in noise_rows]


def simulate_agglutination(row: GoldRow) -> GoldRow:
    """Attach each Czech preposition to the next word as a suffix, to simulate case endings."""
    words: list[str] = []
    new_positions, suffix = [], ""
    for word, next_word in zip(row.source, [*row.source[1:], ""], strict=True):
        new_positions.append(len(words))
        if word.lower() in PREPOSITIONS and next_word.isalpha() and not suffix:
            suffix = word.lower()
        else:
            words.append(word + suffix)
            suffix = ""
    return GoldRow(words, row.target, GoldLinks(frozenset((new_positions[i], j) for i, j in row.links.sure)))


def simulate_verb_final_order(row: GoldRow, rng: random.Random) -> GoldRow:
    """Reverse the phrases of each Czech clause, which approximates a verb-final language against English."""
    keys, clause, phrase = [], 0, 0
    for word in row.source:
        phrase += word.lower() in PREPOSITIONS or rng.random() < PHRASE_BREAK_PROBABILITY
        clause += not word.isalnum()
        keys.append((clause, -phrase))
        clause += not word.isalnum()
    order = sorted(range(len(keys)), key=keys.__getitem__)
    links = frozenset((order.index(i), j) for i, j in row.links.sure)
    return GoldRow([row.source[i] for i in order], row.target, GoldLinks(links))


def iter_training_conditions(rows: Sequence[GoldRow], real_text_only: bool) -> Iterator[TrainingCondition]:
    """Yield augmented variants of the corpus, so that the classifier does not overfit to one condition."""
    rng = random.Random(1)
    even_rows, odd_rows = rows[::2], rows[1::2]
    augmented = (
        [simulate_agglutination(row) for row in even_rows],
        [simulate_verb_final_order(simulate_agglutination(row), rng) for row in odd_rows],
    )
    for variant_index, variant in enumerate((rows, even_rows, *([] if real_text_only else augmented), rows[1::8])):
        for direction_index, direction in enumerate((variant, swap_sides(variant))):
            if variant is rows or (variant_index + direction_index) % 2:
                yield direction, generate_dictionary(direction, rng)
            if variant is rows or not (variant_index + direction_index) % 2:
                yield direction, ()


def build_training_set(condition: TrainingCondition, with_encoder: bool) -> LabeledCandidates:
    rows, dictionary = condition
    corpus = build_corpus((row.source, row.target) for row in rows)
    with open_shards(corpus, AlignSettings()) as shards:
        trainer = JointTrainer(shards, AlignmentSupervision(dictionary))
        trainer.train_model(ignore_progress)
        shard = shards.build_shard(np.flatnonzero(corpus.trainable))
    encoder_features = None
    if with_encoder:
        similarities = SimilarityCache(corpus, DEFAULT_ENCODER)
        similarities.compute_missing(shard.pair_indices.tolist(), ignore_progress)
        encoder_features = extract_encoder_features(similarities, shard)
    candidate_features = extract_candidate_features(shard, collect_model_statistics(trainer.model), encoder_features)
    return label_candidates(candidate_features, {pair_index: row.links for pair_index, row in enumerate(rows)})


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--encoder", action="store_true", help="learn the weights that read the encoder too")
    arguments = parser.parse_args()
    rows = read_gold_file(arguments.shared / "data/gold/czenali-cs-en/links.tsv")
    classifier = train_classifier(
        [
            build_training_set(condition, arguments.encoder)
            for condition in iter_training_conditions(rows, arguments.encoder)
        ]
    )
    half_precision = LinkClassifier(*(weights.astype(np.float16) for weights in classifier))
    arrays = serialize_classifier(half_precision, with_encoder=arguments.encoder)
    np.savez(get_pretrained_path(with_encoder=arguments.encoder), allow_pickle=False, **arrays)


if __name__ == "__main__":
    main()
