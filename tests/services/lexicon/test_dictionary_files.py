"""Import of files that other tools wrote."""

import pytest


def list_approved_words(workbench):
    return [(row["source"], row["target"]) for row in workbench.export_csv_rows() if row["status"] == "approved"]


@pytest.mark.parametrize(
    ("name", "source_lang", "expected"),
    [
        ("cases/regions.tbx", "sr-Latn", {("kuća", "house")}),
        ("cases/case.tbx", "French", {("maison", "house"), ("chien", "dog")}),
        ("cases/ipa.lift", "mi", {("whare", "house"), ("whare", "building")}),
        ("cases/defonly.lift", "mi", {("whare", "house"), ("waka", "canoe")}),
    ],
)
def test_dictionary_import(make_lexicon_client, shared_data, name, source_lang, expected):
    workbench = make_lexicon_client([("a", "b")], source_lang)
    workbench.import_dictionary(name.rpartition("/")[2], (shared_data / name).read_bytes())
    assert set(list_approved_words(workbench)) == expected


def test_space_separated_dictionary_import(lexicon_client):
    lexicon_client.import_dictionary("words.txt", "tahi one\nmano 1,000")
    assert set(list_approved_words(lexicon_client)) == {("tahi", "one"), ("mano", "1,000")}


def test_tmx_import_uses_project_script(client, make_project, run_jobs, shared_data):
    base = f"/api/projects/{make_project([], 'sr-Latn')}"
    client.post(f"{base}/imports", files={"files": ("sr.tmx", (shared_data / "cases/sr.tmx").read_bytes())})
    run_jobs()
    assert client.get(f"{base}/export?format=tsv").text == "kuća\thouse\nvoda\twater\n"
