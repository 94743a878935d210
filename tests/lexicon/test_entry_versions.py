import random
from dataclasses import replace

import pytest

from lexloom.formats.dictionary.records import Entry, Example, Sense
from lexloom.lexicon.entry_versions.fields import build_entry, flatten_entry, list_writes
from lexloom.lexicon.entry_versions.merging import merge_edits
from lexloom.lexicon.entry_versions.replay import VersionWrites, replay_versions
from lexloom.lexicon.entry_versions.sense_ids import assign_sense_ids

HOUSE = Sense(("house", "home"), "noun", "A building.", examples=(Example("he whare", "a house"),), id="a")
SHED, HUT = Sense(("shed",), id="b"), Sense(("hut",), id="c")


def flatten_senses(*senses):
    return flatten_entry(Entry("whare", senses), "whare")


def merge_senses(mine, theirs, resolution=None):
    versions = flatten_senses(HOUSE, SHED, HUT), flatten_senses(*mine), flatten_senses(*theirs)
    conflicts = merge_edits(*versions, {})[1]
    fields = merge_edits(*versions, {conflict.id: resolution for conflict in conflicts})[0]
    return build_entry(fields, "").senses, [conflict[1:] for conflict in conflicts]


def test_edits_of_different_fields_merge_through_reordering():
    pinned = Example("te whare", "the house")
    mine = [SHED, replace(HOUSE, definition="A dwelling.", translations=("house",)), HUT]
    theirs = [
        replace(HOUSE, note="Common", translations=("house", "home", "abode"), examples=(*HOUSE.examples, pinned)),
        SHED,
    ]
    expected = Sense(("house", "abode"), "noun", "A dwelling.", "Common", (*HOUSE.examples, pinned))
    assert merge_senses(mine, theirs) == ((SHED, expected), [])


def test_identical_edits_do_not_conflict():
    senses = [HUT, replace(HOUSE, note="Common", translations=("house", "abode"))]
    assert merge_senses(senses, senses) == (tuple(senses), [])


@pytest.mark.parametrize(
    ("mine", "theirs", "expected_conflict"),
    [
        (
            [HOUSE, replace(SHED, note="x"), HUT],
            [HOUSE, replace(SHED, note="y"), HUT],
            ("note of sense 2", ["x"], ["y"]),
        ),
        ([HOUSE, replace(SHED, note="x"), HUT], [HOUSE, HUT], ("sense 2", ["shed", "x"], None)),
        ([HOUSE, SHED], [HOUSE, SHED, replace(HUT, note="y")], ("sense 3", None, ["hut", "y"])),
    ],
)
def test_conflict_is_resolved_either_way(mine, theirs, expected_conflict):
    assert merge_senses(mine, theirs, "mine") == (tuple(mine), [expected_conflict])
    assert merge_senses(mine, theirs, "theirs") == (tuple(theirs), [expected_conflict])


def test_senses_without_ids_are_matched_after_reordering_and_edits():
    senses = Sense(("hut", "cabin")), Sense(("abode",), definition="A building."), SHED, Sense(("barn",))
    entry = Entry("whare", tuple(replace(sense, id="") for sense in senses))
    ids = [sense.id for sense in assign_sense_ids(entry, Entry("whare", (HOUSE, SHED, HUT))).senses]
    assert ids[:3] == ["c", "a", "b"]
    assert ids[3] not in ("", "a", "b", "c")


@pytest.mark.parametrize("seed", range(30))
def test_replay_equals_each_saved_entry_after_any_undos(seed):
    generator = random.Random(seed)
    current = flatten_senses(HOUSE, SHED, HUT)
    versions = [VersionWrites(current, [()], is_applied=True)]
    for step in range(25):
        if step and generator.random() < 0.3:
            index = generator.randrange(1, len(versions))
            versions[index] = versions[index]._replace(is_applied=not versions[index].is_applied)
            current = replay_versions(versions)
            continue
        senses = [sense for sense in build_entry(current, "").senses if generator.random() < 0.9]
        senses.insert(generator.randint(0, len(senses)), Sense(("new",), id=f"new-{step}"))
        index = generator.randrange(len(senses))
        words = tuple(generator.sample("abcde", generator.randint(1, 4)))
        senses[index] = replace(senses[index], translations=words, examples=tuple(map(Example, words[1:])))
        if generator.random() < 0.3:
            generator.shuffle(senses)
        saved = flatten_senses(*senses)
        versions.append(VersionWrites(saved, list_writes(current, saved), is_applied=True))
        current = replay_versions(versions)
        assert current == saved
