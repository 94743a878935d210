"""Rebuild the search terms that are out of date."""

from lexloom.services.corpus.index_repair import repair_search_index
from lexloom.worker.job_context import JobContext


def run_pair_reindexing(job: JobContext) -> None:
    job.report_progress("Indexing", 0)
    repair_search_index(job.store, job.project_id)
