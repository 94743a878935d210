import csv
import io
import zipfile

import pytest

from lexloom.services.corpus.pairs import count_pairs
from tests.web.populated.test_archive import import_archive, read_archive_members

TEXT = "Kia ora\tHello\nKa pai\tGood\nHe whare nui\tA big house\n"


@pytest.fixture
def project_id(make_project):
    return make_project([])


@pytest.fixture
def api_url(project_id):
    return f"/api/projects/{project_id}"


def build_multipart_files(files):
    return [("files", (name, data.encode() if isinstance(data, str) else data)) for name, data in files.items()]


@pytest.fixture
def import_files(client, api_url, run_jobs):
    """Import files in one call, and return the report."""

    def import_files(files, **form):
        job = client.post(f"{api_url}/imports", files=build_multipart_files(files), data=form)
        assert job.status_code == 202, job.text
        run_jobs()
        import_id = client.get(f"{api_url}/jobs/{job.json()['id']}").json()["result"]["import_id"]
        return client.get(f"{api_url}/imports/{import_id}").json()

    return import_files


@pytest.fixture
def export_text(client, api_url):
    return lambda: client.get(f"{api_url}/export").text


def test_an_import_is_stored_as_written_and_aligned(client, api_url, import_files, export_text):
    text = "അവൻ\the\nഅവന്\u200d\the\nMa\u0304ori\t<script>{{7*7}}\n"
    assert import_files({"a.tsv": text})["added"] == 3
    assert export_text() == text
    assert [(job["kind"], job["state"]) for job in client.get(f"{api_url}/jobs").json()] == [
        ("align", "done"),
        ("import_text", "done"),
    ]


def test_upload_above_buffer_limit_is_read_twice(import_files, export_text, monkeypatch):
    monkeypatch.setattr("lexloom.worker.tasks.import_text._MAX_BUFFERED_ROWS", 2)
    import_files({"a.tsv": TEXT})
    assert export_text() == TEXT


def test_the_report_accounts_for_every_line(client, api_url, import_files):
    long_sentence = " ".join(f"w{index}" for index in range(5000))
    lines = [
        "tahi ||| one",
        "rua |||",
        "a ||| b ||| c",
        "Same text ||| same text",
        f"{long_sentence} ||| x{long_sentence}",
    ]
    report = import_files({"a.txt": "\n".join([*lines, "Āe ||| " + "something else " * 9, "toru ||| three"])})
    counts = {name: report[name] for name in ("added", "duplicate", "one_sided", "too_long", "suspect", "skipped")}
    assert counts == {"added": 6, "duplicate": 0, "one_sided": 1, "too_long": 1, "suspect": 2, "skipped": 1}
    table = client.get(f"{api_url}/imports/{report['id']}/report.csv").content.decode("utf-8-sig")
    assert [row[:3] for row in csv.reader(io.StringIO(table))][1:] == [
        ["skipped", "a.txt", "line 3"],
        ["one sided", "a.txt", "line 2"],
        ["too long", "a.txt", "line 5"],
        ["suspect", "a.txt", "line 4"],
        ["suspect", "a.txt", "line 6"],
    ]


def test_reimported_file_is_reported_as_duplicate(client, api_url, import_files, export_text):
    first = import_files({"a.tsv": TEXT})
    preview = client.post(f"{api_url}/uploads", files=build_multipart_files({"renamed.tsv": TEXT})).json()
    second = import_files({"b.csv": TEXT.replace("\t", ";").replace("\n", "\r\n")})
    assert preview["already_imported_as"] == first["id"]
    assert (second["added"], second["duplicate"]) == (0, 3)
    assert export_text() == TEXT


def test_duplicate_file_in_one_upload_is_imported_once(import_files):
    assert import_files({"a.tsv": TEXT, "a (copy).tsv": TEXT})["added"] == 3


def test_repeated_pair_keeps_its_maximum_count_across_imports(import_files, export_text):
    repeated_line = "Āmine\tAmen\n"
    assert import_files({"a.tsv": repeated_line * 2})["added"] == 2
    longer = import_files({"b.tsv": repeated_line * 3})
    assert (longer["added"], longer["duplicate"]) == (1, 2)
    assert export_text() == repeated_line * 3


