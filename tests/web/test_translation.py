"""Translation through the API and the pages, on the sample text."""

import shutil

import pytest

from lexloom.lexicon.resolver.records import VerdictRow
from lexloom.services.lexicon.repository.changes import begin_change
from lexloom.services.lexicon.repository.verdicts import insert_verdicts
from lexloom.services.translation.models import get_models_directory
from lexloom.text.tokenizer import tokenize_text
from lexloom.translation.translator import Translator

UNSEEN_SENTENCE = "He nui te manu, he iti te whare."


@pytest.fixture
def project_id(client, make_project, run_jobs):
    project_id = make_project(aligned=False)
    assert client.post(f"/api/projects/{project_id}/translation/train").status_code == 202
    run_jobs()
    return project_id


@pytest.fixture
def api_url(project_id):
    return f"/api/projects/{project_id}"


@pytest.fixture
def translate(client, api_url):
    def request_translation(text, **options):
        response = client.post(f"{api_url}/translate", json={"text": text, **options})
        assert response.status_code == 200, response.text
        return response.json()

    return request_translation


def test_translation_returns_memory_matches_and_source_spans(translate):
    result = translate(f"he nui te WHARE\n\nHe iti te kurī. {UNSEEN_SENTENCE}")
    assert result["translation"].startswith("The house is big.\n\n")
    assert result["sentences"][0]["exact_pair_id"] == result["matches"][0]["pair_id"]
    assert result["sentences"][-1]["exact_pair_id"] is None
    assert result["translation"].endswith(" The bird is big, the house is small.")
    assert min(item["source_start"] for item in result["sentences"][-1]["translations"][0]["segments"]) >= 33
    assert 0.3 <= result["matches"][-1]["similarity"] < 1
    assert "whare" in translate("house", side="target")["translation"]


def test_empty_unknown_oversized_and_markup_input_is_handled(client, api_url, project_id, translate):
    assert [translate(text)["translation"] for text in ("", "?!", '" OR 1 NEAR(')] == ["", "?!", '"OR 1 NEAR (']
    assert translate("Quelle belle journée")["unknown_share"] == 1
    response = client.post(f"{api_url}/translate", json={"text": "te " * 2000})
    assert "as a file" in response.json()["detail"]
    page = f"/projects/{project_id}/translate"
    assert "/translate/files" in client.post(page, data={"text": "te " * 2000}).text
    assert "translate it the other way" in client.post(page, data={"text": "the house is big"}).text
    assert "<script>" not in client.post(page, data={"text": "<script>alert(1)</script> {{7*7}}"}).text


def test_repeated_lines_are_decoded_once_with_unchanged_results(translate, monkeypatch):
    expected = {line: translate(line)["translation"] for line in "aei"}
    decoded_texts, decode_text = [], Translator._decode_text

    def record_call(translator, text, count):
        decoded_texts.append(text)
        return decode_text(translator, text, count)

    monkeypatch.setattr(Translator, "_decode_text", record_call)
    lines = list("aei" * 833)
    assert translate("\n".join(lines))["translation"].split("\n") == [expected[line] for line in lines]
    assert sorted(decoded_texts) == ["a", "e", "i"]


def test_verdicts_entries_and_bans_apply_without_retraining(client, store, owner_id, project_id, api_url, translate):
    def store_verdict(source, target, status):
        with store.write() as session:
            change = begin_change(session, project_id=project_id, author_id=owner_id, kind="verdict", summary="")
            change.state = "applied"
            insert_verdicts(session.connection(), change, [VerdictRow(source, target, source, target, status, True)])

    store_verdict("whare", "home", "approved")
    assert "home" in translate(UNSEEN_SENTENCE)["translation"]
    store_verdict("manu", "bird", "rejected")
    assert "bird" not in tokenize_text(translate(UNSEEN_SENTENCE)["translation"])
    assert "manu" not in translate("bird", side="target")["translation"]

    decision = {"side": "source", "action": "keep", "phrase": "weka", "translation": "woodhen"}
    assert "In the lexicon" in client.post(f"/projects/{project_id}/phrases/decisions", data=decision).text
    assert translate("weka")["translation"] == "woodhen"
    ban = client.post(f"{api_url}/phrases/bans", json={"source": "Weka", "target": "woodhen"}).json()
    assert translate("weka")["translation"] == "weka"
    assert client.get(f"{api_url}/phrases/bans").json() == [ban]
    client.delete(f"{api_url}/phrases/bans/{ban['id']}")
    assert translate("woodhen", side="target")["translation"] == "weka"


