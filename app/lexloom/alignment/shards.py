"""The trainable pairs, partitioned into shards for threads or cluster workers.

The partition depends only on the corpus and results are returned in order, so sums do not depend on the thread count.
"""

import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import platformdirs
from numpy.typing import NDArray

from lexloom.alignment.cell_index import TokenArrays, WordPairs, build_cell_index, find_word_pairs
from lexloom.alignment.corpus import Corpus, CorpusSide
from lexloom.alignment.dask_cluster import DaskCluster, open_cluster
from lexloom.alignment.links import LINK_DTYPE, Alignment
from lexloom.alignment.settings import AlignSettings
from lexloom.numeric.grouping import compute_offsets, partition_by_size
from lexloom.numeric.kernel import inline_kernel, iter_parallel, lean_kernel

MAX_IN_MEMORY_CELLS = 1 << 26
"""Four bytes per cell. A larger index is built in blocks of this size and spilled to disk."""
CELLS_PER_SHARD = 1 << 18
MIN_SHARD_COUNT = 4


class Shard(NamedTuple):
    """Cell (i, j) of the shard's sentence n is `cells[cell_offsets[n] + i * target length + j]`."""

    text: TokenArrays
    pair_indices: NDArray[np.int64]
    """The corpus index of each sentence pair."""
    cell_offsets: NDArray[np.int64]
    cells: NDArray[np.uint32]


class ShardLinks(NamedTuple):
    """A shard's links, sorted by position within each sentence."""

    link_counts: NDArray[np.int64]
    """The number of links per sentence pair."""
    links: NDArray[np.void]


@dataclass(frozen=True)
class ShardedCorpus:
    """A corpus indexed for training. Create it with `open_shards`."""

    corpus: Corpus
    text: TokenArrays
    """The trainable pairs only."""
    word_pairs: WordPairs
    loaders: list[Callable[[], Shard]]
    threads: int | None
    cluster: DaskCluster | None

    def map_shards[Result](
        self,
        function: Callable[..., Result],
        model: object,
        compute_extra_argument: Callable[[Shard], object] | None = None,
    ) -> Iterator[Result]:
        """Yield `function(shard, model)` per shard, in order. `function` is module-level and mutates neither argument.

        If given, `compute_extra_argument(shard)` runs locally and its result is passed as a third argument.
        """
        if self.cluster:
            return self.cluster.map_shards(function, model, compute_extra_argument)

        def run_shard(load_shard: Callable[[], Shard]) -> Result:
            shard = load_shard()
            return (
                function(shard, model, compute_extra_argument(shard))
                if compute_extra_argument
                else function(shard, model)
            )

        return iter_parallel(run_shard, self.loaders, self.threads)

    def build_shard(self, pair_indices: NDArray[np.int64]) -> Shard:
        """Build a shard from the trainable pairs at `pair_indices`."""
        sides = (self.corpus.source, self.corpus.target)
        source, target = (
            np.concatenate([side.get_word_ids(pair_index) for pair_index in pair_indices.tolist()]) for side in sides
        )
        text = TokenArrays(
            source,
            compute_offsets(sides[0].lengths[pair_indices]),
            target,
            compute_offsets(sides[1].lengths[pair_indices]),
        )
        cells = build_cell_index(text, self.word_pairs, len(sides[1].words), self.threads)
        return Shard(text, pair_indices, text.compute_cell_offsets(), cells)

    def merge_links(self, shard_results: Iterable[ShardLinks]) -> Alignment:
        """Merge the links of all shards. Untrainable pairs get no links."""
        all_results = [ShardLinks(np.empty(0, np.int64), np.empty(0, LINK_DTYPE)), *shard_results]
        link_counts = np.zeros(len(self.corpus), np.int64)
        link_counts[self.corpus.trainable] = np.concatenate([shard_links.link_counts for shard_links in all_results])
        return Alignment(
            np.concatenate([shard_links.links for shard_links in all_results]), compute_offsets(link_counts)
        )


