from datetime import UTC, datetime

import pytest

PAIRS = [(f"te whare {number}", f"the house {number}") for number in range(6)]


@pytest.fixture
def project_id(make_project):
    return make_project(PAIRS, aligned=False)


@pytest.fixture
def api_path(project_id):
    return f"/api/projects/{project_id}"


def update_pair(browser, api_path, pair_id, **fields):
    version = browser.get(f"{api_path}/pairs/{pair_id}").json()["version"]
    assert browser.patch(f"{api_path}/pairs/{pair_id}", json={"version": version, **fields}).status_code == 200


def build_links(*index_pairs):
    return [{"source": source, "target": target} for source, target in index_pairs]


def fetch_links(browser, api_path, pair_id):
    return [(link["source"], link["target"]) for link in browser.get(f"{api_path}/pairs/{pair_id}").json()["links"]]


def fetch_next_pair_id(browser, api_path, queue="order"):
    return (browser.post(f"{api_path}/review/next", json={"name": queue}).json() or {}).get("id")


def assign_batch(manager, api_path, annotator, size):
    return manager.post(f"{api_path}/batches", json={"assignee_id": annotator.user_id, "size": size, "queue": "order"})


def test_queue_offers_each_annotator_a_different_pair(make_user_client, project_id, api_path):
    assert [fetch_next_pair_id(make_user_client(name, project_id), api_path) for name in ("One", "Two", "Three")] == [
        1,
        2,
        3,
    ]


def test_batch_is_reserved_for_assignee_until_deleted(client, make_user_client, project_id, api_path):
    first_user, second_user, third_user = (make_user_client(name, project_id) for name in ("One", "Two", "Three"))
    first_batch = assign_batch(client, api_path, first_user, 4).json()
    assert assign_batch(client, api_path, second_user, 4).json()["pairs"] == 2
    assert assign_batch(client, api_path, second_user, 4).status_code == 409
    assert [
        fetch_next_pair_id(first_user, api_path, "batch"),
        fetch_next_pair_id(second_user, api_path, "batch"),
        fetch_next_pair_id(third_user, api_path),
    ] == [1, 5, None]
    update_pair(first_user, api_path, 1, approved=True)
    assert [(batch["finished"], batch["pairs"]) for batch in client.get(f"{api_path}/batches").json()] == [
        (0, 2),
        (1, 4),
    ]
    client.delete(f"{api_path}/batches/{first_batch['id']}")
    assert fetch_next_pair_id(third_user, api_path) == 2


def test_batch_assignee_needs_annotator_role(client, make_user_client, project_id, api_path):
    assert assign_batch(client, api_path, make_user_client("Viewer", project_id, "viewer"), 1).status_code == 409
    assert assign_batch(client, api_path, make_user_client("Stranger"), 1).status_code == 404
    assign_batch(client, api_path, first_user := make_user_client("One", project_id), 1)
    client.delete(f"{api_path}/members/{first_user.user_id}")
    assert client.get(f"{api_path}/batches").json() == []


def test_user_undo_reverts_only_that_users_changes_in_period(client, make_user_client, project_id, api_path, run_jobs):
    first_user, second_user = make_user_client("One", project_id), make_user_client("Two", project_id)
    update_pair(first_user, api_path, 1, links=build_links((0, 0)), approved=True)
    since = datetime.now(UTC).isoformat()
    update_pair(first_user, api_path, 1, links=build_links((0, 2)))
    update_pair(first_user, api_path, 2, links=build_links((0, 1)))
    update_pair(second_user, api_path, 2, links=build_links((0, 1), (2, 2)))
    update_pair(first_user, api_path, 3, links=build_links((1, 1)))
    update_pair(second_user, api_path, 3, approved=True)
    activity = client.get(f"{api_path}/activity", params={"since": since}).json()
    assert [(row["name"], row["pairs_changed"], row["pairs_approved"]) for row in activity] == [
        ("One", 3, 0),
        ("Two", 2, 1),
    ]

    job = client.post(f"{api_path}/activity/undo", json={"user_id": first_user.user_id, "since": since}).json()
    update_pair(first_user, api_path, 4, links=build_links((1, 1)))
    run_jobs()
    assert [fetch_links(client, api_path, pair_id) for pair_id in (1, 2, 3, 4)] == [
        [(0, 0)],
        [(2, 2)],
        [(1, 1)],
        [(1, 1)],
    ]
    result = client.get(f"{api_path}/jobs/{job['id']}").json()["result"]
    assert (result["pairs_changed"], result["pairs_left"]) == (2, 1)

    (step,) = client.get(f"{api_path}/review/steps").json()
    client.post(f"{api_path}/review/steps/{step['id']}/undo")
    assert [fetch_links(client, api_path, pair_id) for pair_id in (1, 2)] == [[(0, 2)], [(0, 1), (2, 2)]]