@pytest.mark.parametrize(
    ("files", "expected_message"),
    [
        ({"a.tsv": ""}, "a.tsv is empty"),
        ({"a.tsv": b"\x89PNG\r\n\x1a\n\0\0"}, "is a picture"),
        ({"a.txt": "tahi\nrua\n"}, "only one column"),
        ({"a.txt": "tahi\nrua\ntoru\n", "b.txt": "one\ntwo\nthree\nfour\n"}, "3 lines but b.txt has 4"),
    ],
)
def test_invalid_input_is_rejected_without_changing_project(client, api_url, store, files, expected_message):
    response = client.post(f"{api_url}/imports", files=build_multipart_files(files))
    assert response.status_code == 400
    assert expected_message in response.json()["detail"]
    assert client.get(f"{api_url}/imports").json() == client.get(f"{api_url}/jobs").json() == []
    assert [path for path in store.data_directory.glob("projects/**/*") if path.is_file()] == []


def test_error_in_last_file_aborts_import(client, api_url, project_id, store, run_jobs):
    files = {"a.tsv": TEXT * 300, "b.csv": 'wai,water\nahi,fire\n"rā,sun\n'}
    upload = client.post(f"{api_url}/uploads", files=build_multipart_files(files)).json()
    job = client.post(f"{api_url}/uploads/{upload['id']}/confirm").json()
    run_jobs(may_fail=True)
    assert "b.csv, line 3" in client.get(f"{api_url}/jobs/{job['id']}").json()["error"]
    with store.read() as session:
        assert count_pairs(session, project_id) == 0


def test_read_options_apply_to_preview_and_import(client, api_url, store, run_jobs, export_text):
    table = "first,second,third\none,tahi,uno\ntwo,rua,dos\n"
    upload = client.post(f"{api_url}/uploads", files=build_multipart_files({"a.csv": table})).json()
    assert (upload["ready"], upload["parts"][0]["needs"]) == (False, "columns")
    url = f"{api_url}/uploads/{upload['id']}"
    part = client.patch(url, json={"columns": ["1", "2"], "header": True}).json()["parts"][0]
    assert part["pairs"][0] == {"source": "one", "target": "tahi", "place": "line 2"}
    assert client.patch(url, json={"swap": True}).json()["parts"][0]["chosen"] == [1, 0]
    assert export_text() == ""
    assert client.post(f"{url}/confirm").status_code == 202
    assert client.post(f"{url}/confirm").status_code == 409
    run_jobs()
    assert export_text() == "tahi\tone\nrua\ttwo\n"
    assert [path for path in store.data_directory.glob("projects/*/uploads/**/*") if path.is_file()] == []


def test_pasted_text_may_be_long(client, api_url):
    pasted = {"text": (None, "Kia ora\n" * 200_000), "translation": (None, "Hello\n" * 200_000)}
    assert client.post(f"{api_url}/uploads", files=pasted).json()["parts"][0]["pair_count"] == 200_000


def test_oversized_request_is_rejected_before_reading_body(client, api_url):
    response = client.post(f"{api_url}/imports", content=b"", headers={"Content-Length": str(2**31)})
    assert (response.status_code, "has 2,147,483,648 bytes; the maximum is" in response.text) == (413, True)


def test_zip_member_names_cannot_traverse_directories(import_files, store, tmp_path):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("../../outside.tsv", TEXT)
    assert import_files({"a.zip": buffer.getvalue()})["added"] == 3
    assert list(tmp_path.rglob("outside.tsv")) == []


def test_text_is_the_union_of_overlapping_imports(client, api_url, import_files, export_text):
    def build_lines(start, end):
        return "".join(f"kupu {number}\tword {number}\n" for number in range(start, end))

    def assert_text(start, end):
        assert export_text() == build_lines(start, end)
        assert client.get(api_url).json()["pairs"] == end - start

    url = f"{api_url}/imports/{import_files({'a.tsv': build_lines(0, 300)})['id']}"
    second = import_files({"b.tsv": build_lines(200, 450)})
    assert (second["added"], second["duplicate"]) == (150, 100)
    assert_text(0, 450)
    client.delete(url)
    assert_text(200, 450)
    third = import_files({"c.tsv": build_lines(190, 210)})
    assert (third["added"], third["duplicate"]) == (10, 10)
    assert_text(190, 450)
    assert client.post(f"{url}/restore").json()["state"] == "published"
    assert_text(0, 450)


