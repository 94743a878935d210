"""The immutable state of one pair: its tokens, link annotations and review flags."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

from lexloom.alignment.links import GoldLinks, Link, unpack_links
from lexloom.services.corpus.pairs import get_token_spans
from lexloom.storage.tables.reviews import ReviewStatus
from lexloom.text.keys import to_word_key
from lexloom.text.profile import LanguageProfile
from lexloom.text.tokenizer import Span, find_overlapping_spans

LinkKind = Literal["sure", "possible", "rejected"]
LinkOrigin = Literal["machine", "bulk", "person"]
Approval = Literal["bulk", "person"]
LinkEndpoints = tuple[int | None, int | None]


class LinkAnnotation(NamedTuple):
    """An annotation on a source and a target token. If one index is None, the other token is NULL-aligned."""

    source: int | None
    target: int | None
    kind: LinkKind = "sure"
    by: LinkOrigin = "person"
    confidence: float | None = None
    """The machine's confidence, or None if it never proposed this link."""
    check: bool = False
    """Whether one of its tokens changed after the link was made."""

    @property
    def endpoints(self) -> LinkEndpoints:
        return self.source, self.target

    @property
    def null_endpoints(self) -> tuple[LinkEndpoints, LinkEndpoints]:
        """The endpoints of the NULL alignments of its two tokens."""
        return (self.source, None), (None, self.target)

    @property
    def is_link(self) -> bool:
        """Whether it links two tokens, as opposed to a rejection or a NULL alignment."""
        return self.kind != "rejected" and None not in self.endpoints


@dataclass(frozen=True)
class TokenizedSentence:
    text: str
    profile: LanguageProfile = field(compare=False, repr=False)
    custom_spans: list[Any] | None = None
    """The [start, end] of every token, or None to use the tokenizer's."""

    @cached_property
    def spans(self) -> list[Span]:
        return get_token_spans(self.text, self.custom_spans, self.profile)

    @cached_property
    def words(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    @cached_property
    def keys(self) -> list[str]:
        return [to_word_key(word, self.profile) for word in self.words]

    def find_overlapping_tokens(self, start: int, end: int) -> range:
        """Return the indexes of the tokens that overlap the character range from `start` to `end`."""
        return find_overlapping_spans(self.spans, start, end)

    def with_text(self, text: str, spans: Iterable[Span] | None = None) -> TokenizedSentence:
        """Return a sentence of the same language. `spans` are stored only if they differ from the tokenizer's."""
        default_split = TokenizedSentence(text, self.profile)
        if spans is None or (spans := list(spans)) == default_split.spans:
            return default_split
        return TokenizedSentence(text, self.profile, [list(span) for span in spans])


@dataclass(frozen=True)
class PairState:
    source: TokenizedSentence
    target: TokenizedSentence
    annotations: frozenset[LinkAnnotation] = frozenset()
    """At most one per pair of endpoints."""
    approval: Approval | None = None
    flagged: bool = False
    note: str = ""
    excluded: bool = False

    @property
    def status(self) -> ReviewStatus:
        if self.approval:
            return "approved"
        return "in_progress" if any(annotation.by != "machine" for annotation in self.annotations) else "machine"

    @property
    def follows_machine(self) -> bool:
        """Whether each run replaces its machine links, which stops once it is approved or individually edited."""
        return not self.approval and all(annotation.by != "person" for annotation in self.annotations)

    @property
    def sorted_annotations(self) -> list[LinkAnnotation]:
        return sorted(
            self.annotations, key=lambda annotation: [-1 if end is None else end for end in annotation.endpoints]
        )

    @property
    def gold(self) -> GoldLinks:
        return GoldLinks(frozenset(self._list_links("sure")), frozenset(self._list_links("possible")))

    @property
    def scored_links(self) -> list[tuple[int, int, float]]:
        """The sure links with their confidence, which is 1 for a manual link."""
        confidences = {
            annotation.endpoints: annotation.confidence or 0.0
            for annotation in self.annotations
            if annotation.by == "machine"
        }
        return [(i, j, confidences.get((i, j), 1.0)) for i, j in sorted(self._list_links("sure"))]

    def has_same_tokens(self, other: PairState) -> bool:
        return (self.source, self.target) == (other.source, other.target)

    def with_annotations(self, annotations: Iterable[LinkAnnotation]) -> PairState:
        """Of several annotations with the same endpoints, the last is kept."""
        return replace(
            self, annotations=frozenset({annotation.endpoints: annotation for annotation in annotations}.values())
        )

    def with_machine_links(self, packed: bytes | None) -> PairState:
        """Replace the machine links with `packed`, unless the pair is approved or individually edited."""
        if packed is None or not self.follows_machine:
            return self
        return self.with_proposals(
            LinkAnnotation(i, j, "sure", "machine", round(min(confidence, 1), 3))
            for i, j, confidence in unpack_links(packed)
        )

    def with_proposals(self, proposals: Iterable[LinkAnnotation]) -> PairState:
        """Replace the machine links with `proposals`. A manual annotation overrides the one with its endpoints."""
        return self.with_annotations(
            [*proposals, *(annotation for annotation in self.annotations if annotation.by != "machine")]
        )

    def with_approval(self, by: Approval) -> PairState:
        """Approve every link. Approval by "person" also applies to links accepted in bulk."""
        annotations = (
            annotation._replace(by="person" if annotation.by == "person" else by, check=False)
            for annotation in self.annotations
        )
        return replace(self.with_annotations(annotations), approval=by)

    def _list_links(self, kind: LinkKind) -> list[Link]:
        endpoints = (annotation.endpoints for annotation in self.annotations if annotation.kind == kind)
        return [(i, j) for i, j in endpoints if i is not None and j is not None]
