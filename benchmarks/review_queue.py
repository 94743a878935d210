"""The review queues: active learning against random order, and detection of mismatched pairs."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.corpora import read_pairs
from benchmarks.gold_sets import XLWA_LANGUAGES, read_gold_text
from benchmarks.measurement import create_argument_parser
from benchmarks.tables import print_headings, print_row
from lexloom.alignment.active_learning import find_mismatched_pairs, select_informative_pairs
from lexloom.alignment.aligner import align_words
from lexloom.alignment.corpus import build_corpus
from lexloom.alignment.evaluation.metrics import score_alignment
from lexloom.alignment.links import Alignment
from lexloom.alignment.pharaoh import read_gold_file
from lexloom.alignment.settings import AlignmentSupervision

ANNOTATION_BUDGETS = (10, 20, 40)
"""In pairs of mean length, so that a queue gains nothing by selecting long pairs."""
RANDOM_ORDER_COUNT = 3
NOISY_CORPORA = ("mi-en.ntrex", "ml-en.ntrex", "kn-en.ntrex")
MISMATCH_INTERVAL = 20


def simulate_annotation(shared_directory: Path, name: str) -> np.ndarray:
    """Return, by budget and order, the error rates on the test pairs and on the dev pairs (the annotation pool)."""
    test, dev = (read_gold_file(shared_directory / "data" / "gold" / name / f"{part}.tsv") for part in ("test", "dev"))
    corpus = build_corpus(read_gold_text(shared_directory, name), pretokenized=True)
    held_out = {pair_index: row.links for pair_index, row in enumerate(test)}
    annotator_links = {pair_index: row.links for pair_index, row in enumerate(dev, len(test))}
    pool, lengths = np.array(list(annotator_links)), corpus.source.lengths + corpus.target.lengths

    initial_alignment = align_words(corpus).alignment

    def compute_errors(alignment: Alignment) -> list[float]:
        return [100 * score_alignment(alignment, gold).error for gold in (held_out, annotator_links)]

    def simulate_session(order_pairs: Callable[[Alignment, list[int]], np.ndarray]) -> list[list[float]]:
        """As in the application, the aligner is retrained and the queue is rebuilt after each budget step."""
        alignment, approved, results = initial_alignment, [], [compute_errors(initial_alignment)]
        for budget in ANNOTATION_BUDGETS:
            order = order_pairs(alignment, approved)
            cumulative_words = lengths[approved].sum() + np.cumsum(lengths[order]) - lengths[order] / 2
            approved += order[cumulative_words <= budget * lengths[pool].mean()].tolist()
            supervision = AlignmentSupervision(
                corrections={pair_index: annotator_links[pair_index] for pair_index in approved}
            )
            results.append(compute_errors(alignment := align_words(corpus, supervision=supervision).alignment))
        return results

    rng = np.random.default_rng(0)
    queue_errors = simulate_session(
        lambda alignment, approved: select_informative_pairs(corpus, alignment, approved, pool, len(pool))
    )
    random_errors = [
        simulate_session(lambda _, approved: rng.permutation(np.setdiff1d(pool, approved)))
        for _ in range(RANDOM_ORDER_COUNT)
    ]
    return np.stack([queue_errors, np.mean(random_errors, axis=0)], axis=1)


def evaluate_mismatch_detection(path: Path) -> tuple[int, int, int]:
    """Give every twentieth sentence the next one's translation, to simulate sentence alignment errors."""
    rows = list(read_pairs(path))
    mismatched_indices = set(range(0, len(rows) - 1, MISMATCH_INTERVAL))
    corpus = build_corpus(
        (source, rows[pair_index + (pair_index in mismatched_indices)][1])
        for pair_index, (source, _) in enumerate(rows)
    )
    detected_indices = set(find_mismatched_pairs(corpus, align_words(corpus).alignment, len(rows)).tolist())
    return (
        len(mismatched_indices),
        len(detected_indices & mismatched_indices),
        len(detected_indices - mismatched_indices),
    )


def main() -> None:
    shared_directory = create_argument_parser(__doc__).parse_args().shared
    errors_by_language = np.array(
        [simulate_annotation(shared_directory, f"xlwa-en-{language}") for language in XLWA_LANGUAGES]
    )
    print_headings("Pairs read", "Held out: queue", "Random", "Languages won", "Offered pairs: queue", "Random")
    for step, budget in enumerate((0, *ANNOTATION_BUDGETS)):
        held_out, offered = (
            [f"{error:.2f}" for error in errors] for errors in errors_by_language[:, step].mean(axis=0).T
        )
        win_count = np.sum(errors_by_language[:, step, 0, 0] < errors_by_language[:, step, 1, 0]) if budget else ""
        print_row(budget, *held_out, win_count, *offered)
    print_headings("Corpus", "Mismatched pairs", "Found", "Other pairs suspected")
    for name in NOISY_CORPORA:
        print_row(name, *evaluate_mismatch_detection(shared_directory / "data" / "parallel" / f"{name}.tsv"))


if __name__ == "__main__":
    main()