@contextmanager
def open_shards(
    corpus: Corpus, settings: AlignSettings, extend_word_pairs: Callable[[WordPairs], WordPairs] | None = None
) -> Iterator[ShardedCorpus]:
    """Index and shard `corpus`. `extend_word_pairs` may add word pairs. Spilled data is deleted on exit."""
    text = TokenArrays(
        *_select_trainable(corpus.source, corpus.trainable), *_select_trainable(corpus.target, corpus.trainable)
    )
    target_vocabulary_size = len(corpus.target.words)
    word_pairs = find_word_pairs(text, len(corpus.source.words), target_vocabulary_size, settings.threads)
    if extend_word_pairs:
        word_pairs = extend_word_pairs(word_pairs)
    pair_indices, cell_offsets = np.flatnonzero(corpus.trainable), text.compute_cell_offsets()
    ranges = partition_by_size(cell_offsets, max(MIN_SHARD_COUNT, int(cell_offsets[-1]) // CELLS_PER_SHARD))
    shards_per_block = MAX_IN_MEMORY_CELLS // CELLS_PER_SHARD
    loaders: list[Callable[[], Shard]] = []
    with ExitStack() as stack:
        spill_file = _SpillFile(stack) if len(ranges) > shards_per_block else None
        for block in (ranges[start : start + shards_per_block] for start in range(0, len(ranges), shards_per_block)):
            cells = build_cell_index(
                text.slice_pairs(block[0][0], block[-1][1]), word_pairs, target_vocabulary_size, settings.threads
            )
            for start_index, end_index in block:
                offsets = cell_offsets[start_index : end_index + 1] - cell_offsets[block[0][0]]
                shard = Shard(
                    text.slice_pairs(start_index, end_index),
                    pair_indices[start_index:end_index],
                    offsets - offsets[0],
                    cells[offsets[0] : offsets[-1]],
                )
                loaders.append(spill_file.write_shard(shard) if spill_file else shard._replace)
        cluster = stack.enter_context(open_cluster(settings.scheduler, loaders)) if settings.scheduler else None
        yield ShardedCorpus(corpus, text, word_pairs, loaders, settings.threads, cluster)


@inline_kernel
def get_sentence_lengths(shard: Shard, sentence_index: int) -> tuple[int, int]:
    """Return the source and target lengths of one sentence pair of `shard`."""
    source, target = shard.text.source_offsets, shard.text.target_offsets
    return source[sentence_index + 1] - source[sentence_index], target[sentence_index + 1] - target[sentence_index]


@lean_kernel
def add_counts(counts: NDArray[np.float32], indices: NDArray[np.uint32], increments: NDArray[np.float32]) -> None:
    """`counts[indices] += increments`, accumulating over repeated indices."""
    for entry in range(len(indices)):
        counts[indices[entry]] += increments[entry]


class _SpillFile:
    """Stores cells in an anonymous file, which the operating system deletes even if the process is killed."""

    def __init__(self, stack: ExitStack) -> None:
        # The system temporary directory is often memory-backed.
        cache_directory: Path = platformdirs.user_cache_path("lexloom", ensure_exists=True)
        self.file = stack.enter_context(tempfile.TemporaryFile(dir=cache_directory))  # noqa: SIM115
        self.lock = threading.Lock()

    def write_shard(self, shard: Shard) -> Callable[[], Shard]:
        start, size = self.file.tell(), len(shard.cells)
        self.file.write(shard.cells.data)
        shard_metadata = shard[:-1]

        def load_shard() -> Shard:
            cells = np.empty(size, np.uint32)
            with self.lock:
                self.file.seek(start)
                self.file.readinto(cells.data)
            return Shard(*shard_metadata, cells)

        return load_shard


def _select_trainable(side: CorpusSide, trainable: NDArray[np.bool_]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    if trainable.all():
        return side.tokens, side.offsets
    return side.tokens[np.repeat(trainable, side.lengths)], compute_offsets(side.lengths[trainable])
