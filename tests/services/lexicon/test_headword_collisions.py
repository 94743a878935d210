"""Decisions of release 0.1.0 that contradict each other once their forms share a headword."""

import shutil
from contextlib import closing

import pytest

from lexloom.storage.data_directory import open_store
from tests.fixtures.lexicon_client import LexiconClient
from tests.storage.write_sample import SAMPLE_DIRECTORY


@pytest.fixture
def store(tmp_path):
    """A model-written Malayalam project, in which the release filed each form by itself, and `number` under `numb`.

    It approves കണ്ടു "see" and then rejects കാണുന്നു "see". It rejects വന്നു "come" and has the entry വരുന്നു "come". It
    approves "go" for പോയി and പോകുന്നു, and "numb" for എണ്ണം.
    """
    shutil.unpack_archive(SAMPLE_DIRECTORY / "0001" / "collisions-data-folder.zip", tmp_path / "data")
    with closing(open_store(tmp_path / "data")) as store:
        yield store


@pytest.fixture
def project(client, run_jobs, make_lexicon_client):
    project = LexiconClient(client, run_jobs, 1)
    project.run_alignment()
    return project


def list_collisions(project):
    return project.call_api("GET", "/lexicon/collisions")["lexicon"]


def test_agreeing_verdicts_hold_under_the_new_headwords(project):
    assert project.get_translations("പോകുക") == {"go": "approved"}
    assert project.get_translations("എണ്ണം")["number"] == "approved"


def test_both_decisions_are_shown_and_either_can_be_kept(project):
    project.call_api("POST", "/lexicon/corrections", json={"key": "വന്നു", "headword": "വരുന്നു"})
    collisions = list_collisions(project)
    decisions = [
        [(item[name]["text"], item[name]["kind"]) for name in ("current", "overridden")] for item in collisions
    ]
    assert decisions == [[("കാണുന്നു", "rejected"), ("കണ്ടു", "approved")], [("വന്നു", "rejected"), ("വരുന്നു", "entry")]]
    assert "in 2 cases" in project.client.get(f"{project.project_path}/lexicon").text
    assert "Two decisions disagree" in project.client.get(f"{project.project_path}/lexicon/word?key=കണ്ടു").text
    for collision, keep in zip(collisions, ("overridden", "current"), strict=True):
        change = project.call_api("POST", "/lexicon/collisions", json={"id": collision["id"], "keep": keep})
    assert list_collisions(project) == []
    assert project.get_translations("കാണുന്നു")["see"] == "approved"
    assert project.get_translations("വരുന്നു")["come"] == "rejected"
    project.undo_change(change["id"])
    assert list_collisions(project) == collisions[1:]
