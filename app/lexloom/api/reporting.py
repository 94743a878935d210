"""Log warnings, and add the name of the missing option to an error."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from lexloom.common.errors import InputError
from lexloom.formats.options import OptionRequiredError
from lexloom.formats.records import SkippedRow

logger = logging.getLogger("lexloom.api")

_MAX_WARNINGS_PER_CATEGORY = 10
_OPTION_HINTS = frozendict(
    columns="Choose two with --columns, such as --columns 1,2, or give --source-lang and --target-lang.",
    sheet="Choose one with --sheet.",
    separator="If another character divides the columns, give it with --separator.",
    encoding="Give the file's encoding with --encoding, such as --encoding cp1252.",
    documents="To pair their sentences by sentence alignment, add --documents.",
)


@contextmanager
def add_option_hints() -> Iterator[None]:
    try:
        yield
    except OptionRequiredError as error:
        raise InputError(f"{error} {_OPTION_HINTS[error.option_name]}") from None


class WarningLimiter:
    """Logs the first few warnings of each category, and their total on exit."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def __enter__(self) -> WarningLimiter:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        for category, count in self.counts.items():
            if count > _MAX_WARNINGS_PER_CATEGORY and not error:
                logger.warning(f"in all, {count:,} {category}")

    def add_warning(self, category: str, message: str) -> None:
        self.counts[category] += 1
        if self.counts[category] <= _MAX_WARNINGS_PER_CATEGORY:
            logger.warning(message)

    def add_skipped_row(self, row: SkippedRow) -> None:
        self.add_warning("rows were skipped", f"{row.file}, {row.place}: skipped ({row.reason})")
