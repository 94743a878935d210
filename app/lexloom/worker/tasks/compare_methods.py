"""Score alignment methods against gold links. The project's links and lexicon do not change."""

from lexloom.services.evaluation.comparison_runs import publish_comparison, run_comparison
from lexloom.worker.job_context import JobContext


def run_method_comparison(job: JobContext) -> None:
    comparison = run_comparison(job.store, job.project_id, job.report_progress, **job.payload)
    with job.open_final_transaction() as context:
        comparison_id = publish_comparison(context.session, comparison)
        job.result = {"comparison_id": comparison_id, "url": f"/projects/{job.project_id}/quality/{comparison_id}"}
