"""The base class of results: a read-only sequence that a notebook displays as a table."""

import copy
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar, Self, SupportsIndex, overload

lazy from lexloom.common.templates import templates


class ResultSequence[Item](Sequence[Item]):
    """A slice is a view of the same class, so it can be saved and displayed too."""

    _ITEM_NAME: ClassVar[str]
    _HEADINGS: ClassVar[tuple[str, ...]]
    _MAX_DISPLAYED_ITEMS: ClassVar[int] = 20
    _slice_indices: range | None = None

    @abstractmethod
    def _count_items(self) -> int:
        """Return the length before any slicing."""

    @abstractmethod
    def _get_item(self, index: int) -> Item:
        """`index` is a position before any slicing."""

    @abstractmethod
    def _format_cells(self, item: Item) -> Sequence[object]:
        """Return a value for each of `_HEADINGS`."""

    @property
    def _indices(self) -> range:
        return range(self._count_items()) if self._slice_indices is None else self._slice_indices

    def __len__(self) -> int:
        return len(self._indices)

    def __iter__(self) -> Iterator[Item]:
        return map(self._get_item, self._indices)

    @overload
    def __getitem__(self, index: SupportsIndex) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Item | Self:
        if isinstance(index, slice):
            indices, view = self._indices[index], copy.copy(self)
            view._slice_indices = indices
            return view
        try:
            unsliced_index = self._indices[index]
        except IndexError, TypeError:
            error_type = IndexError if isinstance(index, SupportsIndex) else TypeError
            raise error_type(f"{index!r} is not an index of {self!r}.") from None
        return self._get_item(unsliced_index)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}, {self._ITEM_NAME}: {len(self):,}>"

    def _repr_html_(self) -> str:
        rows = [(index, *self._format_cells(item)) for index, item in enumerate(self[: self._MAX_DISPLAYED_ITEMS])]
        summary = repr(self).strip("<>") + (f" (the first {len(rows)} are shown)" if len(rows) < len(self) else "")
        return templates.get_template("notebook/table.html").render(
            summary=summary, headings=("", *self._HEADINGS), rows=rows
        )
