"""Remap links after a change of text or of token boundaries."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import pairwise, product
from typing import NamedTuple

from rapidfuzz.distance import LCSseq, Levenshtein

from lexloom.common.limits import MAX_LINKS, check_count
from lexloom.services.review.pair_state import LinkAnnotation, LinkEndpoints, PairState, TokenizedSentence
from lexloom.text.tokenizer import Span, is_word

_MAX_MAPPED_TOKENS = 3
"""A token replaced by more tokens than this maps only to the one at its proportional index."""
_MAX_DIFF_STEPS = 2_000_000
_MAX_WORD_COMPARISONS = 50_000


class TokenMapping(NamedTuple):
    """The indexes of the new tokens that replace one old token."""

    indexes: Sequence[int | None]
    is_modified: bool


def remap_links(state: PairState, source: TokenizedSentence, target: TokenizedSentence) -> PairState:
    """Preserve the links of unchanged tokens. Move those of changed tokens and set their `check` flag."""
    if (source, target) == (state.source, state.target):
        return state
    source_mapping, target_mapping = _map_tokens(state.source, source), _map_tokens(state.target, target)
    link_count = sum(
        len(source_mapping[annotation.source].indexes) * len(target_mapping[annotation.target].indexes)
        for annotation in state.annotations
    )
    if link_count > len(state.annotations):
        check_count("The edited pair", link_count, "links", MAX_LINKS)
    annotations = []
    # The last annotation wins, so on joined tokens a link overrides a rejection, and a manual one the machine's.
    for annotation in sorted(
        state.sorted_annotations, key=lambda annotation: (annotation.kind != "rejected", annotation.by != "machine")
    ):
        sources, targets = source_mapping[annotation.source], target_mapping[annotation.target]
        check = annotation.kind != "rejected" and (annotation.check or sources.is_modified or targets.is_modified)
        annotations += [
            annotation._replace(source=i, target=j, check=check) for i, j in product(sources.indexes, targets.indexes)
        ]
    needs_review = (
        any(annotation.check for annotation in annotations)
        or _has_new_words(source, source_mapping)
        or _has_new_words(target, target_mapping)
    )
    approval = None if needs_review else state.approval
    return replace(state, source=source, target=target, approval=approval).with_annotations(
        drop_conflicting_null_links(annotations)
    )


def map_endpoints(
    links: Iterable[LinkEndpoints], old: PairState, new: PairState
) -> Iterator[tuple[LinkEndpoints, LinkEndpoints, bool]]:
    """Yield each link's endpoints in `old`, its endpoints in `new`, and whether one of its tokens differs."""
    source_mapping, target_mapping = _map_tokens(old.source, new.source), _map_tokens(old.target, new.target)
    for i, j in links:
        sources, targets = source_mapping[i], target_mapping[j]
        for endpoints in product(sources.indexes, targets.indexes):
            yield (i, j), endpoints, sources.is_modified or targets.is_modified


def replace_sentence_text(old: TokenizedSentence, text: str) -> TokenizedSentence:
    """Return a sentence with `text`, preserving the manual splits and joins that the edit does not affect."""
    if text == old.text:
        return old
    new = old.with_text(text)
    if old.custom_spans is None:
        return new
    default_split = old.with_text(old.text)
    mappings, spans = _map_tokens(default_split, new), set(new.spans)
    for words, parts in _find_custom_regions(default_split.spans, old.spans):
        new_spans = [
            new.spans[new_index] for word in words for new_index in mappings[word].indexes if new_index is not None
        ]
        if not new_spans:
            continue
        start, end = min(new_spans)[0], max(new_spans)[1]
        spans -= {span for span in spans if span[0] < end and start < span[1]}
        spans |= _remap_custom_spans(old.text, parts, text, (start, end))
    return old.with_text(text, sorted(spans))


def _find_custom_regions(default_spans: list[Span], custom_spans: list[Span]) -> list[tuple[list[int], list[Span]]]:
    """Return each region where the spans differ, as its default token indexes and its custom spans."""
    regions: list[tuple[list[int], list[Span]]] = []
    region_end, indexes = 0, {span: index for index, span in enumerate(default_spans)}
    for span in sorted(set(default_spans) ^ set(custom_spans)):
        if span[0] >= region_end:
            regions.append(([], []))
        if span in indexes:
            regions[-1][0].append(indexes[span])
        else:
            regions[-1][1].append(span)
        region_end = max(region_end, span[1])
    return [(words, parts) for words, parts in regions if parts]


def _remap_custom_spans(old_text: str, parts: list[Span], text: str, region: Span) -> set[Span]:
    first = parts[0][0]
    new_offsets = _map_character_offsets(old_text[first : parts[-1][1]], text[region[0] : region[1]])
    boundaries = [region[0], *(region[0] + new_offsets[start - first] for start, _ in parts[1:]), region[1]]
    segments = ((start, text[start:end]) for start, end in pairwise(boundaries))
    return {
        (start + len(segment) - len(segment.lstrip()), start + len(segment.rstrip()))
        for start, segment in segments
        if segment.strip()
    }


