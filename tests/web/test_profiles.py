import html
import re
import tomllib

import pytest

from lexloom.text.profile_files import build_profile
from lexloom.web.route_support.profile_form import ProfileForm, parse_profile_form, to_form_fields

# Model-written.
PAIRS = [("nag-aaral", "studying"), ("bahay", "house"), ("baxay", "house")] * 2
PATH = "/settings/profile"


@pytest.fixture
def project(make_lexicon_client):
    return make_lexicon_client(PAIRS, "qaa")


def load_form(project):
    page = project.client.get(project.project_path + PATH).text
    fields = to_form_fields(build_profile(download_settings(project)))
    return fields | {"side": "source", "revision": re.search(r'name="revision" value="(.*?)"', page)[1]}


def download_settings(project):
    return tomllib.loads(project.client.get(f"{project.project_path}{PATH}/export").text)


def post_form(project, form, suffix=""):
    return project.client.post(project.project_path + PATH + suffix, data=form)


def test_api_previews_applies_and_undoes(project):
    before = project.call_api("GET", PATH)
    assert (before["profile"]["hyphens"], before["examples"]) == ("join", {"hyphens": [["nag-aaral"]]})
    change = {"hyphens": "divide", "spellings": [["x", "h"]]}
    preview = project.call_api("POST", f"{PATH}/preview", json=change)
    assert (preview["changed_pair_count"], preview["merged_spellings"]) == (4, [["bahay", "baxay"]])
    assert project.call_api("GET", PATH) == before
    assert project.finish_job(project.call_api("PATCH", PATH, json=change)["job"])["state"] == "done"
    assert download_settings(project)["spellings"] == {"x": "h"}
    page = project.client.get(project.project_path + PATH).text
    project.client.post(re.search(r'hx-post="([^"]*/undo)"', page)[1]).raise_for_status()
    project.run_jobs()
    assert project.call_api("GET", PATH) == before
    assert project.call_api("PATCH", PATH, json=before["profile"]) == {"job": None}
    project.call_api("PATCH", PATH, [422], json={"hyphen": "join"})


def test_form_merges_two_people_and_shows_errors(project):
    form, default_spellings = load_form(project), download_settings(project)["spellings"]
    assert "these are the rules in use" in post_form(project, form, "/preview").text
    for fields, message in [({"spellings": "x h"}, "with = between"), ({"alphabet": "a a"}, "twice")]:
        preview = html.unescape(post_form(project, form | fields, "/preview").text)
        assert message in preview
        assert "Apply" not in preview
        assert post_form(project, form | fields).status_code == 400
    post_form(project, form | {"alphabet": "n b"}).raise_for_status()
    post_form(project, form | {"spellings": "X=h\r\n"}).raise_for_status()
    assert post_form(project, form | {"alphabet": "b n"}).status_code == 409
    settings = download_settings(project)
    assert (settings["alphabet"], settings["spellings"]) == ("n b", default_spellings | {"x": "h"})


def test_unedited_form_changes_no_field():
    profile = build_profile({"letter_marks": [":", "'"], "elisions": ["l'"], "spellings": {"ä": "ā", "_": ""}})
    fields = to_form_fields(profile)
    assert parse_profile_form(ProfileForm(side="source", **fields), profile) == {}
    form = ProfileForm(side="source", **fields | {"apostrophes": "divide"})
    assert parse_profile_form(form, profile) == {"letter_marks": [":"], "apostrophes": "divide"}
