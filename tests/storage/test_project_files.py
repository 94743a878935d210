"""Temporary files and cancelled or abandoned uploads are deleted, and the user's own files are not."""

import tempfile
import threading
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import update

from lexloom.services.jobs.job_queue import list_unfinished_jobs, submit_job
from lexloom.services.projects.cleanup import delete_obsolete_data
from lexloom.storage.project_files import MAX_TRANSLATED_FILES, sweep_project_files
from lexloom.storage.tables.base import get_utc_now
from lexloom.storage.tables.jobs import Job
from lexloom.storage.tables.uploads import Upload
from lexloom.storage.temporary_files import make_temporary_directory, redirect_temporary_files
from lexloom.worker.runner import recover_interrupted_jobs

HEX_NAME = "0123456789abcdef" * 2


def list_files(store):
    paths = (
        path
        for path in store.data_directory.rglob("*")
        if path.is_file() and not path.name.startswith("lexloom.sqlite")
    )
    return {path.relative_to(store.data_directory).as_posix() for path in paths if path.suffix != ".lock"}


@pytest.fixture
def project_id(make_project):
    return make_project([("whare", "house")], aligned=False)


@pytest.mark.parametrize("route", ["imports", "dictionaries", "review/links", "archives"])
def test_cancelled_job_leaves_no_file(store, client, project_id, route):
    url, content = f"/api/projects/{project_id}/{route}", "rā\tsun\t0-0\n" if route == "review/links" else "rā\tsun\n"
    if route == "archives":
        url, content = "/api/archives", client.get(f"/api/projects/{project_id}/archive").content
    client.post(url, files={"files" if route == "imports" else "file": ("a.tsv", content)}).raise_for_status()
    delete_obsolete_data(store)
    assert len(list_files(store)) == 1
    with store.read() as session:
        (job,) = [*list_unfinished_jobs(session, project_id), *list_unfinished_jobs(session, project_id + 1)]
        job_id = job.id
    with store.write() as session:
        session.get_one(Job, job_id).mark_finished("cancelled")
    delete_obsolete_data(store)
    assert list_files(store) == set()


def test_unconfirmed_upload_expires_unless_it_has_a_draft(store, client, project_id):
    for age_days, draft_ready in ((29, False), (31, False), (31, True)):
        response = client.post(f"/api/projects/{project_id}/uploads", files={"files": ("a.tsv", "rā\tsun\n")})
        values = {"created_at": get_utc_now() - timedelta(days=age_days), "draft_ready": draft_ready}
        with store.write() as session:
            session.execute(update(Upload).filter_by(id=response.json()["id"]).values(values))
    delete_obsolete_data(store)
    assert {path.split("/")[3] for path in list_files(store)} == {"1", "3"}


def test_cancelled_upload_returns_to_the_add_page(store, client, project_id):
    job = client.post(f"/api/projects/{project_id}/imports", files={"files": ("a.tsv", "rā\tsun\n")}).json()
    client.post(f"/api/projects/{project_id}/jobs/{job['id']}/cancel").raise_for_status()
    for _ in range(2):
        assert client.get(f"/projects/{project_id}/add/1/wait").url.path == f"/projects/{project_id}/add"
        delete_obsolete_data(store)


def test_only_the_latest_translated_files_are_kept(store, owner_id, project_id):
    (directory := store.get_project_directory(project_id) / "translation" / "files").mkdir(parents=True)
    tokens = [f"{index:032x}" for index in range(MAX_TRANSLATED_FILES + 2)]
    with store.write() as session:
        for token in tokens:
            job = Job(
                project_id=project_id, author_id=owner_id, kind="translate_file", title="", payload={"token": token}
            )
            job.state = "cancelled" if token == tokens[-1] else "done"
            session.add(job)
            for part in ("source", "translation"):
                (directory / f"{token}.{part}.txt").touch()
    delete_obsolete_data(store)
    assert {path.name for path in directory.iterdir()} == {f"{token}.translation.txt" for token in tokens[1:-1]}


def test_recovery_deletes_only_files_that_lexloom_left(store, project_id):
    abandoned = {
        "projects/1/uploads/arriving-ab_12345/tmpab_12345",
        f"projects/1/uploads/7/{HEX_NAME}{HEX_NAME}",
        "projects/1/dictionaries/tmpab_12345",
        f"projects/1/link-uploads/{HEX_NAME}",
        "projects/1/archive.zip",
        "projects/1/runs/3/alignment/model.json",
        f"projects/1/translation/models/{HEX_NAME}/model.json",
        f"projects/1/translation/files/{HEX_NAME}.source.txt",
        "projects/9/encoder/similarities-1.sqlite",
        "backups/.lexloom-0123.part",
        "backups/.daily-2027.sqlite.12.part-journal",
    }
    expected = {
        "projects/1/encoder/similarities-1.sqlite",
        "projects/1/dictionaries/mine.lift",
        "projects/1/uploads/7/notes.txt",
        "projects/1/translation/models/mine/model.json",
        "projects/thesis/archive.zip",
        "backups/mine.sqlite",
    }
    for path in abandoned | expected:
        (store.data_directory / path).parent.mkdir(parents=True, exist_ok=True)
        (store.data_directory / path).touch()
    recover_interrupted_jobs(store)
    assert list_files(store) == expected


def test_sweep_waits_for_the_transaction_that_stores_a_file(store, owner_id, project_id):
    path = store.get_project_directory(project_id) / "archive.zip"
    sweeper = threading.Thread(target=sweep_project_files, args=(store,))
    with store.write() as session:
        submit_job(session, project_id=project_id, author_id=owner_id, kind="import_archive", title="")
        path.parent.mkdir(parents=True)
        path.touch()
        sweeper.start()
        sweeper.join(0.2)
    sweeper.join()
    assert path.exists()


def test_temporary_files_of_a_killed_process_are_deleted_at_start(store):
    (abandoned := make_temporary_directory(store.data_directory, "server") / "abandoned").touch()
    with redirect_temporary_files(store.data_directory, "server"):
        assert not abandoned.exists()
        assert (directory := Path(tempfile.mkdtemp())).is_relative_to(store.data_directory)
    assert not directory.exists() and not Path(tempfile.gettempdir()).is_relative_to(store.data_directory)


def test_out_of_memory_is_one_line(store, client, project_id, run_jobs, monkeypatch, caplog):
    def raise_memory_error(*_, **__):
        raise MemoryError

    monkeypatch.setattr("lexloom.worker.tasks.align.run_alignment", raise_memory_error)
    client.post(f"/api/projects/{project_id}/alignment")
    run_jobs(may_fail=True)
    assert "ran out of memory" in client.get(f"/api/projects/{project_id}/jobs").json()[0]["error"]
    monkeypatch.setattr("lexloom.services.corpus.uploads.receive_files", raise_memory_error)
    response = client.post(f"/api/projects/{project_id}/uploads", files={"files": ("a.tsv", "rā\tsun\n")})
    assert response.status_code == 507 and "ran out of memory" in response.json()["detail"]
    assert "Traceback" not in caplog.text
