"""Read people's headwords: form TAB headword [TAB part of speech]."""

from collections.abc import Iterable, Sequence

from lexloom.common.errors import InputError
from lexloom.common.limits import MAX_PHRASE_CHARACTERS, check_length
from lexloom.formats.files.input_file import InputFile, TextFile
from lexloom.morphology.records import Correction

_HEADER = ["form", "headword"]


def read_headword_file(file: InputFile) -> dict[str, Correction]:
    """Return the corrections by the form as written."""
    if file.best_detection["encoding"] is None:
        raise InputError(f"{file.name} is not text. Save it as plain text, with tabs between its columns.")
    lines = enumerate(TextFile(file).iter_lines(), 1)
    rows = [(f"{file.name}, line {number}", line.rstrip().split("\t")) for number, line in lines if line.strip()]
    has_header = bool(rows) and [cell.strip().lower() for cell in rows[0][1][:2]] == _HEADER
    return parse_headword_rows(rows[has_header:])


def parse_headword_rows(rows: Iterable[tuple[str, Sequence[str]]]) -> dict[str, Correction]:
    """Each row comes with its location, for error messages. Of two rows for one form, the later one holds."""
    corrections = {}
    for location, row in rows:
        cells = [" ".join(cell.split()) for cell in row]
        if not (2 <= len(cells) <= 3 and cells[0] and cells[1]):
            raise InputError(
                f"{location} has {sum(map(bool, cells))} of the columns filled: {list(row)!r:.80}. "
                "Expected a form, a headword and optionally a part of speech, separated by tabs."
            )
        for cell in cells:
            check_length(location, cell, MAX_PHRASE_CHARACTERS)
        corrections[cells[0]] = Correction(*cells[1:])
    return corrections
