"""Members, invitations, batches, and publishing."""

from typing import Annotated

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from lexloom.common.limits import MAX_BATCH_SIZE, MAX_PHRASE_CHARACTERS
from lexloom.services.access_control import members
from lexloom.services.access_control.public_access import set_published
from lexloom.services.review import batches
from lexloom.storage.tables.accounts import Role
from lexloom.web.commands import (
    ManageTeamCommand,
    PublishLexiconCommand,
)
from lexloom.web.dependencies import MAX_ID, PathId, ReadSession, ViewerAccess
from lexloom.web.fields import UserName
from lexloom.web.site import build_absolute_url, build_published_url

router = APIRouter(prefix="/projects/{project_id}", tags=["Team"])

UserId = Annotated[int, Field(ge=1, le=MAX_ID)]


class RoleIn(BaseModel):
    role: Role
    expected_role: Role | None = Field(None, description="If the member has another role by now, the answer is 409")


class MemberOut(BaseModel):
    user_id: int
    name: str
    role: Role


class InvitationIn(BaseModel):
    role: Role
    label: UserName = Field("", description="Who it is for")


class LinkOut(BaseModel):
    url: str | None


class BatchIn(BaseModel):
    assignee_id: UserId
    size: int = Field(ge=1, le=MAX_BATCH_SIZE)
    queue: batches.BatchQueue = "useful"
    word: str = Field("", max_length=MAX_PHRASE_CHARACTERS, description="For the queue `word`")


class BatchOut(BaseModel):
    id: int
    title: str
    assignee_id: int
    pairs: int
    finished: int = Field(description="Approved one by one, or excluded")


class PublishingIn(BaseModel):
    published: bool
    expected_url: str | None = Field(
        None,
        max_length=MAX_PHRASE_CHARACTERS,
        description="When closing: if the page is published at another address by now, the answer is 409",
    )


@router.get("/members")
def list_members(session: ReadSession, access: ViewerAccess) -> list[MemberOut]:
    member_rows = members.list_members(session, access.project.id)
    return [MemberOut(user_id=user.id, name=user.name, role=role) for user, role in member_rows]


@router.put("/members/{user_id}", status_code=204)
def change_role(command: ManageTeamCommand, user_id: PathId, body: RoleIn) -> None:
    command.run(members.change_role, user_id, body.role, body.expected_role)


@router.delete("/members/{user_id}", status_code=204)
def remove_member(command: ManageTeamCommand, user_id: PathId) -> None:
    command.run(members.remove_member, user_id)


@router.post("/invitations", status_code=201, name="invite")
def create_invitation(request: Request, command: ManageTeamCommand, body: InvitationIn) -> LinkOut:
    """The link works once, for a week."""
    secret = command.run(members.create_invitation, role=body.role, label=body.label)
    return LinkOut(url=build_absolute_url(request, f"/invitations/{secret}"))


@router.get("/batches")
def list_batches(session: ReadSession, access: ViewerAccess) -> list[BatchOut]:
    return [
        BatchOut(
            id=batch.id, title=batch.title, assignee_id=batch.assignee_id, pairs=pair_count, finished=finished_count
        )
        for batch, _, pair_count, finished_count in batches.list_batches(session, access.project.id)
    ]


@router.post("/batches", status_code=201, name="hand_out")
def assign_batch(session: ReadSession, command: ManageTeamCommand, body: BatchIn) -> BatchOut:
    """The batch is smaller than asked if too few pairs are left."""
    batch = batches.assign_batch(command, **body.model_dump())
    return next(listed_batch for listed_batch in list_batches(session, command.access) if listed_batch.id == batch.id)


@router.delete("/batches/{batch_id}", status_code=204, name="take_back")
def delete_batch(command: ManageTeamCommand, batch_id: PathId) -> None:
    command.run(batches.delete_batch, batch_id)


@router.put("/publishing", name="publish")
def update_publishing(request: Request, command: PublishLexiconCommand, body: PublishingIn) -> LinkOut:
    """Open or close the public, read-only page of the approved lexicon."""
    expected_key = body.expected_url and body.expected_url.rpartition("/")[2]
    project = command.run(set_published, body.published, expected_key)
    return LinkOut(url=build_published_url(request, project.public_key))
