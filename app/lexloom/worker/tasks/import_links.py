"""Import a file of links as one changeset. Nothing is visible until the final transaction."""

from dataclasses import asdict

from lexloom.alignment.pharaoh import read_gold_file
from lexloom.common.errors import InputError
from lexloom.services.review.link_import import (
    LinkImportOptions,
    get_link_upload_path,
    publish_link_import,
    stage_link_import,
)
from lexloom.worker.job_context import JobContext


def run_link_import(job: JobContext) -> None:
    options = LinkImportOptions(*(job.payload[name] for name in LinkImportOptions._fields))
    path = get_link_upload_path(job.store, job.project_id, job.payload["file"])
    if not path.exists():
        raise InputError(f"{options.name} is no longer on the server. Upload it again.")
    staged = stage_link_import(job.command, read_gold_file(path, options.name), options, job.report_progress)
    with job.open_final_transaction() as context:
        job.result = asdict(publish_link_import(context, staged)) | {"changeset_id": staged.changeset_id}
