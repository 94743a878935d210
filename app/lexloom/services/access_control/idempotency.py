"""Idempotency keys. A key is committed with its command's effect, so not even a crash allows a second effect."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError, InputError
from lexloom.storage.database import Store, iter_batches
from lexloom.storage.tables.idempotency import StoredIdempotencyKey

KEY_LIFETIME_SECONDS = 24 * 3600

_INSERT_KEY = "INSERT OR IGNORE INTO idempotency_keys (digest, fingerprint, expires_at) VALUES (?, ?, ?)"


class AlreadyAppliedError(ConflictError):
    def __init__(self) -> None:
        super().__init__("This request was already carried out, so it was not repeated. Reload to see the result.")


@dataclass
class IdempotencyKey:
    digest: bytes
    """Identifies the user and the key."""
    fingerprint: bytes
    """Identifies the request's method, URL and body."""
    is_committed: bool = False

    def check_fingerprint(self, first_fingerprint: bytes) -> None:
        if self.fingerprint != first_fingerprint:
            raise InputError("Idempotency-Key was already used with another URL or body. Send a new key.")


@contextmanager
def open_idempotent_transaction(store: Store, key: IdempotencyKey | None) -> Iterator[Session]:
    """Store `key` in the first transaction that commits with it. Raise AlreadyAppliedError for a repeat."""
    with store.write() as session:
        if key and not key.is_committed:
            _insert_key(session, key)
        yield session
    if key:
        key.is_committed = True


def delete_expired_keys(store: Store) -> None:
    is_expired = StoredIdempotencyKey.expires_at < time.time()
    with store.read() as session:
        digests = session.scalars(select(StoredIdempotencyKey.digest).where(is_expired)).all()
    for batch in iter_batches(digests):
        with store.write_batch() as connection:
            connection.execute(delete(StoredIdempotencyKey).where(StoredIdempotencyKey.digest.in_(batch)))


def _insert_key(session: Session, key: IdempotencyKey) -> None:
    row = (key.digest, key.fingerprint, int(time.time()) + KEY_LIFETIME_SECONDS)
    if not session.connection().exec_driver_sql(_INSERT_KEY, row).rowcount:
        key.check_fingerprint(
            session.scalars(select(StoredIdempotencyKey.fingerprint).filter_by(digest=key.digest)).one()
        )
        raise AlreadyAppliedError
