"""Training, tuning and use of a project's translation models."""

from lexloom.services.translation.files import translate_file
from lexloom.services.translation.training import train_models, tune_and_test
from lexloom.worker.job_context import JobContext


def run_translation_training(job: JobContext) -> None:
    """Build a project's translation models, one for each direction."""
    records = train_models(job.store, job.project_id, job.report_progress)
    job.result["url"] = f"/projects/{job.project_id}/translate"
    with job.open_final_transaction() as context:
        for record in records:
            context.session.merge(record)


def run_translation_tuning(job: JobContext) -> None:
    """Tune a project's translation weights on some held-out pairs, and score the result on others."""
    results = tune_and_test(job.store, job.project_id, job.report_progress)
    job.result["url"] = f"/projects/{job.project_id}/quality"
    with job.open_final_transaction() as context:
        for result in results:
            context.session.merge(result)


def run_file_translation(job: JobContext) -> None:
    """Translate an uploaded text file."""
    line_count = translate_file(job.store, job.project_id, job.payload, job.report_progress)
    job.result |= {"lines": line_count, "url": f"/projects/{job.project_id}/translate/files"}
