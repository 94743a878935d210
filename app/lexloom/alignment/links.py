"""Word alignment links. A link is always (source position, target position), 0-based."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import cast

import numpy as np
from numpy.typing import NDArray

Link = tuple[int, int]

LINK_DTYPE = np.dtype([("source", "<u2"), ("target", "<u2"), ("confidence", "<f4")])
"""One predicted link. This is also the storage format."""


@dataclass(frozen=True)
class GoldLinks:
    """The manual links of one pair. `possible` is disjoint from `sure`."""

    sure: frozenset[Link]
    possible: frozenset[Link] = frozenset()

    def swap_sides(self) -> GoldLinks:
        return GoldLinks(*(frozenset((j, i) for i, j in links) for links in (self.sure, self.possible)))


@dataclass(frozen=True)
class Alignment:
    """The links of a whole corpus. Pair n has `links[offsets[n]:offsets[n + 1]]`, sorted by position."""

    links: NDArray[np.void]
    offsets: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def get_pair_links(self, pair_index: int) -> list[Link]:
        return [(i, j) for i, j, _ in self.links[self.offsets[pair_index] : self.offsets[pair_index + 1]].tolist()]

    def expand_pair_indices(self) -> NDArray[np.int64]:
        """Return the pair index of every link."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def swap_sides(self) -> Alignment:
        links = self.links[np.lexsort((self.links["source"], self.links["target"], self.expand_pair_indices()))]
        links["source"], links["target"] = links["target"].copy(), links["source"].copy()
        return Alignment(links, self.offsets)

    def iter_packed_links(self) -> Iterator[bytes]:
        """Yield each pair's links in the storage format."""
        data = self.links.tobytes()
        return (data[start:end] for start, end in pairwise((self.offsets * LINK_DTYPE.itemsize).tolist()))

    @staticmethod
    def from_packed(packed_pairs: Sequence[bytes]) -> Alignment:
        offsets = np.cumsum([0, *map(len, packed_pairs)], dtype=np.int64) // LINK_DTYPE.itemsize
        return Alignment(np.frombuffer(bytearray().join(packed_pairs), LINK_DTYPE), offsets)


def pack_links(links: Sequence[Link] | frozenset[Link]) -> bytes:
    """Serialize `links` to the storage format, with confidence 1."""
    return np.array([(i, j, 1.0) for i, j in sorted(links)], LINK_DTYPE).tobytes()


def unpack_links(packed: bytes) -> list[tuple[int, int, float]]:
    """Deserialize stored links to (source position, target position, confidence)."""
    return cast(list[tuple[int, int, float]], np.frombuffer(packed, LINK_DTYPE).tolist())
