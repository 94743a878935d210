"""Link import and export, the SVG picture, and the pair list page."""

from unittest.mock import ANY

import pytest
from lxml import etree

from lexloom.common.progress import OperationCancelledError


@pytest.fixture
def upload_links(run_jobs):
    def upload_links(reviewer, text, may_fail=False, **form):
        job = reviewer.call_api(
            "POST", "/review/links", 202, files={"file": ("gold.tsv", text.encode())}, data={"by": "person"} | form
        )
        run_jobs(may_fail)
        return reviewer.call_api("GET", f"/jobs/{job['id']}")

    return upload_links


def build_result(**counts):
    return (
        dict.fromkeys(("added", "unmatched", "changed", "same", "kept", "excluded"), 0) | counts | {"changeset_id": ANY}
    )


def test_export_returns_all_or_only_approved_pairs(make_review_client):
    reviewer = make_review_client([("Kia ora!", "Hello!"), ("tahi\u00a0rua", "one two"), ("toru", "three")])
    reviewer.save_pair(1, "0-0 1p0 2-1", approved=True)
    reviewer.save_pair(3, excluded=True)
    approved = "Kia ora !\tHello !\t0-0 1p0 2-1\n"
    assert reviewer.call_api("GET", "/review/links?approved=true") == approved
    assert reviewer.call_api("GET", "/review/links") == approved + "tahi rua\tone two\t0-0 1-1\n"


@pytest.mark.parametrize("text", [[], [("L’homme  va.", "The man goes in New York.")]], ids=["new text", "known text"])
def test_import_export_round_trip_is_exact(make_review_client, upload_links, text):
    file = (
        "L’ homme va .\tThe man goes in New\u00a0York .\t0-0 0p1 1-1 2-2 3-5\nā b\tx y\t0-1\nā b\tx y\t1p0\n\tonly\t\n"
    )
    reviewer = make_review_client(text)
    upload_links(reviewer, file)
    assert reviewer.call_api("GET", "/review/links?approved=true") == file
    assert upload_links(reviewer, file)["result"] == build_result(same=4)
    assert reviewer.call_api("GET", "/pairs")[0]["source"]["text"] == (text[0][0] if text else "L’ homme va .")


def test_real_gold_file_round_trip_preserves_links(make_review_client, upload_links, shared_data):
    def parse_rows(text):
        return [
            [source.split(), target.split(), set(links.split())]
            for source, target, links in (line.split("\t") for line in text.splitlines())
        ]

    file = (shared_data / "gold/hansards-fr-en/dev.tsv").read_text()
    reviewer = make_review_client([])
    upload_links(reviewer, file)
    assert parse_rows(reviewer.call_api("GET", "/review/links")) == parse_rows(file)


def test_import_preserves_manual_links_unless_overwrite_and_is_undoable(make_review_client, upload_links):
    reviewer = make_review_client()
    reviewer.save_pair(4, "1-1")
    file = "he kurī\ta dog\t0-1\nte kau nui\tthe big ox\t1-2\n"
    assert upload_links(reviewer, file, by="bulk")["result"] == build_result(changed=1, kept=1)
    assert (reviewer.format_links(4), reviewer.get_pair(3)["bulk"]) == ("1-1", True)
    upload_links(reviewer, file, overwrite="true")
    assert (reviewer.format_links(4), reviewer.get_pair(3)["bulk"]) == ("0-1", False)
    reviewer.call_api("POST", f"/review/steps/{reviewer.call_api('GET', '/review/steps')[0]['id']}/undo")
    assert (reviewer.format_links(4), reviewer.get_pair(3)["bulk"]) == ("1-1", True)


def test_a_large_import_is_undone_in_the_background(make_review_client, upload_links, run_jobs, monkeypatch):
    monkeypatch.setattr("lexloom.services.review.reversal.MAX_PAIRS_PER_REQUEST", 5)
    reviewer = make_review_client([])
    upload_links(reviewer, "".join(f"a{index}\tb{index}\t0-0\n" for index in range(25)))
    exported, step_id = reviewer.call_api("GET", "/review/links"), reviewer.call_api("GET", "/review/steps")[0]["id"]
    assert reviewer.call_api("POST", f"/review/steps/{step_id}/undo")["job"]["state"] == "queued"
    run_jobs()
    assert (reviewer.call_api("GET", "/review/progress")["pairs"], reviewer.call_api("GET", "/pairs")) == (0, [])
    assert reviewer.call_api("GET", "/review/steps")[0]["undone_at"]
    assert reviewer.client.post(f"{reviewer.api}/history/{step_id}/redo").is_success
    run_jobs()
    assert reviewer.call_api("GET", "/review/links?approved=true") == exported


def test_cancelled_import_leaves_no_links_and_no_pairs(make_review_client, upload_links, monkeypatch):
    def cancel_job(*arguments):
        raise OperationCancelledError

    monkeypatch.setattr("lexloom.worker.tasks.import_links.publish_link_import", cancel_job)
    reviewer = make_review_client()
    before = reviewer.call_api("GET", "/review/links")
    assert upload_links(reviewer, "he kurī\ta dog\t0-1\nhou\tnew\t0-0\n")["state"] == "cancelled"
    assert reviewer.call_api("GET", "/review/links") == before
    assert reviewer.call_api("GET", "/pairs/4/history") == reviewer.call_api("GET", "/review/steps") == []
    assert len(reviewer.call_api("GET", "/imports")) == 1
    assert reviewer.save_pair(4, note="after")["version"] == 1


