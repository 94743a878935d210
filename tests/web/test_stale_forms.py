"""A form that was opened before a colleague's change does not revert that change."""

import html
import re

import pytest

DETAILS = {"name": "", "source_lang": "Māori", "target_lang": "English"}
ALIGNMENT = {"method": "auto", "symmetrisation": "grow-diag-final-and"}


@pytest.fixture
def path(make_project):
    return f"/projects/{make_project([('te whare', 'the house')], aligned=False)}"


def read_revisions(client, path):
    return re.findall(r'name="revision" value="([^"]+)"', client.get(f"{path}/settings").text)


def test_details_merge_unless_the_same_field_was_changed(client, path):
    revision, _ = read_revisions(client, path)

    def submit_details(**edits):
        return client.post(f"{path}/settings/name", data=DETAILS | edits | {"revision": revision})

    for edits in ({"name": "Theirs"}, {"target_lang": "French"}, {"name": "Theirs"}):
        submit_details(**edits).raise_for_status()
    conflict = submit_details(name="Mine", source_lang="Samoan")
    assert conflict.status_code == 409
    assert "Someone else has changed the name since" in conflict.text
    project = client.get(f"/api{path}").json()
    assert (project["name"], project["source"]["name"], project["target"]["name"]) == ("Theirs", "Māori", "French")


def test_alignment_settings_merge_unless_the_same_field_was_changed(client, path):
    _, revision = read_revisions(client, path)
    edits = [{"method": "hmm", "source_stop_words": "te"}, {"skip_stop_words": "on"}, {"method": "ibm1"}]
    responses = [
        client.post(f"{path}/settings/alignment", data=ALIGNMENT | edit | {"revision": revision}) for edit in edits
    ]
    assert [response.status_code for response in responses] == [200, 200, 409]
    settings = client.get(f"/api{path}/alignment/settings").json()
    assert (settings["method"], settings["skip_stop_words"], settings["stop_words"]) == ("hmm", True, [["te"], []])


def test_revision_of_another_form_is_rejected(client, path):
    _, revision = read_revisions(client, path)
    assert client.post(f"{path}/settings/name", data=DETAILS | {"revision": revision}).status_code == 400


def test_member_form_does_not_override_an_unseen_role(client, path, make_user_client):
    member = make_user_client("Member", int(path.split("/")[-1]), "viewer")
    form_url = html.unescape(
        re.search(rf'hx-post="([^"]*/members/{member.user_id}[^"]*)"', client.get(f"{path}/team").text)[1]
    )
    api_url = f"/api{path}/members/{member.user_id}"
    client.put(api_url, json={"role": "manager", "expected_role": "viewer"}).raise_for_status()
    responses = [
        client.post(form_url, data={"role": "viewer"}),
        client.post(form_url, data={"role": "annotator"}),
        client.delete(form_url),
        client.put(api_url, json={"role": "annotator", "expected_role": "viewer"}),
        client.post(form_url, data={"role": "manager"}),
    ]
    assert [response.status_code for response in responses] == [409, 409, 409, 409, 200]
    assert member.get(f"{path}/settings").status_code == 200


def test_publishing_form_does_not_close_an_unseen_address(client, path):
    old_url, _, new_url = (
        client.put(f"/api{path}/publishing", json={"published": published}).json()["url"]
        for published in (True, False, True)
    )
    for url, status_code, public_status_code in ((old_url, 409, 200), (new_url, 200, 404)):
        form = {"published": "False", "expected_key": url.split("/")[-1]}
        assert client.post(f"{path}/team/publishing", data=form).status_code == status_code
        assert client.get(new_url).status_code == public_status_code


@pytest.mark.parametrize(
    ("resource", "first_body", "second_body"),
    [
        ("", DETAILS | {"name": "Theirs"}, DETAILS | {"name": "Mine"}),
        ("/alignment/settings", {"stop_words": [["Te"], []]}, {"method": "hmm"}),
    ],
)
def test_api_put_rejects_stale_expected_revision(client, path, resource, first_body, second_body):
    url = f"/api{path}{resource}"
    query = {"expected_revision": client.get(url).json()["revision"]}
    saved = client.put(url, json=first_body, params=query).raise_for_status().json()
    assert client.put(url, json=second_body, params=query).status_code == 409
    assert client.get(url).json() == saved
    client.put(url, json=second_body, params={"expected_revision": saved["revision"]}).raise_for_status()
    # A `revision` that is sent back in the body is ignored.
    client.put(url, json=first_body | {"revision": saved["revision"]}).raise_for_status()


def test_api_does_not_close_an_unseen_address(client, path):
    url = f"/api{path}/publishing"
    old_url, _, new_url = (client.put(url, json={"published": value}).json()["url"] for value in (True, False, True))
    responses = [client.put(url, json={"published": False, "expected_url": value}) for value in (old_url, new_url)]
    assert [response.status_code for response in responses] == [409, 200]
