"""The result of opening a bilingual file or a pair of monolingual files."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from lexloom.formats.records import RawPair, SkippedRow

PairRows = Iterator[RawPair | SkippedRow]


@dataclass
class PairStream:
    """Sentence pairs, with the options that were inferred for reading them."""

    name: str
    format: str
    """A display name, such as `tab-separated text`."""
    rows: Callable[[], PairRows]
    """Streams from the start on each call. It may raise `InputError` at any point."""
    encoding: str | None = None
    sheets: Sequence[str] = ()
    sheet: str | None = None
    columns: Sequence[str] = ()
    """The selectable column labels: headings, or language tags."""
    selected_columns: tuple[int, int] | None = None
    header: bool | None = None
    """Whether a table has a header row. None for other formats."""
    is_order_known: bool = False
    """Whether the file or the options determine the order of the languages, which disables swap detection."""
    could_be_documents: bool = False
    notes: list[str] = field(default_factory=list)
