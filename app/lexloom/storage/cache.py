"""An in-memory cache of values derived from a database."""

import gc
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager

from sqlalchemy.orm import Session


@contextmanager
def pause_garbage_collection() -> Iterator[None]:
    """Disable the cycle collector, which takes half the time of allocating many long-lived objects."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class VersionedLruCache[Value]:
    """Holds one version of a value for each of the `max_size` most recent keys. Concurrent callers create it once."""

    def __init__(self, max_size: int) -> None:
        self._max_size = max_size
        self._slots: OrderedDict[Hashable, tuple[threading.Lock, dict[Hashable, Value]]] = OrderedDict()
        self._lock = threading.Lock()

    def get_or_create(
        self, session: Session, key: Hashable, version: Hashable, create_value: Callable[[], Value]
    ) -> Value:
        slot_key = session.get_bind().engine.url.database, key
        with self._lock:
            lock, value_by_version = self._slots.setdefault(slot_key, (threading.Lock(), {}))
            self._slots.move_to_end(slot_key)
            if len(self._slots) > self._max_size:
                self._slots.popitem(last=False)
        with lock:
            if version not in value_by_version:
                value_by_version.clear()
                with pause_garbage_collection():
                    value_by_version[version] = create_value()
            return value_by_version[version]
