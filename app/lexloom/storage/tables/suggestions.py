"""The lexicon that a run suggests: derived data."""

from sqlalchemy.orm import Mapped, mapped_column

from lexloom.storage.tables.base import Base
from lexloom.storage.tables.runs import RunId


class SuggestedWord(Base):
    """A form or term of one side, with its suggested translations packed into one value."""

    __tablename__ = "suggested_words"

    run_id: Mapped[RunId] = mapped_column(primary_key=True)
    is_target: Mapped[bool] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str]
    text: Mapped[str]
    search: Mapped[str]
    head: Mapped[str]
    """The key of its family's headword, which has a row too."""
    part_of_speech: Mapped[str]
    frequency: Mapped[int]
    is_function_word: Mapped[bool]
    is_multi_word: Mapped[bool]
    confidence: Mapped[float]
    """For a headword, the confidence in its family's best translation."""
    suggestions: Mapped[bytes]
    headword_source: Mapped[str] = mapped_column(server_default="")
    """A `HeadwordSource`."""
    category: Mapped[str] = mapped_column(server_default="word")
    """A `WordCategory`."""
    possible_variant: Mapped[str] = mapped_column(server_default="")
    """For a headword, the key of a more frequent one that may be another spelling of it."""