def test_saved_correction_ranks_first_and_outdates_model(client, project_id, api_url, translate, run_jobs):
    correction = {"text": "The house is big.", "translation": "He rahi te whare.", "side": "target"}
    assert client.post(f"{api_url}/translation/pairs", json=correction).json()["pairs"] == 1
    assert client.post(f"{api_url}/translation/pairs", json=correction).status_code == 409
    assert translate("The house is big.", side="target")["translation"] == "He rahi te whare."
    page = client.get(f"/projects/{project_id}/translate").text
    assert "The text has changed" in page and "too little text" in page
    client.post(f"{api_url}/translation/train")
    run_jobs()
    assert [(model["pairs"], model["is_outdated"]) for model in client.get(f"{api_url}/translation/models").json()] == [
        (101, False)
    ] * 2


def test_phrases_are_searched_explained_and_downloaded(client, project_id, api_url):
    best_phrase = client.get(f"{api_url}/phrases", params={"q": "kuri", "within": "from"}).json()["phrases"][0]
    assert (best_phrase["phrase"], best_phrase["translation"], best_phrase["links"]) == ("kurī", "dog", [[0, 0]])
    examples = client.get(f"{api_url}/phrases/rows/{best_phrase['row']}/examples").json()
    assert examples and {(item["text"][1], item["translation"][1]) for item in examples} == {("kurī", "dog")}
    assert "<mark>dog</mark>" in client.get(f"/projects/{project_id}/phrases/rows/{best_phrase['row']}").text
    assert client.get(f"{api_url}/phrases/rows/999999/examples").status_code == 404
    assert (
        "dog ||| kurī ||| "
        in client.get(f"{api_url}/translation/export", params={"part": "moses", "side": "target"}).text
    )


@pytest.mark.parametrize(("part", "separator"), [("moses", " ||| "), ("csv", ",")])
def test_exports_omit_banned_pairs_in_both_directions(client, api_url, part, separator):
    def export_lines(side):
        return client.get(f"{api_url}/translation/export", params={"part": part, "side": side}).text.splitlines()

    original_lines = {side: export_lines(side) for side in ("source", "target")}
    ban = client.post(f"{api_url}/phrases/bans", json={"source": "Kurī", "target": "dog"}).json()
    for side, pair in (("source", ["kurī", "dog"]), ("target", ["dog", "kurī"])):
        assert [line.split(separator)[:2] for line in set(original_lines[side]) - set(export_lines(side))] == [pair]
    client.delete(f"{api_url}/phrases/bans/{ban['id']}")
    assert export_lines("source") == original_lines["source"]


def test_ban_applies_to_manually_split_token(client, project_id):
    decision = {"side": "source", "action": "ban", "phrase": "kāore", "translation": "do n't 've"}
    assert "Banned" in client.post(f"/projects/{project_id}/phrases/decisions", data=decision).text


