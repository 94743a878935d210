"""Users, credentials, project memberships and invitations."""

import uuid
from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lexloom.storage.tables.base import AUTOINCREMENT_IDS, AuthorId, Base, CreatedAt, Id, ProjectId

Role = Literal["viewer", "annotator", "manager"]
CredentialKind = Literal["link", "session", "token"]


class User(Base):
    __tablename__ = "users"
    __table_args__ = AUTOINCREMENT_IDS

    id: Mapped[Id]
    uid: Mapped[str] = mapped_column(default=lambda: uuid.uuid4().hex, server_default="")
    """Identifies the person in archives. An author imported from an archive keeps it."""
    name: Mapped[str]
    sign_in_key: Mapped[str | None] = mapped_column(unique=True)
    """The normalized key of `name`, set with the password. Authors imported from an archive have neither."""
    password_hash: Mapped[str | None]
    is_owner: Mapped[bool] = mapped_column(default=False)
    is_suspended: Mapped[bool] = mapped_column(default=False)
    created_at: Mapped[CreatedAt]


class Credential(Base):
    """A sign-in link, browser session or API token. Only a digest of the secret is stored."""

    __tablename__ = "credentials"
    __table_args__ = AUTOINCREMENT_IDS

    id: Mapped[Id]
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"))
    kind: Mapped[CredentialKind]
    label: Mapped[str] = mapped_column(default="")
    digest: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[CreatedAt]
    expires_at: Mapped[datetime | None]


class Member(Base):
    __tablename__ = "members"

    project_id: Mapped[ProjectId] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(ForeignKey("users.id", ondelete="CASCADE"), primary_key=True)
    role: Mapped[Role]


class Invitation(Base):
    """A single-use link that adds the user who accepts it to the project."""

    __tablename__ = "invitations"
    __table_args__ = AUTOINCREMENT_IDS

    id: Mapped[Id]
    project_id: Mapped[ProjectId] = mapped_column(index=True)
    author_id: Mapped[AuthorId]
    role: Mapped[Role]
    label: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[CreatedAt]
    expires_at: Mapped[datetime]
