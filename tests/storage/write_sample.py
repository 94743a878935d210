"""Write a data directory and an archive of the current format, which every later release must open."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from lexloom.services.archives.writer import stream_archive
from lexloom.storage.database import Store
from lexloom.storage.schema_versions import list_schema_versions
from tests.fixtures.populated_projects import create_populated_directory

SAMPLE_DIRECTORY = Path(__file__).parent / "samples"


def main():
    (sample := SAMPLE_DIRECTORY / list_schema_versions()[-1]).mkdir(parents=True)
    with tempfile.TemporaryDirectory() as data_directory:
        with closing(Store(create_populated_directory(Path(data_directory)))) as store:
            (sample / "project.lexloom").write_bytes(b"".join(stream_archive(store, 1)))
        with closing(sqlite3.connect(store.database_path)) as connection:
            connection.executescript("DELETE FROM credentials; VACUUM")
        shutil.make_archive(str(sample / "data-folder"), "zip", data_directory)


if __name__ == "__main__":
    main()
