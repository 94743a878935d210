"""Three-way merge of two edits of one text, token by token."""

from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from lexloom.text.tokenizer import find_token_spans


class _Hunk(NamedTuple):
    """Replaces the base chunks from `start` to `end`."""

    start: int
    end: int
    chunks: list[str]
    is_preferred: bool


def merge_texts(base: str, preferred: str, other: str) -> tuple[str, bool]:
    """Return the text with both edits, and whether they collide. Where they do, `preferred` wins."""
    if other in (base, preferred):
        return preferred, False
    if preferred == base:
        return other, False
    base_chunks = _split_chunks(base)
    hunks = sorted(_list_hunks(base_chunks, preferred, True) + _list_hunks(base_chunks, other, False))
    regions: list[tuple[int, int, list[_Hunk]]] = []
    for hunk in hunks:
        if regions and hunk.start <= regions[-1][1]:
            start, end, members = regions.pop()
            regions.append((start, max(end, hunk.end), [*members, hunk]))
        else:
            regions.append((hunk.start, hunk.end, [hunk]))
    merged, has_conflict = list(base_chunks), False
    for start, end, members in reversed(regions):
        texts = [
            _apply_hunks(base_chunks, start, end, own_hunks)
            for is_preferred in (True, False)
            if (own_hunks := [hunk for hunk in members if hunk.is_preferred == is_preferred])
        ]
        merged[start:end] = texts[:1]
        has_conflict |= texts[0] != texts[-1]
    return "".join(merged), has_conflict


def _split_chunks(text: str) -> list[str]:
    """Split into tokens and the gaps between them."""
    offsets = sorted({0, len(text), *(offset for span in find_token_spans(text) for offset in span)})
    return [text[start:end] for start, end in pairwise(offsets)]


def _list_hunks(base_chunks: list[str], text: str, is_preferred: bool) -> list[_Hunk]:
    chunks = _split_chunks(text)
    return [
        _Hunk(edit.src_start, edit.src_end, chunks[edit.dest_start : edit.dest_end], is_preferred)
        for edit in Levenshtein.opcodes(base_chunks, chunks)
        if edit.tag != "equal"
    ]


def _apply_hunks(base_chunks: list[str], start: int, end: int, hunks: list[_Hunk]) -> str:
    chunks = base_chunks[start:end]
    for hunk in reversed(hunks):
        chunks[hunk.start - start : hunk.end - start] = hunk.chunks
    return "".join(chunks)
