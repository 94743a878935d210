import pytest


@pytest.mark.parametrize(
    "files",
    [
        {"a.tsv": "He whānau\tOne’s family\n".encode("cp1257")},
        {"a.mi.txt": "He whānau\n".encode("cp1257"), "a.en.txt": "One’s family\n".encode()},
    ],
)
def test_preview_accepts_explicit_encoding_after_detection_fails(client, make_project, run_jobs, files):
    project_id = make_project([])
    api_url = f"/api/projects/{project_id}"
    upload_id = client.post(f"{api_url}/uploads", files=[("files", file) for file in files.items()]).json()["id"]
    page_url = f"/projects/{project_id}/add/{upload_id}"
    page = client.get(page_url).text
    assert "cannot be determined reliably" in page
    assert '<select name="encoding">' in page

    client.post(f"{page_url}/reading", data={"encoding": "cp1257"})
    assert "He whānau" in client.get(page_url).text
    client.post(f"{page_url}/confirm")
    run_jobs()
    assert client.get(f"{api_url}/export").text == "He whānau\tOne’s family\n"
