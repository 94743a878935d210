"""Embedding similarity between each source word and each target word of a sentence pair.

As in SimAlign (Jalili Sabet et al. 2020) and awesome-align (Dou and Neubig 2021), words that translate each other have
similar contextual embeddings.
"""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
import platformdirs
from numpy.typing import NDArray

from lexloom.alignment.corpus import Corpus
from lexloom.common.progress import ProgressCallback
lazy from lexloom.alignment.encoder.transformer import SubwordEmbeddings, TransformerEncoder

CHANNEL_COUNT = 3
"""Per cell: the cosine similarity, the softmax over target words, and the softmax over source words."""
INVERSE_TEMPERATURE = 30
PAIRS_PER_BATCH = 256
_STORAGE_DTYPE = np.dtype("<f2")
_SELECT_SQL = "SELECT planes FROM pairs WHERE digest = ?"
_CACHE_FILE_NAME = "similarities-1.sqlite"


class SimilarityCache:
    """The similarities of a corpus's pairs, cached on disk by token sequence so that each pair is encoded once."""

    def __init__(
        self, corpus: Corpus, encoder: str, cache_directory: Path | None = None, threads: int | None = None
    ) -> None:
        self.corpus, self.encoder, self.threads = corpus, encoder, threads
        self.cache_path = (cache_directory or platformdirs.user_cache_path("lexloom") / "encoder") / _CACHE_FILE_NAME
        self.encoder_fingerprint = _compute_encoder_fingerprint(encoder)
        self._transformer: TransformerEncoder | None = None

    def compute_missing(self, pair_indices: Sequence[int], progress: ProgressCallback) -> None:
        """Encode the pairs of `pair_indices` that are not cached in either direction."""
        self.cache_path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._open_database() as connection:
            connection.execute("CREATE TABLE IF NOT EXISTS pairs (digest BLOB PRIMARY KEY, planes BLOB NOT NULL)")
            missing = list(
                {
                    self._hash_pair(pair_index): pair_index
                    for pair_index in pair_indices
                    if self._query_pair(connection, pair_index) is None
                }.items()
            )
            for batch_start in range(0, len(missing), PAIRS_PER_BATCH):
                digests, batch = zip(*missing[batch_start : batch_start + PAIRS_PER_BATCH], strict=True)
                embeddings = self._load_transformer(progress).encode_sentences(
                    [words for pair_index in batch for words in self._get_pair_tokens(pair_index)]
                )
                blobs = [
                    channels.astype(_STORAGE_DTYPE).tobytes()
                    for channels in map(compute_similarities, embeddings[::2], embeddings[1::2], strict=True)
                ]
                with connection:
                    connection.executemany(
                        "INSERT OR IGNORE INTO pairs VALUES (?, ?)", zip(digests, blobs, strict=True)
                    )
                progress("Comparing meanings with the encoder", (batch_start + len(batch)) / len(missing))

    def load_similarities(self, pair_indices: Sequence[int]) -> list[NDArray[np.float32]]:
        """Return an array per pair, indexed by source word, target word and channel. The pairs must be cached."""
        with self._open_database() as connection:
            return [np.asarray(self._query_pair(connection, pair_index), np.float32) for pair_index in pair_indices]

    def _query_pair(self, connection: sqlite3.Connection, pair_index: int) -> NDArray[np.float16] | None:
        source_length, target_length = self.corpus.source.lengths[pair_index], self.corpus.target.lengths[pair_index]
        if row := connection.execute(_SELECT_SQL, [self._hash_pair(pair_index)]).fetchone():
            return np.frombuffer(row[0], _STORAGE_DTYPE).reshape(source_length, target_length, CHANNEL_COUNT)
        if row := connection.execute(_SELECT_SQL, [self._hash_pair(pair_index, swapped=True)]).fetchone():
            return (
                np.frombuffer(row[0], _STORAGE_DTYPE)
                .reshape(target_length, source_length, CHANNEL_COUNT)
                .swapaxes(0, 1)[..., [0, 2, 1]]
            )
        return None

    def _get_pair_tokens(self, pair_index: int) -> list[list[str]]:
        return [self.corpus.source.get_surface_tokens(pair_index), self.corpus.target.get_surface_tokens(pair_index)]

    def _hash_pair(self, pair_index: int, swapped: bool = False) -> bytes:
        key = json.dumps([self.encoder_fingerprint, *self._get_pair_tokens(pair_index)[:: -1 if swapped else 1]])
        return hashlib.blake2b(key.encode(), digest_size=16).digest()

    def _open_database(self) -> closing[sqlite3.Connection]:
        return closing(sqlite3.connect(self.cache_path, timeout=60))

    def _load_transformer(self, progress: ProgressCallback) -> TransformerEncoder:
        if self._transformer is None:
            progress("Loading the encoder, and downloading it if this is its first use", 0)
            self._transformer = TransformerEncoder(self.encoder, self.threads)
        return self._transformer


def compute_similarities(source: SubwordEmbeddings, target: SubwordEmbeddings) -> NDArray[np.float32]:
    """Return the channels of one pair. The softmax is over subwords, and is max-pooled to words."""
    source_subwords, target_subwords = _normalize_vectors(source.vectors), _normalize_vectors(target.vectors)
    source_words = _normalize_vectors(np.add.reduceat(source_subwords, source.word_starts))
    target_words = _normalize_vectors(np.add.reduceat(target_subwords, target.word_starts))
    weights = np.exp(INVERSE_TEMPERATURE * (source_subwords @ target_subwords.T - 1))
    probabilities = np.stack([weights / weights.sum(axis, keepdims=True) for axis in (1, 0)], axis=-1)
    max_probabilities = np.maximum.reduceat(
        np.maximum.reduceat(probabilities, source.word_starts), target.word_starts, axis=1
    )
    return np.dstack([source_words @ target_words.T, max_probabilities])


def _normalize_vectors(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _compute_encoder_fingerprint(encoder: str) -> str:
    """A local model's fingerprint includes its latest modification time, because it may be fine-tuned in place."""
    model_directory = Path(encoder)
    if not model_directory.is_dir():
        return encoder
    return (
        f"{model_directory.resolve()} {max((file.stat().st_mtime_ns for file in model_directory.iterdir()), default=0)}"
    )
