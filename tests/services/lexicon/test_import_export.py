from itertools import product

import pytest
from lxml import etree

FORMATS = ["csv", "xlsx", "lift", "tbx"]


@pytest.fixture
def edited_lexicon(lexicon_client):
    example = {"source": "He whare.", "target": "A house."}
    first = {
        "translations": ["house", "home"],
        "part_of_speech": "noun",
        "definition": "For people",
        "examples": [example],
    }
    lexicon_client.create_entry("whare", first, "shed")
    lexicon_client.create_entry("whānau", "family", key="whanau")
    lexicon_client.create_entry("keke", "cake")
    lexicon_client.create_entry("keke", "obstinate")
    lexicon_client.create_entry("-tanga", "=ness")
    lexicon_client.create_entry("waka")
    lexicon_client.record_verdict("whare", "home", "rejected")
    lexicon_client.record_verdict("whare", "building", "approved")
    lexicon_client.record_verdict("kurī", "dog", "approved")
    lexicon_client.record_verdict("ngeru", "cat", "rejected")
    return lexicon_client


def test_csv_has_one_row_per_form_and_translation(lexicon_client):
    lexicon_client.record_verdict("whare", "building", "approved")
    assert lexicon_client.export_lexicon().startswith(b"\xef\xbb\xbfsource,target,count,probability")
    rows = lexicon_client.export_csv_rows(q="whare")
    assert [(row["target"], row["count"], row["probability"], row["status"]) for row in rows] == [
        ("building", "2", "0.2222", "approved"),
        ("house", "4", "0.4444", "suggested"),
        ("houses", "2", "0.2222", "suggested"),
    ]
    assert (rows[2]["example"], rows[2]["example_translation"]) == ("whare", "houses")


def test_export_applies_filter_and_side(edited_lexicon):
    assert {(row["source"], row["target"]) for row in edited_lexicon.export_csv_rows(status="rejected")} == {
        ("whare", "home"),
        ("ngeru", "cat"),
    }
    reversed_rows = edited_lexicon.export_csv_rows(side="target", q="dog", status="approved")
    assert [(row["source"], row["target"], row["count"]) for row in reversed_rows] == [("dog", "kurī", "3")]
    assert b"<text>home<" not in edited_lexicon.export_lexicon("lift")


def test_importing_any_export_changes_nothing(edited_lexicon):
    before = edited_lexicon.export_lexicon(with_noise=True)
    for name, side, status in product(FORMATS, ["source", "target"], ["all", "rejected"]):
        report = edited_lexicon.import_dictionary(
            f"ours.{name}", edited_lexicon.export_lexicon(name, side=side, status=status)
        )["report"]
        counts = [report[count] for count in ("added", "changed", "rejected", "unread_count")]
        assert counts == [0, 0, 0, 0], (name, side, status)
    assert edited_lexicon.export_lexicon(with_noise=True) == before


@pytest.mark.parametrize("status", ["suggested", "approved"])
def test_reimported_translations_with_same_example_add_nothing(make_lexicon_client, status):
    workbench = make_lexicon_client([("rā rā rā rā", "sun day sun day")])
    for translation in ("sun", "day"):
        workbench.record_verdict("rā", translation, status)
    assert len(workbench.export_csv_rows()) == 2
    assert workbench.import_dictionary("ours.csv", workbench.export_lexicon())["report"]["added"] == 0


@pytest.mark.parametrize("name", FORMATS)
def test_export_imports_into_another_project(edited_lexicon, make_lexicon_client, name):
    other_project = make_lexicon_client([])
    other_project.import_dictionary(f"ours.{name}", edited_lexicon.export_lexicon(name))
    assert other_project.get_translations("-tanga") == {"=ness": "approved"}
    assert other_project.get_translations("kurī") == {"dog": "approved"}
    assert other_project.get_translations("nui") == {"big": "suggested"}
    assert "For people" in [
        sense["definition"] for entry in other_project.list_entries("whare") for sense in entry["senses"]
    ]


def test_edited_status_column_imports_as_verdicts(lexicon_client):
    text = lexicon_client.export_lexicon().decode()
    edited = [
        line.replace("suggested", {"kurī": "approved", "ngeru": "rejected"}.get(line.split(",")[0], "suggested"))
        for line in text.splitlines()
    ]
    lexicon_client.import_dictionary("checked.csv", "\n".join(edited))
    assert (lexicon_client.list_headwords(status="approved"), lexicon_client.list_headwords(status="rejected")) == (
        ["kurī"],
        ["ngeru"],
    )


