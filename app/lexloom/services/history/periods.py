"""A period of time by which the history is filtered."""

from datetime import UTC, datetime
from typing import NamedTuple

from lexloom.common.errors import InputError
from lexloom.storage.tables.base import get_utc_now


class Period(NamedTuple):
    since: datetime
    until: datetime

    @classmethod
    def from_bounds(cls, since: datetime | None, until: datetime | None) -> Period:
        """Naive datetimes are UTC. `until` is clamped to the current time, which excludes later changes."""
        try:
            since, until = (
                timestamp.astimezone(UTC).replace(tzinfo=None) if timestamp.tzinfo else timestamp
                for timestamp in (since or datetime.min, until or get_utc_now())
            )
        except OverflowError:
            raise InputError("That date is out of range.") from None
        if since > until:
            raise InputError("The period ends before it begins.")
        return cls(since, min(until, get_utc_now()))
