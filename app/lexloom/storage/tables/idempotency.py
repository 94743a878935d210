"""The idempotency keys of recent commands."""

from sqlalchemy.orm import Mapped, mapped_column

from lexloom.storage.tables.base import Base


class StoredIdempotencyKey(Base):
    """Only digests are stored, since a request or its response can hold a secret, or text that is later removed."""

    __tablename__ = "idempotency_keys"
    __table_args__ = ({"sqlite_with_rowid": False},)

    digest: Mapped[bytes] = mapped_column(primary_key=True)
    fingerprint: Mapped[bytes]
    expires_at: Mapped[int]
    """Unix time in seconds."""
