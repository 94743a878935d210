"""Overlapping imports that release 0.1.0 wrote, in a data directory and in an archive.

It imported `a.tsv`, edited "kupu 20", and imported `b.tsv`, whose duplicates it skipped. It then removed `a.tsv`,
imported `c.tsv` and restored `a.tsv`, which doubled the pairs in both. Three of those have notes.
"""

import shutil
from collections import Counter
from contextlib import closing
from functools import reduce
from itertools import product
from operator import or_

import pytest

from lexloom.storage.data_directory import open_store
from tests.storage.write_sample import SAMPLE_DIRECTORY

SAMPLE = SAMPLE_DIRECTORY / "0001"


def list_words(start, end):
    return [f"word {number}" for number in range(start, end)]


# "Yes" and "Indeed" translate the same word, and the sources of the two long pairs share their first 120 characters.
TARGETS_BY_IMPORT = (
    Counter(["Yes", "long one", *list_words(0, 22), "Indeed", "long two", "Amen", "Amen", "Amen"]),
    Counter(["Indeed", "long two", *list_words(19, 25), "Amen"]),
    Counter([*list_words(0, 4), "word 30", "Amen", "Amen"]),
)


@pytest.fixture
def store(tmp_path):
    shutil.unpack_archive(SAMPLE / "overlap-data-folder.zip", tmp_path / "data")
    with closing(open_store(tmp_path / "data")) as store:
        yield store


@pytest.fixture(params=["data directory", "archive"])
def api_url(request, client, run_jobs, stub_aligner):
    if request.param == "data directory":
        return "/api/projects/1"
    job = client.post("/api/archives", files={"file": ("old", (SAMPLE / "overlap.lexloom").read_bytes())}).json()
    run_jobs()
    return f"/api/projects/{client.get(f'/api/archives/{job["id"]}').json()['result']['project_id']}"


def test_every_subset_of_released_imports_gives_its_union(client, api_url):
    import_ids = sorted(record["id"] for record in client.get(f"{api_url}/imports").json())
    for states in product([False, True], repeat=3):
        for import_id, is_published in zip(import_ids, states, strict=True):
            if is_published:
                client.post(f"{api_url}/imports/{import_id}/restore").raise_for_status()
            else:
                client.delete(f"{api_url}/imports/{import_id}", params={"with_corrections": True}).raise_for_status()
        expected = reduce(or_, (TARGETS_BY_IMPORT[index] for index in range(3) if states[index]), Counter())
        # People worked on both copies of this pair, so both stay.
        expected["word 3"] = states[0] + states[2]
        pairs = client.get(f"{api_url}/pairs", params={"limit": 100}).json()
        assert Counter(pair["target"]["text"] for pair in pairs) == expected
        if states[0] or states[2]:
            notes = {pair["target"]["text"]: pair["note"] for pair in pairs}
            assert (notes["word 1"], notes["word 2"]) == ("first copy", "second copy")
    assert {pair["note"] for pair in pairs if pair["target"]["text"] == "word 3"} == {"first of two", "second of two"}
    assert client.put(api_url, json={"name": "Māori and English", "source_lang": "sm", "target_lang": "en"}).json()[
        "name"
    ] == ("Samoan and English")