def test_undo_reports_later_work_on_the_pairs_that_it_removes(make_review_client, upload_links):
    reviewer = make_review_client()
    upload_links(reviewer, "he kurī\ta dog\t0-1\nhou\tnew\t0-0\n")
    (step,) = reviewer.call_api("GET", "/review/steps")
    for pair_id in (4, 5):
        reviewer.save_pair(pair_id, note="later")
    report = reviewer.call_api("POST", f"/history/{step['id']}/undo")["changeset"]["report"]
    assert [outcome["pair_id"] for outcome in report["orphaned"]] == [5]
    assert [pair["note"] for pair in reviewer.call_api("GET", "/pairs")] == ["", "", "", "later"]
    reviewer.call_api("POST", f"/history/{step['id']}/redo")
    assert (reviewer.get_pair(5)["note"], reviewer.format_links(5)) == ("later", "0-0")


def test_import_keeps_rejections(make_review_client, upload_links):
    reviewer = make_review_client()
    reviewer.apply_decision("te", "the", "reject", [2, 3])
    file = "te kurī nui\tthe big dog\t0-0 1-2\nte kau nui\tthe big ox\t1-2\n"
    assert upload_links(reviewer, file)["result"] == build_result(changed=1, kept=1)
    assert (reviewer.format_links(2), reviewer.format_links(3)) == ("0x0 1-1 2-2", "0x0 1-2")
    assert upload_links(reviewer, file, overwrite="true")["result"] == build_result(changed=1, same=1)
    assert (reviewer.format_links(2), reviewer.format_links(3)) == ("0-0 1-2", "0x0 1-2")


def test_import_does_not_revive_an_excluded_pair(make_review_client, upload_links):
    reviewer = make_review_client([("Kia ora!", "Hello!")])
    reviewer.save_pair(1, excluded=True)
    assert upload_links(reviewer, "Kia ora !\tHello !\t0-0\n", overwrite="true")["result"] == build_result(excluded=1)
    assert [(pair["excluded"], pair["version"]) for pair in reviewer.call_api("GET", "/pairs")] == [(True, 1)]


def test_annotators_import_adds_no_text(make_review_client, make_second_client, upload_links):
    annotator = make_second_client(make_review_client())
    result = upload_links(annotator, "he kurī\ta dog\t0-1\nhou\tnew\t0-0\n")["result"]
    assert (result, len(annotator.call_api("GET", "/pairs"))) == (build_result(changed=1, unmatched=1), 4)


def test_invalid_file_reports_line_number_and_saves_nothing(make_review_client, upload_links):
    reviewer = make_review_client()
    assert (
        "gold.tsv, line 2"
        in upload_links(reviewer, "he kurī\ta dog\t0-1\nte kau nui\tthe big ox\t0-7\n", may_fail=True)["error"]
    )
    assert reviewer.get_pair(4)["version"] == 0


def test_svg_is_well_formed_and_escapes_markup(make_review_client):
    reviewer = make_review_client([("<b> & كتاب", "a\x01b " + "word " * 80)], source_lang="ar")
    reviewer.save_pair(1, "2-0 1p1 0-")
    picture = etree.fromstring(reviewer.call_api("GET", "/pairs/1/picture.svg").encode())
    words = list(picture.iter("{*}text"))
    assert [word.text for word in words[:3]] == ["<b>", "&", "كتاب"]
    assert all(0 < float(word.get("x")) < float(picture.get("width")) <= 1100 for word in words)
    assert [path.get("class") for path in picture.iter("{*}path")] == ["possible", "sure"]


def test_pair_list_page_searches_filters_and_escapes_markup(make_review_client, client):
    reviewer = make_review_client([("Māori <script>", "{{7*7}} 'x'"), ("rua", "two")])
    reviewer.save_pair(2, flagged=True)
    page = f"/projects/{reviewer.project_id}/pairs"
    search_html = client.get(page, params={"q": "maori"}).text
    assert "Māori &lt;script&gt;" in search_html and "{{7*7}}" in search_html and ">rua<" not in search_html
    assert ">rua<" in (flagged := client.get(page, params={"show": "flagged"}).text) and "7*7" not in flagged
    assert "No pairs found" in client.get(page, params={"q": 'NEAR(" OR 1'}).text


def test_result_notice_separates_sentences_and_is_hidden_after_undo(make_review_client, upload_links):
    reviewer = make_review_client([("tahi", "one"), ("rua", "two"), ("toru", "three")])
    reviewer.save_pair(2, "0-0", approved=True)
    reviewer.save_pair(3, excluded=True)
    job = upload_links(reviewer, "tahi\tone\t0-0\nrua\ttwo\t0-0\ntoru\tthree\t0-0\n")
    url = f"/projects/{reviewer.project_id}/review/files"
    assert "1 pair had those links already. 1 excluded pair stayed as before." in reviewer.client.get(url).text
    reviewer.call_api("POST", f"/history/{job['result']['changeset_id']}/undo")
    assert "The last import" not in reviewer.client.get(url).text
