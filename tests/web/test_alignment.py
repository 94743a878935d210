import pytest
from sqlalchemy import func, select

from lexloom.alignment.joint import agreement
from lexloom.alignment.links import unpack_links
from lexloom.formats.records import RawPair
from lexloom.services.corpus.current_run import load_machine_links, request_incremental_alignment
from lexloom.services.corpus.imports import add_pairs
from lexloom.services.corpus.pair_search import search_pairs
from lexloom.storage.tables.pairs import Pair
from lexloom.storage.tables.runs import AlignmentRun, MachineLinks
from lexloom.translation.decoder import beam_search
from lexloom.worker import runner
from lexloom.worker.warm_up import compile_remaining_kernels


def read_first_pair_links(store, project_id):
    with store.read() as session:
        pair = search_pairs(session, project_id, "")[0]
        packed = load_machine_links(session, project_id, [pair]).get(pair.id)
    return packed and {(i, j) for i, j, _ in unpack_links(packed)}


def test_new_run_replaces_previous_run_and_uses_settings(client, store, make_project, run_jobs):
    project_id = make_project()
    url = f"/api/projects/{project_id}/alignment"
    assert {(1, 3), (3, 1)} <= read_first_pair_links(store, project_id)  # He nui te whare. / The house is big.

    settings = {"method": "ibm1", "skip_stop_words": True, "stop_words": [["WHARE"], []]}
    assert client.put(f"{url}/settings", json=settings).json()["stop_words"] == [["whare"], []]
    assert client.post(url).status_code == 202
    assert client.get(url).json()["method"] == "auto"
    run_jobs()

    assert client.get(url).json()["method"] == "ibm1"
    assert {i for i, _ in read_first_pair_links(store, project_id)} & {1, 3} == {1}
    with store.read() as session:
        assert session.scalar(select(func.count(AlignmentRun.id))) == 1
        assert session.scalar(select(func.count(MachineLinks.pair_id))) == 100


def test_cancelled_run_keeps_previous_run_current(client, make_project, run_jobs):
    api_url = f"/api/projects/{make_project()}"
    previous_run = client.get(f"{api_url}/alignment").json()
    job = client.post(f"{api_url}/alignment").json()
    assert client.post(f"{api_url}/alignment").json()["id"] == job["id"]
    assert client.post(f"{api_url}/jobs/{job['id']}/cancel").json()["state"] == "cancelled"
    run_jobs()
    assert client.get(f"{api_url}/alignment").json() == previous_run


def test_links_of_stale_pair_revision_are_omitted(store, make_project):
    project_id = make_project()
    with store.write() as session:
        session.get_one(Pair, 1).revision += 1
    assert read_first_pair_links(store, project_id) is None


@pytest.mark.parametrize("pairs", [[("tahi", "one")], [("tahi", "")], [("!", "?")]])
def test_single_pair_project_aligns(client, make_project, pairs):
    project_id = make_project(pairs)
    assert client.get(f"/api/projects/{project_id}/alignment").json()["pair_count"] == 1
    assert client.get(f"/projects/{project_id}/settings").status_code == 200


def test_unknown_encoder_is_rejected(client, make_project):
    response = client.put(f"/api/projects/{make_project([])}/alignment/settings", json={"encoder": "/some/folder"})
    assert response.status_code == 400
    assert "sentence-transformers/LaBSE" in response.json()["detail"]


def test_new_pair_is_aligned_by_saved_model_without_new_run(store, owner_id, make_project, run_jobs):
    project_id = make_project()
    with store.write() as session:
        new_pairs = [RawPair("He iti te waka.", "The canoe is small.")]
        add_pairs(session, project_id=project_id, author_id=owner_id, name="More", pairs=new_pairs)
        request_incremental_alignment(session, project_id=project_id, author_id=owner_id)
    run_jobs()
    with store.read() as session:
        assert session.scalars(select(AlignmentRun.id)).all() == [1]
        packed = load_machine_links(session, project_id, [session.get_one(Pair, 101)])[101]
    assert {(1, 3), (3, 1)} <= {(i, j) for i, j, _ in unpack_links(packed)}


def test_warm_up_compiles_aligner_and_decoder_kernels():
    compile_remaining_kernels()
    for module in (agreement, beam_search):
        assert any(getattr(member, "signatures", None) for member in vars(module).values())


def test_job_stage_reports_compilation(client, store, make_project, monkeypatch):
    url = f"/api/projects/{make_project()}"
    job_id = client.post(f"{url}/alignment").json()["id"]
    job = runner.JobContext(store, runner._claim_next_job(store))
    job.report_progress("Linking words", 0.5)
    for compiling, stage in ((True, "Linking words (slower this first time"), (False, "Linking words")):
        monkeypatch.setattr("lexloom.worker.job_context.is_compiling", lambda compiling=compiling: compiling)
        job._write_progress()
        assert client.get(f"{url}/jobs/{job_id}").json()["stage"].partition(",")[0] == stage
