"""Tokenize many sentences and join the tokens again, for the search index or an alignment file."""

from collections.abc import Callable, Iterable

from lexloom.text.profile import BASIC_PROFILE, LanguageProfile
from lexloom.text.tokenizer import CHUNK_SEPARATOR, Chunk, split_chunks, tokenize_chunks

_MAX_CACHED_CHUNKS = 300_000


class BatchTokenizer:
    """Calls `join_tokens` on the tokens of each distinct chunk, and caches the result."""

    def __init__(self, join_tokens: Callable[[Iterable[str]], str], profile: LanguageProfile = BASIC_PROFILE) -> None:
        self._join_tokens, self._profile = join_tokens, profile
        self._cache: dict[Chunk, str] = {}

    def tokenize_sentences(self, sentences: Iterable[str]) -> list[str]:
        if len(self._cache) > _MAX_CACHED_CHUNKS:
            self._cache.clear()
        sentence_chunks = [split_chunks(sentence, self._profile) for sentence in sentences]
        uncached_chunks = list(set[Chunk]().union(*sentence_chunks).difference(self._cache))
        tokens = iter(tokenize_chunks([chunk for chunk in uncached_chunks if isinstance(chunk, str)], self._profile))
        self._cache.update(
            (chunk, self._join_tokens(iter(tokens.__next__, CHUNK_SEPARATOR) if isinstance(chunk, str) else chunk))
            for chunk in uncached_chunks
        )
        return [" ".join(filter(None, map(self._cache.__getitem__, sentence))) for sentence in sentence_chunks]
