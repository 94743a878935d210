import random

import pytest

MAORI = "Kia ora. I haere mātou ki te tāone nui i te ata nei. He pai te rā."
ENGLISH = "Hello. We went to the big city early this morning. The day was fine."


class DraftClient:
    def __init__(self, client, url):
        self.client, self.url = client, url

    def read_draft(self):
        return self.client.get(f"{self.url}/rows").json()

    def count_row_sentences(self):
        return [(len(row["source"]), len(row["target"])) for row in self.read_draft()["rows"]]

    def edit_row(self, edit, row_index=0):
        state = self.read_draft()
        change = {"revision": state["revision"], "edit": edit, "position": state["rows"][row_index]["position"]}
        return self.client.post(f"{self.url}/rows", json=change).status_code


@pytest.fixture
def api_url(make_project):
    return f"/api/projects/{make_project([])}"


@pytest.fixture
def draft(client, api_url, run_jobs):
    upload = client.post(f"{api_url}/uploads", data={"text": MAORI, "translation": ENGLISH}).json()
    client.post(f"{api_url}/uploads/{upload['id']}/confirm", json={"documents": True, "review": True})
    run_jobs()
    return DraftClient(client, f"{api_url}/uploads/{upload['id']}")


def test_rows_are_joined_split_and_shifted_and_then_imported(client, api_url, draft, run_jobs):
    assert draft.count_row_sentences() == [(1, 1)] * 3
    for edit, row, expected_counts in [
        ("join", 0, [(2, 2), (1, 1)]),
        ("target_down", 0, [(2, 1), (1, 2)]),
        ("split", 0, [(1, 1), (1, 0), (1, 2)]),
        ("source_up", 1, [(2, 1), (1, 2)]),
    ]:
        assert (draft.edit_row(edit, row), draft.count_row_sentences()) == (204, expected_counts)
    assert client.get(f"{api_url}/export").text == ""
    client.post(f"{draft.url}/confirm")
    run_jobs()
    assert client.get(f"{api_url}/export").text.splitlines() == [
        "Kia ora. I haere mātou ki te tāone nui i te ata nei.\tHello.",
        "He pai te rā.\tWe went to the big city early this morning. The day was fine.",
    ]


def test_random_edits_preserve_sentence_order_and_are_undoable(draft):
    rng, original_rows, applied_count = random.Random(1), draft.read_draft()["rows"], 0
    for _ in range(20):
        edit = rng.choice(["join", "split", "source_up", "source_down", "target_up", "target_down"])
        applied_count += draft.edit_row(edit, rng.randrange(len(draft.count_row_sentences()))) == 204
        rows = draft.read_draft()["rows"]
        assert [" ".join(text for row in rows for text in row[side]) for side in ("source", "target")] == [
            MAORI,
            ENGLISH,
        ]
    assert [draft.edit_row("undo") for _ in range(applied_count + 1)] == [204] * applied_count + [400]
    assert draft.read_draft()["rows"] == original_rows


def test_edit_with_stale_revision_returns_409(client, draft):
    draft.edit_row("join")
    assert client.post(f"{draft.url}/rows", json={"revision": 0, "edit": "join"}).status_code == 409


def test_documents_can_be_imported_without_review(client, api_url, run_jobs):
    client.post(f"{api_url}/imports", data={"text": MAORI, "translation": ENGLISH, "documents": True})
    run_jobs()
    assert client.get(f"{api_url}/export").text.splitlines()[0] == "Kia ora.\tHello."
