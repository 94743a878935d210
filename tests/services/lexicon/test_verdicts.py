import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lexloom.formats.records import DictionaryRow
from lexloom.services.lexicon.queries.supervision import load_dictionary_rows, load_rejected_rows
from lexloom.services.lexicon.resolver.headword_index import HeadwordIndex
from lexloom.services.lexicon.resolver.resolver import LexiconResolver


@pytest.fixture
def load_supervision(store, lexicon_client):
    def load_rows():
        with store.read() as session:
            return load_dictionary_rows(session, lexicon_client.id), load_rejected_rows(session, lexicon_client.id)

    return load_rows


def test_verdicts_apply_to_both_sides_and_persist_after_realignment(lexicon_client):
    lexicon_client.record_verdict("whare", "houses", "rejected")
    lexicon_client.record_verdict("building", "whare", "approved", side="target")
    lexicon_client.run_alignment()
    assert list(lexicon_client.get_translations("whare").items()) == [
        ("building", "approved"),
        ("dog", "suggested"),
        ("house", "rejected"),
    ]
    assert lexicon_client.get_translations("house", side="target") == {"whare": "rejected"}


def test_verdict_persists_after_family_split(lexicon_client):
    lexicon_client.record_verdict("whare", "house", "rejected")
    lexicon_client.call_api("POST", "/lexicon/families/split", json={"side": "target", "forms": ["houses"]})
    assert lexicon_client.get_translations("whare")["houses"] == "rejected"


def test_undo_and_redo_restore_latest_applied_verdict(lexicon_client):
    first = lexicon_client.record_verdict("whare", "house", "approved")
    assert lexicon_client.record_verdict("whare", "house", "approved") is None
    second = lexicon_client.record_verdict("whare", "house", "rejected")
    lexicon_client.undo_change(second["id"])
    assert lexicon_client.get_translations("whare")["house"] == "approved"
    lexicon_client.call_api("POST", f"/lexicon/changes/{second['id']}/redo")
    lexicon_client.undo_change(first["id"])
    assert lexicon_client.get_translations("whare")["house"] == "rejected"
    lexicon_client.record_verdict("whare", "house", "suggested")
    assert lexicon_client.list_headwords(status="rejected") == []


def test_supervision_includes_verdicts_entries_and_references(lexicon_client, load_supervision):
    lexicon_client.import_dictionary(
        "theirs.tsv", "kurī\tdog\tnoun\nwhare\tdog\tnoun\n", is_reference=True, licence="CC0"
    )
    lexicon_client.record_verdict("whare", "house", "approved")
    lexicon_client.record_verdict("whare", "dog", "rejected")
    lexicon_client.create_entry("whānau", "family", key="whanau")
    dictionary, rejected = load_supervision()
    assert sorted(dictionary) == [("kurī", "dog", "noun"), ("whanau", "family", ""), ("whare", "house", "")]
    assert rejected == [DictionaryRow("whare", "dog")]


def test_bulk_approval_applies_filter_keeps_verdicts_and_is_not_supervision(lexicon_client, load_supervision):
    lexicon_client.record_verdict("kurī", "dog", "rejected")
    min_confidence = min(lexicon_client.get_headword(key)["confidence"] for key in ("whare", "nui", "ngeru"))
    body = {"threshold": min_confidence - 0.001, "min_frequency": 2}
    job = lexicon_client.finish_job(lexicon_client.call_api("POST", "/lexicon/verdicts/bulk", json=body))
    assert lexicon_client.list_headwords(status="approved") == ["whare", "nui", "ngeru"]
    assert lexicon_client.get_translations("kurī") == {"dog": "rejected"}
    assert load_supervision()[0] == []
    lexicon_client.record_verdict("nui", "big", "approved")
    assert load_supervision()[0] == [("nui", "big", "")]
    lexicon_client.undo_change(job["result"]["change_id"])
    assert lexicon_client.list_headwords(status="approved") == ["nui"]


def test_bulk_verdicts_apply_confidence_threshold(lexicon_client):
    confidences = {word["text"]: word["confidence"] for word in lexicon_client.call_api("GET", "/lexicon")["headwords"]}
    threshold = (min(confidences.values()) + max(confidences.values())) / 2
    for verdict in ("approved", "rejected"):
        body = {"threshold": threshold, "verdict": verdict}
        lexicon_client.finish_job(lexicon_client.call_api("POST", "/lexicon/verdicts/bulk", json=body))
        expected = {word for word, value in confidences.items() if (value >= threshold) == (verdict == "approved")}
        assert set(lexicon_client.list_headwords(status=verdict)) == expected != set()


def test_annotator_cannot_undo_another_users_change(lexicon_client, make_user_client):
    change = lexicon_client.record_verdict("whare", "house", "approved")
    annotator = make_user_client("Annotator", lexicon_client.id)
    assert annotator.post(f"/api{lexicon_client.project_path}/lexicon/changes/{change['id']}/undo").status_code == 403
    assert lexicon_client.get_translations("whare")["house"] == "approved"


