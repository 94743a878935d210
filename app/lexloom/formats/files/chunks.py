"""Stream a file's bytes in chunks."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import batched
from typing import IO

from lexloom.common.limits import MEGABYTE

_FRAGMENTS_PER_CHUNK = 500


def read_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    """Yield all of `stream`, from offset 0."""
    stream.seek(0)
    yield from iter(partial(stream.read, MEGABYTE), b"")


def encode_chunks(fragments: Iterable[str]) -> Iterator[bytes]:
    """Batch `fragments`: the server dispatches each chunk to a thread, which costs more than writing a fragment."""
    return ("".join(batch).encode() for batch in batched(fragments, _FRAGMENTS_PER_CHUNK, strict=False))
