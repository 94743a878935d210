"""Project members and invitations."""

from collections.abc import Sequence
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lexloom.common.errors import ConflictError, NotFoundError
from lexloom.services.access_control.accounts import (
    create_user,
    generate_secret,
    hash_secret,
    issue_credential,
    normalize_name,
)
from lexloom.services.access_control.commands import CommandContext
from lexloom.services.access_control.permissions import is_permitted
from lexloom.services.access_control.revisions import check_revision
from lexloom.storage.rows import get_project_row
from lexloom.storage.tables.accounts import Invitation, Member, Role, User
from lexloom.storage.tables.base import get_utc_now
from lexloom.storage.tables.batches import ReviewBatch
from lexloom.storage.tables.projects import Project

INVITATION_LIFETIME = timedelta(days=7)


def list_members(session: Session, project_id: int) -> list[tuple[User, Role]]:
    query = select(User, Member.role).join(Member).where(Member.project_id == project_id).order_by(User.name)
    return [(user, role) for user, role in session.execute(query)]


def get_member(session: Session, project_id: int, user_id: int) -> Member:
    if not (member := session.get(Member, (project_id, user_id))):
        raise NotFoundError("This project has no such member.")
    return member


def change_role(context: CommandContext, user_id: int, role: Role, expected_role: Role | None = None) -> None:
    member = get_member(context.session, context.project_id, user_id)
    if member.role == role:
        return
    _check_role(member, expected_role)
    if not is_permitted(role, "manage_team"):
        _revoke_manager_rights(context.session, member)
    if not is_permitted(role, "edit_pairs"):
        _delete_assigned_batches(context.session, member)
    member.role = role


def remove_member(context: CommandContext, user_id: int, expected_role: Role | None = None) -> None:
    """The member's changes are retained."""
    member = get_member(context.session, context.project_id, user_id)
    _check_role(member, expected_role)
    _revoke_manager_rights(context.session, member)
    _delete_assigned_batches(context.session, member)
    context.session.delete(member)


def create_invitation(context: CommandContext, *, role: Role, label: str) -> str:
    """Return the invitation link's secret. Only its digest is stored."""
    secret = generate_secret()
    context.session.execute(delete(Invitation).where(Invitation.expires_at < get_utc_now()))
    context.session.add(
        Invitation(
            project_id=context.project_id,
            author_id=context.user_id,
            role=role,
            label=normalize_name(label),
            digest=hash_secret(secret),
            expires_at=get_utc_now() + INVITATION_LIFETIME,
        )
    )
    return secret


def list_pending_invitations(session: Session, project_id: int) -> Sequence[Invitation]:
    query = select(Invitation).where(Invitation.project_id == project_id, Invitation.expires_at > get_utc_now())
    return session.scalars(query.order_by(Invitation.id)).all()


def revoke_invitation(context: CommandContext, invitation_id: int) -> None:
    message = "This project has no such invitation. It may just have been used."
    context.session.delete(get_project_row(context.session, Invitation, context.project_id, invitation_id, message))


def find_invitation(session: Session, secret: str) -> Invitation:
    conditions = (Invitation.expires_at > get_utc_now(), Project.deleted_at.is_(None), ~User.is_suspended)
    query = select(Invitation).join(Project).join(User).where(Invitation.digest == hash_secret(secret), *conditions)
    if not (invitation := session.scalar(query)):
        raise NotFoundError("This invitation has been used, withdrawn or has expired. Ask for a new one.")
    return invitation


def accept_invitation(session: Session, secret: str, user_id: int) -> None:
    invitation = find_invitation(session, secret)
    if session.get(Member, (invitation.project_id, user_id)):
        raise ConflictError("You are already a member of this project, so the link is still unused.")
    session.add(Member(project_id=invitation.project_id, user_id=user_id, role=invitation.role))
    session.delete(invitation)


def sign_up_by_invitation(session: Session, secret: str, name: str, password_hash: str) -> str:
    """Create an account that accepts the invitation, and return the secret of its first browser session."""
    user = create_user(session, name=name, password_hash=password_hash)
    accept_invitation(session, secret, user.id)
    return issue_credential(session, user.id, "session")


def _check_role(member: Member, expected_role: Role | None) -> None:
    message = f"Someone has changed this member's role to {member.role}, so nothing was saved. Reload the page."
    check_revision(expected_role, member.role, message)


def _revoke_manager_rights(session: Session, member: Member) -> None:
    """Require another active manager, and revoke the member's invitations so that they cannot rejoin by one."""
    managers = [user for user, role in list_members(session, member.project_id) if is_permitted(role, "manage_team")]
    has_other_manager = any(user.id != member.user_id and not user.is_suspended for user in managers)
    if is_permitted(member.role, "manage_team") and not has_other_manager:
        raise ConflictError("A project needs a manager. Make someone else a manager first.")
    is_issued_by_member = (Invitation.project_id == member.project_id) & (Invitation.author_id == member.user_id)
    session.execute(delete(Invitation).where(is_issued_by_member))


def _delete_assigned_batches(session: Session, member: Member) -> None:
    session.execute(
        delete(ReviewBatch).where(
            ReviewBatch.project_id == member.project_id, ReviewBatch.assignee_id == member.user_id
        )
    )