def test_import_reports_unread_rows_and_undo_keeps_later_edits(lexicon_client):
    imported = lexicon_client.import_dictionary("ours.tsv", "whare\tabode\nwaka\tcanoe\nrākau\t\nmanu\tbird\n")
    assert imported["report"]["added"] == 3
    assert [(row["place"], row["reason"]) for row in imported["report"]["unread"]] == [
        ("line 3", "the word or its translation is missing")
    ]
    (entry,) = lexicon_client.list_entries("waka")
    lexicon_client.call_api("PUT", f"/entries/{entry['id']}", json=entry | {"forms": ["wakas"]})
    lexicon_client.undo_change(imported["id"])
    assert lexicon_client.list_headwords(status="approved") == ["waka"]


def test_import_does_not_override_rejection(lexicon_client):
    lexicon_client.record_verdict("whare", "dog", "rejected")
    lexicon_client.import_dictionary("ours.tsv", "whare\tdog\nwhare\tabode\n")
    assert lexicon_client.get_translations("whare")["dog"] == "rejected"


def test_reference_is_displayed_but_not_exported(lexicon_client):
    content = "whare\thouse\nwhare\tabode\nwaka\tcanoe\n"
    lexicon_client.import_dictionary("theirs.tsv", content, is_reference=True, name="Their book", licence="CC BY 4.0")
    assert lexicon_client.get_translations("whare", "in_reference") == {"house": True, "building": False, "dog": False}
    assert "whare" not in lexicon_client.list_headwords(only_new=True)
    page = lexicon_client.client.get(f"{lexicon_client.project_path}/lexicon/word?key=whare").text
    assert all(text in page for text in ("Their book", "CC BY 4.0", "abode"))
    assert "canoe" in lexicon_client.client.get(f"{lexicon_client.project_path}/lexicon?q=wak").text
    assert all(b"abode" not in lexicon_client.export_lexicon(name) for name in ("csv", "lift", "tbx", "html"))
    assert (
        "already here"
        in lexicon_client.upload_dictionary("again.tsv", content, is_reference=True, licence="CC0")["error"]
    )


def test_reference_without_license_is_rejected(lexicon_client):
    request = {"files": {"file": ("theirs.tsv", "a\tb\n")}, "data": {"is_reference": True}}
    assert "licence" in lexicon_client.call_api("POST", "/dictionaries", [400], **request)["detail"]


def test_table_with_target_column_first_is_reversed(lexicon_client):
    content = "house\twhare\ndog\tkurī\ncat\tngeru\nbig\tnui\ncake\tkeke\ncanoe\twaka\n"
    assert lexicon_client.import_dictionary("ours.tsv", content)["report"]["is_reversed"]
    assert lexicon_client.get_translations("waka") == {"canoe": "approved"}


def test_corpus_vocabulary_detects_column_order_of_similar_languages(make_lexicon_client):
    words = [("whare", "fale"), ("kurī", "maile"), ("wai", "vai"), ("waka", "vaka"), ("rangi", "lagi")]
    workbench = make_lexicon_client(words)
    assert workbench.import_dictionary("ours.tsv", "".join(f"{b}\t{a}\n" for a, b in words))["report"]["is_reversed"]
    assert workbench.get_translations("wai") == {"vai": "approved"}


@pytest.mark.parametrize("content", [b"", b"\x89PNG\r\n\x1a\n" + bytes(200), b"whare\nnui\n", b"<lift><entry>"])
def test_invalid_file_error_names_file_and_stores_nothing(lexicon_client, store, content):
    assert "broken.txt" in lexicon_client.upload_dictionary("broken.txt", content)["error"]
    assert lexicon_client.call_api("GET", "/lexicon/changes") == []
    assert list((store.get_project_directory(lexicon_client.id) / "dictionaries").iterdir()) == []


def test_lift_and_tbx_exports_are_valid(edited_lexicon, shared_data):
    for (name, schema), side in product(
        [("lift", "lift-0.13.rng"), ("tbx", "TBXBasicRNGV02.rng")], ["source", "target"]
    ):
        validator = etree.RelaxNG(file=str(shared_data / "formats" / "schemas" / schema))
        validator.assertValid(etree.fromstring(edited_lexicon.export_lexicon(name, side=side)))


def test_fieldworks_ids_and_fields_are_preserved_after_edit(make_lexicon_client, shared_data):
    original = (shared_data / "formats" / "lift" / "flex-Sena.lift").read_bytes()
    workbench = make_lexicon_client([], "seh")
    workbench.import_dictionary("Sena.lift", original)
    entry = workbench.list_entries(workbench.list_headwords(limit=30)[-1])[0]
    entry["senses"][0]["note"] = "Checked"
    workbench.call_api("PUT", f"/entries/{entry['id']}", json=entry)
    exported = workbench.export_lexicon("lift")
    for path in ("//entry/@id", "//entry/@guid", "//sense/@id", "//entry//relation/@ref", "//entry//field/@type"):
        assert sorted(etree.fromstring(exported).xpath(path)) == sorted(etree.fromstring(original).xpath(path))
    report = workbench.import_dictionary("again.lift", exported)["report"]
    assert (report["added"], report["changed"]) == (0, 0)
