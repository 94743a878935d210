"""Three-way merge of an edit of a pair with the changes that were saved since its base version."""

from dataclasses import replace
from itertools import pairwise
from typing import Literal, NamedTuple

from lexloom.common.sides import Side
from lexloom.services.review.link_remapping import map_endpoints, remap_links, replace_sentence_text
from lexloom.services.review.pair_state import LinkAnnotation, LinkEndpoints, PairState, TokenizedSentence
from lexloom.services.review.text_merging import merge_texts

type _Decisions = dict[LinkEndpoints, LinkAnnotation]


class MergeConflict(NamedTuple):
    field: Literal["source", "target", "link", "note", "approval"]
    words: tuple[str, ...] = ()
    """The linked or NULL-aligned words, if `field` is "link"."""


class PairMerge(NamedTuple):
    state: PairState
    conflicts: list[MergeConflict]


def merge_pair_states(base: PairState, ours: PairState, theirs: PairState, *, prefer_ours: bool) -> PairMerge:
    """Combine the changes from `base` to `ours` and to `theirs`. `prefer_ours` decides only the conflicts."""
    conflicts: list[MergeConflict] = []
    preferred, other = (ours, theirs) if prefer_ours else (theirs, ours)

    def merge_side(side: Side) -> TokenizedSentence:
        sentence, has_conflict = _merge_sentences(*(getattr(state, side) for state in (base, preferred, other)))
        merged = replace(ours, source=sentence) if side == "source" else replace(ours, target=sentence)
        if _drops_new_decision(base, ours, merged):
            sentence, has_conflict = getattr(ours, side) if prefer_ours else sentence, True
        if has_conflict:
            conflicts.append(MergeConflict(side))
        return sentence

    source, target = merge_side("source"), merge_side("target")
    remapped_base, remapped_ours, remapped_theirs = (
        remap_links(state, source, target) for state in (base, ours, theirs)
    )
    remapped_edits = (remapped_ours, remapped_theirs) if prefer_ours else (remapped_theirs, remapped_ours)
    decisions, conflicting_endpoints = _merge_decisions(*map(_get_decisions, (remapped_base, *remapped_edits)))
    for i, j in conflicting_endpoints:
        words = (sentence.words[index] for sentence, index in ((source, i), (target, j)) if index is not None)
        conflicts.append(MergeConflict("link", tuple(words)))
    note, has_note_conflict = merge_texts(base.note, preferred.note, other.note)
    if has_note_conflict:
        conflicts.append(MergeConflict("note"))

    merged = PairState(
        source,
        target,
        flagged=(theirs if ours.flagged == base.flagged else ours).flagged,
        note=note,
        excluded=(theirs if ours.excluded == base.excluded else ours).excluded,
    ).with_annotations(decisions.values())
    approval = (remapped_theirs if ours.approval == base.approval else remapped_ours).approval
    # An approval covers only the text and links that its author saw.
    if ours.approval == "person" != base.approval and _get_reviewed_content(merged) != _get_reviewed_content(ours):
        conflicts.append(MergeConflict("approval"))
        approval = "person" if prefer_ours else remapped_theirs.approval
    if approval == "bulk" and merged.annotations != remapped_theirs.annotations:
        approval = None
    if approval:
        return PairMerge(merged.with_approval(approval), conflicts)
    machine_links = [
        annotation
        for annotation in remapped_theirs.annotations
        if annotation.by == "machine" and decisions.keys().isdisjoint(annotation.null_endpoints)
    ]
    return PairMerge(merged.with_annotations([*machine_links, *decisions.values()]), conflicts)


def _merge_sentences(
    base: TokenizedSentence, preferred: TokenizedSentence, other: TokenizedSentence
) -> tuple[TokenizedSentence, bool]:
    if other in (base, preferred):
        return preferred, False
    if preferred == base:
        return other, False
    text, has_conflict = merge_texts(base.text, preferred.text, other.text)
    base_spans, preferred_spans, other_spans = (
        set(replace_sentence_text(sentence, text).spans) for sentence in (base, preferred, other)
    )
    spans = sorted((preferred_spans & other_spans) | ((preferred_spans | other_spans) - base_spans))
    if all(end <= next_start for (_, end), (next_start, _) in pairwise(spans)):
        return base.with_text(text, spans), has_conflict
    new_spans = preferred_spans - base_spans
    other_spans = {span for span in spans if not any(span[0] < end and start < span[1] for start, end in new_spans)}
    # A dropped span of `other` can extend beyond the preferred ones, whose neighbours then cover the rest.
    remainder = {span for span in preferred_spans if not any(span[0] < e and s < span[1] for s, e in other_spans)}
    return base.with_text(text, sorted(other_spans | remainder)), True


def _get_decisions(state: PairState) -> _Decisions:
    return {annotation.endpoints: annotation for annotation in state.annotations if annotation.by != "machine"}


def _get_reviewed_content(state: PairState) -> tuple:
    return state.source, state.target, state.gold


def _drops_new_decision(base: PairState, ours: PairState, retokenized: PairState) -> bool:
    """Whether `ours` links a token that `retokenized` lacks. Confirming a machine link does not count."""
    base_links = {link.endpoints for link in remap_links(base, ours.source, ours.target).annotations if link.is_link}
    added = {endpoints for endpoints, link in _get_decisions(ours).items() if link.is_link} - base_links
    return bool(added - {endpoints for endpoints, _, _ in map_endpoints(added, ours, retokenized)})


def _merge_decisions(base: _Decisions, preferred: _Decisions, other: _Decisions) -> tuple[_Decisions, list]:
    """Return the merged decisions and the endpoints that conflict."""
    merged, conflicts = {}, set()
    for endpoints in {*preferred, *other}:
        original, first, second = (decisions.get(endpoints) for decisions in (base, preferred, other))
        if original not in (first, second) and (first and first.kind) != (second and second.kind):
            conflicts.add(endpoints)
        if annotation := second if first == original else first:
            merged[endpoints] = annotation
    for link in [annotation for annotation in merged.values() if annotation.is_link]:
        for null_endpoints in merged.keys() & link.null_endpoints:
            conflicts.add(null_endpoints)
            merged.pop(link.endpoints if null_endpoints in preferred else null_endpoints, None)
    return merged, sorted(conflicts, key=lambda endpoints: [-1 if end is None else end for end in endpoints])
