"""Import a dictionary or lexicon file atomically."""

from lexloom.common.errors import InputError
from lexloom.formats.files.input_file import InputFile
from lexloom.services.lexicon.exchange.dictionaries import ImportRequest, get_pending_directory
from lexloom.services.lexicon.exchange.importing import publish_dictionary, store_hidden_dictionary
from lexloom.worker.job_context import JobContext


def run_dictionary_import(job: JobContext) -> None:
    file = InputFile(
        get_pending_directory(job.store, job.project_id) / job.payload["saved_as"], job.payload["file_name"]
    )
    if not file.path.exists():
        raise InputError(f"{file.name} is no longer on the server. Upload it again.")
    request = ImportRequest(**job.payload["request"])
    dictionary = store_hidden_dictionary(
        job.store, job.report_progress, project_id=job.project_id, author_id=job.author_id, file=file, request=request
    )
    with job.open_final_transaction() as context:
        publish_dictionary(context, dictionary)
        url = f"/projects/{job.project_id}/dictionaries/{dictionary.change_id}"
        job.result = {"dictionary_id": dictionary.change_id, "url": url}
