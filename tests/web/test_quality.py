import re

import pytest
from pytest import approx
from sqlalchemy import select

from lexloom.services.access_control.commands import build_command
from lexloom.services.corpus.current_run import get_current_run
from lexloom.services.evaluation import comparison_runs, gold_files
from lexloom.services.review.pair_state import LinkAnnotation
from lexloom.services.review.reviewed_pairs import get_reviewed_pair
from lexloom.services.review.saving import save_pair_state
from lexloom.storage.tables.pairs import Pair
from lexloom.web.graphics.plots import compute_axis_ticks, render_likelihood_plot

PAIRS = [("te whare", "the house"), ("te kurī", "the dog"), ("whare nui", "big house")]
GOLD = "te kurī\tthe dog\t0-0 1-1\nwhare nui\tbig house\t0-1 1p0 1-1\n"


@pytest.fixture
def project_id(make_project):
    return make_project(PAIRS)


@pytest.fixture
def api_url(project_id):
    return f"/api/projects/{project_id}/quality"


@pytest.fixture
def run_comparison(client, api_url, run_jobs):
    def run_comparison(**body):
        response = client.post(f"{api_url}/comparisons", json={"methods": ["dice"], **body})
        assert response.status_code == 202
        run_jobs()
        return client.get(f"{api_url}/comparisons").json()[0]

    return run_comparison


def upload_gold_file(client, api_url, text=GOLD, name="gold.tsv"):
    return client.post(
        f"{api_url}/gold-files", files={"file": (name, text.encode() if isinstance(text, str) else text)}
    )


def test_comparison_scores_gold_file_and_keeps_current_run(client, store, project_id, api_url, run_comparison):
    with store.read() as session:
        previous_run_id = get_current_run(session, project_id).id
    comparison = run_comparison(gold_file_id=upload_gold_file(client, api_url).json()["id"], methods=["dice", "hybrid"])
    [dice] = comparison["methods"]
    assert (comparison["gold_name"], comparison["pair_count"], comparison["too_few"]) == ("gold.tsv", 2, True)
    assert (dice["precision"], dice["recall"], dice["error"]) == approx((1, 3 / 4, 1 / 8))
    links = client.get(f"{api_url}/comparisons/{comparison['id']}/pairs/2").json()["links"]["dice"]
    assert [tuple(link.values()) for link in links] == [(0, 1, "right"), (1, 0, "right"), (1, 1, "missed")]
    with store.read() as session:
        assert get_current_run(session, project_id).id == previous_run_id


def test_held_out_gold_excludes_bulk_approvals(store, owner_id, project_id, run_comparison):
    with build_command(store, project_id, owner_id, "edit_pairs").open_transaction() as context:
        session = context.session
        for pair_id, approval in zip(session.scalars(select(Pair.id)).all(), ("person", "bulk"), strict=False):
            current_pair = get_reviewed_pair(session, project_id, pair_id)
            crossed_state = current_pair.state.with_annotations(
                [LinkAnnotation(0, 1), LinkAnnotation(1, 0)]
            ).with_approval(approval)
            save_pair_state(context, current_pair, crossed_state, "approve")
    comparison = run_comparison(methods=["ibm1"])
    assert (comparison["gold_name"], comparison["pair_count"], comparison["methods"][0]["error"]) == (None, 1, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a b\tx y\t1-1 2-2\n", "gold.tsv, line 1: .*1-based"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text"),
        ("", "is empty"),
        ("a\tx\t0-0\n" * 200, "1,600 bytes; the maximum is 1,000"),
    ],
)
def test_invalid_gold_file_is_rejected_and_not_stored(client, api_url, monkeypatch, content, message):
    monkeypatch.setattr(gold_files, "MAX_GOLD_BYTES", 1000)
    response = upload_gold_file(client, api_url, content)
    assert response.status_code == 400 and re.search(message, response.json()["detail"])
    assert client.get(f"{api_url}/gold-files").json() == []


def test_gold_file_is_deduplicated_and_removable(client, api_url):
    first, second = upload_gold_file(client, api_url).json(), upload_gold_file(client, api_url).json()
    assert client.get(f"{api_url}/gold-files").json() == [first] == [second]
    client.delete(f"{api_url}/gold-files/{first['id']}")
    assert client.post(f"{api_url}/comparisons", json={"gold_file_id": first["id"]}).status_code == 404


def test_comparison_without_approved_pairs_suggests_gold_file(client, api_url):
    assert "upload a gold file" in client.post(f"{api_url}/comparisons", json={}).json()["detail"]


def test_gold_files_and_comparisons_are_scoped_to_project(client, api_url, run_comparison, make_project):
    gold_file_id = upload_gold_file(client, api_url).json()["id"]
    comparison, other_api_url = (
        run_comparison(gold_file_id=gold_file_id),
        f"/api/projects/{make_project(PAIRS, aligned=False)}/quality",
    )
    assert client.get(f"{other_api_url}/comparisons/{comparison['id']}/pairs/1").status_code == 404
    assert client.post(f"{other_api_url}/comparisons", json={"gold_file_id": gold_file_id}).status_code == 404
    assert client.delete(f"{other_api_url}/gold-files/{gold_file_id}").status_code == 404


def test_only_latest_comparisons_are_retained(client, api_url, run_comparison, monkeypatch):
    monkeypatch.setattr(comparison_runs, "MAX_STORED_COMPARISONS", 2)
    gold_file_id = upload_gold_file(client, api_url).json()["id"]
    ids = [run_comparison(gold_file_id=gold_file_id)["id"] for _ in range(3)]
    assert [comparison["id"] for comparison in client.get(f"{api_url}/comparisons").json()] == [ids[2], ids[1]]


def test_pages_escape_gold_text_and_file_name(client, project_id, api_url, run_comparison):
    gold = upload_gold_file(client, api_url, "<b>te</b> {{7*7}}\tthe dog\t0-0\n", name="<i>gold.tsv")
    page = f"/projects/{project_id}/quality/{run_comparison(gold_file_id=gold.json()['id'])['id']}"
    overview, pair = client.get(page).text, client.get(f"{page}/pairs/1").text
    assert "Too few pairs" in overview and "&lt;i&gt;gold.tsv" in overview and "<i>" not in overview
    assert "&lt;b&gt;te" in pair and "{{7*7}}" in pair and "<b>" not in pair
    assert client.get(f"{page}/pairs/1?first=hmm").status_code == 404


def test_axis_ticks_are_round_and_cover_the_data():
    assert compute_axis_ticks(0, 52, 1) == [0, 10, 20, 30, 40, 50, 60]
    assert compute_axis_ticks(-377, -131, 1) == [-400, -350, -300, -250, -200, -150, -100]
    assert compute_axis_ticks(3, 3, 1) == [3, 4]


def test_iterations_are_numbered_consecutively_across_models():
    plot = render_likelihood_plot({"IBM 1": [-3000.0, -2000.0], "HMM": [-1500.0]})
    assert re.findall("<title>(.*?)</title>", plot) == [
        "Round of training 1: −3K",
        "Round of training 2: −2K",
        "Round of training 3: −1.5K",
    ]
