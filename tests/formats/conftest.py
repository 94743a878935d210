import pytest

from lexloom.formats.corpus.reader import iter_corpus_rows, open_corpus
from lexloom.formats.files.input_file import InputFile
from lexloom.formats.options import ReadOptions
from lexloom.formats.records import RawPair


@pytest.fixture(scope="session")
def save_file(tmp_path_factory):
    """Save text or bytes under a name. A path is used unchanged."""

    def write_file(name, content):
        if not isinstance(content, str | bytes):
            return InputFile.from_path(content)
        path = tmp_path_factory.mktemp("input") / "file"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return InputFile(path, name)

    return write_file


@pytest.fixture(scope="session")
def read_rows(save_file):
    """All rows, skipped ones too, of files given as {name: content}."""

    def collect_rows(files, **options):
        with open_corpus([save_file(*file) for file in files.items()], ReadOptions(**options)) as streams:
            return list(iter_corpus_rows(streams))

    return collect_rows


@pytest.fixture(scope="session")
def read_pairs(read_rows):
    return lambda files, **options: [row[:2] for row in read_rows(files, **options) if isinstance(row, RawPair)]


@pytest.fixture(scope="session")
def read_notes(save_file):
    def collect_notes(files, **options):
        with open_corpus([save_file(*file) for file in files.items()], ReadOptions(**options)) as streams:
            return [note for stream in streams for note in stream.notes]

    return collect_notes
