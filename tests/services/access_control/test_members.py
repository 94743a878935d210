import re

import pytest
from sqlalchemy import update

from lexloom.storage.tables.accounts import Invitation
from lexloom.storage.tables.base import get_utc_now

NEW_USER_FORM = {"name": "Newcomer", "password": "a long password", "again": "a long password"}


@pytest.fixture
def project_id(make_project):
    return make_project([("whare", "house")], aligned=False)


def create_invitation_url(manager, project_id, role="annotator"):
    html = manager.post(f"/projects/{project_id}/team/invitations", data={"role": role}).text
    return re.search(r'value="(http\S+)"', html)[1]


def test_invitation_creates_one_account_with_its_role(client, project_id, make_anonymous_client):
    link, first, second = (
        create_invitation_url(client, project_id, "viewer"),
        make_anonymous_client(),
        make_anonymous_client(),
    )
    assert "invites you as a viewer" in second.get(link).text
    assert first.post(link, data=NEW_USER_FORM).headers["location"] == f"/projects/{project_id}"
    assert first.get(f"/projects/{project_id}/team").status_code == 200
    assert first.post(f"/projects/{project_id}/team/invitations", data={"role": "manager"}).status_code == 403
    assert second.post(link, data=NEW_USER_FORM | {"name": "Second"}).status_code == 404


def test_invalid_form_does_not_consume_invitation(client, project_id, make_anonymous_client, make_user_client):
    make_user_client("Taken")
    link = create_invitation_url(client, project_id)
    for invalid_fields in ({"name": "taken"}, {"name": " "}, {"again": "something else"}):
        assert make_anonymous_client().post(link, data=NEW_USER_FORM | invalid_fields).status_code in (400, 409)
    assert client.post(link).status_code == 409
    assert make_anonymous_client().post(link, data=NEW_USER_FORM).status_code == 303


def test_existing_user_accepts_invitation(client, project_id, make_user_client):
    member = make_user_client("One")
    assert member.get("/api/projects").json() == []
    member.post(create_invitation_url(client, project_id))
    assert [project["id"] for project in member.get("/api/projects").json()] == [project_id]


def test_expired_and_revoked_invitations_are_rejected(client, project_id, make_anonymous_client, store):
    withdrawn, expired = create_invitation_url(client, project_id), create_invitation_url(client, project_id)
    client.delete(f"/projects/{project_id}/team/invitations/1")
    assert (make_anonymous_client().get(withdrawn).status_code, make_anonymous_client().get(expired).status_code) == (
        404,
        200,
    )
    with store.write() as session:
        session.execute(update(Invitation).values(expires_at=get_utc_now()))
    assert make_anonymous_client().post(expired, data=NEW_USER_FORM).status_code == 404


def test_removing_manager_revokes_access_and_invitations(client, project_id, make_user_client):
    manager = make_user_client("Manager", project_id, "manager")
    link = create_invitation_url(manager, project_id, "manager")
    client.delete(f"/projects/{project_id}/team/members/{manager.user_id}")
    assert manager.get(f"/projects/{project_id}").status_code == 404
    assert manager.post(link).status_code == 404


def test_last_manager_cannot_be_removed_or_demoted(client, project_id, make_user_client, owner_id):
    member, members_path = make_user_client("One", project_id), f"/projects/{project_id}/team/members"
    assert client.delete(f"{members_path}/{owner_id}").status_code == 409
    assert client.post(f"{members_path}/{owner_id}", data={"role": "viewer"}).status_code == 409
    client.post(f"{members_path}/{member.user_id}", data={"role": "manager"})
    client.post(f"{members_path}/{owner_id}", data={"role": "viewer"})
    assert client.delete(f"{members_path}/{member.user_id}").status_code == 403
