"""Import an upload atomically, and queue an alignment of the project."""

from itertools import islice

from lexloom.alignment.sentence_alignment.document_pairing import build_pair_stream
from lexloom.common.limits import MEGABYTE
from lexloom.common.progress import ProgressCallback
from lexloom.formats.corpus.pair_stream import PairRows
from lexloom.formats.corpus.reader import iter_corpus_rows
from lexloom.services.alignment_runs.sentence_alignment import align_upload_sentences
from lexloom.services.corpus import uploads
from lexloom.services.corpus.current_run import request_alignment
from lexloom.services.corpus.drafts import load_draft
from lexloom.services.corpus.imports import publish_import, stage_import
from lexloom.storage.tables.projects import Project
from lexloom.storage.tables.uploads import Upload
from lexloom.worker.job_context import JobContext

_ROWS_PER_REPORT = 500
_MAX_BUFFERED_ROWS, _MAX_BUFFERED_BYTES = 300_000, 128 * MEGABYTE


def run_text_import(job: JobContext) -> None:
    job.report_progress("Reading the files", 0)
    with job.store.read() as session:
        project = session.get_one(Project, job.project_id)
        upload = uploads.get_upload(session, job.project_id, job.payload["upload_id"])
        draft = load_draft(session, upload) if upload.draft_ready else None
    if upload.documents:
        readings = [build_pair_stream(draft or align_upload_sentences(job.store, project, upload, job.report_progress))]
    else:
        readings = uploads.read_upload_parts(job.store, project, upload)
    # The first pass validates and counts the rows. Only an upload too large to buffer is read twice.
    validated_rows = _iter_with_progress(iter_corpus_rows(readings), job.report_progress, "Checking the files", 0)
    fits_in_memory = upload.draft_ready or uploads.get_upload_size(job.store, upload) <= _MAX_BUFFERED_BYTES
    buffered_rows = list(islice(validated_rows, _MAX_BUFFERED_ROWS if fits_in_memory else 0))
    row_count = len(buffered_rows) + sum(1 for _ in validated_rows)
    if len(buffered_rows) < row_count:
        buffered_rows.clear()
    staged_import = stage_import(
        job.store,
        project_id=job.project_id,
        author_id=job.author_id,
        name=uploads.format_upload_name(upload),
        fingerprint=uploads.compute_fingerprint(upload),
        rows=_iter_with_progress(
            iter(buffered_rows) if buffered_rows else iter_corpus_rows(readings),
            job.report_progress,
            "Storing the pairs",
            row_count,
        ),
    )
    with job.open_final_transaction() as context:
        record = publish_import(
            context.session, staged_import, [note for reading in readings for note in reading.notes]
        )
        context.session.get_one(Upload, upload.id).closed, record.upload_id = True, upload.id
        job.result = {"import_id": record.id, "url": f"/projects/{job.project_id}/imports/{record.id}"}
        if record.pair_count:
            alignment_job = request_alignment(context.session, project_id=job.project_id, author_id=job.author_id)
            job.result["alignment_job_id"] = alignment_job.id


def _iter_with_progress(rows: PairRows, progress: ProgressCallback, stage: str, row_count: int) -> PairRows:
    for index, row in enumerate(rows):
        if index % _ROWS_PER_REPORT == 0:
            progress(stage, index / row_count if row_count else 0)
        yield row
