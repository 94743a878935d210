"""Time per pair and peak memory for 100,000 pairs and for a million, grown from the Hansards.

The 261,188 real pairs are repeated as often as needed. Exact copies would add no word pairs, so each later pass
permutes the less frequent words within frequency bands, and respells enough rare words for the vocabulary to grow
with the square root of the corpus size (Heaps' law).
"""

import random
import resource
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

from benchmarks.corpora import HANSARDS
from benchmarks.measurement import LEXLOOM_COMMAND, create_argument_parser, time_process
from benchmarks.server import run_server
from benchmarks.tables import print_headings, print_row

UNCHANGED_WORD_COUNT = 1000
FREQUENCY_BAND_SIZE = 50


def build_substitutions(ranked_words: list[str], pass_index: int) -> dict[str, str]:
    """Map each of `ranked_words`, most frequent first, to its replacement in pass `pass_index`."""
    rng, replacements = random.Random(pass_index), ranked_words[:UNCHANGED_WORD_COUNT]
    for start in range(UNCHANGED_WORD_COUNT, len(ranked_words), FREQUENCY_BAND_SIZE):
        band = ranked_words[start : start + FREQUENCY_BAND_SIZE]
        replacements += rng.sample(band, len(band))
    for rank in range(round(len(ranked_words) * (1 - (pass_index + 1) ** 0.5 + pass_index**0.5)), len(ranked_words)):
        replacements[rank] = "".join(rng.choices("abcdeilmnoprstu", k=3)) + replacements[rank]
    return dict(zip(ranked_words, replacements, strict=True))


def generate_lines(corpus_path: Path) -> Iterator[str]:
    word_counts = Counter[str](), Counter[str]()
    with corpus_path.open(encoding="utf-8", newline="\n") as lines:
        for line in lines:
            for counts, side in zip(word_counts, line.split("\t"), strict=True):
                counts.update(side.split())
            yield line
        for pass_index in count(1):
            lines.seek(0)
            substitutions = [
                build_substitutions([word for word, _ in counts.most_common()], pass_index) for counts in word_counts
            ]
            for line in lines:
                sides = zip(substitutions, line.split("\t"), strict=True)
                yield (
                    "\t".join(" ".join(map(substitution.__getitem__, side.split())) for substitution, side in sides)
                    + "\n"
                )


def main() -> None:
    parser = create_argument_parser(__doc__)
    parser.add_argument("--pairs", nargs="+", type=int, default=(100_000, 1_000_000))
    parser.add_argument("--through", choices=("align", "lexicon", "server"), default="lexicon")
    arguments = parser.parse_args()
    print_headings("Pairs", "Seconds", "CPU s", "Peak MB", "Microseconds a pair", "Against the first")
    microseconds_per_pair = []
    with tempfile.TemporaryDirectory() as temporary_directory:
        for run_index, pair_count in enumerate((100, *sorted(arguments.pairs))):
            corpus = Path(temporary_directory) / "corpus.tsv"
            with corpus.open("w", encoding="utf-8") as file:
                file.writelines(islice(generate_lines(arguments.shared / "data" / HANSARDS), pair_count))
            usage_before = resource.getrusage(resource.RUSAGE_CHILDREN)
            if arguments.through == "server":
                with run_server(Path(temporary_directory) / f"data-{run_index}") as server:
                    start_time = time.perf_counter()
                    server.create_aligned_project(corpus, "fr", "en")
                    seconds = time.perf_counter() - start_time
            else:
                seconds = time_process([*LEXLOOM_COMMAND, arguments.through, corpus]).wall_seconds
            if run_index:  # The first run only compiles the kernels.
                microseconds_per_pair.append(1e6 * seconds / pair_count)
                usage_after = resource.getrusage(resource.RUSAGE_CHILDREN)
                cpu_seconds = (
                    usage_after.ru_utime + usage_after.ru_stime - usage_before.ru_utime - usage_before.ru_stime
                )
                print_row(
                    pair_count,
                    seconds,
                    cpu_seconds,
                    usage_after.ru_maxrss // 1024,
                    microseconds_per_pair[-1],
                    f"{microseconds_per_pair[-1] / microseconds_per_pair[0]:.2f}",
                )


if __name__ == "__main__":
    main()