def _map_character_offsets(old: str, new: str) -> list[int]:
    """Map each offset in `old` to its offset in `new`. A deleted character maps to its successor."""
    offsets = []
    for edit in Levenshtein.opcodes(old, new):
        offsets += [min(edit.dest_start + step, edit.dest_end) for step in range(edit.src_end - edit.src_start)]
    return offsets


def _map_tokens(old: TokenizedSentence, new: TokenizedSentence) -> dict[int | None, TokenMapping]:
    mappings: dict[int | None, TokenMapping] = {None: TokenMapping([None], False)}
    if old == new:
        return mappings | {index: TokenMapping([index], False) for index in range(len(old.spans))}
    if old.text == new.text:
        for index, (start, end) in enumerate(old.spans):
            overlapping = new.find_overlapping_tokens(start, end)
            mappings[index] = TokenMapping(
                overlapping, [new.spans[new_index] for new_index in overlapping] != [(start, end)]
            )
        return mappings
    blocks = _compute_diff_opcodes(old.keys, new.keys)
    inserted: defaultdict[str, deque[int]] = defaultdict(deque)
    for tag, _, _, new_start, new_end in blocks:
        if tag == "insert":
            for inserted_index in range(new_start, new_end):
                inserted[new.keys[inserted_index]].append(inserted_index)
    # A replaced word is compared with the new words within `radius` of its proportional index.
    radius = max(1, _MAX_WORD_COMPARISONS // (2 * len(old.keys) + 1))
    for tag, start, end, new_start, new_end in blocks:
        for index in range(start, end):
            key = old.keys[index]
            if end - start == new_end - new_start:
                mappings[index] = TokenMapping([new_start + index - start], tag != "equal")
            elif inserted.get(key):
                mappings[index] = TokenMapping([inserted[key].popleft()], True)
            else:
                center = new_start + (new_end - new_start) * (index - start) // (end - start)
                window = range(max(new_start, center - radius), min(new_end, center + radius + 1))
                same_class = [new_index for new_index in window if is_word(new.keys[new_index]) == is_word(key)]
                similar = [new_index for new_index in same_class if _is_similar(key, new.keys[new_index])] or same_class
                if len(similar) > _MAX_MAPPED_TOKENS or (similar is same_class and end - start > 1):
                    if len(window) == new_end - new_start:
                        similar = similar[len(similar) * (index - start) // (end - start) :][:1]
                    elif similar:
                        similar = [similar[min(bisect_left(similar, center), len(similar) - 1)]]
                mappings[index] = TokenMapping(similar, True)
    return mappings


def _compute_diff_opcodes(old: list[str], new: list[str]) -> Sequence[tuple[str, int, int, int, int]]:
    """Opcodes as from difflib, which keeps phrases together but takes cubic time on repetitive text.

    Where its worst case exceeds `_MAX_DIFF_STEPS`, they come from the bit-parallel longest common subsequence.
    """
    new_counts = Counter(new)
    if sum(1 + new_counts[key] for key in old) * min(len(old), len(new)) <= _MAX_DIFF_STEPS:
        return SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    key_ids = {key: key_id for key_id, key in enumerate(new_counts, 1)}
    edits = LCSseq.editops([key_ids.get(key, 0) for key in old], [key_ids[key] for key in new])
    opcodes, old_end, new_end = [], 0, 0
    for block in edits.as_matching_blocks():
        if (block.a, block.b) != (old_end, new_end):
            tag = "insert" if block.a == old_end else "delete" if block.b == new_end else "replace"
            opcodes.append((tag, old_end, block.a, new_end, block.b))
        old_end, new_end = block.a + block.size, block.b + block.size
        opcodes.append(("equal", block.a, old_end, block.b, new_end))
    return opcodes


def _has_new_words(sentence: TokenizedSentence, mappings: dict[int | None, TokenMapping]) -> bool:
    mapped_indexes = {index for mapping in mappings.values() for index in mapping.indexes}
    return any(is_word(word) for index, word in enumerate(sentence.words) if index not in mapped_indexes)


def _is_similar(key: str, other_key: str) -> bool:
    return (
        key in other_key
        or other_key in key
        or Levenshtein.normalized_similarity(key, other_key, score_cutoff=0.4) >= 0.5
    )


def drop_conflicting_null_links(annotations: list[LinkAnnotation]) -> list[LinkAnnotation]:
    """Drop the NULL alignment of any token that has a link."""
    linked = {endpoints for annotation in annotations if annotation.is_link for endpoints in annotation.null_endpoints}
    return [annotation for annotation in annotations if annotation.endpoints not in linked]
