import pytest


def test_verdict_replaces_only_a_colleagues_verdict_that_was_seen(lexicon_client, make_user_client):
    body = {"key": "nui", "translation": "big"}
    colleague = make_user_client("Hine", lexicon_client.id)
    colleague.post(f"/api{lexicon_client.project_path}/lexicon/verdicts", json=body | {"status": "rejected"})
    approval = body | {"status": "approved", "revision": 0}
    error = lexicon_client.call_api("POST", "/lexicon/verdicts", [409], json=approval)
    assert error["detail"].startswith("Hine has rejected nui → big since you loaded it")
    assert lexicon_client.get_translations("nui")["big"] == "rejected"
    revision = lexicon_client.get_translations("nui", "revision")["big"]
    lexicon_client.call_api("POST", "/lexicon/verdicts", json=approval | {"revision": revision})
    assert lexicon_client.get_translations("nui")["big"] == "approved"


def test_deletion_of_an_entry_that_changed_since_is_refused(lexicon_client):
    entry = lexicon_client.create_entry("whare", "house")
    lexicon_client.call_api("PUT", f"/entries/{entry['id']}", json=entry | {"forms": ["fare"]})
    lexicon_client.call_api("DELETE", f"/entries/{entry['id']}", [409], params={"version": entry["version"]})
    assert len(lexicon_client.list_entries("whare")) == 1


@pytest.mark.parametrize("status", ["approved", "rejected"])
def test_merge_with_opposite_verdicts_needs_a_choice(lexicon_client, status):
    lexicon_client.record_verdict("kurī", "dog", "approved")
    lexicon_client.record_verdict("whare", "dog", "rejected")
    body = {"key": "whare", "into": "kurī"}
    error = lexicon_client.call_api("POST", "/lexicon/families/merge", [409], json=body)
    assert error["detail"].startswith("“dog” is approved for “kurī” and rejected for “whare”.")
    body["verdicts"] = [{"translation": "dog", "status": status}]
    change = lexicon_client.call_api("POST", "/lexicon/families/merge", json=body)
    assert lexicon_client.get_translations("dog", side="target") == {"kurī": status}
    lexicon_client.undo_change(change["id"])
    assert lexicon_client.get_translations("dog", side="target") == {"kurī": "approved", "whare": "rejected"}


def test_resolution_does_not_cover_an_edit_made_after_it_was_chosen(lexicon_client):
    entry = lexicon_client.create_entry("whare", "house")
    form = {"entry_id": entry["id"], "version": entry["version"], "key": "whare", "headword": "Whare", "sense": "0"}
    form |= {"translations": "house", "part_of_speech": "", "definition": "", "note": ""}
    seen = lexicon_client.call_api("PUT", f"/entries/{entry['id']}", json=entry | {"headword": "whāre"})
    lexicon_client.call_api("PUT", f"/entries/{entry['id']}", json=seen | {"headword": "wharē"})
    form |= {"conflict": "headword", "resolution": "mine", "resolved_version": seen["version"]}
    assert "Not saved yet" in lexicon_client.client.post(f"{lexicon_client.project_path}/lexicon/entry", data=form).text
    assert lexicon_client.list_entries("whare")[0]["headword"] == "wharē"