def test_shared_pair_keeps_corrections_and_cites_a_published_import(client, api_url, import_files, run_jobs):
    first = import_files({"a.tsv": TEXT})
    import_files({"b.tsv": "wai\twater\n" + TEXT})
    client.patch(f"{api_url}/pairs/1", json={"version": 0, "note": "Check this"}).raise_for_status()
    client.delete(f"{api_url}/imports/{first['id']}").raise_for_status()
    pair = client.get(f"{api_url}/pairs/1").json()
    assert (pair["note"], pair["place"]) == ("Check this", "b.tsv, line 2")
    assert client.get(f"{api_url}/lexicon/word", params={"key": "whare"}).json()["frequency"] == 1

    archive = client.get(f"{api_url}/archive").content
    assert b"a.tsv" not in b"".join(read_archive_members(archive).values())
    copy_url = f"/api/projects/{import_archive(client, archive, run_jobs)['result']['project_id']}"
    pairs = client.get(f"{copy_url}/pairs").json()
    assert (len(pairs), pairs[0]["note"], pairs[0]["place"]) == (4, "Check this", "b.tsv, line 2")


def test_saved_translation_shares_a_removed_pair(client, api_url, import_files, export_text):
    url = f"{api_url}/imports/{import_files({'a.tsv': TEXT})['id']}"
    client.delete(url)
    assert (
        client.post(f"{api_url}/translation/pairs", json={"text": "Ka pai", "translation": "Good"}).json()["pairs"] == 1
    )
    assert export_text() == "Ka pai\tGood\n"
    client.post(f"{url}/restore")
    assert export_text() == TEXT


def test_removal_warns_of_corrections_and_restore_recovers_them(client, api_url, project_id, import_files):
    import_id = import_files({"a.tsv": TEXT})["id"]
    assert client.patch(f"{api_url}/pairs/1", json={"version": 0, "note": "Check this"}).status_code == 200
    assert "<strong>1</strong> of these pairs" in client.get(f"/projects/{project_id}/imports/{import_id}/remove").text
    assert client.delete(f"{api_url}/imports/{import_id}").status_code == 409
    assert client.delete(f"{api_url}/imports/{import_id}", params={"with_corrections": True}).status_code == 200
    assert client.get(f"{api_url}/pairs/1").status_code == 404
    client.post(f"{api_url}/imports/{import_id}/restore")
    assert client.get(f"{api_url}/pairs/1").json()["note"] == "Check this"


def test_mismatched_pair_is_suspect_after_alignment(client, api_url, import_files, shared_data):
    lines = (shared_data / "parallel" / "mi-en.ntrex.tsv").read_text(encoding="utf-8").split("\n")[:600]
    mismatched_line = lines[10].split("\t")[0] + "\t" + lines[400].split("\t")[1]
    import_id = import_files({"a.tsv": "\n".join([*lines, mismatched_line])})["id"]
    assert "line 601,few of its words could be linked" in client.get(f"{api_url}/imports/{import_id}/report.csv").text


def test_removal_page_counts_shared_pairs(client, project_id, import_files):
    first = import_files({"a.tsv": TEXT})
    import_files({"b.tsv": TEXT + "wai\twater\n"})
    assert "also contain 3 pairs" in client.get(f"/projects/{project_id}/imports/{first['id']}/remove").text


@pytest.mark.parametrize("format", ["tsv", "csv", "xlsx", "tmx", "zip"])
def test_reimported_export_contains_only_duplicates(client, api_url, import_files, format):
    import_files({"a.tsv": TEXT + '-tanga\t=x\n"Āe," tana kī\t<b> & co\nanake\t\n'})
    report = import_files({f"back.{format}": client.get(f"{api_url}/export", params={"format": format}).content})
    assert (report["added"], report["duplicate"], report["skipped"]) == (0, 6, 0)


def test_uploads_and_imports_are_scoped_to_project(client, api_url, import_files, make_project):
    record = import_files({"a.tsv": TEXT})
    upload = client.post(f"{api_url}/uploads", files=build_multipart_files({"a.tsv": TEXT})).json()
    other_api_url = f"/api/projects/{make_project([])}"
    assert client.get(f"{other_api_url}/imports/{record['id']}").status_code == 404
    assert client.post(f"{other_api_url}/uploads/{upload['id']}/confirm").status_code == 404


def test_pages_escape_text_and_file_names(client, project_id, run_jobs):
    markup = "<img src=x>{{7*7}}"
    preview = client.post(
        f"/projects/{project_id}/add", files=build_multipart_files({f"{markup}.tsv": f"{markup}\t{markup}\n"})
    )
    client.post(f"{preview.url.path}/confirm")
    run_jobs()
    for page in (preview, client.get(preview.url.path), client.get(f"/projects/{project_id}/imports")):
        assert "&lt;img src=x&gt;{{7*7}}" in page.text
        assert "<img src=x>" not in page.text
