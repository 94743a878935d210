"""The task that runs each kind of job."""

import pkgutil
from collections.abc import Callable
from typing import NamedTuple

from lexloom.services.access_control.permissions import Action
from lexloom.worker.job_context import JobContext


class Task(NamedTuple):
    function: str
    """`module:name`, relative to `lexloom.worker.tasks`."""
    action: Action | None
    """What the job's author must still be permitted when the job starts and when it publishes its result.

    None for a job that only refreshes derived data for the whole team, that completes a change already in the
    history, or whose project has no members yet.
    """


TASKS = frozendict(
    align=Task("align:run_alignment", None),
    bulk_verdict=Task("bulk_verdict:run_bulk_verdict", "edit_lexicon"),
    compare=Task("compare_methods:run_method_comparison", "compare_methods"),
    decide_occurrences=Task("decide_occurrences:run_occurrence_decision", "edit_pairs"),
    import_archive=Task("import_archive:run_archive_import", None),
    import_dictionary=Task("import_dictionary:run_dictionary_import", "import_dictionaries"),
    import_links=Task("import_links:run_link_import", "import_links"),
    import_text=Task("import_text:run_text_import", "manage_text"),
    link_new=Task("align:run_new_pair_alignment", None),
    pair_sentences=Task("align_sentences:run_sentence_alignment", "manage_text"),
    reindex_pairs=Task("reindex_pairs:run_pair_reindexing", None),
    swap_languages=Task("swap_languages:run_language_swap", None),
    train_translation=Task("translation:run_translation_training", None),
    translate_file=Task("translation:run_file_translation", "translate"),
    tune_translation=Task("translation:run_translation_tuning", "edit_translator"),
    undo_person=Task("reversal:run_period_undo", "undo_others_changes"),
    undo_step=Task("reversal:run_changeset_reversal", "undo_own_changes"),
    update_profiles=Task("align:run_profile_update", None),
)
"""The keys are stored in `jobs.kind` and never change. A task is imported when it first runs."""


def load_task(kind: str) -> Callable[[JobContext], None]:
    return pkgutil.resolve_name(f"lexloom.worker.tasks.{TASKS[kind].function}")
