"""The fields that one change of a pair wrote, and their replay onto another state of that pair."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from lexloom.services.review.link_remapping import map_endpoints, remap_links
from lexloom.services.review.pair_state import LinkAnnotation, LinkEndpoints, PairState

type PairField = str | LinkEndpoints
"""An attribute of PairState, or one link."""

_TEXT_FIELDS = frozenset({"source", "target"})
_SCALAR_FIELDS = ("source", "target", "approval", "flagged", "note", "excluded")


@dataclass(frozen=True)
class FieldWrites:
    state: PairState
    """The state after the change. It holds the values of `scalars`, and the tokens that `links` index."""
    scalars: frozenset[str]
    links: Mapping[LinkEndpoints, LinkAnnotation | None]
    is_approval: bool = False
    """An individual approval writes both sentences and every link, including the absent ones."""

    @classmethod
    def from_states(cls, before: PairState, after: PairState) -> FieldWrites:
        remapped = remap_links(before, after.source, after.target)
        scalars = {
            field
            for field in _SCALAR_FIELDS
            for state in (before, remapped)
            if getattr(state, field) != getattr(after, field)
        }
        links = dict.fromkeys(annotation.endpoints for annotation in remapped.annotations - after.annotations)
        links |= {annotation.endpoints: annotation for annotation in after.annotations - remapped.annotations}
        return cls(after, frozenset(scalars), links)

    def list_fields(self) -> list[PairField]:
        return [
            *(field for field in _SCALAR_FIELDS if field in self.scalars),
            *sorted(self.links, key=lambda endpoints: [-1 if index is None else index for index in endpoints]),
        ]

    def apply_to_state(self, state: PairState) -> PairState:
        values = {field: getattr(self.state, field) for field in self.scalars}
        if self.is_approval:
            values |= {field: getattr(self.state, field) for field in ("source", "target", "annotations")}
            return replace(state, **values)
        state = remap_links(state, values.get("source", state.source), values.get("target", state.target))
        annotations = {annotation.endpoints: annotation for annotation in state.annotations}
        links = self._map_links(state)
        for endpoints in links:
            annotations.pop(endpoints, None)
        written = list(filter(None, links.values()))
        return replace(state, **values).with_annotations([*_drop_contradicted(annotations.values(), written), *written])

    def find_overwritten_fields(self, earlier: FieldWrites) -> Iterator[PairField]:
        """Yield the fields of `earlier` whose value this change determines."""
        scalars = self.scalars | _TEXT_FIELDS if self.is_approval else self.scalars
        if self.scalars & _TEXT_FIELDS and not self.state.approval:
            scalars |= {"approval"}
        yield from scalars & earlier.scalars
        links = self._map_links(earlier.state)
        written = list(filter(None, links.values()))
        for endpoints in earlier.links:
            if self.is_approval or endpoints in links or not _drop_contradicted([LinkAnnotation(*endpoints)], written):
                yield endpoints

    def _map_links(self, state: PairState) -> Mapping[LinkEndpoints, LinkAnnotation | None]:
        """Return `links` on the tokens of `state`."""
        if state.has_same_tokens(self.state):
            return self.links
        return {
            (i, j): annotation
            and annotation._replace(
                source=i, target=j, check=annotation.kind != "rejected" and (annotation.check or is_modified)
            )
            for old_endpoints, (i, j), is_modified in map_endpoints(self.links, self.state, state)
            for annotation in [self.links[old_endpoints]]
        }


def _drop_contradicted(annotations: Iterable[LinkAnnotation], written: list[LinkAnnotation]) -> list[LinkAnnotation]:
    """A token is either linked or NULL-aligned, so writing one drops the other."""
    null_endpoints = {annotation.endpoints for annotation in written if None in annotation.endpoints}
    linked_endpoints = {endpoints for link in written if link.is_link for endpoints in link.null_endpoints}
    return [
        annotation
        for annotation in annotations
        if annotation.endpoints not in linked_endpoints
        and not (annotation.is_link and null_endpoints.intersection(annotation.null_endpoints))
    ]
