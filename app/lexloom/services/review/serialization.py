"""The stored form of a pair's links. It refers to character spans, so it is independent of the tokenizer.

`groups` are manual links: each source span of a group links to each target span, and an empty side is a
NULL alignment. `proposed` are the machine links that the annotator saw.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from lexloom.common.sides import SIDES
from lexloom.services.review.pair_state import LinkAnnotation, LinkEndpoints, PairState, TokenizedSentence
from lexloom.text.profile import ProfilePair
from lexloom.text.tokenizer import is_word


def serialize_links(state: PairState) -> dict[str, Any]:
    def list_spans(sentence: TokenizedSentence, indexes: Iterable[int | None]) -> list[list[int]]:
        return [list(sentence.spans[index]) for index in indexes if index is not None]

    targets_by_source, proposed = defaultdict(list), []
    for annotation in state.sorted_annotations:
        if annotation.by != "machine":
            targets_by_source[
                annotation.source, annotation.target is None, annotation.kind, annotation.by, annotation.check
            ].append(annotation.target)
        if annotation.confidence is not None:
            endpoint_spans = list_spans(state.source, [annotation.source]) + list_spans(
                state.target, [annotation.target]
            )
            proposed.append([*endpoint_spans, annotation.confidence, annotation.check])
    sources_by_group = defaultdict(list)
    for (source, _, kind, by, check), targets in targets_by_source.items():
        sources_by_group[tuple(targets), source is None, kind, by, check].append(source)
    groups = [
        {
            "source": list_spans(state.source, sources),
            "target": list_spans(state.target, targets),
            "kind": kind,
            "by": by,
        }
        | ({"check": True} if check else {})
        for (targets, _, kind, by, check), sources in sources_by_group.items()
    ]
    return {"groups": groups, "proposed": proposed}


def deserialize_links(
    links: dict[str, Any], source: TokenizedSentence, target: TokenizedSentence
) -> frozenset[LinkAnnotation]:
    """Convert stored links to annotations on the tokens that their spans overlap."""
    annotations: dict[LinkEndpoints, LinkAnnotation] = {}
    for source_span, target_span, confidence, check in links["proposed"]:
        for i, j in product(_find_token_indexes(source, [source_span]), _find_token_indexes(target, [target_span])):
            annotations[i, j] = LinkAnnotation(i, j, "sure", "machine", confidence, check)
    for group in sorted(links["groups"], key=lambda group: group["kind"] != "rejected"):
        for i, j in _list_group_endpoints(group, source, target):
            confidence = annotations[i, j].confidence if (i, j) in annotations else None
            annotations[i, j] = LinkAnnotation(i, j, group["kind"], group["by"], confidence, "check" in group)
    # If a profile has joined two tokens, a link of one overrides a rejection or a NULL alignment of the other.
    for group in links["groups"]:
        sentence = target if group["target"] else source
        if not (group["source"] and group["target"]) and not all(
            tuple(span) in sentence.spans for span in group["source"] + group["target"]
        ):
            for link in [annotation for annotation in annotations.values() if annotation.is_link]:
                for endpoints in set(link.null_endpoints).intersection(_list_group_endpoints(group, source, target)):
                    annotations.pop(endpoints, None)
    return frozenset(annotations.values())


def find_overridden_groups(
    links: dict[str, Any], source: TokenizedSentence, target: TokenizedSentence
) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    """Return each pair of a stored link group and a rejection or NULL alignment of a word that it overrides."""
    link_groups: dict[LinkEndpoints, dict[str, Any]] = {}
    negative_groups = []
    for group in links["groups"]:
        if group["kind"] == "rejected" or not (group["source"] and group["target"]):
            negative_groups.append(group)
        else:
            for i, j in _list_group_endpoints(group, source, target):
                link_groups |= dict.fromkeys([(i, j), (i, None), (None, j)], group)
    overridden = []
    for group in negative_groups:
        for source_spans, target_spans in product(
            *(_split_word_spans(group[side], sentence) for side, sentence in zip(SIDES, (source, target), strict=True))
        ):
            part = group | {"source": source_spans, "target": target_spans}
            all_endpoints = _list_group_endpoints(part, source, target)
            if endpoints := next((endpoints for endpoints in all_endpoints if endpoints in link_groups), None):
                overridden.append((link_groups[endpoints], part))
    return overridden


def _split_word_spans(spans: list[list[int]], sentence: TokenizedSentence) -> list[list[list[int]]]:
    """Return each span of a word as a list of its own. An empty side stays one empty list."""
    return [[span] for span in spans if is_word(sentence.text[span[0] : span[1]])] if spans else [[]]


def _list_group_endpoints(
    group: dict[str, Any], source: TokenizedSentence, target: TokenizedSentence
) -> list[LinkEndpoints]:
    return list(product(_find_token_indexes(source, group["source"]), _find_token_indexes(target, group["target"])))


def serialize_state(state: PairState) -> dict[str, Any]:
    """Serialize `state` for a PairVersion."""
    return {
        "source": state.source.text,
        "target": state.target.text,
        "source_spans": state.source.custom_spans,
        "target_spans": state.target.custom_spans,
        "links": serialize_links(state),
        "approval": state.approval,
        "flagged": state.flagged,
        "note": state.note,
        "excluded": state.excluded,
    }


def deserialize_state(
    stored: dict[str, Any], profiles: ProfilePair, tokenized: Sequence[TokenizedSentence] = ()
) -> PairState:
    """A sentence that equals one of `tokenized` reuses its tokens."""
    sentences = (
        TokenizedSentence(stored[side], profile, stored[f"{side}_spans"])
        for side, profile in zip(SIDES, profiles, strict=True)
    )
    source, target = (
        next((other for other in tokenized if other == item and other.profile is item.profile), item)
        for item in sentences
    )
    annotations = deserialize_links(stored["links"], source, target)
    return PairState(
        source, target, annotations, stored["approval"], stored["flagged"], stored["note"], stored["excluded"]
    )


def _find_token_indexes(sentence: TokenizedSentence, spans: list[list[int]]) -> Sequence[int | None]:
    return [index for span in spans for index in sentence.find_overlapping_tokens(*span)] if spans else [None]
