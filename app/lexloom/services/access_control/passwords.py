"""Password hashing and rate limiting. Hashing is deliberately slow: never call it in a write transaction."""

import threading
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from pwdlib import PasswordHash

from lexloom.common.errors import InputError, UserError
from lexloom.common.limits import MAX_PASSWORD_CHARACTERS, check_length

MIN_PASSWORD_LENGTH = 8
WINDOW_SECONDS = 15 * 60
MAX_FAILURES_PER_NAME = 10
MAX_FAILURES_PER_ADDRESS = 50

_HASHER = PasswordHash.recommended()
# Each hash allocates 64 MB, so concurrent sign-ins are limited.
_HASH_SEMAPHORE = threading.Semaphore(2)


class WrongPasswordError(InputError):
    """A name or password that does not match."""


class TooManyAttemptsError(UserError):
    """The rate limit for failed sign-ins was exceeded."""


def hash_password(password: str) -> str:
    password = unicodedata.normalize("NFC", password)
    check_length("password", password, MAX_PASSWORD_CHARACTERS)
    if len(password) < MIN_PASSWORD_LENGTH:
        raise InputError(
            f"password has {len(password)} characters; the minimum is {MIN_PASSWORD_LENGTH}. A few words "
            "make a good one."
        )
    with _HASH_SEMAPHORE:
        return _HASHER.hash(password)


def verify_password(password: str, password_hash: str | None) -> bool:
    """Hashes even if `password_hash` is None, so that timing does not reveal which names exist."""
    password = unicodedata.normalize("NFC", password)
    check_length("password", password, MAX_PASSWORD_CHARACTERS)
    with _HASH_SEMAPHORE:
        if password_hash:
            return _HASHER.verify(password, password_hash)
        _HASHER.hash(password)
        return False


class SignInRateLimiter:
    """Counts failed sign-ins within WINDOW_SECONDS, per name and per client address."""

    def __init__(self) -> None:
        self._attempts: list[tuple[float, int, str]] = []
        self._lock = threading.Lock()

    @contextmanager
    def track_attempt(self, name: str, address: str) -> Iterator[None]:
        """Count the attempt on entry, which also limits concurrent ones. Clear it if the block succeeds."""
        name_hash = hash(name)
        with self._lock:
            start_time = time.monotonic()
            self._attempts = [attempt for attempt in self._attempts if attempt[0] > start_time - WINDOW_SECONDS]
            name_timestamps = [timestamp for timestamp, key, _ in self._attempts if key == name_hash]
            address_timestamps = [timestamp for timestamp, _, key in self._attempts if key == address]
            for timestamps, limit in (
                (name_timestamps, MAX_FAILURES_PER_NAME),
                (address_timestamps, MAX_FAILURES_PER_ADDRESS),
            ):
                if len(timestamps) >= limit:
                    minutes = int(timestamps[0] + WINDOW_SECONDS - start_time) // 60 + 1
                    raise TooManyAttemptsError(f"There were too many wrong passwords. Try again in {minutes} min.")
            self._attempts.append((start_time, name_hash, address))
        yield
        with self._lock:
            self._attempts = [attempt for attempt in self._attempts if attempt[1:] != (name_hash, address)]
