"""User accounts and their credentials: sessions, sign-in links and API tokens."""

import hashlib
import secrets
import unicodedata
from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError, ForbiddenError, InputError, NotFoundError
from lexloom.common.limits import MAX_USER_NAME_CHARACTERS, check_length
from lexloom.services.access_control.passwords import WrongPasswordError
from lexloom.storage.rows import insert_row
from lexloom.storage.tables.accounts import Credential, CredentialKind, User
from lexloom.storage.tables.base import get_utc_now
from lexloom.text.keys import to_word_key

CREDENTIAL_LIFETIMES = frozendict(link=timedelta(hours=1), session=timedelta(days=365))

# Built once, since every request runs it.
_AUTHENTICATION_QUERY = (
    select(User)
    .join(Credential)
    .where(Credential.digest == bindparam("digest"), Credential.kind == bindparam("kind"), ~User.is_suspended)
    .where(Credential.expires_at.is_(None) | (Credential.expires_at > bindparam("now")))
)


def ensure_owner(session: Session) -> User:
    """Return the installation's owner, creating the account if it is missing."""
    return session.scalar(select(User).where(User.is_owner)) or insert_row(session, User(name="Owner", is_owner=True))


def normalize_name(name: str, parameter: str = "name") -> str:
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    check_length(parameter, name, MAX_USER_NAME_CHARACTERS)
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise InputError("A name cannot hold control characters.")
    return name


def to_sign_in_key(name: str) -> str:
    return to_word_key(" ".join(name.split()))


def find_user_by_name(session: Session, name: str) -> User | None:
    """Only accounts with a password are searched."""
    return session.scalar(select(User).where(User.sign_in_key == to_sign_in_key(name)))


def has_password_accounts(session: Session) -> bool:
    return session.scalar(select(User.id).where(User.sign_in_key.is_not(None)).limit(1)) is not None


def create_user(session: Session, *, name: str, password_hash: str) -> User:
    user = User(password_hash=password_hash)
    rename_user(session, user, name)
    return insert_row(session, user)


def rename_user(session: Session, user: User, name: str) -> None:
    name = normalize_name(name)
    if not any(character.isalnum() for character in name):
        raise InputError("Type a name. Others will see it beside your work.")
    existing_user = find_user_by_name(session, name)
    if not existing_user and to_sign_in_key(ensure_owner(session).name) == to_sign_in_key(name):
        existing_user = ensure_owner(session)
    if existing_user and existing_user is not user:
        raise ConflictError(f"Someone here is already called {existing_user.name}. Add a family name or an initial.")
    user.name = name
    user.sign_in_key = to_sign_in_key(name) if user.password_hash else None


def set_password(session: Session, user: User, password_hash: str) -> None:
    """Revokes all of the user's sessions, sign-in links and API tokens."""
    user.password_hash, user.sign_in_key = password_hash, to_sign_in_key(user.name)
    revoke_credentials(session, user.id)


def change_password(session: Session, user_id: int, password_hash: str) -> str:
    """Set the password, and return the secret of a new browser session."""
    set_password(session, session.get_one(User, user_id), password_hash)
    return issue_credential(session, user_id, "session")


def start_password_session(session: Session, verified_user: User) -> str:
    """Return the secret of a new browser session. The password of `verified_user` was checked outside the lock."""
    if session.get_one(User, verified_user.id).password_hash != verified_user.password_hash:
        raise WrongPasswordError("The password has just been changed.")
    return issue_credential(session, verified_user.id, "session")


def redeem_sign_in_link(session: Session, secret: str) -> str | None:
    """Return the secret of a new browser session, or None if the link is used or expired."""
    if not (user := authenticate_secret(session, secret, "link")):
        return None
    revoke_secret(session, secret)
    return issue_credential(session, user.id, "session")


def list_accounts(session: Session) -> Sequence[User]:
    """Return the owner and the users with a password. Authors imported from archives have no account."""
    query = select(User).where(User.is_owner | User.password_hash.is_not(None))
    return session.scalars(query.order_by(User.name)).all()


def set_suspended(session: Session, *, actor: User, user_id: int, suspended: bool) -> None:
    """Suspension revokes the user's credentials and retains their changes."""
    if not actor.is_owner:
        raise ForbiddenError("Only the owner of this server can do that.")
    if not (user := session.get(User, user_id)):
        raise NotFoundError("There is no such account.")
    if user.is_owner:
        raise ConflictError("The owner's account cannot be suspended.")
    user.is_suspended = suspended
    if suspended:
        revoke_credentials(session, user.id)


def generate_secret() -> str:
    # Hexadecimal, because chat clients truncate or reformat URLs that contain - and _.
    return secrets.token_hex(24)


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_credential(session: Session, user_id: int, kind: CredentialKind, label: str = "") -> str:
    secret = generate_secret()
    expires_at = get_utc_now() + CREDENTIAL_LIFETIMES[kind] if kind in CREDENTIAL_LIFETIMES else None
    session.execute(delete(Credential).where(Credential.expires_at < get_utc_now()))
    session.add(
        Credential(
            user_id=user_id,
            kind=kind,
            label=normalize_name(label, "label"),
            digest=hash_secret(secret),
            expires_at=expires_at,
        )
    )
    return secret


def authenticate_secret(session: Session, secret: str, kind: CredentialKind) -> User | None:
    return session.scalar(_AUTHENTICATION_QUERY, {"digest": hash_secret(secret), "kind": kind, "now": get_utc_now()})


def revoke_secret(session: Session, secret: str) -> None:
    session.execute(delete(Credential).where(Credential.digest == hash_secret(secret)))


def revoke_credentials(session: Session, user_id: int) -> None:
    session.execute(delete(Credential).where(Credential.user_id == user_id))


def list_api_tokens(session: Session, user_id: int) -> Sequence[Credential]:
    query = select(Credential).where(Credential.user_id == user_id, Credential.kind == "token")
    return session.scalars(query.order_by(Credential.id.desc())).all()


def revoke_api_token(session: Session, user_id: int, token_id: int) -> None:
    token = session.get(Credential, token_id)
    if not token or (token.user_id, token.kind) != (user_id, "token"):
        raise NotFoundError("You have no such token.")
    session.delete(token)
