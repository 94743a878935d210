from lxml import html

from lexloom.services.jobs.job_queue import submit_job


def find_polling_url(response):
    return html.fromstring(response.text).xpath("//*[@id='jobs']/@hx-get")[0]


def test_job_ending_before_first_poll_triggers_event_once(client, make_project, run_jobs, stub_aligner):
    project_id = make_project(aligned=False)
    client.post(f"/api/projects/{project_id}/alignment")
    page = client.get(f"/projects/{project_id}")
    assert "HX-Trigger" not in client.get(find_polling_url(page)).headers
    run_jobs()
    status_bar = client.get(find_polling_url(page))
    assert status_bar.headers["HX-Trigger"] == "job-finished"
    assert "HX-Trigger" not in client.get(find_polling_url(status_bar)).headers


def test_failed_job_is_shown_until_next_submission(client, store, owner_id, make_project, run_jobs, stub_aligner):
    project_id = make_project(aligned=False)
    with store.write() as session:
        submit_job(session, project_id=project_id, author_id=owner_id, kind="undo_step", title="Doomed")
    client.post(f"/api/projects/{project_id}/alignment")
    run_jobs(may_fail=True)
    url = find_polling_url(client.get(f"/projects/{project_id}"))
    assert "Doomed did not finish" in client.get(url).text
    client.post(f"/api/projects/{project_id}/alignment")
    assert "Doomed" not in client.get(url).text
