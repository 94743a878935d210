import sys

import pytest

from lexloom.worker.registry import load_task

RELEASED_JOB_KINDS = [
    *("align", "bulk_verdict", "compare", "import_archive", "import_dictionary", "import_links", "import_text"),
    *("link_new", "pair_sentences", "train_translation", "translate_file", "tune_translation"),
    *("undo_person", "undo_step"),
]


@pytest.mark.parametrize("kind", RELEASED_JOB_KINDS)
def test_job_kind_stored_by_format_0001_has_a_task(kind):
    assert callable(load_task(kind))


def test_import_error_of_a_task_module_is_not_hidden(monkeypatch):
    monkeypatch.setitem(sys.modules, "lexloom.worker.tasks.align", None)
    with pytest.raises(ImportError):
        load_task("align")