def test_monolingual_text_is_trained_on_and_removable(client, project_id, api_url, run_jobs):
    def is_known():
        return client.post(f"{api_url}/language-model/score", json={"text": "quokka"}).json()["words"][0]["is_known"]

    upload = {"data": {"side": "source"}, "files": {"file": ("more.txt", "The quokka is small.".encode("utf-16"))}}
    client.post(f"/projects/{project_id}/translate/language-model/texts", **upload)
    assert not is_known()
    run_jobs()
    assert is_known()
    assert client.post(f"{api_url}/language-model/texts", json={"text": "The quokka is small.\n"}).status_code == 409
    pasted = {"data": {"side": "target", "pasted": "He iti te weka.", "file": ""}, "files": {"unused": ("", b"")}}
    assert client.post(f"/projects/{project_id}/translate/language-model/texts", **pasted).is_success
    (text,) = client.get(f"{api_url}/language-model/texts").json()
    client.patch(f"{api_url}/language-model/texts/{text['id']}", json={"is_removed": True})
    assert client.get(f"{api_url}/translation/models").json()[0]["is_outdated"]


def test_file_translation_preserves_lines(client, api_url, run_jobs):
    content = "He nui te whare.\r\n\r\nwhare\r\n".encode("utf-8-sig")
    job = client.post(f"{api_url}/translation/files", files={"file": ("../kōrero.txt", content)}).json()
    assert client.get(f"{api_url}/translation/files/{job['id']}").status_code == 409
    run_jobs()
    assert (
        client.get(f"{api_url}/translation/files/{job['id']}").content.decode("utf-8-sig")
        == "The house is big.\n\nhouse\n"
    )
    assert (
        "holds no text"
        in client.post(f"{api_url}/translation/files", files={"file": ("empty.txt", b" ")}).json()["detail"]
    )


def test_tuning_reports_scores_on_held_out_pairs(client, project_id, api_url, run_jobs):
    assert client.get(f"{api_url}/translation/quality").status_code == 404
    client.post(f"{api_url}/translation/tune")
    run_jobs()
    quality = client.get(f"{api_url}/translation/quality").json()
    assert quality["training_pairs"] + quality["tuning_pairs"] + quality["test_pairs"] <= 100
    assert len(quality["outputs"]) == quality["test_pairs"] > 5
    assert 0 < quality["sentence_bleu"] < 100
    assert all(model["is_tuned"] for model in client.get(f"{api_url}/translation/models").json())
    assert f"{quality['chrf']:.1f}" in client.get(f"/projects/{project_id}/translation-quality").text
    assert quality["outputs"][0][0] in client.get(f"/projects/{project_id}/translation-quality/outputs").text


@pytest.mark.parametrize(
    "damage", [shutil.rmtree, lambda model_directory: (model_directory / "model.json").write_text("{")]
)
def test_corrupt_model_can_be_retrained(client, store, project_id, api_url, translate, run_jobs, damage):
    for model_directory in get_models_directory(store, project_id).iterdir():
        damage(model_directory)
    assert "Build it again" in client.post(f"{api_url}/translate", json={"text": "whare"}).json()["detail"]
    assert "damaged or missing" in client.get(f"/projects/{project_id}/phrases").text
    client.post(f"/projects/{project_id}/translate/train")
    run_jobs()
    assert translate("whare")["translation"] == "house"
    assert len(list(get_models_directory(store, project_id).iterdir())) == 2


def test_viewer_can_translate_but_not_train_or_ban(make_user_client, project_id, api_url):
    viewer = make_user_client("Viewer", project_id, "viewer")
    assert viewer.post(f"{api_url}/translate", json={"text": "whare"}).json()["translation"] == "house"
    assert viewer.post(f"{api_url}/translation/train").status_code == 403
    assert viewer.post(f"{api_url}/phrases/bans", json={"source": "a", "target": "b"}).status_code == 403
    assert make_user_client("Stranger").post(f"{api_url}/translate", json={"text": "whare"}).status_code == 404


def test_empty_project_shows_empty_state(client, make_project):
    base = f"/projects/{make_project([])}"
    for path in ("/translate", "/translate/files", "/translate/language-model", "/phrases"):
        assert "No text to learn from yet" in client.get(base + path).text
    assert "at least 10 pairs" in client.get(f"{base}/translation-quality").text