def test_family_splits_and_merges_persist_after_realignment(lexicon_client):
    merged = lexicon_client.call_api("POST", "/lexicon/families/merge", json={"key": "kēkē", "into": "keke"})
    lexicon_client.call_api("POST", "/lexicon/families/split", json={"side": "target", "forms": ["houses"]})
    lexicon_client.run_alignment()
    assert lexicon_client.get_translations("kēkē", "count") == {"cake": 1, "armpit": 1}
    assert lexicon_client.get_translations("whare", "count") == {"house": 4, "houses": 2, "building": 2, "dog": 1}
    assert {(row["source"], row["headword"]) for row in lexicon_client.export_csv_rows(q="keke")} == {
        ("keke", "keke"),
        ("kēkē", "keke"),
    }
    renamed = lexicon_client.call_api("POST", "/lexicon/families/headword", json={"key": "kēkē"})
    assert lexicon_client.list_headwords(q="keke") == ["kēkē"]
    lexicon_client.undo_change(renamed["id"])
    lexicon_client.undo_change(merged["id"])
    assert lexicon_client.list_headwords(q="keke") == ["keke", "kēkē"]


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("verdicts", {"key": "whare", "translation": "cat", "status": "approved"}, "does not give “cat”"),
        ("families/split", {"forms": ["whare"]}, "must stay"),
        ("families/split", {"forms": ["whare", "nui"]}, "Not all"),
        ("families/merge", {"key": "whare", "into": "whare"}, "already a form"),
        ("families/merge", {"key": "waka", "into": "whare"}, "does not have the word “waka”"),
    ],
)
def test_invalid_change_is_rejected(lexicon_client, path, body, message):
    assert message in lexicon_client.call_api("POST", f"/lexicon/{path}", [400, 404], json=body)["detail"]
    assert lexicon_client.call_api("GET", "/lexicon/changes") == []


def test_status_filter_matches_word_page_after_merging_translations(lexicon_client):
    lexicon_client.record_verdict("whare", "building", "approved")
    lexicon_client.record_verdict("whare", "house", "rejected")
    assert lexicon_client.list_headwords(status="approved") == ["whare"]
    merge = {
        "key": "building",
        "into": "house",
        "side": "target",
        "verdicts": [{"translation": "whare", "status": "rejected"}],
    }
    change = lexicon_client.call_api("POST", "/lexicon/families/merge", json=merge)
    assert lexicon_client.get_translations("whare") == {"house": "rejected", "dog": "suggested"}
    assert lexicon_client.list_headwords(status="approved") == []
    lexicon_client.undo_change(change["id"])
    assert lexicon_client.list_headwords(status="approved") == ["whare"]


def test_redone_merge_refreshes_the_family_that_loses_the_form(lexicon_client):
    first = lexicon_client.call_api("POST", "/lexicon/families/merge", json={"key": "keke", "into": "ngeru"})
    lexicon_client.undo_change(first["id"])
    second = lexicon_client.call_api("POST", "/lexicon/families/merge", json={"key": "keke", "into": "kurī"})
    lexicon_client.call_api("POST", f"/lexicon/changes/{first['id']}/redo")
    lexicon_client.undo_change(second["id"])
    assert lexicon_client.list_headwords(min_frequency=3) == ["whare", "kurī", "ngeru", "nui"]
    lexicon_client.call_api("POST", f"/lexicon/changes/{second['id']}/redo")
    assert lexicon_client.list_headwords(min_frequency=3) == ["whare", "kurī", "nui"]


WORDS = st.sampled_from(["whare", "nui", "kurī", "keke", "kēkē", "waka"])
TRANSLATIONS = st.sampled_from(["house", "houses", "dog", "big", "canoe"])
STATUSES = st.sampled_from(["approved", "rejected", "suggested"])
STEPS = st.one_of(
    st.tuples(
        st.just("/lexicon/verdicts"),
        st.fixed_dictionaries({"key": WORDS, "translation": TRANSLATIONS, "status": STATUSES}),
    ),
    st.tuples(st.just("/lexicon/families/merge"), st.fixed_dictionaries({"key": WORDS, "into": WORDS})),
    st.tuples(
        st.just("/lexicon/families/merge"),
        st.fixed_dictionaries({"key": TRANSLATIONS, "into": TRANSLATIONS, "side": st.just("target")}),
    ),
    st.tuples(st.just("/lexicon/families/split"), st.builds(lambda word: {"forms": [word]}, WORDS)),
    st.tuples(st.just("/lexicon/families/headword"), st.fixed_dictionaries({"key": WORDS})),
    st.tuples(
        st.just("/entries"),
        st.builds(lambda w, m: {"headword": w, "senses": [{"translations": [m]}]}, WORDS, TRANSLATIONS),
    ),
    st.tuples(st.just("undo"), st.integers(0, 4)),
)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STEPS, min_size=5, max_size=8))
def test_incremental_index_equals_rebuilt_index_and_keeps_token_count(lexicon_client, store, steps):
    for path, body in steps:
        if path != "undo":
            lexicon_client.call_api("POST", path, [200, 201, 400, 404, 409], json=body)
        elif changes := lexicon_client.call_api("GET", "/lexicon/changes", params={"offset": body}):
            lexicon_client.undo_change(changes[0]["id"])
        with store.read() as session:
            for side in ("source", "target"):
                resolver = LexiconResolver(session, lexicon_client.id, side)
                rebuilt_index = HeadwordIndex(resolver)
                incremental, rebuilt = (
                    [
                        (summary.key, summary.frequency, summary.has_approved, summary.has_rejected, summary.has_entry)
                        for summary in summaries
                    ]
                    for summaries in (
                        HeadwordIndex.load_current(resolver).list_sorted("frequency"),
                        rebuilt_index.list_sorted("frequency"),
                    )
                )
                assert incremental == rebuilt
                assert sum(frequency for _, frequency, *_ in rebuilt) == 21
