from lexloom.services.lexicon.queries.published_view import load_published_view
from lexloom.storage.tables.projects import Project

HOUSE_SENSE = {
    "translations": ["house", "home"],
    "part_of_speech": "noun",
    "definition": "A building.",
    "note": "Common",
}


def test_entry_keeps_id_and_sense_order_after_realignment(lexicon_client):
    entry = lexicon_client.create_entry("whare", HOUSE_SENSE, "shed")
    entry["senses"].reverse()
    lexicon_client.call_api("PUT", f"/entries/{entry['id']}", json=entry)
    lexicon_client.run_alignment()
    (stored,) = lexicon_client.list_entries("whare")
    assert stored["id"] == entry["id"]
    assert [sense["translations"] for sense in stored["senses"]] == [["shed"], ["house", "home"]]
    assert stored["senses"][1].items() >= HOUSE_SENSE.items()
    assert lexicon_client.get_translations("home", side="target") == {"whare": "approved"}


def test_stale_entry_update_returns_conflict(lexicon_client):
    entry = lexicon_client.create_entry("whare", "house")
    lexicon_client.call_api("PUT", f"/entries/{entry['id']}", json=entry | {"forms": ["first"]})
    lexicon_client.call_api("PUT", f"/entries/{entry['id']}", [409], json=entry | {"forms": ["second"]})
    assert lexicon_client.list_entries("whare")[0]["forms"] == ["first"]


def test_undo_restores_deleted_entry(lexicon_client):
    entry = lexicon_client.create_entry("waka", "canoe")
    change = lexicon_client.call_api("DELETE", f"/entries/{entry['id']}")
    assert lexicon_client.list_headwords(q="waka") == lexicon_client.list_headwords(q="canoe", side="target") == []
    lexicon_client.undo_change(change["id"])
    assert lexicon_client.list_entries("waka") == [entry]


def test_respelled_entry_keeps_its_corpus_key(lexicon_client):
    lexicon_client.create_entry("whānau", "family", key="whanau", forms=["fanau"])
    assert lexicon_client.list_headwords(q="whanau") == lexicon_client.list_headwords(q="fanau") == ["whānau"]
    assert lexicon_client.get_headword("whanau")["frequency"] == 1
    lexicon_client.create_entry("kūrī", "hound", key="kurī")
    assert list(lexicon_client.get_translations("dog", side="target")) == ["kūrī", "whare"]


def test_macrons_are_ignored_only_in_unaccented_corpus(lexicon_client, make_lexicon_client):
    unaccented_client = make_lexicon_client([("whanau", "family"), ("nui", "big")])
    for client in (lexicon_client, unaccented_client):
        client.create_entry("whānau", "family")
    assert unaccented_client.list_headwords(q="whanau") == ["whānau"]
    assert unaccented_client.get_headword("whānau")["frequency"] == 1
    assert lexicon_client.list_headwords(q="whanau") == ["whanau", "whānau"]


def test_homographs_are_separate_numbered_entries(lexicon_client):
    lexicon_client.create_entry("keke", "cake")
    lexicon_client.create_entry("keke", "obstinate")
    lexicon_client.create_entry("kēkē", "armpit")
    assert sorted(
        (entry["homograph"], entry["senses"][0]["translations"]) for entry in lexicon_client.list_entries("keke")
    ) == [
        (1, ["cake"]),
        (2, ["obstinate"]),
    ]
    assert lexicon_client.list_entries("kēkē")[0]["homograph"] == 0


def test_adding_rejected_translation_to_entry_approves_it(lexicon_client):
    lexicon_client.record_verdict("whare", "house", "rejected")
    lexicon_client.create_entry("whare", "house")
    assert lexicon_client.get_translations("whare")["house"] == "approved"
    assert lexicon_client.list_headwords(status="rejected") == []


def test_pinning_example_is_idempotent_across_sides(lexicon_client):
    for form in ({"key": "whare", "translation": "house"}, {"key": "house", "translation": "whare", "side": "target"}):
        lexicon_client.client.post(
            f"{lexicon_client.project_path}/lexicon/translations", data=form | {"pair_id": 5}
        ).raise_for_status()
    ((sense,),) = (entry["senses"] for entry in lexicon_client.list_entries("whare"))
    assert sense["examples"] == [{"source": "whare", "target": "houses", "origin": "words.tsv, line 5"}]


def test_entry_without_headword_is_rejected(lexicon_client):
    assert "headword" in lexicon_client.call_api("POST", "/entries", [400], json={"headword": " ? "})["detail"]


def test_published_view_has_only_approved_translations_and_no_corpus_text(lexicon_client, store):
    lexicon_client.record_verdict("whare", "house", "approved")
    lexicon_client.create_entry("ngeru", "cat", "dog")
    lexicon_client.record_verdict("ngeru", "dog", "rejected")
    lexicon_client.import_dictionary("theirs.tsv", "whare\tabode\nnui\tbig\n", is_reference=True, licence="CC0")
    with store.read() as session:
        entries = load_published_view(session, session.get_one(Project, lexicon_client.id))[0].entries
    assert [(entry.headword, [(s.translations, s.examples) for s in entry.senses]) for entry in entries] == [
        ("ngeru", [(("cat",), ())]),
        ("whare", [(("house",), ())]),
    ]
