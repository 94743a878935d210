"""Decisions keep their meaning when an alignment changes the headwords under them."""

import shutil
from contextlib import closing

import pytest

from lexloom.storage.data_directory import open_store
from tests.fixtures.lexicon_client import LexiconClient
from tests.storage.write_sample import SAMPLE_DIRECTORY


@pytest.fixture
def store(tmp_path):
    """A Malayalam project of release 0.1.0, in whose text no word has its dictionary form.

    It approves നഗരത്തെ "city", rejects നഗരത്തിന്റെ "town", has the entry ദേശത്തെ "country", splits മരത്തിൽ from മരത്തെ and
    merges കാലത്തിൽ into സമയത്തെ.
    """
    shutil.unpack_archive(SAMPLE_DIRECTORY / "0001" / "headwords-data-folder.zip", tmp_path / "data")
    with closing(open_store(tmp_path / "data")) as store:
        yield store


@pytest.fixture
def project(client, run_jobs, make_lexicon_client):
    """Aligned again, by the aligner that `make_lexicon_client` installs."""
    project = LexiconClient(client, run_jobs, 1)
    project.run_alignment()
    return project


def map_headwords(project):
    return {row["source"]: row["headword"] for row in project.export_csv_rows()}


def test_released_decisions_hold_under_new_headwords(project):
    assert project.get_translations("നഗരം") == {"city": "approved", "town": "rejected"}
    assert project.get_translations("ദേശത്തിൽ")["country"] == "approved"
    assert [entry["headword"] for entry in project.list_entries("ദേശത്തിൽ")] == ["ദേശത്തെ"]
    assert sorted(project.list_headwords()) == sorted(["നഗരം", "ദേശത്തെ", "മരത്തിൽ", "മരത്തെ", "സമയത്തെ", "വനം"])
    assert map_headwords(project)["കാലത്തിൽ"] == "സമയത്തെ"


def test_headword_that_is_not_in_the_text_has_a_page_verdicts_and_exports(project):
    page = project.client.get(f"{project.project_path}/lexicon/word", params={"key": "വനം"})
    assert page.status_code == 200 and "വനത്തിൽ" in page.text
    project.record_verdict("വനം", "forest", "approved")
    project.run_alignment()
    assert project.get_translations("വനത്തെ") == {"forest": "approved"}
    assert map_headwords(project)["വനത്തിൽ"] == "വനം"
    assert "<text>വനം</text>" in project.export_lexicon("lift").decode()


def test_split_is_undone_after_an_alignment_that_learned_from_it(project):
    change = project.call_api("POST", "/lexicon/families/split", json={"forms": ["വനത്തിൽ"]})
    project.run_alignment()
    assert map_headwords(project)["വനത്തിൽ"] == "വനത്തിൽ"
    project.undo_change(change["id"])
    assert map_headwords(project)["വനത്തിൽ"] == "വനം"
