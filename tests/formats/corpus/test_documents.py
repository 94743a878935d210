"""The sample sentences are model-written."""

import pytest

from lexloom.formats.corpus.documents import read_documents
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.options import ReadOptions


@pytest.mark.parametrize("terminator", ".۔።։។။")
def test_full_lines_that_end_in_a_terminator_are_not_unwrapped(tmp_path, terminator):
    lines = [f"Sentence {number} is as long as every other line here{terminator}" for number in range(10, 16)]
    path = tmp_path / "story.txt"
    path.write_text("\n".join(lines), encoding="utf-8")
    (document,) = read_documents([InputFile.from_path(path)] * 2, ReadOptions())
    assert document.source == [(line, number) for number, line in enumerate(lines, 1)]
